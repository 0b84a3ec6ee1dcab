#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace ocltune {

struct Device;

/// Where a worker's device is, so that two that would disturb each other can take turns.
struct Location {
  /// Equal for all processes on one machine, in containers too.
  std::string host;
  /// Tells a host's cards apart. Empty until the device is known.
  std::string card;
  bool is_cpu = false;
};

/// A host's CPU also drives its cards, so it is shared with all of them.
bool share_hardware(const Location& one, const Location& other);

/// $OCLTUNE_HOST, else the running kernel's boot ID.
std::string host_identity();

/// For messages: $OCLTUNE_HOST, else Slurm's name for this node, else the host's name.
std::string node_name();

/// "0000:3b:00", where the driver gives it.
std::optional<std::string> pci_address_of(const Device& device);

/// The PCI address where the driver gives it, as an index depends on which cards a process may see.
std::string card_identity(const Device& device);

/// Whether it is a GPU that shows a display, which a hanging kernel can freeze or reset.
bool drives_display(const Device& device);

/// Whether `drm_folder`, laid out as /sys/class/drm, has an enabled output on the card with this
/// PCI address. An empty address stands for any card.
bool has_enabled_output(const std::filesystem::path& drm_folder, const std::string& pci_address);

}  // namespace ocltune
