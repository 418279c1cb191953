// The instruction set: a routine for each opcode, which decodes a statement into instructions.
#pragma once

#include <span>
#include <string_view>

#include "sim/decode/decoder.hpp"

namespace warpup::sim {

inline constexpr ptx::Type kU32{.kind = ptx::Type::unsigned_int, .bits = 32};
inline constexpr ptx::Type kU64{.kind = ptx::Type::unsigned_int, .bits = 64};

struct Opcode {
  std::string_view name;
  Routine routine;
};

const InstructionSet& instruction_set();

std::span<const Opcode> arithmetic_opcodes();
std::span<const Opcode> atomic_opcodes();
std::span<const Opcode> asynchronous_opcodes();
std::span<const Opcode> bit_opcodes();
std::span<const Opcode> collective_opcodes();
std::span<const Opcode> comparison_opcodes();
std::span<const Opcode> control_opcodes();
std::span<const Opcode> conversion_opcodes();
std::span<const Opcode> float_opcodes();
std::span<const Opcode> hint_opcodes();
std::span<const Opcode> matrix_opcodes();
std::span<const Opcode> memory_opcodes();
std::span<const Opcode> move_opcodes();
std::span<const Opcode> texture_opcodes();
std::span<const Opcode> warpgroup_opcodes();
std::span<const Opcode> wide_integer_opcodes();

InstructionClass classify(std::span<const std::string_view> words);

// Emits code that reads %tid.x or the like, and returns where it puts it.
Register read_special_register(Decoder& decoder, std::string_view name);

// Copies between registers of any widths, dropping or zeroing the high bits.
void emit_move(Decoder& decoder, Register target, Register source);

// Null if the driver supplies no such function.
Builtin find_builtin(std::string_view name);

}  // namespace warpup::sim
