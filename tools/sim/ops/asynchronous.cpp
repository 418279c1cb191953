#include "sim/ops/asynchronous.hpp"

#include "sim/exec/grid.hpp"
#include "sim/exec/unset_values.hpp"
#include "sim/ops/lanewise.hpp"
#include "sim/ops/opcodes.hpp"

namespace warpup::sim {
namespace {

U64 narrow_shared_to_generic(U32 address, U32 offset) { return kSharedWindow + (address + offset); }

void fence_async_proxy(Warp& warp, const Instruction& /*instruction*/, LaneMask lanes) {
  for (Observer* observer : warp.grid().observers()) observer->fenced_async_proxy(warp, lanes);
}

void decode_copy(Decoder& decoder) {
  decoder.require_one_of({"async"});
  if (decoder.take("bulk")) {
    decode_bulk_copy(decoder);
  } else if (decoder.take("mbarrier")) {
    decode_copy_arrival(decoder);
  } else {
    decode_async_copy(decoder);
  }
}

constexpr auto kAsynchronousOpcodes = std::to_array<Opcode>({
    {"cp", decode_copy},
    {"mbarrier", decode_mbarrier},
    {"mapa", decode_mapping},
    {"getctarank", decode_rank_query},
});

}  // namespace

Instruction& emit_asynchronous(Decoder& decoder, Action act) {
  decoder.linker().kernel().program.is_asynchronous = true;
  return decoder.emit(act);
}

Register address_base(Decoder& decoder, const ptx::Operand& address, ptx::Space space) {
  if (address.kind != ptx::Operand::address) Decoder::refuse();
  if (address.name.empty()) return decoder.symbols().literal(0, 64);
  return decoder.source({.kind = ptx::Operand::symbol, .name = address.name},
                        space == ptx::Space::shared ? kU32 : kU64);
}

Register generic_address(Decoder& decoder, const ptx::Operand& address, ptx::Space space) {
  const Register base = address_base(decoder, address, space);
  const auto offset = static_cast<U64>(address.value);
  if (space == ptx::Space::shared) {
    return decoder.evaluate(lanewise<narrow_shared_to_generic>(),
                            {base.part(0), decoder.symbols().literal(offset, 32)});
  }
  if (offset == 0) return base;
  return decoder.evaluate(decoder.linker().instructions().add_offset,
                          {base, decoder.symbols().literal(offset, 64)});
}

void require_sources_set(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  for (const Register source : instruction.sources) require_set(warp, source, lanes, UnsetUse::address);
}

Reduction::Operation take_reduction(Decoder& decoder) {
  const auto index = decoder.take_one_of({"add", "min", "max", "inc", "dec", "and", "or", "xor"});
  return index ? static_cast<Reduction::Operation>(*index + 1) : Reduction::none;
}

// Only a fence between ordinary writes of shared memory and the async proxy's reads is checked for.
bool decode_special_fence(Decoder& decoder) {
  if (!decoder.take_one_of({"proxy", "mbarrier_init"})) return false;
  if (decoder.take_one_of({"async", "async::generic"}) && !decoder.take("global"))
    emit_asynchronous(decoder, fence_async_proxy);
  decoder.take_one_of({"alias", "tensormap::generic"});
  decoder.take_one_of({"acquire", "release"});
  decoder.take_one_of({"cta", "cluster", "gpu", "sys"});
  decoder.ignore_starting_with("sync_restrict::");
  decoder.take_space();
  return true;
}

std::span<const Opcode> asynchronous_opcodes() { return kAsynchronousOpcodes; }

}  // namespace warpup::sim
