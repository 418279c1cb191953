#include "sim/decode/symbols.hpp"

#include <algorithm>
#include <ranges>

#include "sim/text.hpp"

namespace warpup::sim {
namespace {

bool names_stack_pointer(std::string_view name) { return name == "%SP" || name == "%SPL"; }

}  // namespace

Symbols::Symbols(Function& function, const std::vector<ptx::BodyItem>& body, bool is_unoptimised)
    : function_(function), is_unoptimised_(is_unoptimised) {
  // A branch may name a label further down, so labels are collected first.
  std::vector<std::size_t> open = {0};
  std::size_t opened = 0;
  for (const ptx::BodyItem& item : body) {
    if (std::holds_alternative<ptx::OpenScope>(item)) open.push_back(++opened);
    if (std::holds_alternative<ptx::CloseScope>(item)) open.pop_back();
    if (const auto* label = std::get_if<ptx::Label>(&item)) labels_[{open.back(), label->name}] = label;
    const auto* statement = std::get_if<ptx::Statement>(&item);
    if (statement != nullptr && statement->opcode == "add.u64" && statement->operands.size() == 3 &&
        names_stack_pointer(statement->operands[1].name)) {
      stack_offsets_.insert(statement->operands[2].value);
    }
  }
}

void Symbols::open_scope() {
  scopes_.push_back(
      {.id = ++scopes_opened_, .local_top = scopes_.back().local_top, .symbols = {}, .register_ranges = {}});
}

void Symbols::close_scope() { scopes_.pop_back(); }

void Symbols::declare(const ptx::Variable& variable) {
  Scope& scope = scopes_.back();
  if (variable.space == ptx::Space::local || variable.space == ptx::Space::param) {
    const LocalSlot slot = declare_local(variable);
    if (variable.name.starts_with("__local_depot")) stack_ = slot;
  } else if (variable.space != ptx::Space::reg) {
    scope.symbols[variable.name] = &variable;
  } else if (variable.range != 0) {
    scope.register_ranges[variable.name] = &variable;
  } else {
    scope.symbols[variable.name] = new_register(variable.type);
  }
}

void Symbols::declare(std::string_view name, KernelParameter parameter) {
  scopes_.back().symbols[name] = parameter;
}

LocalSlot Symbols::declare_local(const ptx::Variable& variable) {
  constexpr std::uint64_t kMostLocalBytes = std::uint64_t{512} * 1024;
  Scope& scope = scopes_.back();
  if (variable.bytes > kMostLocalBytes)
    throw Unsupported("no GPU gives a thread more than 512 KB of local memory");
  // An array that the optimiser keeps in registers cannot be misaligned on any GPU.
  const std::uint32_t skew =
      variable.space == ptx::Space::local && !is_unoptimised_ ? skew_for(variable.alignment) : 0;
  const LocalSlot slot{.offset = scope.local_top + skew, .size = static_cast<std::uint32_t>(variable.bytes)};
  scope.local_top += (skew + slot.size + kWidestAccess - 1) / kWidestAccess * kWidestAccess;
  function_.local_bytes = std::max(function_.local_bytes, scope.local_top);
  scope.symbols[variable.name] = slot;
  return slot;
}

Symbols::Symbol Symbols::find(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  for (Scope& scope : scopes_ | std::views::reverse) {
    if (const auto known = scope.symbols.find(name); known != scope.symbols.end()) return known->second;
    // Registers get their rows when first named, as most that a range declares never are.
    if (const auto range = scope.register_ranges.find(stem);
        stem != name && range != scope.register_ranges.end()) {
      return scope.symbols[name] = new_register(range->second->type);
    }
  }
  return {};
}

const ptx::Label& Symbols::label(std::string_view name) const {
  for (const Scope& scope : scopes_ | std::views::reverse) {
    if (const auto known = labels_.find({scope.id, name}); known != labels_.end()) return *known->second;
  }
  throw Unsupported(text("the label ", name));
}

Register Symbols::temporary(unsigned bits) {
  const Register reg{.row = function_.rows, .bits = static_cast<std::uint8_t>(bits)};
  function_.rows += reg.rows();
  return reg;
}

Register Symbols::new_register(ptx::Type type) {
  const Register reg = temporary(type.bits);
  if (type.kind == ptx::Type::predicate) predicates_.insert(reg.row);
  return reg;
}

Register Symbols::literal(std::uint64_t value, unsigned bits) {
  const bool is_wide = bits > 32;
  const auto low = static_cast<std::uint32_t>(value);
  const auto [entry, is_new] = literals_.try_emplace({is_wide ? value : low, is_wide}, function_.rows);
  if (is_new) {
    const Register reg = temporary(is_wide ? 64 : 32);
    function_.literals.emplace_back(reg.row, low);
    if (is_wide) function_.literals.emplace_back(reg.row + 1, static_cast<std::uint32_t>(value >> 32));
  }
  return {.row = entry->second, .bits = static_cast<std::uint8_t>(bits)};
}

Register Symbols::carry_flag() {
  if (!carry_flag_) carry_flag_ = temporary(32);
  return carry_flag_;
}

bool Symbols::is_stack_pointer(std::string_view name) const {
  return stack_.size != 0 && names_stack_pointer(name);
}

LocalSlot Symbols::stack_variable(std::uint32_t offset) const {
  const auto next = stack_offsets_.upper_bound(offset);
  const std::int64_t end =
      std::min<std::int64_t>(next == stack_offsets_.end() ? stack_.size : *next, stack_.size);
  return {.offset = stack_.offset + offset,
          .size = static_cast<std::uint32_t>(std::max<std::int64_t>(end - offset, 0))};
}

std::uint32_t Symbols::shared_array_in(Register reg) const {
  const auto known = shared_arrays_.find(reg.row);
  return reg && known != shared_arrays_.end() ? known->second : kUnknownArray;
}

}  // namespace warpup::sim
