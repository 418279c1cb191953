#include "sim/runtime/linking.hpp"

#include <numeric>

#include "sim/decode/linker.hpp"
#include "sim/ops/opcodes.hpp"

namespace warpup::sim {

std::unique_ptr<Kernel> link_kernel(Machine& machine, Module& module, const ptx::Function& syntax,
                                    ptx::KernelResources resources) {
  auto kernel = std::make_unique<Kernel>(syntax);
  kernel->resources = std::move(resources);
  kernel->architecture = module.syntax().architecture;
  Buffer& parameters =
      machine.memory.allocate({.memory = Memory::parameter, .name = {}, .size = kernel->parameter_bytes()});
  parameters.set_states(0, parameters.size, kSet);
  kernel->parameter_address = parameters.address;
  Linker linker(*kernel, machine.places, instruction_set());
  kernel->program.entry = &linker.link({.module = &module, .function = &syntax});
  return kernel;
}

void pack_shared_arrays(Machine& machine, Module& module, Kernel& kernel) {
  Program packed;
  for (const SharedArray& array : kernel.shared_arrays()) {
    std::uint32_t alignment = kWidestAccess;
    for (const SharedArray& other : kernel.shared_arrays()) {
      if (&other != &array) alignment = static_cast<std::uint32_t>(std::gcd(alignment, other.size));
    }
    if (array.address % alignment != 0) packed.shared_alignments[array.symbol] = alignment;
  }
  if (packed.shared_alignments.empty()) return;
  // The addresses are part of the code, and only linking it shows which arrays it uses.
  kernel.program = std::move(packed);
  Linker linker(kernel, machine.places, instruction_set());
  kernel.program.entry = &linker.link({.module = &module, .function = &kernel.syntax()});
}

void link_function_pointers(Machine& machine, Kernel& kernel, bool is_unoptimised) {
  if (!kernel.program.calls_through_pointers) return;
  Linker linker(kernel, machine.places, instruction_set());
  // NOLINTNEXTLINE(modernize-loop-convert): linking a function can add to the list
  for (std::size_t i = 0; i < machine.addressed_functions.size(); ++i) {
    const FunctionRef function = machine.addressed_functions[i];
    // The debug-build pass leaves none of its pointers in memory.
    if (is_unoptimised || !function.module->is_unoptimised()) linker.link_pointed_to(function);
  }
}

}  // namespace warpup::sim
