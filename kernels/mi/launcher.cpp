#include "ocltune/kernels/mi/launcher.hpp"

#include <algorithm>

#include "ocltune/kernels/mi/block_order.hpp"
#include "ocltune/kernels/mi/matrix.hpp"
#include "ocltune/kernels/mi/plan.hpp"

namespace ocltune::mi {
namespace {

/// These keep each buffer within the 128 MiB that every device allows.
constexpr std::size_t max_panel_columns = 2048;
constexpr std::size_t max_panel_residues = 32'000'000;

std::vector<Panel> cut_into_panels(const RankedAlignment& alignment,
                                   std::optional<std::size_t> panel_columns) {
  const std::size_t columns = alignment.columns.size();
  const std::size_t widest =
      panel_columns.value_or(std::min(max_panel_columns, max_panel_residues / alignment.sequences));
  const std::size_t width = ceil_div(columns, ceil_div(columns, widest));
  std::vector<Panel> panels;
  for (std::size_t begin = 0; begin < columns; begin += width) {
    panels.push_back(
        {alignment, std::span(alignment.columns).subspan(begin, std::min(width, columns - begin))});
  }
  return panels;
}

std::string_view bytes_of(const Words& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(Words::value_type)};
}

std::size_t number(const Config& config, const char* name) { return config.at(name).integer(); }

struct Grid {
  std::vector<std::size_t> global;
  std::vector<std::size_t> local;
};

Grid grid_for(const Config& config, const DeviceInfo& device, std::size_t rows,
              std::size_t columns) {
  // The vector variants share the work out themselves.
  if (number(config, "WIDTH") > 1) return {{device.limit("max_compute_units")}, {1}};
  const std::string& variant = config.at("VARIANT").word();
  const std::size_t items = number(config, "WORK_GROUP");
  const std::size_t group_rows = variant == "planes" ? number(config, "TILE") : 1;
  const std::size_t group_columns = variant == "planes"      ? number(config, "TILE")
                                    : variant == "histogram" ? number(config, "ENTRIES")
                                                             : items;
  return {{ceil_div(columns, group_columns) * items, ceil_div(rows, group_rows)}, {items, 1}};
}

}  // namespace

cl::Kernel build_kernel(Session& session, const Config& config) {
  return session.kernel(kernel_source(), build_options(make_plan(), config),
                        "mi_" + config.at("VARIANT").word());
}

Launcher::Launcher(Session& session, const RankedAlignment& alignment, const Config& config,
                   Guards guards, std::optional<std::size_t> panel_columns)
    : session_(session),
      config_(config),
      guards_(guards),
      kernel_(build_kernel(session, config)),
      panels_(cut_into_panels(alignment, panel_columns)),
      terms_(upload("terms", alignment.terms)),
      steps_taken_(allocate("steps_taken", Scalar::u32, 1)),
      out_(allocate("out", Scalar::f32, panels_[0].columns.size() * panels_[0].pitch())) {
  const Layout layout = layout_of(config.at("VARIANT").word());
  for (std::size_t panel = 0; panel < panels_.size(); ++panel) {
    rows_.panels.push_back(layout.as_rows(panels_[panel], number(config, "WIDTH")));
    rows_.panels.back().insert(rows_.panels.back().begin(), marginal_sums(panels_[panel]));
    if (layout.as_columns != layout.as_rows) {
      columns_.panels.push_back(layout.as_columns(panels_[panel], number(config, "WIDTH")));
      columns_.panels.back().insert(columns_.panels.back().begin(), rows_.panels.back().front());
    }
    for (std::size_t earlier = 0; earlier <= panel; ++earlier) blocks_.push_back({earlier, panel});
  }
}

Launcher::Buffer Launcher::allocate(const std::string& name, Scalar scalar,
                                    std::size_t elements) const {
  const std::size_t bytes = elements * size_of(scalar);
  if (guards_ == Guards::off) {
    // OpenCL has no empty buffers.
    return {cl::Buffer(session_.context(), CL_MEM_READ_WRITE, std::max<std::size_t>(bytes, 1))};
  }
  GuardedBuffer guarded(session_, name, scalar, bytes, 0);
  return {guarded.memory(), std::move(guarded)};
}

void Launcher::write(const Buffer& buffer, const Words& words) const {
  if (words.empty()) return;
  session_.queue().enqueueWriteBuffer(buffer.memory, CL_TRUE, 0, bytes_of(words).size(),
                                      words.data());
}

