#include "ocltune/layer/verified_launches.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "ocltune/runtime/captured_launch.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::layer {
namespace {

constexpr Scalar range_scalar = sizeof(std::size_t) == 8 ? Scalar::u64 : Scalar::u32;

}  // namespace

VerifiedLaunches::VerifiedLaunches(const BestEntry& entry, const Layout& layout)
    : dimensions_(entry.plan.captured->launch.global.size()) {
  const Step& launch = entry.plan.captured->launch;
  for (std::size_t axis = 0; axis < dimensions_; ++axis) {
    const auto or_zero = [&](const std::vector<Expression>& sizes) {
      return sizes.empty() ? Expression() : sizes.at(axis);
    };
    add({Place::Part::global, axis}, range_scalar, launch.global[axis]);
    add({Place::Part::local, axis}, range_scalar, or_zero(launch.local));
    add({Place::Part::offset, axis}, range_scalar, or_zero(launch.offset));
  }
  for (std::size_t index = 0; index < launch.args.size(); ++index) add_argument(entry.plan, index);
  add_extents(*entry.plan.captured, layout);
  for (std::size_t at = 0; entry.serves && at < changing_.size(); ++at) {
    const auto range = entry.serves->find(size_names_[at]);
    if (range != entry.serves->end()) changing_[at].chosen_for = range->second;
  }

  add_verified(entry.plan.sizes);
  for (const Scope& sizes : entry.checked_sizes) {
    // At another of the program's shapes, it may be slower than the program's own launch.
    const auto agrees = [&](const std::string& name) {
      return sizes.at(name) == entry.plan.sizes.at(name);
    };
    if (std::ranges::all_of(entry.plan.captured->exact, agrees)) add_verified(sizes);
  }
  if (!holds_between(entry)) return;
  lowest_ = highest_ = verified_.front();
  for (const std::vector<Value>& sizes : verified_) {
    for (std::size_t at = 0; at < sizes.size(); ++at) {
      lowest_[at] = std::min(lowest_[at], sizes[at]);
      highest_[at] = std::max(highest_[at], sizes[at]);
    }
  }
}

void VerifiedLaunches::add(Place place, Scalar scalar, const Expression& number) {
  if (number.names().empty()) return fixed_.push_back({place, encode(scalar, number.evaluate({}))});
  if (number.names().front() != number.text() ||
      std::ranges::count(size_names_, number.text()) > 0) {
    throw Error("captured.launch: " + in_quotes(number.text()) + " is not a size of its own");
  }
  changing_.push_back({place, scalar});
  size_names_.push_back(number.text());
}

void VerifiedLaunches::add_argument(const Plan& plan, std::size_t index) {
  const Argument& argument = plan.captured->launch.args[index];
  const Place whole{Place::Part::argument, index};
  if (argument.kind == Argument::Kind::null) {
    fixed_.push_back({whole, std::string(sizeof(void*), '\0')});
  } else if (argument.kind == Argument::Kind::local) {
    add({Place::Part::extents, index}, range_scalar, argument.values.front());
  } else if (argument.kind == Argument::Kind::bytes) {
    fixed_.push_back({whole, argument_bytes(plan, argument)});
  } else if (argument.kind == Argument::Kind::value) {
    const Scalar scalar = argument.type.scalar;
    for (std::size_t lane = 0; lane < argument.values.size(); ++lane) {
      add({Place::Part::argument, index, lane * size_of(scalar)}, scalar, argument.values[lane]);
    }
  }
}

void VerifiedLaunches::add_extents(const CapturedLaunch& captured, const Layout& layout) {
  std::size_t next = 0;
  for (std::size_t index = 0; index < layout.size(); ++index) {
    if (layout[index].kind != ArgumentForm::Kind::image) continue;
    for (std::size_t byte = 0; byte < sizeof(Extents); byte += sizeof(std::size_t)) {
      add({Place::Part::extents, index, byte}, range_scalar, captured.extents.at(next++));
    }
  }
}

/// Through its bytes, a size becomes the very number that the kernel got.
void VerifiedLaunches::add_verified(const Scope& sizes) {
  std::vector<Value>& values = verified_.emplace_back();
  for (std::size_t at = 0; at < changing_.size(); ++at) {
    const Scalar scalar = changing_[at].scalar;
    values.push_back(decode(scalar, encode(scalar, sizes.at(size_names_[at])).data()).value());
  }
}

const char* VerifiedLaunches::find(Place place, std::size_t bytes, const Kernel& kernel,
                                   const Enqueue& call) {
  static constexpr std::size_t zero = 0;
  const void* found = &zero;
  if (place.part >= Place::Part::argument && place.index >= kernel.arguments().size()) {
    return nullptr;
  }
  if (place.part == Place::Part::extents) {
    found = &kernel.arguments()[place.index].resource.extents[place.byte / sizeof(std::size_t)];
  } else if (place.part == Place::Part::argument) {
    const std::vector<unsigned char>& value = kernel.arguments()[place.index].bytes;
    // A null buffer may also be given as no value at all.
    const std::size_t held = value.empty() ? sizeof zero : value.size();
    if (place.byte + bytes > held) return nullptr;
    if (!value.empty()) found = &value[place.byte];
  } else {
    const std::size_t* sizes = place.part == Place::Part::global  ? call.global
                               : place.part == Place::Part::local ? call.local
                                                                  : call.offset;
    if (sizes != nullptr) found = sizes + place.index;
  }
  return static_cast<const char*>(found);
}

bool VerifiedLaunches::matches(const Kernel& kernel, const Enqueue& call,
                               std::vector<Value>& sizes) const {
  if (call.dimensions != dimensions_ || (call.local != nullptr && call.local[0] == 0)) return false;
  for (const auto& [place, bytes] : fixed_) {
    const char* found = find(place, bytes.size(), kernel, call);
    if (found == nullptr || std::memcmp(found, bytes.data(), bytes.size()) != 0) return false;
  }
  sizes.clear();
  for (const auto& [place, scalar, chosen_for] : changing_) {
    const char* found = find(place, size_of(scalar), kernel, call);
    const std::optional<Value> value = found != nullptr ? decode(scalar, found) : std::nullopt;
    if (!value) return false;
    sizes.push_back(*value);
  }
  return true;
}

bool VerifiedLaunches::covers(const std::vector<Value>& sizes) const {
  if (lowest_.empty()) return std::ranges::find(verified_, sizes) != verified_.end();
  for (std::size_t at = 0; at < sizes.size(); ++at) {
    if (sizes[at] < lowest_[at] || highest_[at] < sizes[at]) return false;
  }
  return true;
}

bool VerifiedLaunches::is_chosen_for(const std::vector<Value>& sizes) const {
  for (std::size_t at = 0; at < sizes.size(); ++at) {
    const auto& [from, below] = changing_[at].chosen_for;
    if ((from && sizes[at].number() < *from) || (below && sizes[at].number() >= *below)) {
      return false;
    }
  }
  return true;
}

}  // namespace ocltune::layer
