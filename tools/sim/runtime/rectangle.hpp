#pragma once

#include <bit>
#include <limits>

#include "sim/runtime/runtime.hpp"

namespace warpup::sim {

// Memory that the host names in a call: `rows` runs of `width` bytes, each `pitch` after the one before.
struct Rectangle {
  std::uint64_t address = 0;
  std::uint64_t width = 0;
  std::uint64_t rows = 1;
  std::uint64_t pitch = 0;
  Buffer* buffer = nullptr;  // set by locate(); null for ordinary host memory

  // In three dimensions, `rows` counts those of all slices.
  std::uint64_t rows_per_slice = 0;
  std::uint64_t slice_pitch = 0;

  static Rectangle at(const void* pointer, std::uint64_t width, std::uint64_t rows = 1,
                      std::uint64_t pitch = 0) {
    return {.address = std::bit_cast<std::uint64_t>(pointer), .width = width, .rows = rows, .pitch = pitch};
  }

  [[nodiscard]] bool is_empty() const { return width == 0 || rows == 0; }

  [[nodiscard]] bool is_on_device() const { return buffer != nullptr && !is_host_memory(buffer->memory); }

  // From the first byte to the start of a row.
  [[nodiscard]] __uint128_t distance(std::uint64_t row) const {
    if (rows_per_slice == 0) return __uint128_t{row} * pitch;
    return (__uint128_t{row / rows_per_slice} * slice_pitch) + (__uint128_t{row % rows_per_slice} * pitch);
  }
  [[nodiscard]] std::uint64_t address_of(std::uint64_t row) const {
    return address + static_cast<std::uint64_t>(distance(row));
  }

  // From the first byte to the last.
  [[nodiscard]] std::uint64_t extent() const {
    const __uint128_t bytes = is_empty() ? 0 : distance(rows - 1) + width;
    return bytes >> 64 != 0 ? std::numeric_limits<std::uint64_t>::max() : static_cast<std::uint64_t>(bytes);
  }

  [[nodiscard]] std::uint64_t offset(std::uint64_t row = 0) const {
    return address_of(row) - buffer->address;
  }
  [[nodiscard]] std::uint8_t* bytes(std::uint64_t row = 0) const {
    return buffer != nullptr ? buffer->bytes + offset(row) : std::bit_cast<std::uint8_t*>(address_of(row));
  }
};

// How to refuse a rectangle that does not lie where it must.
struct Expectation {
  std::string_view operand;  // "destination", "A"
  FindingKind kind_if_too_large;
  std::string_view advice_if_too_large;
  bool must_be_on_device = false;
};

// Finds the rectangle's buffer. A bad one is a finding and an ApiError.
void locate(Runtime& state, Rectangle& rectangle, const Expectation& expectation);

// Tells the race check that the current operation accesses the rectangle.
void note_access(Runtime& state, const Rectangle& rectangle, bool writes, bool host_waits);

// Adds the rectangle as an operand, and as footprints if it lies in pinned or managed memory.
void add_footprints(Work& work, const Rectangle& rectangle, bool writes);

void mark_set(const Rectangle& rectangle);
bool overlap(const Rectangle& a, const Rectangle& b);

}  // namespace warpup::sim
