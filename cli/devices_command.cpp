#include <fmt/format.h>

#include "ocltune/base/files.hpp"
#include "ocltune/base/json_output.hpp"
#include "ocltune/cli/commands.hpp"
#include "ocltune/device/devices.hpp"

namespace ocltune::cli {
namespace {

class DevicesCommand : public Command {
  void declare(Arguments& arguments) override { arguments.flag("--json", json_, "Print JSON"); }

  int run() override {
    JsonOutput rows = JsonOutput::array();
    for (const Device& device : list_devices()) {
      const DeviceInfo& info = device.info;
      if (json_) {
        rows.push(device_json(info).set("index", device.index));
        continue;
      }
      fmt::print("{}  {}  {}\n   {}, driver {}\n", device.index, info.type, info.name,
                 info.platform, info.driver);
      fmt::print("   {} compute units, {} MiB, {} KiB local, work-groups of up to {}\n",
                 info.limit("max_compute_units"), info.limit("global_mem_size") / mebibyte,
                 info.limit("local_mem_size") / 1024, info.limit("max_work_group_size"));
    }
    if (json_) print_json(JsonOutput().set("devices", rows));
    return exit_done;
  }

  bool json_ = false;
};

}  // namespace

CommandEntry devices_command() {
  return {"devices", "List the OpenCL devices", create<DevicesCommand>};
}

}  // namespace ocltune::cli
