#include "ocltune/base/npy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <sstream>

#include "ocltune/base/files.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_converted_bytes = 4096 * mebibyte;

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

/// `code` is without its byte order.
Scalar stored_type(const std::string& code) {
  if (code == "b1") return Scalar::u8;
  if (code == "c8") return Scalar::f32;
  if (code == "c16") return Scalar::f64;
  for (int index = 0; index <= static_cast<int>(Scalar::f64); ++index) {
    if (type_code(static_cast<Scalar>(index)).substr(1) == code) return static_cast<Scalar>(index);
  }
  throw Error("the NumPy type " + in_quotes(code) + " is not supported; save plain numbers");
}

/// A file whose header has been read, and fits its data.
struct Array {
  Scalar scalar = Scalar::u8;
  bool is_big_endian = false;
  bool is_in_fortran_order = false;
  /// A complex number is two real ones, as in a float2.
  std::size_t item_bytes = 0;
  std::vector<std::size_t> shape;
  std::string_view data;
};

Array read_array(std::string_view file_bytes, Scalar wanted) {
  if (!is_npy(file_bytes) || file_bytes.size() < 12) {
    throw Error("this is not a NumPy file; write it with numpy.save");
  }
  const std::size_t length_bytes = file_bytes[6] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &file_bytes[8], length_bytes);
  if (length > mebibyte) throw Error("the NumPy header is damaged");
  const std::string_view header = file_bytes.substr(8 + length_bytes, length);
  Array array{.data = file_bytes.substr(8 + length_bytes + header.size())};

  std::string code = header_field(header, "'descr'", '\'', '\'');
  array.is_big_endian = code.starts_with('>');
  code.erase(0, code.find_first_not_of("<>|="));
  array.scalar = stored_type(code);
  array.item_bytes = size_of(array.scalar) * (code[0] == 'c' ? 2 : 1);
  array.is_in_fortran_order = header.find("True") != std::string_view::npos;
  std::istringstream extents(header_field(header, "'shape'", '(', ')'));
  auto bytes = static_cast<double>(array.item_bytes);
  for (std::size_t extent = 0; extents >> extent; extents.ignore(length, ',')) {
    array.shape.push_back(extent);
    bytes *= static_cast<double>(extent);
  }
  if (bytes != static_cast<double>(array.data.size())) {
    throw Error(
        fmt::format("its header promises {} bytes, but it holds {}", bytes, array.data.size()));
  }
  if (array.data.size() / size_of(array.scalar) * size_of(wanted) > max_converted_bytes &&
      array.scalar != wanted) {
    throw Error(fmt::format("as {}, it is larger than the limit of 4096 MiB", scalar_name(wanted)));
  }
  return array;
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

/// A double holds neither every long nor every ulong, so those never pass through one.
void convert_number(Scalar from, const char* number, Scalar to, char* converted) {
  const auto put = [&](const Value& value) { encode(to, value).copy(converted, size_of(to)); };
  if (from == Scalar::i64 || from == Scalar::u64) {
    std::int64_t whole = 0;
    std::memcpy(&whole, number, sizeof whole);
    const auto natural = static_cast<std::uint64_t>(whole);
    if (to == Scalar::f32) {
      const auto real =
          from == Scalar::i64 ? static_cast<float>(whole) : static_cast<float>(natural);
      std::memcpy(converted, &real, sizeof real);
      return;
    }
    if (from == Scalar::i64 || whole >= 0) return put(whole);
    if (!is_real(to))
      throw Error(fmt::format("{} does not fit the type {}", natural, scalar_name(to)));
  }
  const double real = load_number(from, number);
  if (is_real(to)) return store_real(to, real, converted);
  if (to != Scalar::u64 || !(real >= 0x1p63 && real < 0x1p64)) return put(real);
  const auto natural = static_cast<std::uint64_t>(real);
  std::memcpy(converted, &natural, sizeof natural);
}

std::string convert(std::string_view elements, Scalar from, Scalar to) {
  const std::size_t from_bytes = size_of(from);
  const std::size_t to_bytes = size_of(to);
  std::string converted(elements.size() / from_bytes * to_bytes, '\0');
  for (std::size_t index = 0; index * from_bytes < elements.size(); ++index) {
    convert_number(from, &elements[index * from_bytes], to, &converted[index * to_bytes]);
  }
  return converted;
}

}  // namespace

bool is_npy(std::string_view file_bytes) { return file_bytes.starts_with(magic); }

void check_npy(std::string_view file_bytes, Scalar scalar) {
  if (read_array(file_bytes, scalar).scalar != scalar && !is_real(scalar)) {
    npy_elements(file_bytes, scalar);
  }
}

std::string npy_elements(std::string_view file_bytes, Scalar scalar) {
  const Array array = read_array(file_bytes, scalar);
  std::string elements = array.is_in_fortran_order
                             ? to_c_order(array.data, array.shape, array.item_bytes)
                             : std::string(array.data);
  if (array.is_big_endian) {
    const auto width = static_cast<std::ptrdiff_t>(size_of(array.scalar));
    for (auto at = elements.begin(); at != elements.end(); at += width)
      std::reverse(at, at + width);
  }
  if (array.scalar != scalar) return convert(elements, array.scalar, scalar);
  return elements;
}

Bytes npy_content(const Bytes& file_bytes, Scalar scalar) {
  const Array array = read_array(file_bytes, scalar);
  const bool is_ready =
      array.scalar == scalar && !array.is_big_endian && !array.is_in_fortran_order;
  return is_ready ? file_bytes.last(array.data.size()) : npy_elements(file_bytes, scalar);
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
