#include "ocltune/measure/workloads/generated_workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "ocltune/device/guarded_buffer.hpp"
#include "ocltune/device/session.hpp"
#include "ocltune/measure/workloads/argument_checks.hpp"
#include "ocltune/runtime/json.hpp"

namespace ocltune {
namespace {

struct GivenArgument {
  std::string name;
  std::optional<ElementType> type;
  bool is_array = false;
  std::optional<std::size_t> local_bytes;
  bool is_checked = false;
};

struct Description {
  std::vector<GivenArgument> arguments;
  std::string check;
  double absolute = 0;
  double relative = 0;
};

Description read_description(const std::string& text) {
  const Json json = parse_json(text);
  Description description{{}, json.at("check"), json.at("absolute"), json.at("relative")};
  for (const Json& item : json.at("arguments")) {
    GivenArgument& argument = description.arguments.emplace_back();
    item.at("name").get_to(argument.name);
    if (item.at("type").is_string())
      argument.type = parse_element_type(item.at("type").get<std::string>());
    item.at("is_array").get_to(argument.is_array);
    item.at("local_bytes").get_to(argument.local_bytes);
    item.at("is_checked").get_to(argument.is_checked);
  }
  return description;
}

struct Array {
  ElementType type;
  bool is_checked = false;
  Bytes initial;
  GuardedBuffer buffer;
  /// Only an array that some run has changed is restored before the next.
  bool is_written = false;
  Bytes expected;

  std::string_view content() { return is_written ? buffer.read() : initial.view(); }
  Bytes copy() const {
    Bytes bytes = initial;
    if (is_written)
      buffer.read_in_place([&](std::string_view now) { bytes = Bytes::shared_copy(now); });
    return bytes;
  }
};

std::vector<std::size_t> to_sizes(const Value& list) {
  std::vector<std::size_t> sizes;
  for (const Value& size : list.list()) sizes.push_back(static_cast<std::size_t>(size.integer()));
  return sizes;
}

/// The position of the first __local parameter that `arguments` has no local memory for.
std::size_t open_local_position(const cl::Kernel& kernel,
                                const std::vector<GivenArgument>& arguments) {
  for (cl_uint index = 0; index < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++index) {
    const bool is_local =
        kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index) == CL_KERNEL_ARG_ADDRESS_LOCAL;
    const bool is_given = index < arguments.size() && arguments[index].local_bytes;
    if (is_local && !is_given) return std::min<std::size_t>(index, arguments.size());
  }
  throw Mismatch("smem_args sets the size of a __local pointer parameter, and the kernel has none");
}

class GeneratedWorkload : public Workload {
 public:
  explicit GeneratedWorkload(const WorkloadContext& context)
      : context_(context),
        problem_(context.problem),
        session_(*context.session),
        description_(read_description(problem_.description)) {}

  void build(const Config& config) override {
    const Scope& generated = generate(config);
    config_ = config;
    global_ = to_sizes(generated.at("global"));
    local_ = to_sizes(generated.at("local"));
    const std::string& name = generated.at("kernel").word();
    const ProgramText program = programs(config).front();
    kernel_ = session_.kernel(program.source, program.options, name);
    arguments_ = description_.arguments;
    if (const auto bytes = generated.find("local_bytes"); bytes != generated.end()) {
      const auto position = static_cast<std::ptrdiff_t>(open_local_position(kernel_, arguments_));
      arguments_.insert(arguments_.begin() + position,
                        {.name = "smem_args", .local_bytes = bytes->second.integer()});
    }
    // Finding out what a typedef stands for takes a build, so only the default's types are checked.
    check_against_kernel(generated, config == context_.default_config);
  }

  std::vector<ProgramText> programs(const Config& config) override {
    return {{generate(config).at("source").word(), problem_.plan.options + " -cl-kernel-arg-info"}};
  }

  void prepare() override {
    for (const auto& [name, type, is_array, local_bytes, is_checked] : description_.arguments) {
      if (!is_array) continue;
      const Bytes& initial = problem_.files.at(name);
      Array array{*type, is_checked, initial,
                  GuardedBuffer(session_, name, type->scalar, initial.size(), context_.seed)};
      array.buffer.write(initial);
      if (is_checked && description_.check == "answer") {
        array.expected = problem_.files.at(name + " answer");
      }
      arrays_.emplace(name, std::move(array));
    }
    if (description_.check == "default" && context_.needs_reference) run_default();
  }

