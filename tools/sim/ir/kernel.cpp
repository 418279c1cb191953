#include "sim/ir/kernel.hpp"

#include <algorithm>

namespace warpup::sim {

Kernel::Kernel(const ptx::Function& syntax) : syntax_(syntax) {
  for (const ptx::Variable& parameter : syntax.parameters) {
    const std::uint32_t offset =
        (parameter_bytes_ + parameter.alignment - 1) / parameter.alignment * parameter.alignment;
    parameter_slots_.push_back({.offset = offset, .size = static_cast<std::uint32_t>(parameter.bytes)});
    parameter_bytes_ = offset + parameter_slots_.back().size;
  }
}

bool Kernel::has_own_code() const {
  return !is_library() || std::ranges::any_of(program.functions, [](const auto& entry) {
    return !std::ranges::all_of(entry.second.code, &Instruction::in_toolkit);
  });
}

Signalling Kernel::signalling() const {
  Signalling most = Signalling::none;
  for (const auto& [syntax, function] : program.functions) most = std::max(most, function.signalling);
  return most;
}

std::uint64_t Kernel::static_shared_bytes() const {
  std::uint64_t total = 0;
  for (const SharedArray& array : shared_arrays()) total += array.symbol != kReservedShared ? array.size : 0;
  return total;
}

}  // namespace warpup::sim
