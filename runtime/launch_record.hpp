#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// What the OpenCL layer sees of a program's launches, and what it leaves for `capture` to read.
namespace ocltune {

/// The environment variables that the layer reads.
constexpr const char* bests_variable = "OCLTUNE_BESTS";
constexpr const char* verbose_variable = "OCLTUNE_VERBOSE";
constexpr const char* binaries_variable = "OCLTUNE_BINARIES";
constexpr const char* recording_variable = "OCLTUNE_RECORDING";

/// What kind of thing an argument is, apart from its value, size or content.
struct ArgumentForm {
  enum class Kind : std::size_t {
    unset,
    value,
    /// A size without a value: local memory, or a null buffer.
    empty,
    buffer,
    image,
    sampler,
    shared_virtual_memory,
    pipe,
  };
  Kind kind = Kind::unset;
  /// Of a value.
  std::size_t bytes = 0;
  /// Arguments whose memory overlaps form a region. This is the index of its first argument.
  std::size_t region = 0;
  /// In bytes, from the start of the region.
  std::size_t offset = 0;
  /// An image's type, channel order and channel type; or a sampler's normalisation, addressing and
  /// filter.
  std::array<std::size_t, 3> details{};

  bool is_memory() const { return kind == Kind::buffer || kind == Kind::image; }
  bool operator==(const ArgumentForm&) const = default;
};

/// The form of each argument.
using Layout = std::vector<ArgumentForm>;

/// "buffer, 4 bytes, buffer in 0 at 512". Two layouts have the same text only if they are equal.
std::string layout_text(const Layout& layout);

/// An image's width, height, depth and layers; or the bytes of local memory, and then zeros.
using Extents = std::array<std::size_t, 4>;

/// The numbers of one launch. The last three have an item for each argument.
struct LaunchValues {
  std::vector<std::size_t> global;
  std::vector<std::size_t> offset;
  std::vector<std::vector<unsigned char>> values;
  std::vector<Extents> extents;
  std::vector<std::size_t> memory_bytes;

  /// A kernel cannot see how large a buffer is, so that does not count.
  bool has_numbers_of(const LaunchValues& other) const {
    return global == other.global && offset == other.offset && values == other.values &&
           extents == other.extents;
  }
  bool has_shape_of(const LaunchValues& other) const {
    return global == other.global && offset == other.offset;
  }
  /// It rises by one each time that the number of work-items grows fourfold.
  std::size_t magnitude() const;
};

/// A launch with its data.
struct RecordedSample {
  LaunchValues launch;
  double time_ms = 0;
  /// For the first argument of each region, the data file with its content. Otherwise empty.
  std::vector<std::string> before;
  std::vector<std::string> after;
};

/// A kernel with more ranges than this is treated as one whose range changes.
constexpr std::size_t most_launch_shapes = 8;
/// Beyond this many different sets of numbers, a record keeps only the extremes.
constexpr std::size_t most_listed_launches = 8;
/// A larger struct is not followed as it changes.
constexpr std::size_t most_followed_bytes = 256;

/// The launches of one kernel with one layout and range, in one process.
struct LaunchRecord {
  /// The name of its folder among the recording's programs. Empty where the source is unknown.
  std::string program;
  std::string kernel;
  std::string device;
  Layout layout;
  /// Empty where the driver chooses.
  std::vector<std::size_t> local;
  /// It collects the ranges of one magnitude that came after the first `most_launch_shapes`.
  bool has_many_ranges = false;

  std::size_t launches = 0;
  double time_ms = 0;
  /// The first launches that differ in their numbers, and whether there were more.
  std::vector<LaunchValues> listed;
  bool has_unlisted = false;
  /// Launches at which some number was smallest or largest.
  std::map<std::size_t, LaunchValues> extremes;
  std::vector<RecordedSample> samples;
  /// Why it has no samples, if that is known.
  std::string obstacle;
};

/// What `capture` asks of the layer. It lies in the recording's folder, as `settings_file`.
struct RecordingSettings {
  /// Empty: all.
  std::vector<std::string> kernels;
  std::size_t limit_bytes = 0;
  /// Outlives the recording, so that a later one knows the binaries that a program has cached.
  std::string programs_folder;
};

// In a recording's folder. Each process that loads the layer adds a file to `records_folder`.
constexpr const char* settings_file = "settings";
constexpr const char* records_folder = "records";
constexpr const char* data_folder = "data";
// In a program's folder, which also has a file named after the hash of each of its binaries.
constexpr const char* program_source_folder = "source";
constexpr const char* program_main_file = "program.cl";
constexpr const char* program_options_file = "options";
constexpr const char* program_binaries_folder = "binaries";

std::string records_text(const std::vector<const LaunchRecord*>& records);
std::vector<LaunchRecord> parse_records(std::string_view text);
std::string settings_text(const RecordingSettings& settings);
RecordingSettings parse_settings(std::string_view text);

}  // namespace ocltune