  Measurement run() override {
    note_writes();
    for (auto& [name, array] : arrays_) {
      if (array.is_written) array.buffer.write(array.initial);
    }
    for (cl_uint index = 0; index < arguments_.size(); ++index) set_argument(index);
    session_.launch(kernel_, global_, local_);
    may_have_written_more_ = launched_.insert(config_).second;
    return session_.finish();
  }

  /// As in Kernel Tuner, nothing is restored in between.
  void run_repeatedly(std::size_t count) override {
    for (; count > 0; --count) session_.launch(kernel_, global_, local_);
    session_.abandon();
  }

  void check_memory() override {
    for (const auto& [name, array] : arrays_) array.buffer.check_guards();
    note_writes();
  }

  std::vector<Output> outputs() override {
    std::vector<Output> outputs;
    if (description_.check == "verify") {
      verify();
      return outputs;
    }
    std::optional<Tolerance> tolerance;
    if (description_.check == "answer") {
      tolerance = {
          .absolute = description_.absolute, .relative = description_.relative, .adds = true};
    } else if (config_ == context_.default_config) {
      // A kernel whose results vary from run to run still has this one valid configuration.
      return outputs;
    }
    for (auto& [name, array] : arrays_) {
      if (!array.is_checked ||
          (!array.is_written && array.expected.data() == array.initial.data())) {
        continue;
      }
      outputs.push_back({.name = name,
                         .type = array.type,
                         .actual = array.content(),
                         .expected = array.expected,
                         .tolerance = tolerance});
    }
    return outputs;
  }

 private:
  const Scope& generate(const Config& config) {
    if (!generated_.contains(config)) {
      // Only the finalists are built again and again.
      if (generated_.size() >= 64) generated_.clear();
      generated_[config] = problem_.functions.call({"generate", config}).values;
    }
    return generated_.at(config);
  }

  void check_against_kernel(const Scope& generated, bool checks_types) const {
    Problem problem{.plan = problem_.plan, .source = generated.at("source").word()};
    Step launch{.kernel = generated.at("kernel").word()};
    for (const GivenArgument& given : arguments_) {
      Argument& argument = launch.args.emplace_back(Argument{Argument::Kind::bytes, given.name});
      if (given.local_bytes) {
        argument.kind = Argument::Kind::local;
      } else if (given.is_array) {
        argument.kind = Argument::Kind::buffer;
        if (checks_types) problem.plan.buffers.push_back({.name = given.name, .type = *given.type});
      } else if (given.type && checks_types) {
        argument = {.kind = Argument::Kind::value, .type = *given.type};
      }
    }
    problem.plan.space = {};
    check_arguments(kernel_, launch, {}, {problem, &session_});
  }

  void set_argument(cl_uint index) {
    const GivenArgument& argument = arguments_[index];
    try {
      if (argument.is_array) {
        kernel_.setArg(index, arrays_.at(argument.name).buffer.memory());
      } else if (argument.local_bytes) {
        kernel_.setArg(index, std::max<std::size_t>(*argument.local_bytes, 1), nullptr);
      } else {
        const Bytes& value = problem_.files.at(argument.name);
        kernel_.setArg(index, value.size(), value.data());
      }
    } catch (const cl::Error& error) {
      throw Mismatch(fmt::format("{} is not of the kind or size that the kernel takes ({})",
                                 argument.name, describe(error)));
    }
  }

  void note_writes() {
    if (!may_have_written_more_) return;
    for (auto& [name, array] : arrays_) {
      array.is_written = array.is_written || !array.buffer.holds(array.initial);
    }
    may_have_written_more_ = false;
  }

  void run_default() {
    const Config candidate = config_;
    build(context_.default_config);
    run();
    check_memory();
    for (auto& [name, array] : arrays_) array.expected = array.copy();
    build(candidate);
  }

  void verify() {
    FunctionCall call{"verify", config_};
    for (auto& [name, array] : arrays_) {
      if (array.is_checked) call.arrays[name] = array.copy();
    }
    if (!problem_.functions.call(call).values.at("is_right").truth()) {
      throw Failure(Status::wrong_result, "verify rejected the outputs");
    }
  }

  WorkloadContext context_;
  const Problem& problem_;
  Session& session_;
  Description description_;
  std::map<std::string, Array> arrays_;
  std::map<Config, Scope> generated_;
  std::set<Config> launched_;
  bool may_have_written_more_ = false;

  Config config_;
  cl::Kernel kernel_;
  std::vector<GivenArgument> arguments_;
  std::vector<std::size_t> global_;
  std::vector<std::size_t> local_;
};

}  // namespace

WorkloadType generated_workload() {
  return {generated_workload_name, [](const WorkloadContext& context) {
            return std::make_unique<GeneratedWorkload>(context);
          }};
}

}  // namespace ocltune
