#pragma once

#include "sim/ptx/syntax.hpp"

namespace warpup::sim {

// A TMA box must start at a multiple of 128 bytes. In a kernel that copies boxes, this is how far past such
// a multiple a shared array is moved: a static array has only its declared alignment,
// and dynamic shared memory starts where it would on a GPU.
std::uint32_t skew_beside_boxes(const ptx::Function& kernel, const ptx::Variable& array);

}  // namespace warpup::sim
