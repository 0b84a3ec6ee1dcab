#include "ocltune/draft/capture/capture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <iterator>
#include <set>
#include <system_error>

#include "ocltune/base/files.hpp"
#include "ocltune/draft/capture/capture_folder.hpp"
#include "ocltune/draft/capture/launch_groups.hpp"
#include "ocltune/draft/capture/replay.hpp"
#include "ocltune/problem/source/source_files.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::capture {
namespace {

namespace fs = std::filesystem;

/// A launch shape with this share of the device's time gets a problem file.
constexpr double least_share = 0.01;
/// Smaller ones get one too, until those before them take this share together.
constexpr double wanted_share = 0.96;

fs::path programs_in(const fs::path& folder) { return folder / own_folder / "programs"; }

void make_private_folder(const fs::path& folder) {
  if (fs::create_directories(folder)) fs::permissions(folder, fs::perms::owner_all);
}

/// In the order of their names.
std::set<fs::path> finished_files(const fs::path& folder) {
  std::set<fs::path> files;
  std::error_code missing;
  for (const fs::path& file : fs::directory_iterator(folder, missing)) {
    if (!file.filename().string().starts_with('.')) files.insert(file);
  }
  return files;
}

std::vector<LaunchGroup> read_groups(const fs::path& recording) {
  std::vector<LaunchRecord> records;
  for (const fs::path& file : finished_files(recording / records_folder)) {
    std::ranges::move(parse_records(read_bytes(file, 1024 * mebibyte)),
                      std::back_inserter(records));
  }
  return group_launches(records);
}

/// The table has one line for each reason.
std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

/// For the first of the groups, and for those of the same kernel that can share its problem.
CapturedProblem draft_problem(std::vector<const LaunchGroup*> groups,
                              const CaptureSettings& settings, CaptureFolder& folder,
                              TraitReader& reader) {
  const LaunchRecord& record = *groups.front();
  if (record.samples.empty()) {
    throw Error(record.obstacle.empty() ? "the program ended before its data were copied"
                                        : record.obstacle);
  }
  std::erase_if(groups, [&](const LaunchGroup* group) {
    return group->samples.empty() || kernel_key(*group) != kernel_key(record);
  });
  const fs::path program = programs_in(settings.folder) / record.program;
  CapturedProblem problem{.record = record,
                          .programs = {record.program},
                          .source_file = folder.add_source(program),
                          .options = read_bytes(program / program_options_file, mebibyte),
                          .wants_variants = settings.wants_variants};
  for (const fs::path& binary : finished_files(program / program_binaries_folder)) {
    problem.programs.push_back(binary.filename());
  }
  problem.source = read_source(settings.folder, {problem.source_file}, problem.options);
  problem.traits = reader.traits_of(record, problem.source, problem.options);
  problem.samples = choose_samples(groups, problem.traits);
  return problem;
}

}  // namespace

Capture::Capture(CaptureSettings settings) : settings_(std::move(settings)) {
  const fs::path shown = settings_.folder;
  try {
    // The program may change its working folder.
    const fs::path folder = settings_.folder = fs::absolute(shown);
    make_private_folder(folder);
    make_private_folder(folder / own_folder);
    read_profile(folder);
    std::string pattern = folder / own_folder / "recording-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category());
    recording_ = pattern;
    fs::create_directory(recording_ / data_folder);
    link_stored_data(folder, recording_);
    write_file(recording_ / settings_file,
               {settings_text({settings_.kernels, settings_.limit_bytes, programs_in(folder)})});
  } catch (const std::system_error& error) {
    throw Error(fmt::format("cannot capture into the folder {}: {}", shown.string(),
                            error.code().message()));
  }
}

Capture::~Capture() {
  std::error_code ignored;
  fs::remove_all(recording_, ignored);
}

bool Capture::has_records() const { return !finished_files(recording_ / records_folder).empty(); }

RunProfile Capture::write_problems(double elapsed_ms, const PoolSettings& pool) const {
  const std::vector<LaunchGroup> records = read_groups(recording_);
  const auto is_chosen = [&](const LaunchRecord& record) {
    return settings_.kernels.empty() || std::ranges::count(settings_.kernels, record.kernel) > 0;
  };
  // A kernel that was asked for by name is measured against itself alone.
  const auto whole_ms = [&](const LaunchRecord& part) {
    double sum = 0;
    for (const LaunchRecord& record : records) {
      if (settings_.kernels.empty() || record.kernel == part.kernel) sum += record.time_ms;
    }
    return sum;
  };

  RunProfile run{settings_.command, elapsed_ms};
  std::vector<const LaunchGroup*> wanted;
  for (const LaunchGroup& record : records) {
    ProfileLine& line = run.lines.emplace_back(ProfileLine{
        record.kernel, shape_text(record), record.device, record.launches, record.time_ms});
    const bool fills_up = settings_.kernels.empty() && !record.samples.empty() &&
                          run.device_ms() - record.time_ms < wanted_share * whole_ms(record);
    if (!is_chosen(record) || (record.time_ms < least_share * whole_ms(record) && !fills_up)) {
      if (record.program.empty()) line.note = record.obstacle;
    } else {
      wanted.push_back(&record);
    }
  }

  CaptureFolder folder(settings_.folder, settings_.command);
  TraitReader reader;
  const auto line_of = [&](const LaunchGroup* group) -> ProfileLine& {
    return run.lines[group - records.data()];
  };
  while (!wanted.empty()) {
    try {
      if (pool.cancel != nullptr && *pool.cancel) throw Cancelled();
      CapturedProblem problem = draft_problem(wanted, settings_, folder, reader);
      PoolSettings own_device = pool;
      own_device.device = problem.record.device;
      settle_by_replay(problem, folder, recording_, own_device);
      const CaptureFolder::Added added = folder.add_problem(problem);
      for (const ChosenSample& sample : problem.samples.chosen) {
        ProfileLine& line = line_of(sample.group);
        line.file = added.file;
        line.note = added.is_edited ? "it was edited, so it is kept as it is" : problem.not_tuned;
        std::erase(wanted, sample.group);
      }
    } catch (const std::exception& error) {
      line_of(wanted.front()).note = first_line(error.what());
      wanted.erase(wanted.begin());
    }
  }
  folder.finish(run);
  return run;
}

}  // namespace ocltune::capture
