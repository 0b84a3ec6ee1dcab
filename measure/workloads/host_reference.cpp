#include "ocltune/measure/workloads/host_reference.hpp"

#include "ocltune/space/error.hpp"

namespace ocltune {

void HostArrays::add(const std::string& name, Scalar scalar, std::string_view bytes) {
  arrays_[name] = {scalar, std::string(bytes)};
}

std::string& HostArrays::bytes(const std::string& name, Scalar scalar) {
  const auto found = arrays_.find(name);
  if (found == arrays_.end()) {
    std::vector<std::string> names;
    for (const auto& array : arrays_) names.push_back(array.first);
    throw unknown_name("buffer", name, names);
  }
  auto& [held, data] = found->second;
  // C++ has no half, so its bits are handed over.
  if (held != scalar && !(held == Scalar::f16 && scalar == Scalar::u16)) {
    throw Error(in_quotes(name) + " holds " + std::string(scalar_name(held)) + ", not " +
                std::string(scalar_name(scalar)));
  }
  return data;
}

std::size_t HostArrays::size(const std::string& name) const {
  if (!sizes_.contains(name)) throw unknown_name("size", name, names_of(sizes_));
  return static_cast<std::size_t>(sizes_.at(name).integer());
}

}  // namespace ocltune
