#include "ocltune/problem/outputs/compared_part.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numeric>

#include "ocltune/problem/outputs/scalars.hpp"
#include "ocltune/runtime/launches.hpp"
#include "ocltune/runtime/plan_json.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

const std::vector<std::string> form_names = {"elements", "unordered", "sum"};

std::optional<CompareRule::Form> form_named(const Json& json) {
  const auto found = std::ranges::find(form_names, json.is_string() ? json.get<std::string>() : "");
  if (found == form_names.end()) return std::nullopt;
  return static_cast<CompareRule::Form>(found - form_names.begin());
}

void read_except(const Json& json, const std::string& place, CompareRule& rule) {
  if (json.is_string()) {
    rule.except_where = read_expression(json, place);
    return;
  }
  const bool is_list_of_ranges = json.is_array() && (json.empty() || json.front().is_array());
  for (const Json& range : is_list_of_ranges ? json : Json::array({json})) {
    require_kind(range, range.is_array() && range.size() == 2, place,
                 "a range [from, to], a list of ranges, or a condition on the index i");
    rule.except_ranges.emplace_back(read_expression(range[0], place),
                                    read_expression(range[1], place));
  }
}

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

}  // namespace

CompareRule read_compare_rule(const Json& json, const std::string& place) {
  if (const auto form = form_named(json)) return {*form};
  if (!json.is_object()) return {.count = read_expression(json, place)};
  const JsonObject object(json, place, {"as", "count", "except", "record"});
  CompareRule rule{.count = object.optional("count", read_expression)};
  if (object.has("as")) {
    const std::string name = object.required("as", read_string);
    const std::optional<CompareRule::Form> form = form_named(name);
    if (!form) throw object.error(unknown_name("comparison", name, form_names).what());
    rule.form = *form;
  }
  if (object.has("except")) read_except(object.at("except"), object.place("except"), rule);
  if (object.has("record")) {
    const Json& record = object.at("record");
    require_kind(record, record.is_number_integer() && record > 0, object.place("record"),
                 "a positive whole number");
    if (rule.form != CompareRule::Form::unordered) {
      throw object.error("'record' needs \"as\": \"unordered\"");
    }
    rule.record = record.get<std::size_t>();
  }
  return rule;
}

ComparedPart::ComparedPart(const CompareRule& rule, ElementType type, std::size_t bytes,
                           const Scope& scope)
    : rule_(rule), type_(type), bytes_(bytes) {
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

std::size_t ComparedPart::leading_bytes(const Scope& scope) const {
  if (!rule_.count) return bytes_;
  return std::min(bytes_ / type_.bytes(), evaluate_count(*rule_.count, scope)) * type_.bytes();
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

}  // namespace ocltune
