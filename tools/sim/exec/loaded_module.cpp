#include "sim/exec/loaded_module.hpp"

#include <algorithm>
#include <cstring>

#include "sim/exec/machine.hpp"

namespace warpup::sim {
namespace {

// Each build numbers its string literals and tables in its own way.
bool is_compiler_made(std::string_view name) {
  return name.starts_with('$') || name.starts_with("__unnamed") || name.starts_with("__const");
}

}  // namespace

LoadedModule::LoadedModule(Machine& machine, std::string ptx, LoadedModule* optimised)
    : Module(std::move(ptx), optimised != nullptr), machine_(machine), optimised_(optimised) {}

Buffer& LoadedModule::storage_of(const ptx::Variable& variable) {
  if (const auto known = storage_.find(&variable); known != storage_.end()) return *known->second;
  if (optimised_ != nullptr && !is_compiler_made(variable.name)) {
    const ptx::Variable* original = optimised_->find_variable(variable.name);
    if (original != nullptr && original->bytes == variable.bytes) return optimised_->storage_of(*original);
  }
  // Of several definitions, as of an inline variable, the first counts.
  for (Module* module : variable.linkage == ptx::Linkage::internal ? std::vector<Module*>() : linked) {
    const auto found = module->syntax().variables.find(variable.name);
    if (found == module->syntax().variables.end() || found->second.linkage != ptx::Linkage::exported)
      continue;
    if (module == this) break;
    return static_cast<LoadedModule*>(module)->storage_of(found->second);
  }
  const Memory global = variable.managed ? Memory::managed : Memory::variable;
  const bool is_constant = variable.space == ptx::Space::constant;
  // CUDA aligns every variable in global memory to 256 bytes, whatever it declares.
  Buffer& buffer =
      machine_.memory.allocate({.memory = is_constant ? Memory::constant : global,
                                .name = is_compiler_made(variable.name) ? "" : variable_name(variable.name),
                                .size = variable.bytes,
                                .skew = is_constant ? skew_for(variable.alignment) : 0});
  storage_[&variable] = &buffer;
  initialize(variable, buffer);
  return buffer;
}

void LoadedModule::initialize(const ptx::Variable& variable, Buffer& buffer) {
  std::memset(buffer.bytes, 0, buffer.size);
  buffer.set_states(0, buffer.size, kSet);
  const std::size_t element_bytes = variable.type.bits / 8;
  std::uint8_t* element = buffer.bytes;
  for (const ptx::Operand& value : variable.initial) {
    std::uint64_t bits = ptx::literal_bits(value, variable.type);
    if (value.kind == ptx::Operand::symbol) {
      if (const ptx::Variable* target = find_variable(value.name)) {
        bits += storage_of(*target).address;
      } else if (const FunctionRef function = resolve(value.name); function.function != nullptr) {
        bits += function.module->address_of(*function.function);
      }
    }
    std::memcpy(element, &bits, std::min(element_bytes, sizeof bits));
    element += element_bytes;
  }
}

std::uint64_t LoadedModule::address_of(const ptx::Function& function) {
  std::vector<FunctionRef>& functions = machine_.addressed_functions;
  const FunctionRef wanted{.module = this, .function = &function};
  const auto index = static_cast<std::size_t>(std::ranges::find(functions, wanted) - functions.begin());
  if (index == functions.size()) functions.push_back(wanted);
  return kFunctionWindow + index;
}

void LoadedModule::reset_variables() {
  for (const auto& [variable, buffer] : storage_) initialize(*variable, *buffer);
}

}  // namespace warpup::sim
