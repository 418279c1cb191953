#pragma once

#include "sim/ir/kernel.hpp"
#include "sim/ir/module.hpp"

namespace warpup::sim {

struct InstructionSet;

// Builds a kernel's Program, decoding each function that it can reach.
class Linker {
 public:
  Linker(Kernel& kernel, Places& places, const InstructionSet& instructions)
      : kernel_(kernel), places_(places), instructions_(instructions) {}

  // Decodes the function, and those that it calls, the first time.
  const Function& link(FunctionRef reference);

  // The same, for a function that may be called through a pointer. Returns the pointer.
  std::uint64_t link_pointed_to(FunctionRef reference);

  // The array's index in the program.
  std::uint32_t shared_array(const ptx::Variable& variable);

  std::uint32_t reserved_shared_address();

  [[nodiscard]] Kernel& kernel() const { return kernel_; }
  [[nodiscard]] Places& places() const { return places_; }
  [[nodiscard]] const InstructionSet& instructions() const { return instructions_; }

 private:
  Kernel& kernel_;
  Places& places_;
  const InstructionSet& instructions_;
};

}  // namespace warpup::sim
