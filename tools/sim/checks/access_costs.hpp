// What one warp's request costs the memory system.
#pragma once

#include "sim/exec/observer.hpp"

namespace warpup::sim {

struct Cost {
  unsigned actual = 0;
  unsigned ideal = 0;  // if the same bytes lay packed and aligned
};

// In 32-byte sectors.
Cost global_cost(const Access& access);

// In wavefronts: passes over the 32 four-byte banks.
Cost shared_cost(const Access& access, const Instruction& instruction);

// The sectors that a cp.async.cg asks for.
unsigned sectors_past_l1(const Transfer& copy);

}  // namespace warpup::sim
