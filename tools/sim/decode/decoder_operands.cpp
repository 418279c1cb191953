// Operands: registers, literals and the addresses of variables.
#include "sim/decode/decoder.hpp"

namespace warpup::sim {

const ptx::Operand& Decoder::operand(std::size_t index) const {
  if (index >= operand_count()) refuse();
  return statement_->operands[index];
}

std::span<const ptx::Operand> Decoder::elements(std::size_t index) const {
  const ptx::Operand& whole = operand(index);
  return whole.kind == ptx::Operand::list ? std::span(whole.items) : std::span(&whole, 1);
}

Symbols::Symbol Decoder::find(std::string_view name) {
  const Symbols::Symbol symbol = symbols_.find(name);
  if (!std::holds_alternative<std::monostate>(symbol)) return symbol;
  const auto variable = module_.syntax().variables.find(name);
  return variable == module_.syntax().variables.end() ? symbol : &variable->second;
}

Register Decoder::source(const ptx::Operand& operand, ptx::Type type) {
  if (operand.kind == ptx::Operand::list || operand.kind == ptx::Operand::address) refuse();
  if (operand.kind != ptx::Operand::symbol)
    return symbols_.literal(ptx::literal_bits(operand, type), type.bits);
  const Symbols::Symbol symbol = find(operand.name);
  const auto* reg = std::get_if<Register>(&symbol);
  if (reg == nullptr) return address_of(operand, type);
  if (operand.value != 0 || reg->bits > 64) refuse();
  return operand.negated ? evaluate(linker_.instructions().negate, {*reg}) : *reg;
}

Register Decoder::address_of(const ptx::Operand& operand, ptx::Type type) {
  const Symbols::Symbol symbol = find(operand.name);
  const auto offset = static_cast<std::uint64_t>(operand.value);
  if (const auto* slot = std::get_if<LocalSlot>(&symbol)) {
    const Register start = local_address(*slot);
    return offset == 0 ? start
                       : evaluate(linker_.instructions().add_offset, {start, symbols_.literal(offset, 64)});
  }
  if (const auto* parameter = std::get_if<KernelParameter>(&symbol)) {
    return symbols_.literal(linker_.kernel().parameter_address + parameter->slot.offset + offset, 64);
  }
  if (const auto* variable = std::get_if<const ptx::Variable*>(&symbol)) {
    if ((*variable)->space != ptx::Space::shared) {
      if (module_.find_variable(operand.name) != *variable || type.bits != 64) refuse();
      return symbols_.literal(module_.address_of(**variable) + offset, 64);
    }
    const std::uint32_t array = linker_.shared_array(**variable);
    const Register address =
        symbols_.literal(linker_.kernel().shared_arrays()[array].address + offset, type.bits);
    symbols_.note_shared_array(address, array);
    return address;
  }
  const FunctionRef function = module_.resolve(operand.name);
  if (function.function == nullptr) return linker_.instructions().read_special_register(*this, operand.name);
  return symbols_.literal(linker_.link_pointed_to(function), 64);
}

std::array<Register, 2> Decoder::halves(std::size_t index) {
  const Symbols::Symbol symbol = find(operand(index).name);
  const auto* reg = std::get_if<Register>(&symbol);
  if (reg == nullptr || reg->bits != 128) refuse();
  return {Register{.row = reg->row, .bits = 64}, Register{.row = reg->row + 2, .bits = 64}};
}

Register Decoder::local_address(LocalSlot slot) {
  Instruction& instruction = emit(linker_.instructions().take_local_address);
  instruction.offset = slot.offset;
  instruction.detail = slot.size;
  instruction.targets = {symbols_.temporary(64)};
  return instruction.targets[0];
}

Register Decoder::target(const ptx::Operand& operand, ptx::Type type) {
  if (operand.name == "_") return symbols_.temporary(type.bits);
  const Symbols::Symbol symbol = find(operand.name);
  const auto* reg = std::get_if<Register>(&symbol);
  if (operand.kind != ptx::Operand::symbol || reg == nullptr || reg->rows() * 32 < type.bits ||
      reg->bits > 64)
    refuse();
  return *reg;
}

}  // namespace warpup::sim
