#pragma once

#include <vector>

#include "sim/exec/address_space.hpp"
#include "sim/exec/non_finite.hpp"
#include "sim/exec/origins.hpp"
#include "sim/exec/texture.hpp"
#include "sim/ir/kernel.hpp"
#include "sim/ir/module.hpp"
#include "sim/ir/places.hpp"

namespace warpup::sim {

inline constexpr std::uint64_t kDefaultStackBytes = 1024;

// What lasts from one launch to the next.
struct Machine {
  AddressSpace memory;
  Places places;
  Origins origins;
  NonFiniteLog non_finite;
  std::vector<FunctionRef> addressed_functions;  // a function pointer is kFunctionWindow plus an index
  std::map<std::uint64_t, Texture> textures;     // and surfaces, by handle; destroyed ones stay
  std::uint64_t instructions_run = 0;
  std::string printed;  // by kernels; as on a GPU, it appears only when the host next waits for them
  std::uint64_t heap_bytes = std::uint64_t{8} << 20;  // for malloc in kernels
  std::uint64_t heap_used = 0;
  std::uint64_t stack_bytes = kDefaultStackBytes;  // for each thread

  Buffer& parameters_of(const Kernel& kernel) { return memory.buffers().at(kernel.parameter_address); }
};

}  // namespace warpup::sim
