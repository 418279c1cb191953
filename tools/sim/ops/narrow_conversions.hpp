#pragma once

#include "sim/decode/decoder.hpp"

namespace warpup::sim {

// Decodes a cvt to tf32, to or from fp8, or to packed integers. Returns false, and takes nothing, for any
// other.
bool convert_narrow(Decoder& decoder);

}  // namespace warpup::sim
