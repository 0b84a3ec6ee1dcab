#include "ocltune/kernels/mi/mi_problem.hpp"

#include <utility>

#include "ocltune/base/stopwatch.hpp"
#include "ocltune/kernels/mi/launcher.hpp"
#include "ocltune/kernels/mi/matrix.hpp"
#include "ocltune/kernels/mi/plan.hpp"
#include "ocltune/kernels/mi/reference.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::mi {
namespace {

constexpr const char* alignment_file = "alignment";
constexpr double tolerance_bits = 2e-6;

/// 1, unless the reference for every row would take more than a few seconds.
std::size_t checked_row_stride(const Alignment& alignment) {
  constexpr std::size_t affordable_steps = 3'000'000'000;
  constexpr std::size_t steps_for_logarithms = 1500;
  const std::size_t pairs = alignment.columns * (alignment.columns + 1) / 2;
  return ceil_div(pairs * (alignment.sequences + steps_for_logarithms), affordable_steps);
}

std::string_view bytes_of(const std::vector<double>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)};
}

class MiWorkload : public Workload {
 public:
  explicit MiWorkload(const WorkloadContext& context)
      : problem_(context.problem), session_(*context.session), sizes_(context.sizes) {}

  void build(const Config& config) override {
    if (config == config_) return;
    config_.clear();
    launcher_.reset();
    build_kernel(session_, config);
    config_ = config;
    if (!expected_.empty()) lay_out();
  }

  void prepare() override {
    const std::size_t sequences = sizes_.at("sequences").integer();
    const std::size_t columns = sizes_.at("columns").integer();
    const auto file = problem_.files.find(alignment_file);
    alignment_ = file != problem_.files.end() && sizes_ == problem_.plan.sizes
                     ? Alignment{sequences, columns, std::string(file->second)}
                     : synthetic_alignment(sequences, columns);
    ranked_ = rank_columns(alignment_);
    const PlainLoop reference(alignment_);
    expected_ =
        checked_entries([&](auto row, auto column) { return reference.entry(row, column); });
    if (!config_.empty()) lay_out();
  }

  void poison() override {
    square_.assign(alignment_.columns * alignment_.columns, 0);
    checking_ = true;
  }

  /// A checked run has to deal with each block before the next replaces it. The last is left to
  /// check_memory() and outputs(), which are under no deadline for running.
  Measurement run() override {
    const bool checking = std::exchange(checking_, false);
    Measurement total;
    for (std::size_t block = 0; block < launcher_->blocks(); ++block) {
      if (checking && block > 0) {
        launcher_->check_memory();
        launcher_->collect(square_);
      }
      launcher_->load(block);
      if (checking) launcher_->poison();
      const Measurement part = launcher_->launch();
      total.time_ms += part.time_ms;
      total.launches = {{part.launches.at(0).kernel, total.time_ms}};
    }
    return total;
  }

  void check_memory() override { launcher_->check_memory(); }

  std::vector<Output> outputs() override {
    if (!square_.empty()) {
      launcher_->collect(square_);
      actual_ = checked_entries(
          [&](auto row, auto column) { return square_[row * alignment_.columns + column]; });
      square_.clear();
    }
    return {{"mi", {Scalar::f64}, bytes_of(actual_), bytes_of(expected_), {{tolerance_bits, 0}}}};
  }

  double overhead_ms() override {
    const Stopwatch stopwatch;
    const Matrix matrix = compute_matrix(session_, rank_columns(alignment_), config_);
    return stopwatch.elapsed_ms() - matrix.compute_ms;
  }

  std::optional<double> host_baseline_ms() override {
    const PlainLoop loop(alignment_);
    const Stopwatch stopwatch;
    const std::vector<double> triangle = loop.triangle();
    return stopwatch.elapsed_ms();
  }

 private:
  void lay_out() {
    launcher_.emplace(session_, ranked_, config_, Guards::on);
    launcher_->load(0);
  }

  template <typename Entry>
  std::vector<double> checked_entries(Entry entry) const {
    std::vector<double> entries;
    for (std::size_t row = 0; row < alignment_.columns; row += checked_row_stride(alignment_)) {
      for (std::size_t column = row; column < alignment_.columns; ++column) {
        entries.push_back(entry(row, column));
      }
    }
    return entries;
  }

  const Problem& problem_;
  Session& session_;
  Scope sizes_;
  Alignment alignment_;
  RankedAlignment ranked_;
  Config config_;
  std::optional<Launcher> launcher_;
  bool checking_ = false;
  Floats square_;
  std::vector<double> actual_;
  std::vector<double> expected_;
};

std::size_t size_from(const Scope& sizes, const std::string& name) {
  return at_place("mi: size " + name, [&] {
    const std::int64_t size = sizes.at(name).integer();
    if (size < 1) throw Error("must be at least 1");
    return size;
  });
}

}  // namespace
}  // namespace ocltune::mi

namespace ocltune {

Problem mi_problem(const std::optional<std::filesystem::path>& input, const Scope& sizes) {
  Problem problem{.origin = "mi", .source = mi::kernel_source(), .workload = "mi"};
  Scope shape = mi::make_plan().sizes;
  if (input) {
    mi::Alignment alignment = mi::read_alignment(*input);
    shape = mi::make_plan(alignment.sequences, alignment.columns).sizes;
    problem.files[mi::alignment_file] = std::move(alignment.symbols);
  }
  for (const auto& [name, value] : sizes) {
    if (!shape.contains(name)) throw unknown_name("size", name, names_of(shape));
    if (input && shape[name] != value) {
      throw Error("mi: " + input->string() + " has " + shape[name].text() + " " + name +
                  "; give either --input or --size");
    }
    shape[name] = value;
  }
  const std::size_t sequences = mi::size_from(shape, "sequences");
  const std::size_t columns = mi::size_from(shape, "columns");
  at_place("mi", [&] { mi::check_shape(sequences, columns); });
  problem.plan = mi::make_plan(sequences, columns);
  problem.check_sizes = mi::check_sizes(sequences);
  return problem;
}

WorkloadType mi_workload() {
  return {"mi",
          [](const WorkloadContext& context) { return std::make_unique<mi::MiWorkload>(context); }};
}

}  // namespace ocltune
