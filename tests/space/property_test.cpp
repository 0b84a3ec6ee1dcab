#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <set>

#include "make_spec.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/space/space.hpp"

namespace ocltune {
namespace {

using Texts = std::vector<std::string>;

template <typename Property>
void check_property(int cases, Property property) {
  rc::detail::TestParams settings;
  settings.seed = 1;
  settings.maxSuccess = cases;
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata(), settings);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  CHECK_MESSAGE(result.template is<rc::detail::SuccessResult>(), report.str());
}

int below(int bound) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, bound)); }

std::string one_of(const Texts& texts) { return texts[below(static_cast<int>(texts.size()))]; }

/// Numbers in, a number out, or no result.
std::string random_formula(const Texts& names, int depth) {
  if (depth == 0) {
    return below(4) > 0 && !names.empty() ? one_of(names)
                                          : one_of({"0", "2", "(-3)", "0.5", "2**53"});
  }
  const std::string form = one_of({"(_ + _)",
                                   "(_ - _)",
                                   "(_ * _)",
                                   "(_ / _)",
                                   "(_ // _)",
                                   "(_ % _)",
                                   "(_ ** _)",
                                   "(_ < _ <= _)",
                                   "(_ == _)",
                                   "(_ != _)",
                                   "(_ >= _)",
                                   "(_ > _)",
                                   "(_ and _)",
                                   "(_ or _)",
                                   "(not _)",
                                   "(-_)",
                                   "(_ if _ else _)",
                                   "min(_, _)",
                                   "max([_, _, _])",
                                   "sum([_, _])",
                                   "abs(_)",
                                   "round_up(_, _)",
                                   "ceil_div(_, _)",
                                   "(_ in [_, 1])",
                                   "(int(_) & int(_))",
                                   "any(x > _ for x in [_, 1])"});
  std::string text;
  for (std::size_t i = 0; i < form.size(); ++i) {
    const bool is_hole = form[i] == '_' && std::isalpha(form[i - 1]) == 0;
    text += is_hole ? random_formula(names, below(depth)) : std::string(1, form[i]);
  }
  return text;
}

SpaceSpec random_spec() {
  Texts names = {"A", "B", "C", "D", "E"};
  names.resize(1 + below(5));
  std::vector<testing::Named> parameters;
  for (auto name = names.begin(); name != names.end(); ++name) {
    const std::string values = one_of(
        {"[3]", "[0, 1]", "[2, -3, 0]", "[1, 2, 4, 6]", "[0.5, -1.5, 2]", "[1, 2**52 + 1, -7]"});
    parameters.push_back(
        {*name, values, below(4) == 0 ? random_formula({name + 1, names.end()}, 1) : ""});
  }
  std::swap(parameters.front(), parameters[below(static_cast<int>(names.size()))]);
  std::vector<testing::Named> defines;
  if (below(3) == 0) {
    defines.push_back({"X", random_formula(names, 1)});
    names.emplace_back("X");
  }
  Texts constraints(below(3));
  for (std::string& constraint : constraints) constraint = random_formula(names, 1 + below(3));
  return testing::make_spec(parameters, constraints, defines);
}

bool is_on(const ParameterSpec& parameter, const Config& config) {
  try {
    return !parameter.when || parameter.when->evaluate(config).truth();
  } catch (const Error&) {
    return false;
  }
}

/// Uses nothing but plain evaluation.
struct BruteForce {
  explicit BruteForce(const SpaceSpec& spec) { visit(spec, {}, {}); }

  void visit(const SpaceSpec& spec, Point point, Config config) {
    if (point.size() == spec.parameters.size()) {
      all.push_back(point);
      for (std::size_t i = 0; i < point.size(); ++i) {
        if (point[i] != 0 && !is_on(spec.parameters[i], config)) return;
      }
      if (!broken_constraint(spec, {}, config)) valid.insert(point);
      return;
    }
    const ParameterSpec& parameter = spec.parameters[point.size()];
    const Value values = parameter.values.evaluate({});
    point.push_back(0);
    for (const Value& value : values.list()) {
      config[parameter.name] = value;
      visit(spec, point, config);
      ++point.back();
    }
  }

  std::vector<Point> all;
  std::set<Point> valid;
};

std::vector<Point> expected_neighbours(const Space& space, const BruteForce& truth,
                                       const Point& point) {
  std::vector<Point> neighbours;
  for (std::size_t i = 0; i < point.size(); ++i) {
    for (std::size_t level = 0; level < space.parameters()[i].values.size(); ++level) {
      Point other = point;
      other[i] = static_cast<Level>(level);
      other = space.canonical(other);
      if (level != point[i] && other[i] == level && truth.valid.contains(other)) {
        neighbours.push_back(other);
      }
    }
  }
  return neighbours;
}

TEST_CASE("a space agrees with brute force") {
  check_property(1500, [] {
    const SpaceSpec spec = random_spec();
    const BruteForce truth(spec);
    if (truth.valid.empty()) {
      RC_ASSERT_THROWS_AS(Space(spec, {}), Error);
      return;
    }
    const Space space(spec, {});
    std::vector<Point> listed;
    for (std::size_t i = 0; i < space.listing()->size(); ++i) {
      listed.push_back((*space.listing())[i]);
    }
    RC_ASSERT(listed == std::vector(truth.valid.begin(), truth.valid.end()));
    RC_ASSERT(space.count().valid == static_cast<double>(listed.size()));
    for (const Point& point : truth.all) {
      RC_ASSERT(space.contains(point) == truth.valid.contains(point));
    }
    Random random(below(1000));
    const Point sampled = space.sample(random);
    RC_ASSERT(truth.valid.contains(sampled));
    for (const Point& point : {sampled, truth.all.back()}) {
      RC_ASSERT(space.neighbours(point) == expected_neighbours(space, truth, point));
    }
  });
}

TEST_CASE("division, remainder and rounding up fit together") {
  const Expression laws(
      "a == a // b * b + a % b and (0 <= a % b < b or b < a % b <= 0) and "
      "ceil_div(a, b) == a // b + (a % b != 0) and round_up(a, b) % b == 0 and "
      "float(a) // b == a // b and a % float(b) == a % b");
  check_property(500, [&] {
    const Scope scope = {{"a", *rc::gen::arbitrary<int>()}, {"b", *rc::gen::nonZero<int>()}};
    RC_ASSERT(laws.evaluate(scope).truth());
  });
}

TEST_CASE("any value survives being written as an expression") {
  check_property(500, [](std::int64_t whole, double real, const std::string& word) {
    const Value value = Value::List{whole, Value::List{real}, word};
    RC_ASSERT(Expression(Expression::constant(value).text()).evaluate({}).text() == value.text());
  });
}

}  // namespace
}  // namespace ocltune
