#pragma once

#include "sim/runtime/rectangle.hpp"

namespace warpup::sim {

// The destination and the source. A box that does not fit its array or its pitches is a finding and an
// ApiError.
std::pair<Rectangle, Rectangle> sides_of(Runtime& state, const cudaMemcpy3DParms& copy);

}  // namespace warpup::sim
