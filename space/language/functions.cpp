#include "ocltune/space/language/functions.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "ocltune/space/language/operators.hpp"

namespace ocltune {
namespace {

using enum Operation;
using Arguments = std::span<const Value>;
constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

Value range(Arguments arguments) {
  Value::List items;
  walk_range(arguments, [&](std::int64_t item) {
    check_list_size(items.size() + 1);
    items.emplace_back(item);
  });
  return items;
}

template <Operation beats>
Value extreme(Arguments arguments) {
  const Arguments items = arguments.size() == 1 ? Arguments(arguments[0].list()) : arguments;
  if (items.empty()) throw NoResult("an empty list has no min or max");
  const Value* best = items.data();
  for (const Value& item : items.subspan(1)) {
    if (apply_binary(beats, item, *best).truth()) best = &item;
  }
  return *best;
}

Value sum(Arguments arguments) {
  Value total = arguments.size() > 1 ? apply_unary(keep_sign, arguments[1]) : 0;
  for (const Value& item : arguments[0].list()) total = apply_binary(add, total, item);
  return total;
}

Value absolute(Arguments arguments) {
  return apply_unary(std::signbit(arguments[0].number()) ? negate : keep_sign, arguments[0]);
}

Value length(Arguments arguments) {
  return arguments[0].is_word() ? arguments[0].word().size() : arguments[0].list().size();
}

Value to_integer(const Value& value, double (*rounding)(double)) {
  if (value.is_integer()) return value;
  const double whole = rounding(value.number());
  if (whole < -0x1p63 || whole >= 0x1p63) {
    throw NoResult("the result does not fit a 64-bit integer");
  }
  return static_cast<std::int64_t>(whole);
}

Value truncated(Arguments arguments) {
  if (arguments[0].is_word()) return strict_integer(Value::from_text(arguments[0].word()));
  return to_integer(arguments[0], std::trunc);
}

Value to_real(Arguments arguments) {
  return (arguments[0].is_word() ? Value::from_text(arguments[0].word()) : arguments[0]).number();
}

Value rounded(Arguments arguments) {
  if (arguments.size() == 1) return to_integer(arguments[0], std::nearbyint);
  const std::int64_t decimals = strict_integer(arguments[1]);
  if (decimals < 0) throw Error("round takes no negative count of decimals; use round_up or //");
  if (arguments[0].is_integer()) return arguments[0];
  // Scaling by a power of ten would round twice. The sizes hold any double.
  std::array<char, 700> digits{};
  const char* end =
      std::to_chars(digits.data(), digits.data() + digits.size(), arguments[0].number(),
                    std::chars_format::fixed, static_cast<int>(std::clamp<long>(decimals, 0, 350)))
          .ptr;
  double result = 0;
  std::from_chars(digits.data(), end, result);
  return result;
}

template <double (*function)(double)>
Value real_function(Arguments arguments) {
  return finite(function(arguments[0].number()));
}

Value logarithm(Arguments arguments) {
  const Value natural = real_function<std::log>(arguments);
  if (arguments.size() == 1) return natural;
  return apply_binary(divide, natural, real_function<std::log>(arguments.subspan(1)));
}

Value ceil_div(Arguments arguments) {
  const Value negated = apply_unary(negate, arguments[0]);
  return apply_unary(negate, apply_binary(floor_divide, negated, arguments[1]));
}

Value round_up(Arguments arguments) {
  return apply_binary(multiply, ceil_div(arguments), arguments[1]);
}

constexpr auto functions = std::to_array<Function>({
    {"abs", 1, 1, absolute},
    {"all", 1, 1,
     [](Arguments a) -> Value { return std::ranges::all_of(a[0].list(), &Value::truth); }},
    {"any", 1, 1,
     [](Arguments a) -> Value { return std::ranges::any_of(a[0].list(), &Value::truth); }},
    {"ceil", 1, 1, [](Arguments a) { return to_integer(a[0], std::ceil); }},
    {"ceil_div", 2, 2, ceil_div},
    {"exp", 1, 1, real_function<std::exp>},
    {"float", 1, 1, to_real},
    {"floor", 1, 1, [](Arguments a) { return to_integer(a[0], std::floor); }},
    {"int", 1, 1, truncated},
    {"len", 1, 1, length},
    {"list", 1, 1, [](Arguments a) -> Value { return a[0].list(); }},
    {"log", 1, 2, logarithm},
    {"log2", 1, 1, real_function<std::log2>},
    {"max", 1, any_number, extreme<greater>},
    {"min", 1, any_number, extreme<less>},
    {"pow", 2, 2, [](Arguments a) { return apply_binary(power, a[0], a[1]); }},
    {"range", 1, 3, range},
    {"round", 1, 2, rounded},
    {"round_up", 2, 2, round_up},
    {"sqrt", 1, 1, real_function<std::sqrt>},
    {"sum", 1, 2, sum},
});

}  // namespace

bool is_range(const Function* function) { return function != nullptr && function->call == range; }

void walk_range(Arguments arguments, const std::function<void(std::int64_t)>& visit) {
  std::int64_t next = arguments.size() > 1 ? strict_integer(arguments[0]) : 0;
  const std::int64_t stop = strict_integer(arguments[arguments.size() > 1 ? 1 : 0]);
  const std::int64_t step = arguments.size() > 2 ? strict_integer(arguments[2]) : 1;
  if (step == 0) throw NoResult("the step of a range is zero");
  while (step > 0 ? next < stop : next > stop) {
    visit(next);
    if (__builtin_add_overflow(next, step, &next)) break;
  }
}

const Function* find_function(std::string_view name, std::size_t arguments) {
  const auto* found = std::ranges::find(functions, name, &Function::name);
  if (found == functions.end()) {
    std::vector<std::string> known;
    known.reserve(functions.size());
    for (const Function& function : functions) known.emplace_back(function.name);
    const std::size_t module_end = name.find('.');
    if (module_end != name.npos) {
      throw Error("write " + in_quotes(name) + " without " +
                  in_quotes(name.substr(0, module_end + 1)));
    }
    throw unknown_name("function", name, known);
  }
  if (arguments < found->least_arguments || arguments > found->most_arguments) {
    const bool too_few = arguments < found->least_arguments;
    const std::size_t bound = too_few ? found->least_arguments : found->most_arguments;
    throw Error(std::string(name) + " takes at " + (too_few ? "least " : "most ") +
                std::to_string(bound) + (bound == 1 ? " argument" : " arguments") + ", not " +
                std::to_string(arguments));
  }
  return found;
}

}  // namespace ocltune
