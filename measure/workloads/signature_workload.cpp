#include <map>

#include "ocltune/device/type_size.hpp"
#include "ocltune/measure/worker/workload.hpp"
#include "ocltune/measure/workloads/signature_workload.hpp"
#include "ocltune/problem/source/source_outline.hpp"

namespace ocltune {
namespace {

using Kind = DeclaredArgument::Kind;

DeclaredArgument describe_argument(const cl::Kernel& kernel, cl_uint index) {
  DeclaredArgument argument{kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index),
                            kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index)};
  argument.type_name.erase(argument.type_name.find_last_not_of("* ") + 1);
  const cl_uint space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
  const cl_uint access = kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(index);
  if (access != CL_KERNEL_ARG_ACCESS_NONE) {
    argument.kind = Kind::image;
  } else if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
    argument.kind = space == CL_KERNEL_ARG_ADDRESS_LOCAL ? Kind::local : Kind::pointer;
  }
  argument.read_only =
      access == CL_KERNEL_ARG_ACCESS_READ_ONLY || space == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
      (kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(index) & CL_KERNEL_ARG_TYPE_CONST) != 0;
  return argument;
}

class SignatureWorkload : public Workload {
 public:
  explicit SignatureWorkload(const WorkloadContext& context)
      : problem_(context.problem), session_(*context.session) {}

  void build(const Config& macros) override {
    options_ = problem_.plan.options + " -cl-kernel-arg-info";
    for (const auto& [name, value] : macros) options_ += " -D" + name + "=" + value.text();
    std::vector<cl::Kernel> kernels;
    cl::Program program = session_.program(problem_.source, options_);
    if (program.getInfo<CL_PROGRAM_NUM_KERNELS>() > 0) program.createKernels(&kernels);
    for (const cl::Kernel& kernel : kernels) kernels_.push_back(describe_kernel(kernel));
  }

  void prepare() override {}
  Measurement run() override { return {clock_.elapsed_ms(), {}, {{"kernels", kernels_}}}; }
  std::vector<Output> outputs() override { return {}; }

 private:
  Value describe_kernel(const cl::Kernel& kernel) {
    Value::List arguments;
    for (cl_uint index = 0; index < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++index) {
      const DeclaredArgument argument = describe_argument(kernel, index);
      const bool has_size = argument.kind != Kind::image && argument.type_name != "sampler_t" &&
                            !find_element_type(argument.type_name);
      arguments.emplace_back(Value::List{argument.name, argument.type_name,
                                         static_cast<int>(argument.kind), argument.read_only,
                                         has_size ? bytes_of(argument.type_name) : 0});
    }
    const auto group = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(
        session_.queue().getInfo<CL_QUEUE_DEVICE>());
    return Value::List{kernel.getInfo<CL_KERNEL_FUNCTION_NAME>(),
                       Value::List(group.begin(), group.end()), arguments};
  }

  std::size_t bytes_of(const std::string& type_name) {
    const auto [entry, is_new] = bytes_.try_emplace(type_name, 0);
    if (is_new) entry->second = type_size(session_, problem_.source, options_, type_name);
    return entry->second;
  }

  Stopwatch clock_;
  const Problem& problem_;
  Session& session_;
  std::string options_;
  std::map<std::string, std::size_t> bytes_;
  Value::List kernels_;
};

}  // namespace

WorkloadType signature_workload() {
  return {signature_workload_name, [](const WorkloadContext& context) {
            return std::make_unique<SignatureWorkload>(context);
          }};
}

}  // namespace ocltune
