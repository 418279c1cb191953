// mbarrier, in all its forms. The sources are the barrier's generic address and one number.
#include "sim/exec/grid.hpp"
#include "sim/ops/asynchronous.hpp"
#include "sim/ops/lanewise.hpp"
#include "sim/ops/opcodes.hpp"

namespace warpup::sim {
namespace {

U32 number_in(const Warp& warp, const Instruction& instruction, unsigned lane) {
  return warp.registers[instruction.sources[1]][lane];
}

// Calls visit(barrier, lanes) for each set of lanes with the same operands.
template <class Visit>
void for_each_mbarrier(Warp& warp, const Instruction& instruction, LaneMask lanes, Visit visit) {
  require_sources_set(warp, instruction, lanes);
  while (lanes != 0) {
    const unsigned first = first_lane(lanes);
    const U64 address = warp.registers.value(instruction.sources[0], first);
    const LaneMask same = lanes & lanes_where([&](unsigned lane) {
                            return warp.registers.value(instruction.sources[0], lane) == address &&
                                   number_in(warp, instruction, lane) == number_in(warp, instruction, first);
                          });
    visit(mbarrier_at(warp, first, address), same);
    lanes &= ~same;
  }
}

template <bool Destroys>
void initialise(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  require_sources_set(warp, instruction, lanes);
  for (const unsigned lane : each_lane(lanes)) {
    Mbarrier& barrier = place_for_mbarrier(warp, lane, warp.registers.value(instruction.sources[0], lane));
    if (Destroys) {
      barrier.is_valid = false;
    } else {
      barrier.initialise(warp, lane, number_in(warp, instruction, lane));
    }
  }
}

template <bool Drops, bool ExpectsBytes>
void arrive_at_mbarrier(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  for_each_mbarrier(warp, instruction, lanes, [&](Mbarrier& barrier, LaneMask same) {
    notify_arrival(warp, same, barrier);
    for (const unsigned lane : each_lane(same)) {
      const U32 number = number_in(warp, instruction, lane);
      if (ExpectsBytes) barrier.expect_bytes(warp, lane, number);
      warp.registers.set_value(instruction.targets[0], lane,
                               barrier.arrive(warp, lane, ExpectsBytes ? 1 : number, Drops));
    }
  });
  warp.registers.mark_set(instruction.targets[0], lanes);
}

template <bool Completes>
void count_bytes(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  for_each_mbarrier(warp, instruction, lanes, [&](Mbarrier& barrier, LaneMask same) {
    notify_arrival(warp, same, barrier);
    for (const unsigned lane : each_lane(same)) {
      if (Completes) {
        barrier.complete_bytes(number_in(warp, instruction, lane));
      } else {
        barrier.expect_bytes(warp, lane, number_in(warp, instruction, lane));
      }
    }
  });
}

void test_phase(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  for_each_mbarrier(warp, instruction, lanes, [&](Mbarrier& barrier, LaneMask same) {
    const bool has_ended = barrier.test(warp, same, number_in(warp, instruction, first_lane(same)) % 2);
    assign(warp.registers[instruction.targets[0]], broadcast(truth(has_ended).bits), same);
  });
  warp.registers.mark_set(instruction.targets[0], lanes);
}

// The number is 1 if the arrival is an extra one, which the phase has to be told of.
void arrive_after_copies(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  for_each_mbarrier(warp, instruction, lanes, [&](Mbarrier& barrier, LaneMask same) {
    notify_arrival(warp, same, barrier);
    barrier.counts.pending += std::int64_t{number_in(warp, instruction, first_lane(same))} * lane_count(same);
    barrier.await({.parts = warp.async.copies.started_by(same), .arrivals = lane_count(same)});
  });
}

Instruction& emit_on_mbarrier(Decoder& decoder, Action act, std::size_t address_operand, Register number) {
  decoder.take_type();
  const Register address = generic_address(decoder, decoder.operand(address_operand), decoder.take_space());
  Instruction& instruction = emit_asynchronous(decoder, act);
  instruction.sources = {address, number.part(0)};
  return instruction;
}

void decode_arrival(Decoder& decoder, bool drops) {
  constexpr auto kActions =
      std::to_array<Action>({arrive_at_mbarrier<false, false>, arrive_at_mbarrier<false, true>,
                             arrive_at_mbarrier<true, false>, arrive_at_mbarrier<true, true>});
  decoder.take("noComplete");
  const Action act = kActions.at((drops ? 2 : 0) + (decoder.take("expect_tx") ? 1 : 0));
  const Register number =
      decoder.operand_count() > 2 ? decoder.source(2, kU32) : decoder.symbols().literal(1, 32);
  const Register state = decoder.target(0, kU64);
  emit_on_mbarrier(decoder, act, 1, number).targets = {state};
}

}  // namespace

// Each arrival counts as a release, and each wait that passes as an acquire, for the whole cluster.
void decode_mbarrier(Decoder& decoder) {
  decoder.take_one_of({"release", "acquire", "relaxed"});
  decoder.take_one_of({"cta", "cluster"});
  if (const auto arrival = decoder.take_one_of({"arrive", "arrive_drop"})) {
    decode_arrival(decoder, *arrival == 1);
  } else if (decoder.take_one_of({"test_wait", "try_wait"})) {
    const Register phase = decoder.source(2, decoder.take("parity") ? kU32 : kU64);
    const Register result = decoder.target(0, kPredicate);
    emit_on_mbarrier(decoder, test_phase, 1, phase).targets = {result};
  } else if (decoder.take("pending_count")) {
    emit_move(decoder, decoder.target(0, kU32), decoder.source(1, decoder.take_type()).part(1));
  } else if (decoder.take("inval")) {
    emit_on_mbarrier(decoder, initialise<true>, 0, decoder.symbols().literal(0, 32));
  } else {
    constexpr auto kActions =
        std::to_array<Action>({initialise<false>, count_bytes<false>, count_bytes<true>});
    emit_on_mbarrier(decoder, kActions.at(decoder.require_one_of({"init", "expect_tx", "complete_tx"})), 0,
                     decoder.source(1, kU32));
  }
}

void decode_copy_arrival(Decoder& decoder) {
  decoder.require_one_of({"arrive"});
  emit_on_mbarrier(decoder, arrive_after_copies, 0,
                   decoder.symbols().literal(decoder.take("noinc") ? 0 : 1, 32));
}

}  // namespace warpup::sim
