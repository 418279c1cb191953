// What loads, stores and atomics have in common.
#pragma once

#include "sim/decode/decoder.hpp"
#include "sim/exec/fault.hpp"

namespace warpup::sim {

// A memory instruction before it is emitted: finding its address and data may take other instructions.
struct MemoryOperation {
  ptx::Space space = ptx::Space::generic;
  ptx::Type type;
  Ordering ordering = Ordering::plain;
  Scope release = Scope::none;
  Scope acquire = Scope::none;
  bool is_narrow = false;
  bool is_system = false;
  unsigned elements = 1;
  bool is_b128 = false;  // its two elements are the halves of one register
  Register base;         // none for a place in the frame's local memory
  std::int64_t offset = 0;
  bool is_kernel_parameter = false;

  [[nodiscard]] unsigned bytes() const { return elements * type.bits / 8; }
};

// Takes the statement's modifiers, and decodes the address in the given operand.
MemoryOperation take_memory_operation(Decoder& decoder, std::size_t address_operand);

// Only the address, for an operation whose space and type are known.
void decode_address(Decoder& decoder, const ptx::Operand& address, MemoryOperation& operation);

// A register for each element of the data in the given operand.
std::vector<Register> data_sources(Decoder& decoder, const MemoryOperation& operation, std::size_t operand);
std::vector<Register> data_targets(Decoder& decoder, const MemoryOperation& operation, std::size_t operand);

Instruction& emit_memory_operation(Decoder& decoder, const MemoryOperation& operation, Action act);

// What ld and st do, for pieces of one byte or four.
Action plain_access(AccessKind kind, unsigned piece_bytes);

// A release is a fence, and then the access.
void release(Warp& warp, const Instruction& instruction, LaneMask lanes);

}  // namespace warpup::sim
