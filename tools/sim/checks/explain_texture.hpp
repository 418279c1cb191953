#pragma once

#include "sim/exec/fault.hpp"

namespace warpup::sim {

// Without its locations.
Finding explain_texture_fault(const TextureFault& fault, const ThreadPlace& place);

void add_texture_locations(Finding& finding, const Texture& object, const ThreadPlace& place,
                           const Places& places);

}  // namespace warpup::sim
