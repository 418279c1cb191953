#include "sim/ops/memory_operands.hpp"

#include "sim/exec/grid.hpp"
#include "sim/ops/opcodes.hpp"

namespace warpup::sim {
namespace {

void take_semantics(Decoder& decoder, MemoryOperation& operation) {
  operation.is_system = decoder.take("sys");
  operation.is_narrow = decoder.take_one_of({"cta", "cluster", "gpu"}) == 0;
  const Scope scope = operation.is_narrow ? Scope::block : Scope::device;
  const bool does_both = decoder.take("acq_rel");
  if (does_both || decoder.take("acquire")) operation.acquire = scope;
  if (does_both || decoder.take("release")) operation.release = scope;
  if (decoder.take("volatile")) operation.ordering = Ordering::is_volatile;
  if (decoder.take("relaxed") || operation.acquire != Scope::none || operation.release != Scope::none)
    operation.ordering = Ordering::atomic;
  // Hints to the caches.
  decoder.take_one_of({"weak", "ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  decoder.take("nc");
  decoder.ignore_starting_with("L1::");
  decoder.ignore_starting_with("L2::");
}

bool lies_in(LocalSlot slot, std::int64_t offset, unsigned bytes) {
  return offset >= 0 && offset + bytes <= slot.size && (slot.offset + offset) % bytes == 0;
}

template <class Decode>
std::vector<Register> data_registers(Decoder& decoder, const MemoryOperation& operation, std::size_t operand,
                                     Decode decode) {
  if (operation.is_b128) {
    const auto [low, high] = decoder.halves(operand);
    return {low, high};
  }
  if (decoder.elements(operand).size() != operation.elements) Decoder::refuse();
  std::vector<Register> registers;
  for (const ptx::Operand& element : decoder.elements(operand)) registers.push_back(decode(element));
  return registers;
}

}  // namespace

std::vector<Register> data_sources(Decoder& decoder, const MemoryOperation& operation, std::size_t operand) {
  return data_registers(decoder, operation, operand,
                        [&](const ptx::Operand& element) { return decoder.source(element, operation.type); });
}

std::vector<Register> data_targets(Decoder& decoder, const MemoryOperation& operation, std::size_t operand) {
  return data_registers(decoder, operation, operand,
                        [&](const ptx::Operand& element) { return decoder.target(element, operation.type); });
}

void decode_address(Decoder& decoder, const ptx::Operand& address, MemoryOperation& operation) {
  if (address.kind != ptx::Operand::address || !address.items.empty()) Decoder::refuse();
  operation.offset = address.value;
  if (address.name.empty()) {
    operation.base = decoder.symbols().literal(0, 64);
    return;
  }
  Symbols::Symbol symbol = decoder.find(address.name);
  if (decoder.symbols().is_stack_pointer(address.name)) symbol = decoder.symbols().stack();
  if (const auto* slot = std::get_if<LocalSlot>(&symbol);
      slot != nullptr && lies_in(*slot, address.value, operation.bytes())) {
    operation.offset += slot->offset;
    return;
  }
  if (const auto* parameter = std::get_if<KernelParameter>(&symbol);
      parameter != nullptr && lies_in(parameter->slot, address.value, operation.bytes())) {
    operation.offset += parameter->slot.offset;
    operation.is_kernel_parameter = true;
    return;
  }
  if (const auto* variable = std::get_if<const ptx::Variable*>(&symbol)) operation.space = (*variable)->space;
  ptx::Operand base;
  base.kind = ptx::Operand::symbol;
  base.name = address.name;
  operation.base = decoder.source(base, operation.space == ptx::Space::shared ? kU32 : kU64);
}

MemoryOperation take_memory_operation(Decoder& decoder, std::size_t address_operand) {
  MemoryOperation operation;
  operation.space = decoder.take_space();
  operation.is_b128 = decoder.take("b128");
  operation.type = operation.is_b128 ? kU64 : decoder.take_type();
  if (operation.is_b128) operation.elements = 2;
  if (const auto vector = decoder.take_one_of({"v2", "v4", "v8"})) operation.elements = 2U << *vector;
  if (operation.bytes() > LocalMemory::kChunk) Decoder::refuse();
  take_semantics(decoder, operation);
  decode_address(decoder, decoder.operand(address_operand), operation);
  return operation;
}

Instruction& emit_memory_operation(Decoder& decoder, const MemoryOperation& operation, Action act) {
  Instruction& instruction = decoder.emit(act);
  instruction.space = operation.space;
  instruction.ordering = operation.ordering;
  instruction.release = operation.release;
  instruction.acquire = operation.acquire;
  instruction.is_narrow = operation.is_narrow;
  instruction.is_system = operation.is_system;
  instruction.piece_bytes = static_cast<std::uint8_t>(std::min(operation.type.bits / 8, 4));
  instruction.pieces = static_cast<std::uint8_t>(operation.bytes() / instruction.piece_bytes);
  instruction.address = operation.base;
  instruction.offset = operation.offset;
  instruction.shared_array = decoder.symbols().shared_array_in(operation.base);
  return instruction;
}

void release(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  if (instruction.release == Scope::none) return;
  for (Observer* observer : warp.grid().observers()) observer->fenced(warp, lanes, instruction.release);
}

}  // namespace warpup::sim
