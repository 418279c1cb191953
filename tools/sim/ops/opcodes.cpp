#include "sim/ops/opcodes.hpp"

#include <unordered_map>

#include "sim/exec/grid.hpp"
#include "sim/ops/lanewise.hpp"
#include "sim/text.hpp"

namespace warpup::sim {
namespace {

Predicate negate(Predicate value) { return {~value.bits}; }

void take_local_address(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const std::uint64_t address = warp.grid().local_address(
      {.offset = warp.frame().local_offset + static_cast<std::uint32_t>(instruction.offset),
       .size = instruction.detail});
  const Register target = instruction.targets[0];
  assign(warp.registers[target], broadcast(static_cast<std::uint32_t>(address)), lanes);
  assign(warp.registers[target.part(1)], broadcast(static_cast<std::uint32_t>(address >> 32)), lanes);
  warp.registers.mark_set(target, lanes);
}

std::uint64_t add_offset(std::uint64_t address, std::uint64_t offset) { return address + offset; }

void refuse_to_run(Warp& warp, const Instruction& instruction, LaneMask /*lanes*/) {
  const Location place = warp.grid().machine().places.of_site(warp.site(), {});
  throw Unsupported(text("the simulator does not support ",
                         warp.frame().function->refusals[instruction.detail], ", in the kernel ",
                         function_name(warp.grid().kernel().syntax().name),
                         place.line != 0 ? text(" at ", place.file, ':', place.line) : ""));
}

Routine find_routine(std::string_view opcode) {
  // Never destroyed: a program's static destructors may still launch kernels.
  static const auto* const kRoutines = [] {
    auto* routines = new std::unordered_map<std::string_view, Routine>;
    for (const std::span<const Opcode> family :
         {arithmetic_opcodes(), asynchronous_opcodes(), atomic_opcodes(), bit_opcodes(), collective_opcodes(),
          comparison_opcodes(), control_opcodes(), conversion_opcodes(), float_opcodes(), hint_opcodes(),
          matrix_opcodes(), memory_opcodes(), move_opcodes(), texture_opcodes(), warpgroup_opcodes(),
          wide_integer_opcodes()}) {
      for (const Opcode& entry : family) routines->emplace(entry.name, entry.routine);
    }
    return routines;
  }();
  const auto found = kRoutines->find(opcode);
  return found == kRoutines->end() ? nullptr : found->second;
}

}  // namespace

const InstructionSet& instruction_set() {
  static constexpr InstructionSet kInstructions{.find_routine = find_routine,
                                                .classify = classify,
                                                .read_special_register = read_special_register,
                                                .negate = Lanewise<negate>::kRecipe,
                                                .add_offset = Lanewise<add_offset>::kRecipe,
                                                .take_local_address = take_local_address,
                                                .refuse = refuse_to_run};
  return kInstructions;
}

}  // namespace warpup::sim
