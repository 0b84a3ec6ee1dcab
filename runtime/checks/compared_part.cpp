#include "ocltune/runtime/checks/compared_part.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "ocltune/runtime/checks/scalars.hpp"
#include "ocltune/runtime/launches.hpp"

namespace ocltune {
namespace {

/// A sum for each lane. Integers wrap round in 64 bits.
std::string sums(const Scalars& terms, ElementType type, ElementType result) {
  const std::size_t lanes = type.stored_lanes();
  std::vector<double> reals(lanes);
  std::vector<std::uint64_t> integers(lanes);
  for (std::size_t index = 0; index < terms.size(); ++index) {
    if (terms.is_padding(index) || (terms.shows_unwritten() && terms.is_unwritten(index))) continue;
    if (is_real(type.scalar)) {
      reals[index % lanes] += terms.number(index);
      continue;
    }
    std::int64_t term = 0;
    if (size_of(type.scalar) == sizeof term) {
      std::memcpy(&term, terms.bytes(index).data(), sizeof term);
    } else {
      term = static_cast<std::int64_t>(terms.number(index));
    }
    integers[index % lanes] += static_cast<std::uint64_t>(term);
  }
  std::string bytes(result.bytes(), '\0');
  if (!is_real(type.scalar)) std::memcpy(bytes.data(), integers.data(), bytes.size());
  for (std::size_t lane = 0; is_real(type.scalar) && lane < lanes; ++lane) {
    store_real(result.scalar, reals[lane], &bytes[lane * size_of(result.scalar)]);
  }
  return bytes;
}

/// The records of `length` scalars in ascending order, with NaN last.
std::string sorted_records(std::string_view bytes, ElementType type, std::size_t length) {
  const Scalars scalars(type, bytes);
  const auto key = [&](std::size_t index) {
    const double number = scalars.number(index);
    return std::isnan(number) ? HUGE_VAL : number;
  };
  std::vector<std::pair<double, std::size_t>> order(scalars.size() / length);
  for (std::size_t record = 0; record < order.size(); ++record) {
    order[record] = {key(record * length), record * length};
  }
  const std::size_t width = size_of(type.scalar);
  const auto whole = [&](std::size_t first) { return bytes.substr(first * width, length * width); };
  std::ranges::sort(order, [&](const auto& left, const auto& right) {
    if (left.first != right.first) return left.first < right.first;
    for (std::size_t at = 1; at < length; ++at) {
      const double one = key(left.second + at);
      const double other = key(right.second + at);
      if (one != other && !scalars.is_padding(at)) return one < other;
    }
    // Large integers can be equal as doubles.
    return whole(left.second) < whole(right.second);
  });
  std::string sorted;
  sorted.reserve(bytes.size());
  for (const auto& record : order) sorted += whole(record.second);
  return sorted += bytes.substr(sorted.size());
}

}  // namespace

ComparedPart::ComparedPart(const CompareRule& rule, ElementType type, std::size_t bytes,
                           const Scope& scope)
    : rule_(rule), type_(type) {
  if (rule.except_ranges.empty() && !rule.except_where) return;
  left_out_.resize(bytes / type.bytes());
  for (const auto& [from, to] : rule.except_ranges) {
    const std::size_t end = std::min(left_out_.size(), evaluate_count(to, scope));
    for (std::size_t at = evaluate_count(from, scope); at < end; ++at) left_out_[at] = true;
  }
  Scope with_index = scope;
  Value& index = with_index["i"];
  for (std::size_t at = 0; rule.except_where && at < left_out_.size(); ++at) {
    index = at;
    left_out_[at] = rule.except_where->evaluate(with_index).truth();
  }
}

ElementType ComparedPart::type() const {
  if (rule_.form != CompareRule::Form::sum) return type_;
  if (!is_real(type_.scalar)) return {Scalar::i64, type_.lanes};
  return {type_.scalar == Scalar::f64 ? Scalar::f64 : Scalar::f32, type_.lanes};
}

std::size_t leading_bytes(const CompareRule& rule, ElementType type, std::size_t bytes,
                          const Scope& scope) {
  if (!rule.count) return bytes;
  return std::min(bytes / type.bytes(), evaluate_count(*rule.count, scope)) * type.bytes();
}

std::string_view ComparedPart::array(std::string_view bytes, std::string_view poison,
                                     std::string_view marker, std::string& storage) const {
  if (bytes.empty() || (keeps_places() && left_out_.empty())) return bytes;
  storage = bytes;
  const std::size_t width = type_.bytes();
  for (std::size_t at = 0; at < std::min(left_out_.size(), bytes.size() / width); ++at) {
    if (left_out_[at]) std::memset(&storage[at * width], 0, width);
  }
  if (keeps_places()) return storage;
  const Scalars scalars(type_, storage, poison);
  if (rule_.form == CompareRule::Form::sum) return storage = sums(scalars, type_, type());
  for (std::size_t index = 0; poison != marker && index < scalars.size(); ++index) {
    if (scalars.is_unwritten(index)) marker.copy(&storage[index * marker.size()], marker.size());
  }
  return storage = sorted_records(storage, type_, rule_.record * type_.stored_lanes());
}

}  // namespace ocltune
