// Joins the decoder to the instruction set and to the machine's memory.
#pragma once

#include <memory>

#include "sim/exec/machine.hpp"

namespace warpup::sim {

std::unique_ptr<Kernel> link_kernel(Machine& machine, Module& module, const ptx::Function& syntax,
                                    ptx::KernelResources resources);

// Gives each shared array the alignment that it has in any order of the kernel's arrays, end to end.
void pack_shared_arrays(Machine& machine, Module& module, Kernel& kernel);

// A pointer in memory can lead to any function whose address has been taken so far, by whichever kernel or
// variable. So call this before each launch.
void link_function_pointers(Machine& machine, Kernel& kernel, bool is_unoptimised);

}  // namespace warpup::sim
