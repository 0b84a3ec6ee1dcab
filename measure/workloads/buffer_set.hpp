#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "ocltune/measure/worker/workload.hpp"
#include "ocltune/measure/workloads/kernel_buffer.hpp"

namespace ocltune {

/// A problem file's buffers, each with the content that a run starts from: its fill, and then
/// whatever the setup writes.
class BufferSet {
 public:
  /// Gives a buffer's first content in place of its `fill`.
  using GivenFill = std::function<std::string(const BufferSpec&)>;

  /// Allocates and fills them for one configuration. `description` outlives it. With `given`, it
  /// starts no command and reads no file.
  BufferSet(const KernelDescription& description, const Scope& scope,
            const WorkloadContext& context, GivenFill given = {});

  KernelBuffers& all() { return buffers_; }
  KernelBuffer& at(const std::string& name) { return buffers_.at(name); }
  /// What a buffer that has a `fill` held before the setup.
  std::string_view fill_of(const std::string& name) const;

  /// Redoes what differs for another configuration: the sizes and fills of scratch buffers, and a
  /// setup that follows the parameters.
  void fit(const Scope& scope);
  /// Runs these steps in place of the setup that has run before.
  void run_setup(const std::vector<Step>& steps, const Scope& scope);
  /// Gives each writable buffer its content again, or else this turn's poison, which also goes
  /// into all guard zones.
  void restore(std::size_t poison_turn);
  /// Throws Failure (`bad_write`).
  void check_memory();
  /// Makes inputs and guard zones whole again after a `bad_write`.
  void mend_stray_writes();

  /// Gives a buffer's content for a while, or nothing to leave it as it is.
  using Change = std::function<std::optional<std::string>(const KernelBuffer&)>;
  /// Calls `use` while each buffer that has content starts from a changed one.
  template <typename Use>
  auto with_changed_fills(const Change& change, Use use) {
    Contents contents = changed_fills(change);
    exchange_fills(contents);
    try {
      auto result = use();
      exchange_fills(contents);
      return result;
    } catch (const Failure&) {
      exchange_fills(contents);
      throw;
    }
  }

 private:
  using Contents = std::map<std::string, std::optional<Bytes>>;

  void allocate(const BufferSpec& spec, const Scope& scope);
  void fill_by_commands();
  Contents changed_fills(const Change& change) const;
  void exchange_fills(Contents& contents);

  const KernelDescription& description_;
  WorkloadContext context_;
  GivenFill given_fill_;
  std::set<std::string> tuned_;
  bool setup_follows_parameters_;
  KernelBuffers buffers_;
  /// What the setup has overwritten.
  Contents before_setup_;
  bool setup_is_due_ = false;
  Scope fitted_scope_;
};

}  // namespace ocltune
