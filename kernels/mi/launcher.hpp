#pragma once

#include <optional>
#include <vector>

#include "ocltune/device/guarded_buffer.hpp"
#include "ocltune/kernels/mi/layouts.hpp"

namespace ocltune::mi {

/// Throws Failure with the compiler's log.
cl::Kernel build_kernel(Session& session, const Config& config);

/// Guard zones let a candidate be checked, and take longer to set up than a small matrix takes.
enum class Guards { off, on };

/// One configuration, ready to run on one alignment. The columns are cut into panels, and each pair
/// of panels is a block of the matrix. The device holds one block at a time.
class Launcher {
 public:
  /// The session and the alignment must outlive it. `panel_columns` replaces the widest panel that
  /// the bound on device memory allows.
  Launcher(Session& session, const RankedAlignment& alignment, const Config& config, Guards guards,
           std::optional<std::size_t> panel_columns = std::nullopt);

  std::size_t blocks() const { return blocks_.size(); }
  /// Sends the block's inputs to the device, unless they are there. What follows acts on it.
  void load(std::size_t block);
  /// Needs guards.
  void poison() { out_.guarded.value().poison(); }
  Measurement launch();
  /// Needs guards. Throws Failure (`bad_write`).
  void check_memory() const;
  /// Writes the block and its mirror image into the whole matrix.
  void collect(Floats& square);

 private:
  struct Buffer {
    cl::Buffer memory;
    std::optional<GuardedBuffer> guarded;
  };
  /// A panel on the host, as rows or as columns; its marginal sums come first.
  struct Side {
    /// Empty for the columns of a variant that wants them laid out as the rows are.
    std::vector<Arrays> panels;
    std::size_t loaded = 0;
    std::vector<Buffer> buffers;
  };
  struct Block {
    std::size_t row_panel;
    std::size_t column_panel;
  };

  Buffer allocate(const std::string& name, Scalar scalar, std::size_t elements) const;
  void write(const Buffer& buffer, const Words& words) const;
  Buffer upload(const std::string& name, const Words& words) const;
  const Arrays& arrays_of(const Side& side) const;
  void load_side(Side& side, std::size_t panel, const std::string& name);

  Session& session_;
  Config config_;
  Guards guards_;
  cl::Kernel kernel_;
  std::vector<Panel> panels_;
  std::vector<Block> blocks_;
  Side rows_;
  Side columns_;
  Buffer terms_;
  Buffer steps_taken_;
  Buffer out_;
};

}  // namespace ocltune::mi
