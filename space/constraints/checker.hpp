#pragma once

#include <optional>
#include <vector>

#include "ocltune/space/constraints/program.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {

/// Work is counted in instructions, not on a clock, so that every run gives the same answers.
/// This much takes about half a second.
constexpr std::size_t long_work = 120'000'000;

class OutOfWork : public Error {
 public:
  OutOfWork();
};

/// Some checks, with their code.
struct CheckList {
  CheckList(const Program& program, std::vector<std::size_t> indices)
      : checks(std::move(indices)), code(program.code_for(checks)) {}

  std::vector<std::size_t> checks;
  std::vector<Instruction> code;
};

/// Checks that decide which levels one parameter may take, given the others that they read.
struct LevelFilter {
  LevelFilter(const Rules& rules, const Program& program, std::size_t filtered,
              std::vector<std::size_t> indices);

  std::size_t parameter;
  std::vector<std::size_t> checks;
  ParameterSet inputs;
  std::vector<Instruction> code_once;
  std::vector<Instruction> code_each_level;
};

/// Applies checks to points, for one thread. Throws OutOfWork past its limit.
/// A check that cannot be evaluated fails, so the order of checks never changes an answer.
class Checker {
 public:
  Checker(const Rules& rules, const Program& program, std::size_t work_limit = long_work)
      : rules_(rules),
        program_(program),
        registers_(program.initial_registers()),
        work_limit_(work_limit) {}

  const Rules& rules() const { return rules_; }
  std::size_t work() const { return work_; }
  void reset_work() { work_ = 0; }
  void spend(std::size_t work) {
    work_ += work;
    if (work_ > work_limit_) throw OutOfWork();
  }

  bool passes(const CheckList& list, const Point& point);
  std::vector<std::size_t> failures(const CheckList& list, const Point& point);
  /// Leaves the parameter's own level in `point` undefined.
  void allowed_levels(const LevelFilter& filter, Point& point, std::vector<Level>& allowed);
  /// 0 where all pass; smaller as the two sides of broken comparisons draw together.
  double violation(const CheckList& list, const Point& point);

 private:
  void run(std::span<const Instruction> code, const Point& point);
  bool passes(std::size_t check, const Point& point);
  bool all_pass(const std::vector<std::size_t>& checks, const Point& point);
  std::optional<Value> evaluate(const SyntaxTree& tree, NodeIndex node, const Point& point);
  double number(const SyntaxTree& tree, NodeIndex node, const Point& point);
  double distance_from_true(const SyntaxTree& tree, NodeIndex node, const Point& point);

  const Rules& rules_;
  const Program& program_;
  std::vector<double> registers_;
  std::size_t work_limit_;
  std::size_t work_ = 0;
};

}  // namespace ocltune
