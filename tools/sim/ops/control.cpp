// Branches, calls and barriers.
#include "sim/exec/warp.hpp"
#include "sim/ops/asynchronous.hpp"
#include "sim/ops/lanewise.hpp"
#include "sim/ops/opcodes.hpp"
#include "sim/text.hpp"

namespace warpup::sim {
namespace {

void branch(Decoder& decoder) {
  decoder.take("uni");
  decoder.emit_jump(decoder.operand(0).name);
}

Predicate is_equal(U32 a, U32 b) { return truth(a == b); }

void trap(Warp& warp, const Instruction& /*instruction*/, LaneMask lanes) {
  throw Fault(warp.place(first_lane(lanes)), Abort{.reason = Abort::trap, .expression = {}});
}

void branch_through_table(Decoder& decoder) {
  decoder.take("idx");
  decoder.take("uni");
  const Register index = decoder.source(0, kU32);
  U32 position = 0;
  for (const std::string_view label : decoder.symbols().label(decoder.operand(1).name).branch_targets) {
    decoder.emit_jump(
        label, decoder.evaluate(lanewise<is_equal>(), {index, decoder.symbols().literal(position++, 32)}));
  }
  decoder.emit(trap);
}

std::vector<LocalSlot> slots_of(Decoder& decoder, const ptx::Operand& list) {
  std::vector<LocalSlot> slots;
  for (const ptx::Operand& item : list.items) {
    const Symbols::Symbol symbol = decoder.find(item.name);
    if (!std::holds_alternative<LocalSlot>(symbol)) Decoder::refuse();
    slots.push_back(std::get<LocalSlot>(symbol));
  }
  return slots;
}

// call (results), function, (arguments), prototype: all but the function are optional.
void call(Decoder& decoder) {
  decoder.take("uni");
  CallSite site;
  std::size_t next = 0;
  if (decoder.operand(0).kind == ptx::Operand::list)
    site.results = slots_of(decoder, decoder.operand(next++));
  const ptx::Operand& callee = decoder.operand(next++);
  if (next < decoder.operand_count()) site.arguments = slots_of(decoder, decoder.operand(next));

  Register pointer;
  if (const FunctionRef known = decoder.module().resolve(callee.name); known.function != nullptr) {
    site.callee = &decoder.linker().link(known);
  } else if (std::holds_alternative<Register>(decoder.find(callee.name))) {
    pointer = decoder.source(callee, kU64);
    decoder.linker().kernel().program.calls_through_pointers = true;
  } else {
    site.builtin = find_builtin(callee.name);
    if (site.builtin == nullptr)
      throw Unsupported(text("calling ", function_name(callee.name), " from device code"));
  }
  Instruction& instruction = decoder.emit(Step::call);
  instruction.sources = {pointer};
  instruction.detail = static_cast<U32>(decoder.function().calls.size());
  decoder.function().calls.push_back(std::move(site));
}

template <Step Kind>
void stop(Decoder& decoder) {
  decoder.take("uni");
  decoder.emit(Kind);
  decoder.end_block();
}

void sync_warp(Decoder& decoder) {
  decoder.require_one_of({"sync"});
  const Register mask = decoder.source(0, kU32);
  Instruction& instruction = decoder.emit(Step::collective);
  instruction.act = [](Warp&, const Instruction&, LaneMask) {};
  instruction.detail = static_cast<U32>(Collective::sync);
  instruction.member_mask = mask;
}

// bar.sync id, threads and bar.red d, id, threads, vote: `threads` is optional.
void barrier(Decoder& decoder) {
  if (decoder.take("warp")) {
    sync_warp(decoder);
    return;
  }
  if (decoder.take("cluster")) {
    decode_cluster_barrier(decoder);
    return;
  }
  decoder.take("cta");
  decoder.take("aligned");
  const bool reduces = decoder.take("red");
  const std::size_t kind = decoder.require_one_of({"sync", "arrive", "popc", "and", "or"});
  const std::size_t first = reduces ? 1 : 0;
  const std::size_t end = decoder.operand_count() - first;
  const Register id = decoder.source(first, kU32);
  const Register threads = end > first + 1 ? decoder.source(first + 1, kU32) : Register{};
  const Register vote = reduces ? decoder.source(end, kPredicate) : Register{};
  Instruction& instruction = decoder.emit(Step::barrier);
  instruction.detail = static_cast<U32>(kind);
  instruction.sources = {id, threads, vote};
  if (reduces) instruction.targets = {decoder.target(0, decoder.take_type())};
}

constexpr auto kControlOpcodes = std::to_array<Opcode>({
    {"bra", branch},
    {"brx", branch_through_table},
    {"call", call},
    {"ret", stop<Step::leave>},
    {"exit", stop<Step::exit>},
    {"bar", barrier},
    {"barrier", barrier},
    {"trap", [](Decoder& decoder) { decoder.emit(trap); }},
    {"brkpt", [](Decoder& decoder) { decoder.emit(trap); }},
    {"nanosleep", [](Decoder& decoder) { decoder.take_type(); }},
});

}  // namespace

std::span<const Opcode> control_opcodes() { return kControlOpcodes; }

}  // namespace warpup::sim
