// The facts of a tensor-core instruction that breaks its rules.
#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/ir/places.hpp"

namespace warpup::sim {

// What wmma loads or stores. Its lines are its rows, or its columns if it is column-major.
struct Tile {
  unsigned lines = 0;
  unsigned line_elements = 0;
  unsigned element_bytes = 0;
  bool is_row_major = true;
  std::uint32_t stride = 0;  // the leading dimension

  // Of each line. The programming guide asks 32 bytes of the first, but NVIDIA's own samples give it 16.
  [[nodiscard]] unsigned alignment() const { return std::min(line_elements * element_bytes, 16U); }
  [[nodiscard]] std::uint64_t elements_spanned() const {
    return (std::uint64_t{stride} * (lines - 1)) + line_elements;
  }
};

struct TensorFault {
  enum Reason : std::uint8_t {
    not_shared,          // the address of an ldmatrix or stmatrix
    tiles_differ,        // between the lanes of a wmma load or store
    lines_overlap,       // of the tile
    descriptors_differ,  // between the threads of a wgmma
    missing_fence,
    // The rest are why a result of wgmma was still in flight when it was used.
    no_wait,
    not_committed,
    wait_leaves_it,
  };
  Reason reason = not_shared;
  Tile tile{};
  SiteId product = kNoSite;
  SiteId wait = kNoSite;  // the latest, if it matters
};

}  // namespace warpup::sim
