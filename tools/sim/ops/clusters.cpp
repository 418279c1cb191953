// barrier.cluster, and addresses in the shared memory of other blocks.
#include "sim/exec/addressing.hpp"
#include "sim/exec/grid.hpp"
#include "sim/ops/asynchronous.hpp"
#include "sim/ops/lanewise.hpp"
#include "sim/ops/opcodes.hpp"

namespace warpup::sim {
namespace {

void arrive_in_cluster(Warp& warp, const Instruction& /*instruction*/, LaneMask lanes) {
  warp.block().cluster().arrive(warp, lanes);
}

U64 window_of(const Instruction& instruction) {
  return instruction.space == ptx::Space::shared ? kSharedWindow : 0;
}

void map_address(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  require_sources_set(warp, instruction, lanes);
  for (const unsigned lane : each_lane(lanes)) {
    const U64 address = warp.registers.value(instruction.sources[0], lane) + window_of(instruction);
    const U64 mapped = address_in_block(warp, address, warp.registers[instruction.sources[1]][lane]);
    warp.registers.set_value(instruction.targets[0], lane, mapped - window_of(instruction));
  }
  warp.registers.mark_set(instruction.targets[0], lanes);
}

void find_rank(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  require_sources_set(warp, instruction, lanes);
  for (const unsigned lane : each_lane(lanes)) {
    const U64 address = warp.registers.value(instruction.sources[0], lane) + window_of(instruction);
    const auto remote = RemoteAddress::of(address - kSharedWindow);
    warp.registers.set_value(instruction.targets[0], lane,
                             remote ? remote->rank : warp.block().cluster().rank_of(warp.block()));
  }
  warp.registers.mark_set(instruction.targets[0], lanes);
}

}  // namespace

void decode_cluster_barrier(Decoder& decoder) {
  decoder.take_one_of({"release", "acquire", "relaxed"});
  decoder.take("aligned");
  if (decoder.require_one_of({"arrive", "wait"}) == 0) {
    emit_asynchronous(decoder, arrive_in_cluster);
    return;
  }
  Instruction& wait = emit_asynchronous(decoder, nullptr);
  wait.step = Step::barrier;
  wait.detail = static_cast<U32>(BarrierKind::cluster);
}

void decode_mapping(Decoder& decoder) {
  const ptx::Type type = decoder.take_type();
  const Operands sources = {decoder.source(1, type), decoder.source(2, kU32)};
  decoder.linker().kernel().program.maps_shared_memory = true;
  Instruction& instruction = emit_asynchronous(decoder, map_address);
  instruction.space = decoder.take_space();
  instruction.sources = sources;
  instruction.targets = {decoder.target(0, type)};
}

void decode_rank_query(Decoder& decoder) {
  const Register address = decoder.source(1, decoder.take_type());
  Instruction& instruction = emit_asynchronous(decoder, find_rank);
  instruction.space = decoder.take_space();
  instruction.sources = {address};
  instruction.targets = {decoder.target(0, kU32)};
}

}  // namespace warpup::sim
