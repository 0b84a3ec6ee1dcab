#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "ocltune/measure/workloads/host_reference.hpp"
#include "ocltune/runtime/plan.hpp"
#include "ocltune/tuner/library/term.hpp"

namespace ocltune {

/// A buffer's handle, or what one of the functions below gives.
struct KernelArgument {
  /// Empty for a buffer.
  std::string type;
  /// A buffer's name, or an expression.
  std::string text;
  /// For the other kinds, the argument as a problem file has it.
  std::string json = {};
};

template <typename Number>
struct BufferHandle : KernelArgument {};

template <typename Number>
KernelArgument scalar(const Term& value) {
  return {std::string(scalar_name(scalar_of<Number>())), value.text()};
}
inline KernelArgument local_memory(const Term& bytes) { return {"local", bytes.text()}; }
KernelArgument null_buffer();
/// `offset` and `count` are in elements. Without a count it takes the rest.
KernelArgument sub_buffer(const KernelArgument& buffer, const Term& offset,
                          const std::optional<Term>& count = {});
KernelArgument image_sampler(const Sampler& sampler);
/// A struct by value, in the device's layout.
KernelArgument struct_bytes(std::span<const std::byte> bytes);

struct KernelLaunch {
  std::string kernel;
  std::vector<KernelArgument> args;
  std::vector<Term> global;
  /// Empty: the driver chooses.
  std::vector<Term> local = {};
  std::optional<Term> when = {};
  /// The global id of the first work-item. Empty: zeros.
  std::vector<Term> offset = {};
};

/// Describes a problem in code. Each call stands for a key of the problem file, and build() gives
/// the Problem that such a file would. Host arrays are copied. Mistakes throw Error.
class ProblemBuilder {
 public:
  /// `source` is OpenCL C.
  explicit ProblemBuilder(const std::string& name, std::string source = "");
  ProblemBuilder(ProblemBuilder&&) noexcept;
  ~ProblemBuilder();

  /// In place of the constructor's source. Includes are followed.
  void source_file(const std::filesystem::path& file);
  void options(const std::string& compiler_options);

  Handle<std::int64_t> size(const std::string& name, std::int64_t value);
  /// While `when` is false, it keeps its first value.
  template <typename Type>
  Handle<Type> parameter(const std::string& name, const std::vector<Type>& values,
                         const std::optional<Term>& when = {}) {
    add_parameter(name, {values.begin(), values.end()}, when);
    return Handle<Type>(name);
  }
  template <typename Type>
  auto parameter(const std::string& name, std::initializer_list<Type> values,
                 const std::optional<Term>& when = {}) {
    using Held = std::conditional_t<std::is_arithmetic_v<Type>, Type, std::string>;
    add_parameter(name, {values.begin(), values.end()}, when);
    return Handle<Held>(name);
  }
  Term define(const std::string& name, const Term& value);
  void constraint(const Term& condition);
  void default_config(const Config& config);
  void check_sizes(const Scope& sizes);
  void objective(const Term& minimised);
  /// A tuning then looks for their Pareto front.
  void objectives(const std::vector<Term>& minimised);
  /// A limit on metrics, which the winner must meet.
  void require(const Term& limit);

  /// Read-only, and random.
  template <typename Number>
  BufferHandle<Number> input(const std::string& name, const Term& count) {
    return {add_buffer(name, scalar_of<Number>(), count, nullptr)};
  }
  template <typename Number>
  BufferHandle<Number> output(const std::string& name, const Term& count) {
    return {add_buffer(name, scalar_of<Number>(), count, "output")};
  }
  template <typename Number>
  BufferHandle<Number> scratch(const std::string& name, const Term& count) {
    return {add_buffer(name, scalar_of<Number>(), count, "scratch")};
  }
  /// Read-only, with your own data.
  template <std::ranges::contiguous_range Array>
  auto input(const std::string& name, const Array& data) {
    const auto buffer = input<std::ranges::range_value_t<Array>>(name, Term(std::size(data)));
    fill(buffer, data);
    return buffer;
  }
  /// What the buffer holds before each run.
  template <std::ranges::contiguous_range Array>
  void fill(const BufferHandle<std::ranges::range_value_t<Array>>& buffer, const Array& data) {
    add_data(buffer, "fill", std::as_bytes(std::span(data)));
  }
  void fill_randomly(const KernelArgument& buffer, const Term& low, const Term& high);
  /// What an output must hold afterwards.
  template <std::ranges::contiguous_range Array>
  void expect(const BufferHandle<std::ranges::range_value_t<Array>>& buffer, const Array& data) {
    add_data(buffer, "expect", std::as_bytes(std::span(data)));
  }
  void tolerance(const KernelArgument& buffer, const Tolerance& allowed);

  void launch(const KernelLaunch& launch);
  /// A launch that gives the right outputs.
  void reference(const KernelLaunch& launch);
  /// What host_reference() returned.
  void reference(const WorkloadType& host);
  /// What host_verify() returned.
  void verify(const WorkloadType& host);
  /// Your own workload, in place of buffers and launches. It gets `description` with the Problem.
  void workload(const WorkloadType& type, std::string description = "", bool uses_device = true);

  /// Identifies the code of your reference or workload, so that stored trials are reused only while
  /// it stays the same. Default: a hash of this program's file.
  void fingerprint(std::string text);

  /// Any other keys of the problem file, as a JSON object. It is merged into what is there.
  void merge_json(std::string_view keys);

  Problem build() const;

 private:
  struct State;

  void add_parameter(const std::string& name, const Value::List& values,
                     const std::optional<Term>& when);
  /// `role` is "output", "scratch" or null.
  KernelArgument add_buffer(const std::string& name, Scalar scalar, const Term& count,
                            const char* role);
  void add_data(const KernelArgument& buffer, const char* key, std::span<const std::byte> data);

  std::unique_ptr<State> state_;
};

}  // namespace ocltune
