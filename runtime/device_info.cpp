#include "ocltune/runtime/device_info.hpp"

#include <array>

#include "ocltune/runtime/device_match.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

struct NumericProperty {
  const char* name;
  cl_device_info query;
};

constexpr std::array<NumericProperty, 13> numeric_properties = {{
    {"max_work_group_size", CL_DEVICE_MAX_WORK_GROUP_SIZE},
    {"local_mem_size", CL_DEVICE_LOCAL_MEM_SIZE},
    {"max_compute_units", CL_DEVICE_MAX_COMPUTE_UNITS},
    {"global_mem_size", CL_DEVICE_GLOBAL_MEM_SIZE},
    {"global_mem_cache_size", CL_DEVICE_GLOBAL_MEM_CACHE_SIZE},
    {"global_mem_cacheline_size", CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE},
    {"max_mem_alloc_size", CL_DEVICE_MAX_MEM_ALLOC_SIZE},
    {"max_constant_buffer_size", CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE},
    {"max_clock_frequency", CL_DEVICE_MAX_CLOCK_FREQUENCY},
    {"mem_base_addr_align", CL_DEVICE_MEM_BASE_ADDR_ALIGN},
    {"preferred_vector_width_float", CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT},
    {"image_support", CL_DEVICE_IMAGE_SUPPORT},
    {"vendor_id", CL_DEVICE_VENDOR_ID},
}};

void require_success(cl_int code) {
  if (code != CL_SUCCESS) {
    throw Error("the OpenCL device does not answer (error " + std::to_string(code) + ")");
  }
}

template <typename Result>
Result query(cl_device_id device, cl_device_info what) {
  Result result{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer.
  require_success(clGetDeviceInfo(device, what, sizeof result, &result, nullptr));
  return result;
}

template <typename Query, typename Handle>
std::string query_text(Query get, Handle handle, cl_uint what) {
  std::size_t size = 0;
  require_success(get(handle, what, 0, nullptr, &size));
  std::string text(size, '\0');
  require_success(get(handle, what, size, text.data(), nullptr));
  text.erase(text.find_last_not_of(std::string_view(" \0", 2)) + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

std::string type_name(cl_device_type type) {
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return "gpu";
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? "cpu" : "accelerator";
}

}  // namespace

std::string DeviceInfo::identity() const {
  std::string text = platform + "|" + vendor + "|" + without_kernel_release(name) + "|" + type;
  if (type == "host") return text;
  text += "|" + std::to_string(limit("max_compute_units"));
  // One name covers cards with different memory. A CPU's figure follows the host's.
  constexpr std::size_t gibibyte = std::size_t{1} << 30;
  if (!is_cpu()) text += "|" + std::to_string((limit("global_mem_size") + gibibyte / 2) / gibibyte);
  return text;
}

bool DeviceInfo::has_extension(std::string_view extension) const {
  return (" " + extensions + " ").find(" " + std::string(extension) + " ") != std::string::npos;
}

std::size_t DeviceInfo::limit(std::string_view property) const {
  return static_cast<std::size_t>(properties.at("device." + std::string(property)).integer());
}

DeviceInfo describe_device(cl_device_id device) {
  DeviceInfo info;
  info.name = query_text(clGetDeviceInfo, device, CL_DEVICE_NAME);
  info.vendor = query_text(clGetDeviceInfo, device, CL_DEVICE_VENDOR);
  info.driver = query_text(clGetDeviceInfo, device, CL_DRIVER_VERSION);
  info.extensions = query_text(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
  info.platform = query_text(clGetPlatformInfo, query<cl_platform_id>(device, CL_DEVICE_PLATFORM),
                             CL_PLATFORM_NAME);
  info.type = type_name(query<cl_device_type>(device, CL_DEVICE_TYPE));
  info.properties["device.type"] = info.type;
  // On a little-endian host, a 32-bit answer fills the low half.
  for (const auto& [name, what] : numeric_properties) {
    info.properties[std::string("device.") + name] = query<std::uint64_t>(device, what);
  }
  // A device may have more than the three dimensions that a launch can use.
  std::array<std::size_t, 16> work_items{};
  require_success(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof work_items,
                                  work_items.data(), nullptr));
  info.properties["device.max_work_item_sizes"] =
      Value::List(work_items.begin(), work_items.begin() + 3);
  return info;
}

std::vector<std::string> device_property_names() {
  std::vector<std::string> names = {"device.type", "device.max_work_item_sizes"};
  for (const auto& property : numeric_properties) {
    names.push_back(std::string("device.") + property.name);
  }
  return names;
}

Scope constants_of(const Scope& sizes, const DeviceInfo& device) {
  Scope constants = sizes;
  constants.insert(device.properties.begin(), device.properties.end());
  return constants;
}

}  // namespace ocltune
