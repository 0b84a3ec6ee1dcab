#include "ocltune/draft/capture/capture_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <limits>
#include <map>
#include <optional>

#include "ocltune/base/files.hpp"
#include "ocltune/base/npy.hpp"
#include "ocltune/problem/source/source_outline.hpp"
#include "ocltune/runtime/hash.hpp"

namespace ocltune::capture {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_text_bytes = 64 * mebibyte;

/// Of the names and contents of its files. Empty for a folder that is missing.
std::string folder_hash(const fs::path& folder) {
  std::map<std::string, std::string> files;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
    if (!entry.is_regular_file()) continue;
    files[entry.path().filename()] = content_hash(read_bytes(entry, max_text_bytes));
  }
  return missing ? "" : content_hash(json_text(files));
}

/// The paths of the form data/HASH-TYPE.npy in a problem's text.
std::set<std::string> data_files_in(const std::string& text) {
  const std::string prefix = fmt::format("\"{}/", data_folder);
  std::set<std::string> paths;
  for (std::size_t at = 0; (at = text.find(prefix, at)) != std::string::npos; ++at) {
    paths.insert(text.substr(at + 1, text.find('"', at + 1) - at - 1));
  }
  return paths;
}

/// The reverse of DataFile::path(). Nothing for a file of the user's own.
std::optional<DataFile> data_file_at(const fs::path& path) {
  const std::string stem = path.stem();
  const std::size_t dash = content_hash("").size();
  if (path.extension() != ".npy" || stem.find('-') != dash) return std::nullopt;
  const std::optional<ElementType> type = find_element_type(stem.substr(dash + 1));
  return type ? std::optional(DataFile{stem.substr(0, dash), type->scalar}) : std::nullopt;
}

std::string numbered(const std::string& name, int number) {
  return number == 1 ? name : fmt::format("{}-{}", name, number);
}

}  // namespace

void link_stored_data(const fs::path& folder, const fs::path& recording) {
  std::error_code ignored;
  for (const fs::path& path : fs::directory_iterator(folder / data_folder, ignored)) {
    if (const std::optional<DataFile> file = data_file_at(path)) {
      fs::create_symlink(path, recording / data_folder / file->raw_name, ignored);
    }
  }
}

CaptureFolder::CaptureFolder(fs::path folder, const std::vector<std::string>& command)
    : folder_(std::move(folder)) {
  lock_ = open((folder_ / own_folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  flock(lock_, LOCK_EX);
  profile_ = read_profile(folder_);
  for (const bool is_own : {true, false}) {
    for (const RunProfile& run : profile_.runs) {
      if ((run.command == command) != is_own) continue;
      for (const ProfileLine& line : run.lines) {
        if (is_own && !line.file.empty()) replaceable_.insert(line.file);
        if (!is_own) replaceable_.erase(line.file);
      }
    }
  }
}

CaptureFolder::~CaptureFolder() { close(lock_); }

std::string CaptureFolder::add_source(const fs::path& program) {
  const fs::path original = program / program_source_folder;
  for (int number = 1;; ++number) {
    const std::string copy =
        numbered("sources/" + program.filename().string().substr(0, 8), number);
    if (!fs::exists(folder_ / copy)) {
      fs::create_directories(folder_ / copy);
      fs::copy(original, folder_ / copy);
      doubtful_.insert(copy);
    }
    if (folder_hash(folder_ / copy) == folder_hash(original)) return copy + "/" + program_main_file;
  }
}

std::string CaptureFolder::hash_of(const std::string& file,
                                   const std::string& source_folder) const {
  return content_hash(read_bytes(folder_ / file, max_text_bytes) +
                      folder_hash(folder_ / source_folder));
}

bool CaptureFolder::is_unedited(const std::string& file) const {
  const auto written = profile_.written.find(file);
  return written != profile_.written.end() && fs::is_regular_file(folder_ / file) &&
         written->second.hash == hash_of(file, written->second.source_folder);
}

void CaptureFolder::retire(const std::string& file) {
  doubtful_.merge(data_files_in(read_bytes(folder_ / file, max_text_bytes)));
  doubtful_.insert(profile_.written.at(file).source_folder);
}

void CaptureFolder::add_data(const CapturedProblem& problem, const fs::path& recording) {
  fs::create_directories(folder_ / data_folder);
  for (const DataFile& file : describe_launches(problem).data_files) {
    const fs::path stored = folder_ / file.path();
    if (fs::exists(stored)) continue;
    const fs::path raw = recording / data_folder / file.raw_name;
    std::string bytes = read_bytes(raw, std::numeric_limits<std::size_t>::max() / 2);
    if (fs::is_symlink(raw)) {
      bytes = npy_elements(bytes, data_file_at(fs::read_symlink(raw)).value().scalar);
    }
    doubtful_.insert(file.path());
    write_npy(stored, file.scalar, {bytes.size() / size_of(file.scalar)}, bytes);
    // The disk then holds it once.
    fs::remove(raw);
    fs::create_symlink(stored, raw);
  }
}

CaptureFolder::Added CaptureFolder::add_problem(const CapturedProblem& problem) {
  const std::string name = problem_name(problem);
  const auto earlier = std::ranges::find_if(profile_.written, [&](const auto& written) {
    return written.second.name == name && fs::exists(folder_ / written.first);
  });
  std::string file = earlier != profile_.written.end() ? earlier->first : "";
  if (!file.empty() && !is_unedited(file)) return {file, true};
  for (int number = 1; file.empty(); ++number) {
    const std::string next = numbered(file_stem(problem), number) + ".json";
    const bool is_taken = fs::exists(fs::symlink_status(folder_ / next));
    if (!is_taken || (replaceable_.contains(next) && is_unedited(next))) file = next;
  }
  if (fs::exists(folder_ / file)) retire(file);
  replaceable_.erase(file);

  write_file(folder_ / file, {problem_text(problem)});
  const std::string source_folder = fs::path(problem.source_file).parent_path();
  profile_.written[file] = {name, source_folder, hash_of(file, source_folder)};
  // Without this, a capture that is killed would leave files that pass for edited ones.
  write_profile(folder_, profile_);
  return {file};
}

void CaptureFolder::finish(const RunProfile& run) {
  for (const ProfileLine& line : run.lines) replaceable_.erase(line.file);
  const auto earlier = std::ranges::find(profile_.runs, run.command, &RunProfile::command);
  const bool has_problems =
      std::ranges::any_of(run.lines, [](const ProfileLine& line) { return !line.file.empty(); });
  if (has_problems) {
    for (const std::string& file : replaceable_) {
      if (!is_unedited(file)) continue;
      retire(file);
      fs::remove(folder_ / file);
      profile_.written.erase(file);
    }
    (earlier != profile_.runs.end() ? *earlier : profile_.runs.emplace_back()) = run;
    write_profile(folder_, profile_);
  }
  remove_unused();
}

void CaptureFolder::remove_unused() {
  for (const fs::path& file : problem_files(folder_)) {
    const std::string text = read_bytes(file, max_text_bytes);
    std::erase_if(doubtful_,
                  [&](const std::string& path) { return text.find(path) != std::string::npos; });
  }
  for (const std::string& path : doubtful_) {
    // The profile may have been damaged, and nothing outside the folder is ours.
    const fs::path parent = fs::path(path).lexically_normal().parent_path();
    if (parent == data_folder || parent == "sources") fs::remove_all(folder_ / path);
  }
}

}  // namespace ocltune::capture
