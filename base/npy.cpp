#include "ocltune/base/npy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>
#include <sstream>

#include "ocltune/base/files.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

std::string type_code(Scalar scalar) {
  const char kind = is_real(scalar) ? 'f' : is_unsigned(scalar) ? 'u' : 'i';
  return fmt::format("{}{}{}", size_of(scalar) == 1 ? '|' : '<', kind, size_of(scalar));
}

/// The text between `open` and `close` that follows `key` in the header.
std::string header_field(std::string_view header, std::string_view key, char open, char close) {
  const std::size_t colon = header.find(':', header.find(key));
  const std::size_t begin = header.find(open, colon);
  if (begin == std::string_view::npos) throw Error("the NumPy header is damaged");
  return std::string(header.substr(begin + 1, header.find(close, begin + 1) - begin - 1));
}

Scalar stored_type(const std::string& code) {
  if (code == "|b1") return Scalar::u8;
  if (code == "<c8") return Scalar::f32;
  if (code == "<c16") return Scalar::f64;
  for (int index = 0; index <= static_cast<int>(Scalar::f64); ++index) {
    if (type_code(static_cast<Scalar>(index)) == code) return static_cast<Scalar>(index);
  }
  throw Error("the NumPy type '" + code + "' is not supported; save plain little-endian numbers");
}

/// np.save writes a transposed array in Fortran order.
std::string to_c_order(std::string_view elements, const std::vector<std::size_t>& shape,
                       std::size_t width) {
  std::string ordered(elements.size(), '\0');
  for (std::size_t from = 0; from < elements.size() / width; ++from) {
    std::size_t to = 0;
    std::size_t rest = from;
    for (const std::size_t extent : shape) {
      to = to * extent + rest % extent;
      rest /= extent;
    }
    std::memcpy(&ordered[to * width], &elements[from * width], width);
  }
  return ordered;
}

std::string convert(std::string_view elements, Scalar from, Scalar to) {
  std::string converted;
  for (std::size_t at = 0; at < elements.size(); at += size_of(from)) {
    Value value = load_number(from, &elements[at]);
    if (from == Scalar::i64) {
      std::int64_t exact = 0;
      std::memcpy(&exact, &elements[at], sizeof exact);
      value = exact;
    }
    converted += encode(to, value);
  }
  return converted;
}

}  // namespace

bool is_npy(std::string_view file_bytes) { return file_bytes.starts_with(magic); }

std::string npy_elements(std::string_view file_bytes, Scalar scalar) {
  if (!is_npy(file_bytes) || file_bytes.size() < 12) {
    throw Error("this is not a NumPy file; write it with numpy.save");
  }
  const std::size_t length_bytes = file_bytes[6] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &file_bytes[8], length_bytes);
  const std::string_view header = file_bytes.substr(8 + length_bytes, length);
  const std::string_view data = file_bytes.substr(8 + length_bytes + header.size());

  const std::string code = header_field(header, "'descr'", '\'', '\'');
  const Scalar stored = stored_type(code);
  // A complex number is two real ones, as in a float2.
  const std::size_t width = size_of(stored) * (code[1] == 'c' ? 2 : 1);
  std::istringstream extents(header_field(header, "'shape'", '(', ')'));
  std::vector<std::size_t> shape;
  auto bytes = static_cast<double>(width);
  for (std::size_t extent = 0; extents >> extent; extents.ignore()) {
    shape.push_back(extent);
    bytes *= static_cast<double>(extent);
  }
  if (bytes != static_cast<double>(data.size())) {
    throw Error(fmt::format("its header promises {} bytes, but it holds {}", bytes, data.size()));
  }
  const bool fortran = header.find("True") != std::string_view::npos;
  std::string elements = fortran ? to_c_order(data, shape, width) : std::string(data);
  if (stored != scalar) return convert(elements, stored, scalar);
  return elements;
}

void write_npy(const std::filesystem::path& file, Scalar scalar,
               const std::vector<std::size_t>& shape, std::string_view elements) {
  std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", type_code(scalar),
                  fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  constexpr std::size_t alignment = 64;
  constexpr std::size_t prefix_bytes = 10;
  header.append(alignment - 1 - (prefix_bytes + header.size()) % alignment, ' ').push_back('\n');
  const std::string version_and_length = std::string{1, 0} + encode(Scalar::u16, header.size());
  write_file(file, {magic, version_and_length, header, elements});
}

}  // namespace ocltune
