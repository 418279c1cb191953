// Tensor maps, which tell TMA how an array lies in global memory and which box of it one copy moves.
#pragma once

#include <array>
#include <cstdint>

#include "sim/exec/transfer.hpp"

namespace warpup::sim {

inline constexpr unsigned kMostTensorDimensions = 5;

// Where a byte of shared memory goes under a swizzle of 32, 64 or 128 bytes; a span of 16 is no swizzle.
constexpr std::uint64_t swizzled(std::uint64_t address, unsigned span) {
  return address ^ (((address >> 7) & ((span / 16) - 1)) << 4);
}

// What the simulator keeps in the opaque bytes of a CUtensorMap. The innermost dimension comes first.
struct TensorMap {
  static constexpr std::uint32_t kSignature = 0x70616d74;

  std::uint64_t address = 0;
  std::array<std::uint64_t, kMostTensorDimensions> sizes{};
  std::array<std::uint64_t, kMostTensorDimensions - 1> strides{};  // in bytes, from the second dimension on
  std::uint32_t signature = kSignature;
  CallId encoded = kNoCall;
  std::array<std::uint16_t, kMostTensorDimensions> box{};
  std::array<std::uint8_t, kMostTensorDimensions> steps{};
  ptx::Type type;
  std::uint8_t rank = 0;
  std::uint8_t swizzle_span = 16;
  bool fills_with_nan = false;
  bool is_interleaved = false;
  bool rounds_to_tf32 = false;  // in a load
  bool is_plain_type = true;    // not FTZ or TFLOAT32

  [[nodiscard]] unsigned element_bytes() const { return type.bits / 8U; }
  [[nodiscard]] std::uint32_t row_bytes() const { return box[0] * element_bytes(); }
  [[nodiscard]] std::uint32_t steps_along(unsigned axis) const {
    return ((box[axis] - 1U) / steps[axis]) + 1;
  }
  [[nodiscard]] std::uint32_t rows() const;
};

using Corner = std::array<std::int32_t, kMostTensorDimensions>;

// One thread's copy between a box of a tensor and a tile in shared memory.
struct BoxCopy {
  unsigned lane = 0;
  TensorMap map;
  Corner corner{};
  std::uint64_t tile = 0;  // a generic address
};

// All of these throw Fault.
TensorMap read_tensor_map(Warp& warp, unsigned lane, std::uint64_t address, unsigned rank);
void add_box_load(Warp& warp, const BoxCopy& copy, Transfer& transfer);
void add_box_store(Warp& warp, const BoxCopy& copy, Transfer& transfer);

}  // namespace warpup::sim
