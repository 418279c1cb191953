// What a statement counts as.
#include <utility>

#include "sim/ops/opcodes.hpp"

namespace warpup::sim {
namespace {

// Any other opcode goes by its type.
constexpr auto kClassesOfOpcodes = std::to_array<std::pair<std::string_view, InstructionClass>>({
    {"rcp", InstructionClass::special_function},
    {"sqrt", InstructionClass::special_function},
    {"rsqrt", InstructionClass::special_function},
    {"sin", InstructionClass::special_function},
    {"cos", InstructionClass::special_function},
    {"lg2", InstructionClass::special_function},
    {"ex2", InstructionClass::special_function},
    {"tanh", InstructionClass::special_function},
    {"mma", InstructionClass::tensor},
    {"wmma", InstructionClass::tensor},
    {"wgmma", InstructionClass::tensor},
    {"ld", InstructionClass::memory},
    {"ldu", InstructionClass::memory},
    {"st", InstructionClass::memory},
    {"atom", InstructionClass::memory},
    {"red", InstructionClass::memory},
    {"ldmatrix", InstructionClass::memory},
    {"stmatrix", InstructionClass::memory},
    {"cp", InstructionClass::memory},
    {"tex", InstructionClass::memory},
    {"tld4", InstructionClass::memory},
    {"suld", InstructionClass::memory},
    {"sust", InstructionClass::memory},
    {"prefetch", InstructionClass::memory},
    {"shfl", InstructionClass::warp},
    {"vote", InstructionClass::warp},
    {"match", InstructionClass::warp},
    {"redux", InstructionClass::warp},
    {"elect", InstructionClass::warp},
    {"movmatrix", InstructionClass::warp},
    {"activemask", InstructionClass::warp},
    {"bar", InstructionClass::synchronisation},
    {"barrier", InstructionClass::synchronisation},
    {"mbarrier", InstructionClass::synchronisation},
    {"setmaxnreg", InstructionClass::synchronisation},
    {"membar", InstructionClass::synchronisation},
    {"fence", InstructionClass::synchronisation},
    {"bra", InstructionClass::branch},
    {"brx", InstructionClass::branch},
    {"call", InstructionClass::branch},
    {"ret", InstructionClass::branch},
    {"exit", InstructionClass::branch},
    {"mov", InstructionClass::move},
    {"cvta", InstructionClass::move},
    {"selp", InstructionClass::integer},
    {"slct", InstructionClass::integer},
});

}  // namespace

InstructionClass classify(std::span<const std::string_view> words) {
  const std::string_view opcode = words.front();
  std::optional<ptx::Type> floating;
  for (const std::string_view modifier : words.subspan(1)) {
    if (ptx::space_named(modifier) == ptx::Space::param) return InstructionClass::move;
    const auto type = ptx::type_named(modifier);
    if (type && !type->is_integer() && *type != kPredicate) floating = type;
  }
  const std::string_view variant = words.size() > 1 ? words[1] : "";
  if (opcode == "wmma" && variant != "mma") return InstructionClass::memory;
  if (opcode == "wgmma" && variant != "mma_async") return InstructionClass::synchronisation;
  for (const auto& [name, kind] : kClassesOfOpcodes) {
    if (name == opcode) return kind;
  }
  if (!floating) return InstructionClass::integer;
  if (opcode == "cvt") return InstructionClass::conversion;
  if (opcode == "div") return InstructionClass::special_function;
  if (floating->is_small_float()) return InstructionClass::half;
  return floating->bits == 64 ? InstructionClass::fp64 : InstructionClass::fp32;
}

}  // namespace warpup::sim
