#include "ocltune/layer/replacer.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <list>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "ocltune/layer/files.hpp"
#include "ocltune/layer/winner.hpp"
#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/runtime/captured_launch.hpp"
#include "ocltune/runtime/device_match.hpp"

namespace ocltune::layer {
namespace {

/// What --verbose prints. Thread-safe.
class Log {
 public:
  /// Each line appears once.
  void say(const std::string& line) {
    const std::lock_guard lock(mutex_);
    if (said_.insert(line).second) std::fprintf(stderr, "ocltune: %s\n", line.c_str());
  }

  void count(const std::string& kernel, bool is_tuned) {
    const std::lock_guard lock(mutex_);
    ++counts_[kernel].all;
    if (is_tuned) ++counts_[kernel].tuned;
  }

  void print_counts() {
    // A forked copy of this process would repeat them.
    if (getpid() != process_) return;
    const std::lock_guard lock(mutex_);
    for (const auto& [kernel, count] : counts_) {
      std::fprintf(stderr, "ocltune: %s: %zu of %zu launches were tuned\n", kernel.c_str(),
                   count.tuned, count.all);
    }
  }

 private:
  struct Count {
    std::size_t tuned = 0;
    std::size_t all = 0;
  };

  const pid_t process_ = getpid();
  std::mutex mutex_;
  std::set<std::string> said_;
  std::map<std::string, Count> counts_;
};

/// Null unless the layer is verbose.
Log* verbose_log = nullptr;

std::string applied_text(const BestEntry& entry) {
  std::array<char, 32> gain{};
  std::snprintf(gain.data(), gain.size(), "%.2f", entry.speedup->value);
  return "applied " + entry.plan.name + ": " + to_text(changes_of(entry)) + ", " + gain.data() +
         " times as fast";
}

class ReplacingHandler : public LaunchHandler {
 public:
  /// `entries` has the latest first.
  ReplacingHandler(std::string kernel, std::vector<const BestEntry*> entries)
      : kernel_(std::move(kernel)), entries_(std::move(entries)) {}

  cl_int enqueue(const Kernel& kernel, const Enqueue& call) noexcept override {
    bool is_replaced = false;
    ignoring_errors([&] {
      const std::lock_guard lock(mutex_);
      replace(kernel, call, is_replaced);
    });
    if (verbose_log != nullptr) ignoring_errors([&] { verbose_log->count(kernel_, is_replaced); });
    return is_replaced ? CL_SUCCESS : call.send();
  }

 private:
  /// The winners of one problem, each for one of its shapes.
  using Shapes = std::list<Winner>;

  /// The winners for one device and layout.
  struct Route {
    cl_device_id device;
    Layout layout;
    std::list<Shapes> problems;
    /// Why a launch is left as it is, if no winner matches it.
    const char* reason;
  };

  void leave(std::string_view reason) const {
    if (verbose_log != nullptr)
      verbose_log->say("left " + kernel_ + " as it was: " + std::string(reason));
  }

  /// Sets `is_replaced` as soon as it is true, so that no later error can cause a second launch.
  void replace(const Kernel& kernel, const Enqueue& call, bool& is_replaced) {
    if (entries_.empty()) return leave("nothing was tuned for this source with these options");
    if (call.is_task || kernel.has_hidden_memory()) return leave("such launches are not tuned");
    Route& route = route_for(call.device(), kernel.layout());
    for (Shapes& shapes : route.problems) {
      if (!shapes.front().verified().matches(kernel, call, sizes_)) continue;
      Winner* const chosen = choose(shapes, call);
      if (chosen == nullptr) continue;
      Winner& winner = *chosen;
      if (!is_worth_applying(winner.entry())) return leave("tuning found nothing faster");
      const Replacement& replacement = winner.replacement(sizes_, call.kernel, built_);
      if (!replacement.refusal.empty()) return leave(replacement.refusal);
      is_replaced = replacement.enqueue(kernel, call) == CL_SUCCESS;
      if (!is_replaced) return leave("the driver refused the winner");
      if (verbose_log != nullptr) verbose_log->say(applied_text(winner.entry()));
      return;
    }
    leave(route.reason);
  }

  /// Of those that were verified for the launch: what the rule sends there, and else the nearest.
  Winner* choose(Shapes& shapes, const Enqueue& call) const {
    const auto rank = [&](const Winner& winner) {
      return std::pair(!winner.verified().is_chosen_for(sizes_), winner.distance_to(call));
    };
    Winner* chosen = nullptr;
    for (Winner& winner : shapes) {
      if (!winner.verified().covers(sizes_)) continue;
      if (chosen == nullptr || rank(winner) < rank(*chosen)) chosen = &winner;
    }
    return chosen;
  }

