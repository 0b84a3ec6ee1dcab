#include "ocltune/kernels/mi/block_order.hpp"

#include <algorithm>
#include <cstring>

#include "ocltune/kernels/mi/square_transpose.hpp"
#include "ocltune/kernels/mi/threads.hpp"

namespace ocltune::mi {
namespace {

/// This many floats fill a cache line.
constexpr std::size_t strip_width = 16;

struct Place {
  std::uint32_t position;
  std::uint32_t index;
};

/// In the order of the alignment, so that the matrix is written from left to right.
std::vector<Place> places_of(const Panel& panel) {
  std::vector<Place> places(panel.alignment.columns.size(), {0, UINT32_MAX});
  for (std::uint32_t index = 0; index < panel.columns.size(); ++index) {
    const auto position = static_cast<std::uint32_t>(panel.columns[index].position);
    places[position] = {position, index};
  }
  std::erase_if(places, [](const Place& place) { return place.index == UINT32_MAX; });
  return places;
}

void write_row(const float* from, const std::vector<Place>& places, float* to) {
#pragma GCC unroll 8
  for (const auto [position, index] : places) to[position] = from[index];
}

/// Turns the first `rows` rows of a strip of the block's columns into rows of `to`.
void transpose_strip(const float* from, std::size_t from_pitch, std::size_t rows, float* to,
                     std::size_t to_pitch) {
  std::size_t row = 0;
  for (; row + 4 <= rows; row += 4) {
#pragma GCC unroll 4
    for (std::size_t column = 0; column < strip_width; column += 4) {
      std::array<Floats4, 4> square;
#pragma GCC unroll 4
      for (std::size_t at = 0; at < 4; ++at) {
        std::memcpy(&square[at], from + (row + at) * from_pitch + column, sizeof(Floats4));
      }
      transpose_square(square);
#pragma GCC unroll 4
      for (std::size_t at = 0; at < 4; ++at) {
        std::memcpy(to + (column + at) * to_pitch + row, &square[at], sizeof(Floats4));
      }
    }
  }
  for (; row < rows; ++row) {
    for (std::size_t column = 0; column < strip_width; ++column) {
      to[column * to_pitch + row] = from[row * from_pitch + column];
    }
  }
}

}  // namespace

void put_in_order(const float* block, const Panel& rows, const Panel& columns, Floats& square) {
  const bool on_diagonal = &rows == &columns;
  const std::size_t height = rows.columns.size();
  const std::size_t width = columns.columns.size();
  const std::size_t pitch = columns.pitch();
  const auto row_of = [&](const Column& column) {
    return &square[column.position * rows.alignment.columns.size()];
  };
  const std::vector<Place> row_places = places_of(rows);
  // Rows whose distance is a large power of two would evict each other from the cache.
  const std::size_t strip_pitch = rows.pitch() + strip_width;
  in_parallel(ceil_div(width, strip_width), height * width, [&](std::size_t job) {
    const std::size_t first = job * strip_width;
    const std::size_t end = std::min(first + strip_width, width);
    Floats strip(strip_width * strip_pitch);
    transpose_strip(block + first, pitch, on_diagonal ? end : height, strip.data(), strip_pitch);
    for (std::size_t column = first; column < end; ++column) {
      float* const line = &strip[(column - first) * strip_pitch];
      if (on_diagonal) std::copy_n(block + column * pitch + column, width - column, line + column);
      write_row(line, row_places, row_of(columns.columns[column]));
    }
  });
  if (on_diagonal) return;
  const std::vector<Place> column_places = places_of(columns);
  in_parallel(height, height * width, [&](std::size_t row) {
    write_row(block + row * pitch, column_places, row_of(rows.columns[row]));
  });
}

}  // namespace ocltune::mi
