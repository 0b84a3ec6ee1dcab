#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ocltune/measure/worker/coordinator_link.hpp"
#include "ocltune/measure/worker/workload.hpp"

namespace ocltune {

/// Builds the programs of several configurations as one. A compiler spends much of a small build
/// on its own headers, which it then reads only once.
class BatchBuilder {
 public:
  BatchBuilder(Session& session, CoordinatorLink& link) : session_(session), link_(link) {}

  /// If the first configuration needs a build, as many of the others as is worthwhile share it.
  /// A build that fails is forgotten, and says nothing of any of them.
  void build_ahead(Workload& workload, std::span<const Config> batch);
  /// As Workload::build, but with the kernels of a merged program where there are any.
  void build(Workload& workload, const Config& config);
  /// Added to the time of the builds since the last call, this gives each configuration its share
  /// of a merged program's build, in place of all or none of it.
  double take_correction_ms() { return std::exchange(correction_ms_, 0); }

 private:
  struct Merged {
    ProgramText whole;
    std::vector<ProgramText> parts;
    double part_ms = 0;
  };

  /// Null for a program that was built alone, or not at all.
  const Merged* holder_of(const ProgramText& program) const;
  std::vector<ProgramText> unbuilt(Workload& workload, std::span<const Config> batch) const;
  void build_merged(Merged merged);

  Session& session_;
  CoordinatorLink& link_;
  std::vector<Merged> merged_;
  std::size_t most_parts_ = 12;
  /// How many builds may yet be spent on merged programs that fail.
  double spare_builds_ = 3;
  double correction_ms_ = 0;
};

}  // namespace ocltune