  Route& route_for(cl_device_id device, const Layout& layout) {
    for (Route& route : routes_) {
      if (route.device == device && route.layout == layout) return route;
    }
    // A program may go through any number of offsets.
    if (routes_.size() == 64) routes_.pop_back();
    Route& route = routes_.emplace_front(
        Route{device, layout, {}, "it was tuned on another device, or with another driver"});
    const DeviceInfo info = describe_device(device);
    const std::string text = layout_text(layout);
    std::map<std::string, const BestEntry*> latest;
    for (const BestEntry* entry : entries_) {
      if (!is_same_device(entry->device, info) || entry->device.driver != info.driver) continue;
      // A best of an earlier version of the problem is one of its file before an edit.
      const auto [known, is_new] = latest.emplace(entry->plan.name, entry);
      if (!is_new && problem_id(*entry) != problem_id(*known->second)) continue;
      route.reason = "its arguments share memory in another way, or are other images or samplers";
      if (entry->plan.captured->layout != text) continue;
      auto shapes = std::ranges::find(route.problems, entry->plan.name, [](const Shapes& held) {
        return held.front().entry().plan.name;
      });
      if (shapes == route.problems.end()) shapes = route.problems.emplace(shapes);
      ignoring_errors([&] { shapes->emplace_back(*entry, layout, device, info); });
      if (shapes->empty()) route.problems.erase(shapes);
    }
    if (!route.problems.empty())
      route.reason = "no winner was verified at these ranges and scalars";
    return route;
  }

  const std::string kernel_;
  const std::vector<const BestEntry*> entries_;
  /// A driver may run the program's callbacks within an enqueue, and they may enqueue too.
  std::recursive_mutex mutex_;
  BuiltKernels built_;
  std::list<Route> routes_;
  std::vector<Value> sizes_;
};

class Replacer : public Mode {
 public:
  Replacer(std::string file, std::filesystem::path binaries)
      : file_(std::move(file)), binaries_(std::move(binaries)) {}

  std::shared_ptr<LaunchHandler> handler_for(const Build& build,
                                             const std::string& kernel) override {
    const std::lock_guard lock(mutex_);
    // A program that only lists devices never pays for reading the file.
    if (!std::exchange(has_read_, true)) read();
    const std::string hash = build.is_binary ? source_of(build.hash) : build.hash;
    std::vector<const BestEntry*> own;
    for (const BestEntry& entry : entries_) {
      const CapturedLaunch& captured = *entry.plan.captured;
      if (captured.launch.kernel == kernel && std::ranges::count(captured.programs, hash) > 0) {
        own.push_back(&entry);
      }
    }
    const bool has_winner =
        std::ranges::any_of(own, [](const BestEntry* entry) { return is_worth_applying(*entry); });
    if (!has_winner && verbose_log == nullptr) return nullptr;
    return std::make_shared<ReplacingHandler>(kernel, std::move(own));
  }

  void note_binary(const Build& build, const std::string& binary_hash) override {
    const std::lock_guard lock(mutex_);
    sources_[binary_hash] = build.hash;
    if (!binaries_.empty()) write_private_file(binaries_ / binary_hash, build.hash);
  }

 private:
  /// The binary's own hash where its source is unknown, as a capture may have listed that.
  std::string source_of(const std::string& binary_hash) const {
    if (const auto known = sources_.find(binary_hash); known != sources_.end())
      return known->second;
    return binaries_.empty() ? binary_hash
                             : read_file(binaries_ / binary_hash).value_or(binary_hash);
  }

  void read() {
    try {
      const std::optional<std::string> text = read_file(file_);
      if (!text) throw Error("it cannot be read");
      for (ProblemBests& problem : parse_bests_file(*text)) {
        for (BestEntry& entry : problem) {
          if (entry.plan.captured && entry.objective.empty()) entries_.push_back(std::move(entry));
        }
      }
      sort_latest_first(entries_);
    } catch (const Error& error) {
      if (verbose_log != nullptr) verbose_log->say(file_ + ": " + error.what());
    }
  }

  const std::string file_;
  const std::filesystem::path binaries_;
  std::mutex mutex_;
  bool has_read_ = false;
  std::vector<BestEntry> entries_;
  /// The hash of the source of each binary that this process has asked for.
  std::map<std::string, std::string> sources_;
};

}  // namespace

Mode& start_replacer(const std::string& bests_file, const std::string& binaries_folder,
                     bool is_verbose) {
  if (is_verbose) {
    verbose_log = new Log;
    std::atexit([] { verbose_log->print_counts(); });
  }
  // The program may change its working folder before it builds.
  static auto* const replacer =
      new Replacer(std::filesystem::absolute(bests_file),
                   binaries_folder.empty() ? "" : std::filesystem::absolute(binaries_folder));
  return *replacer;
}

}  // namespace ocltune::layer
