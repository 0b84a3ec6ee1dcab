#include <fmt/format.h>

#include <algorithm>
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
                      "FASTA, A2M, A3M, Stockholm, Clustal, PIR or PHYLIP; plain or gzipped");
    arguments.add("-o,--output", output_, "Write the matrix to FILE.npy or FILE.tsv");
    arguments.add("--top", top_, "Print the N highest pairs of columns; without -o, 10");
    arguments.flag("--apc", apc_, "Apply the average-product correction");
    arguments.choice("--unit", unit_, {"bits", "nats"}, "The unit of information");
    arguments.add(
        "--format", format_,
        "fasta, a2m, a3m, stockholm, clustal, pir or phylip; a2m and a3m drop insertions");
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
      const mi::Alignment read = mi::read_alignment(alignment_, format);
      residue_numbers_ = read.residue_numbers;
      annotations_ = read.annotations;
      return mi::rank_columns(read);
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
                     .set("annotations", annotations_)
                     .set("residue_numbers", residue_numbers_)
                     .set("top", pairs_json(pairs)));
      return exit_done;
    }
    fmt::print(stderr, "{} sequences x {} columns in {:.3g} ms on {}, with {} ({})\n",
               alignment.sequences, matrix.size, matrix.compute_ms, session.info().name,
               choice.config.at("VARIANT").word(),
               choice.entry ? "tuned at " + to_text(choice.entry->plan.sizes) : "the default");
    if (annotations_ > 0) {
      fmt::print(stderr, "Left out HH-suite's records of structure and consensus: {}\n",
                 annotations_);
    }
    print_pairs(pairs);
    return exit_done;
  }

  std::optional<std::size_t> residue_at(std::size_t column) const {
    const std::size_t number = residue_numbers_[column];
    return number == 0 ? std::nullopt : std::optional(number);
  }

  JsonOutput pairs_json(const std::vector<mi::ScoredPair>& pairs) const {
    JsonOutput rows = JsonOutput::array();
    for (const auto& [first, second, score] : pairs) {
      JsonOutput row;
      row.set("i", first + 1).set("j", second + 1).set("mi", double{score});
      if (!residue_numbers_.empty()) {
        row.set("residue_i", residue_at(first)).set("residue_j", residue_at(second));
      }
      rows.push(row);
    }
    return rows;
  }

  void print_pairs(const std::vector<mi::ScoredPair>& pairs) const {
    std::size_t column = 0;
    const bool numbers_differ = std::ranges::any_of(
        residue_numbers_, [&](std::size_t number) { return number != ++column; });
    const auto residue_text = [&](std::size_t at) {
      return residue_at(at) ? std::to_string(*residue_at(at)) : "-";
    };
    if (!pairs.empty()) {
      fmt::print("i\tj\tmi{}_{}{}\n", apc_ ? "_apc" : "", unit_,
                 numbers_differ ? "\tresidue_i\tresidue_j" : "");
    }
    for (const auto& [first, second, score] : pairs) {
      fmt::print("{}\t{}\t{:.6f}", first + 1, second + 1, score);
      if (numbers_differ) fmt::print("\t{}\t{}", residue_text(first), residue_text(second));
      fmt::print("\n");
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

  std::vector<std::size_t> residue_numbers_;
  std::size_t annotations_ = 0;
};

}  // namespace

CommandEntry mi_command() {
  return {"mi", "Compute the mutual information between the columns of an alignment",
          create<MiCommand>};
}

}  // namespace ocltune::cli