Launcher::Buffer Launcher::upload(const std::string& name, const Words& words) const {
  if (guards_ == Guards::off && !words.empty()) {
    // The kernels only read these, and the launcher outlives its buffers.
    const cl_mem_flags source =
        session_.info().is_cpu() ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;
    return {cl::Buffer(session_.context(), CL_MEM_READ_ONLY | source, bytes_of(words).size(),
                       const_cast<std::uint32_t*>(words.data()))};
  }
  Buffer buffer = allocate(name, Scalar::u32, words.size());
  write(buffer, words);
  return buffer;
}

const Arrays& Launcher::arrays_of(const Side& side) const {
  return (side.panels.empty() ? rows_ : side).panels[side.loaded];
}

void Launcher::load_side(Side& side, std::size_t panel, const std::string& name) {
  if (!side.buffers.empty() && side.loaded == panel) return;
  side.buffers.clear();
  side.loaded = panel;
  if (side.panels.empty() && rows_.loaded == panel && guards_ == Guards::off) {
    for (const Buffer& same : rows_.buffers) side.buffers.push_back({same.memory});
    return;
  }
  for (const Words& array : arrays_of(side)) {
    side.buffers.push_back(upload(name + std::to_string(side.buffers.size()), array));
  }
}

void Launcher::load(std::size_t block) {
  load_side(rows_, blocks_[block].row_panel, "row array ");
  load_side(columns_, blocks_[block].column_panel, "column array ");
}

Measurement Launcher::launch() {
  const Panel& rows = panels_[rows_.loaded];
  const Panel& columns = panels_[columns_.loaded];
  const std::size_t on_diagonal = &rows == &columns;
  cl_uint argument = 0;
  for (const cl_uint value : {rows.alignment.sequences, rows.columns.size(), columns.columns.size(),
                              on_diagonal, columns.pitch()}) {
    kernel_.setArg(argument++, value);
  }
  for (const Buffer* buffer :
       {&terms_, rows_.buffers.data(), columns_.buffers.data(), &out_, &steps_taken_}) {
    kernel_.setArg(argument++, buffer->memory);
  }
  for (const Side* side : {&rows_, &columns_}) {
    for (const Buffer& buffer : std::span(side->buffers).subspan(1)) {
      kernel_.setArg(argument++, buffer.memory);
    }
  }
  write(steps_taken_, {0});
  const Grid grid = grid_for(config_, session_.info(), rows.columns.size(), columns.columns.size());
  session_.launch(kernel_, grid.global, grid.local);
  return session_.finish();
}

void Launcher::check_memory() const {
  for (const Buffer* buffer : {&terms_, &steps_taken_, &out_}) {
    buffer->guarded.value().check_guards();
  }
  terms_.guarded->check_unchanged(bytes_of(panels_[0].alignment.terms));
  for (const Side* side : {&rows_, &columns_}) {
    for (std::size_t array = 0; array < side->buffers.size(); ++array) {
      side->buffers[array].guarded->check_guards();
      side->buffers[array].guarded->check_unchanged(bytes_of(arrays_of(*side)[array]));
    }
  }
}

void Launcher::collect(Floats& square) {
  const Panel& rows = panels_[rows_.loaded];
  const Panel& columns = panels_[columns_.loaded];
  const cl::CommandQueue& queue = session_.queue();
  const std::size_t bytes = rows.columns.size() * columns.pitch() * sizeof(float);
  void* const mapped = queue.enqueueMapBuffer(out_.memory, CL_TRUE, CL_MAP_READ, 0, bytes);
  put_in_order(static_cast<const float*>(mapped), rows, columns, square);
  queue.enqueueUnmapMemObject(out_.memory, mapped);
  queue.finish();
}

Matrix compute_matrix(Session& session, const RankedAlignment& alignment, const Config& config) {
  Launcher launcher(session, alignment, config, Guards::off);
  const std::size_t size = alignment.columns.size();
  Matrix matrix{size, Floats(size * size)};
  for (std::size_t block = 0; block < launcher.blocks(); ++block) {
    launcher.load(block);
    matrix.compute_ms += launcher.launch().time_ms;
    launcher.collect(matrix.values);
  }
  return matrix;
}

}  // namespace ocltune::mi
