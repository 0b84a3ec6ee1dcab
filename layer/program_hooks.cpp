#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "ocltune/layer/handle_table.hpp"
#include "ocltune/layer/hooks.hpp"
#include "ocltune/runtime/hash.hpp"

namespace ocltune::layer {
namespace {

using Table = cl_icd_dispatch;

struct Program {
  /// As given to clCreateProgramWithSource.
  std::optional<std::string> text;
  Build build;

  std::mutex mutex;
  /// Some programs make a new kernel object for each launch.
  std::map<std::string, std::shared_ptr<LaunchHandler>> handlers;
};

Mode* mode = nullptr;
HandleTable<Program> programs;

std::shared_ptr<Program> program_of(Build build, std::optional<std::string> text = std::nullopt) {
  auto program = std::make_shared<Program>();
  program->text = std::move(text);
  program->build = std::move(build);
  return program;
}

Build build_of(ProgramSource source) {
  std::string hash = source.obstacle.empty() ? source.hash() : "";
  return {std::move(source), std::move(hash)};
}

cl_program create_with_source(cl_context context, cl_uint count, const char** strings,
                              const std::size_t* lengths, cl_int* error) {
  return track(programs, driver.clCreateProgramWithSource(context, count, strings, lengths, error),
               [&] {
                 std::string text;
                 for (cl_uint index = 0; index < count; ++index) {
                   const bool has_length = lengths != nullptr && lengths[index] > 0;
                   // Some programs count the terminator in.
                   text.append(strings[index], has_length ? strnlen(strings[index], lengths[index])
                                                          : std::strlen(strings[index]));
                 }
                 return program_of({}, std::move(text));
               });
}

std::string binary_hash(const unsigned char* binary, std::size_t size) {
  return content_hash({reinterpret_cast<const char*>(binary), size});
}

cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                              const std::size_t* lengths, const unsigned char** binaries,
                              cl_int* status, cl_int* error) {
  cl_program program =
      driver.clCreateProgramWithBinary(context, count, devices, lengths, binaries, status, error);
  return track(programs, program, [&] {
    return program_of({.source = {.obstacle = "it was built from a binary; if the program caches "
                                              "those, empty its cache and capture again"},
                       .hash = binary_hash(binaries[0], lengths[0]),
                       .is_binary = true});
  });
}

template <auto entry, typename... Arguments>
cl_program create_without_source(Arguments... arguments) {
  return track(programs, (driver.*entry)(arguments...), [] {
    const bool is_built_in =
        std::is_same_v<decltype(entry), decltype(&Table::clCreateProgramWithBuiltInKernels)>;
    return program_of({.source = {.obstacle = is_built_in ? "it is built into the device"
                                                          : "it was built from SPIR-V"}});
  });
}

/// This comes before the driver's build, whose callback may already make kernels. A build that is
/// refused because the program has kernels changes nothing, so it is undone.
template <typename Call>
cl_int note_build(cl_program handle, const char* options, std::span<const cl_program> headers,
                  const char** header_names, Call call) {
  const std::shared_ptr<Program> earlier = programs.find(handle);
  if (!earlier || !earlier->text) return call();
  programs.replace(handle, nullptr);
  ignoring_errors([&] {
    std::map<std::string, std::string> given;
    for (std::size_t index = 0; index < headers.size(); ++index) {
      const std::shared_ptr<Program> header = programs.find(headers[index]);
      if (!header || !header->text || header_names[index] == nullptr) return;
      given.emplace(header_names[index], *header->text);
    }
    ProgramSource source =
        compiled_source(*earlier->text, options != nullptr ? options : "", given);
    Build build = build_of(std::move(source));
    // Each device of a program may be built for with options of its own.
    const bool has_one_device =
        ask<cl_uint>(driver.clGetProgramInfo, handle, CL_PROGRAM_NUM_DEVICES) == 1;
    const bool was_built = !earlier->build.source.text.empty();
    if (!has_one_device && was_built && earlier->build.hash != build.hash) {
      build.source.obstacle = "it was built several times for several devices";
      build.hash.clear();
    }
    programs.replace(handle, program_of(std::move(build), earlier->text));
  });
  const cl_int result = call();
  if (result == CL_INVALID_OPERATION || result == CL_INVALID_VALUE || result == CL_INVALID_DEVICE) {
    programs.replace(handle, earlier);
  }
  return result;
}

using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices,
                     const char* options, BuildCallback notify, void* data) {
  return note_build(program, options, {}, nullptr, [&] {
    return driver.clBuildProgram(program, count, devices, options, notify, data);
  });
}

