#pragma once

#include <map>
#include <set>
#include <unordered_map>
#include <variant>
#include <vector>

#include "sim/ir/function.hpp"

namespace warpup::sim {

struct KernelParameter {
  LocalSlot slot;
};

// The names in one function, and the rows and local memory behind them.
class Symbols {
 public:
  using Symbol = std::variant<std::monostate, Register, LocalSlot, KernelParameter, const ptx::Variable*>;

  // The body must outlive this.
  Symbols(Function& function, const std::vector<ptx::BodyItem>& body, bool is_unoptimised);

  void open_scope();
  void close_scope();
  void declare(const ptx::Variable& variable);
  void declare(std::string_view name, KernelParameter parameter);
  LocalSlot declare_local(const ptx::Variable& variable);

  // std::monostate if the function does not declare the name.
  Symbol find(std::string_view name);
  [[nodiscard]] const ptx::Label& label(std::string_view name) const;

  [[nodiscard]] bool is_predicate(Register reg) const { return predicates_.contains(reg.row); }

  Register temporary(unsigned bits);
  Register literal(std::uint64_t value, unsigned bits);
  Register carry_flag();

  // nvcc keeps all of a function's local variables in one array, and takes each one's address by adding
  // its offset to the stack pointer. A variable is taken to end where the next such offset lies.
  [[nodiscard]] bool is_stack_pointer(std::string_view name) const;
  [[nodiscard]] LocalSlot stack() const { return stack_; }
  [[nodiscard]] LocalSlot stack_variable(std::uint32_t offset) const;

  // Which shared array a register's address plainly comes from.
  void note_shared_array(Register reg, std::uint32_t array) { shared_arrays_[reg.row] = array; }
  [[nodiscard]] std::uint32_t shared_array_in(Register reg) const;

 private:
  struct Scope {
    std::size_t id = 0;
    std::uint32_t local_top = 0;
    std::unordered_map<std::string_view, Symbol> symbols;
    std::unordered_map<std::string_view, const ptx::Variable*> register_ranges;
  };

  Register new_register(ptx::Type type);

  Function& function_;
  bool is_unoptimised_;
  std::vector<Scope> scopes_{1};
  std::size_t scopes_opened_ = 0;
  std::map<std::pair<std::size_t, std::string_view>, const ptx::Label*> labels_;
  std::map<std::pair<std::uint64_t, bool>, std::uint32_t> literals_;
  std::unordered_map<std::uint32_t, std::uint32_t> shared_arrays_;
  std::set<std::uint32_t> predicates_;  // rows
  Register carry_flag_;
  LocalSlot stack_;
  std::set<std::int64_t> stack_offsets_;
};

}  // namespace warpup::sim
