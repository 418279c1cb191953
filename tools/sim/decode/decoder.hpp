#pragma once

#include <initializer_list>
#include <map>
#include <span>
#include <vector>

#include "sim/decode/linker.hpp"
#include "sim/decode/symbols.hpp"

namespace warpup::sim {

// A function of registers, with the types that it takes and gives. ops/lanewise.hpp makes these.
struct Recipe {
  Compute compute = nullptr;
  ptx::Type result;
  std::array<ptx::Type, kMostComputeSources> parameters{};
  std::size_t arity = 0;
};

inline constexpr ptx::Type kPredicate{.kind = ptx::Type::predicate, .bits = 32};

class Decoder;

// Decodes one opcode's statement into instructions.
using Routine = void (*)(Decoder&);

// What the decoder needs of the instructions, which ops/ defines.
struct InstructionSet {
  Routine (*find_routine)(std::string_view opcode);  // null if the opcode is not supported
  InstructionClass (*classify)(std::span<const std::string_view> words);  // the opcode and its modifiers
  Register (*read_special_register)(Decoder&, std::string_view name);
  Recipe negate;              // a predicate
  Recipe add_offset;          // to an address
  Action take_local_address;  // of `detail` bytes at `offset` in the frame
  Action refuse;              // `detail` is an index into Function::refusals
};

// Instructions that run one after another. The last one ends the block; a jump's `next` are block numbers.
using BasicBlock = std::vector<Instruction>;

// Turns one function's statements into basic blocks. Each opcode's routine (ops/) reads the current
// statement through this and emits instructions. Whatever does not fit throws Unsupported.
class Decoder {
 public:
  Decoder(Linker& linker, Module& module, Function& function, Symbols& symbols);

  // Returns the statement's instructions, which last until the next is emitted.
  std::span<Instruction> decode(const ptx::Statement& statement, SiteId site, bool in_toolkit);
  void place_label(const ptx::Label& label);
  std::vector<BasicBlock> finish();

  // Modifiers. One that no routine takes makes the statement unsupported, so nothing is ever guessed.
  bool take(std::string_view modifier);
  std::optional<std::size_t> take_one_of(std::initializer_list<std::string_view> modifiers);
  std::size_t require_one_of(std::initializer_list<std::string_view> modifiers);
  // The earliest in the statement, where take_one_of goes by the order of its list.
  std::optional<std::size_t> take_first_of(std::initializer_list<std::string_view> modifiers);
  std::string_view take_starting_with(std::string_view prefix);
  void ignore_starting_with(std::string_view prefix);
  ptx::Type take_type();
  ptx::Space take_space();
  [[noreturn]] static void refuse();

  // Operands.
  [[nodiscard]] std::size_t operand_count() const { return statement_->operands.size(); }
  [[nodiscard]] const ptx::Operand& operand(std::size_t index) const;
  [[nodiscard]] std::span<const ptx::Operand> elements(
      std::size_t index) const;  // of a vector, or just itself
  Register source(const ptx::Operand& operand, ptx::Type type);
  Register source(std::size_t index, ptx::Type type) { return source(operand(index), type); }
  Register target(const ptx::Operand& operand, ptx::Type type);
  Register target(std::size_t index, ptx::Type type) { return target(operand(index), type); }
  std::array<Register, 2> halves(std::size_t index);  // of a 128-bit register, the low one first
  Register local_address(LocalSlot slot);

  // Code. The reference lasts until the next instruction is emitted.
  Instruction& emit(Step step);
  Instruction& emit(Action act);
  Instruction& emit(const Recipe& recipe, Register target, std::span<const Register> sources,
                    Taint taint = Taint::all);
  Instruction& emit(const Recipe& recipe, Register target, std::initializer_list<Register> sources,
                    Taint taint = Taint::all);
  Instruction& emit(const Recipe& recipe, Taint taint = Taint::all);  // on the statement's operands, in order
  Register evaluate(const Recipe& recipe, std::initializer_list<Register> sources, Taint taint = Taint::all);
  void emit_jump(std::string_view label, Register condition = {});
  void end_block() { start_block(new_block()); }

  [[nodiscard]] Linker& linker() const { return linker_; }
  [[nodiscard]] Module& module() const { return module_; }
  [[nodiscard]] Function& function() const { return function_; }
  [[nodiscard]] Symbols& symbols() const { return symbols_; }

  // Looks in the function, then in its module.
  Symbols::Symbol find(std::string_view name);

 private:
  void decode_supported();
  Register address_of(const ptx::Operand& operand, ptx::Type type);
  std::uint32_t new_block();
  std::uint32_t block_at(const ptx::Label& label);
  void start_block(std::uint32_t block);

  Linker& linker_;
  Module& module_;
  Function& function_;
  Symbols& symbols_;

  std::vector<BasicBlock> blocks_{1};
  std::uint32_t current_ = 0;
  std::map<const ptx::Label*, std::uint32_t> labelled_;

  const ptx::Statement* statement_ = nullptr;
  std::vector<std::string_view> modifiers_;
  Instruction pattern_;  // the statement's guard and site
};

}  // namespace warpup::sim