cl_int compile_program(cl_program program, cl_uint count, const cl_device_id* devices,
                       const char* options, cl_uint header_count, const cl_program* headers,
                       const char** names, BuildCallback notify, void* data) {
  const bool has_headers = headers != nullptr && names != nullptr;
  return note_build(program, options, {headers, has_headers ? header_count : 0}, names, [&] {
    return driver.clCompileProgram(program, count, devices, options, header_count, headers, names,
                                   notify, data);
  });
}

cl_program link_program(cl_context context, cl_uint count, const cl_device_id* devices,
                        const char* options, cl_uint input_count, const cl_program* inputs,
                        BuildCallback notify, void* data, cl_int* error) {
  cl_program linked = driver.clLinkProgram(context, count, devices, options, input_count, inputs,
                                           notify, data, error);
  return track(programs, linked, [&]() -> std::shared_ptr<Program> {
    std::vector<std::shared_ptr<Program>> parts;
    std::vector<const ProgramSource*> sources;
    for (cl_program input : std::span(inputs, input_count)) {
      if (!parts.emplace_back(programs.find(input))) return nullptr;
      sources.push_back(&parts.back()->build.source);
    }
    return program_of(build_of(linked_source(sources, options != nullptr ? options : "")));
  });
}

cl_int get_program_info(cl_program handle, cl_program_info what, std::size_t size, void* value,
                        std::size_t* needed) {
  const cl_int result = driver.clGetProgramInfo(handle, what, size, value, needed);
  if (what != CL_PROGRAM_BINARIES || value == nullptr || result != CL_SUCCESS) return result;
  ignoring_errors([&] {
    const std::shared_ptr<Program> program = programs.find(handle);
    if (!program || program->build.hash.empty() || program->build.is_binary) return;
    std::vector<std::size_t> sizes(
        ask<cl_uint>(driver.clGetProgramInfo, handle, CL_PROGRAM_NUM_DEVICES));
    driver.clGetProgramInfo(handle, CL_PROGRAM_BINARY_SIZES, sizes.size() * sizeof(std::size_t),
                            sizes.data(), nullptr);
    for (std::size_t index = 0; index < sizes.size(); ++index) {
      const unsigned char* binary = static_cast<unsigned char**>(value)[index];
      if (binary == nullptr || sizes[index] == 0) continue;
      mode->note_binary(program->build, binary_hash(binary, sizes[index]));
    }
  });
  return result;
}

}  // namespace

std::shared_ptr<LaunchHandler> handler_of(cl_program handle, const std::string& kernel) {
  std::shared_ptr<Program> program = programs.find(handle);
  if (!program) program = program_of({.source = {.obstacle = "its build was not seen"}});
  const std::lock_guard lock(program->mutex);
  const auto [known, is_new] = program->handlers.try_emplace(kernel);
  if (is_new) known->second = mode->handler_for(program->build, kernel);
  return known->second;
}

void follow_programs(Table& table, Mode& chosen) {
  mode = &chosen;
  table.clCreateProgramWithSource = create_with_source;
  table.clCreateProgramWithBinary = create_with_binary;
  table.clCreateProgramWithIL = create_without_source<&Table::clCreateProgramWithIL>;
  table.clCreateProgramWithBuiltInKernels =
      create_without_source<&Table::clCreateProgramWithBuiltInKernels>;
  table.clBuildProgram = build_program;
  table.clCompileProgram = compile_program;
  table.clLinkProgram = link_program;
  table.clGetProgramInfo = get_program_info;
  table.clRetainProgram = retain<programs, &Table::clRetainProgram>;
  table.clReleaseProgram = release<programs, &Table::clReleaseProgram>;
}

}  // namespace ocltune::layer
