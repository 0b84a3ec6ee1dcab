#include <fmt/format.h>

#include <future>

#include "ocltune/base/json_output.hpp"
#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/output_guard.hpp"
#include "ocltune/device/session.hpp"
#include "ocltune/device/thread_pinning.hpp"
#include "ocltune/kernels/mi/matrix.hpp"
#include "ocltune/kernels/mi/mi_problem.hpp"
#include "ocltune/store/deploy/known_bests.hpp"
#include "ocltune/store/store.hpp"

namespace ocltune::cli {
namespace {

constexpr std::size_t pairs_without_output = 10;

class MiCommand : public Command {
  void declare(Arguments& arguments) override {
    arguments.require("ALIGNMENT", alignment_,
                      "FASTA, A2M, A3M, Stockholm or Clustal; plain or gzipped");
    arguments.add("-o,--output", output_, "Write the matrix to FILE.npy or FILE.tsv");
    arguments.add("--top", top_, "Print the N highest pairs of columns; without -o, 10");
    arguments.flag("--apc", apc_, "Apply the average-product correction");
    arguments.choice("--unit", unit_, {"bits", "nats"}, "The unit of information");
    arguments.add("--format", format_,
                  "fasta, a2m, a3m, stockholm or clustal; a2m and a3m drop insertions");
    arguments.add("--device", device_, "An index, cpu, gpu or part of a name");
    arguments.add("--store", store_, "Where `tune mi` left its best configurations");
    arguments.flag("--json", json_, "Print JSON");
    arguments.example("ocltune mi family.fasta.gz -o family.npy --top 20 --apc");
  }

  int run() override {
    pin_cpu_driver_threads();
    refuse_to_replace(output_, {alignment_});
    if (output_) mi::check_matrix_file_name(*output_);
    const auto format = format_ ? std::optional(mi::parse_format(*format_)) : std::nullopt;
    // Loading the driver takes about as long as reading.
    auto reading = std::async(std::launch::async, [&] {
      return mi::rank_columns(mi::read_alignment(alignment_, format));
    });
    Session session(select_device(device_));
    Store store(store_ ? std::filesystem::path(*store_) : default_store_path());
    const mi::RankedAlignment alignment = reading.get();
    const Scope sizes{{"sequences", alignment.sequences}, {"columns", alignment.columns.size()}};
    const Choice choice = find_best(mi_problem(std::nullopt, sizes), session.info(), store);

    mi::Matrix matrix = mi::compute_matrix(session, alignment, choice.config);
    if (apc_) mi::correct_by_average_product(matrix);
    if (unit_ == "nats") mi::convert_to_nats(matrix);
    if (output_) mi::write_matrix(*output_, matrix);
    const auto pairs = mi::top_pairs(matrix, top_.value_or(output_ ? 0 : pairs_without_output));
    if (json_) {
      print_json(JsonOutput()
                     .set("sizes", sizes)
                     .set("device", device_json(session.info()))
                     .set("config", choice.config)
                     .set("match", match_name(choice.match))
                     .set("compute_ms", matrix.compute_ms)
                     .set("unit", unit_)
                     .set("top", pairs_json(pairs)));
      return exit_done;
    }
    fmt::print(stderr, "{} sequences x {} columns in {:.3g} ms on {}, with {} ({})\n",
               alignment.sequences, matrix.size, matrix.compute_ms, session.info().name,
               choice.config.at("VARIANT").word(),
               choice.entry ? "tuned at " + to_text(choice.entry->plan.sizes) : "the default");
    print_pairs(pairs);
    return exit_done;
  }

  static JsonOutput pairs_json(const std::vector<mi::ScoredPair>& pairs) {
    JsonOutput rows = JsonOutput::array();
    for (const auto& [first, second, score] : pairs) {
      rows.push(JsonOutput().set("i", first + 1).set("j", second + 1).set("mi", double{score}));
    }
    return rows;
  }

  void print_pairs(const std::vector<mi::ScoredPair>& pairs) const {
    if (!pairs.empty()) fmt::print("i\tj\tmi{}_{}\n", apc_ ? "_apc" : "", unit_);
    for (const auto& [first, second, score] : pairs) {
      fmt::print("{}\t{}\t{:.6f}\n", first + 1, second + 1, score);
    }
  }

  std::string alignment_;
  std::optional<std::string> output_;
  std::optional<std::size_t> top_;
  bool apc_ = false;
  std::string unit_ = "bits";
  std::optional<std::string> format_;
  std::string device_;
  std::optional<std::string> store_;
  bool json_ = false;
};

}  // namespace

CommandEntry mi_command() {
  return {"mi", "Compute the mutual information between the columns of an alignment",
          create<MiCommand>};
}

}  // namespace ocltune::cli
