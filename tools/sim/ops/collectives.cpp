// Shuffles, votes, matches and reductions. Each action runs once the lanes of its mask have met in
// Warp::exchange.
#include <utility>

#include "sim/exec/grid.hpp"
#include "sim/exec/unset_values.hpp"
#include "sim/ops/lanewise.hpp"
#include "sim/ops/logic.hpp"
#include "sim/ops/opcodes.hpp"
#include "sim/ops/scalar_arithmetic.hpp"

namespace warpup::sim {
namespace {

enum class Direction : U8 { up, down, butterfly, indexed };

// The lane to read from, if it lies within the reader's segment of the warp.
std::optional<unsigned> source_lane(Direction direction, unsigned lane, U32 distance, U32 control) {
  const int self = static_cast<int>(lane);
  const int step = static_cast<int>(distance % kWarpSize);
  const int segment = static_cast<int>((control >> 8) % kWarpSize);
  const int bound = (self & segment) | (static_cast<int>(control % kWarpSize) & ~segment);
  int source = (self & segment) | (step & ~segment);
  if (direction == Direction::up) source = self - step;
  if (direction == Direction::down) source = self + step;
  if (direction == Direction::butterfly) source = self ^ step;
  if (direction == Direction::up ? source < bound : source > bound) return std::nullopt;
  return static_cast<unsigned>(source);
}

// Reading from a lane that takes no part is harmless until the value is used, so it is merely unset.
template <Direction Towards>
void shuffle(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  Registers& registers = warp.registers;
  const Exchange& exchange = warp.exchange;
  const Register target = instruction.targets[0];
  require_set(warp, instruction.sources[1], lanes, UnsetUse::address);
  registers.mark_set(target, lanes);
  registers.mark_set(instruction.targets[1], lanes);
  for (const unsigned lane : each_lane(lanes)) {
    const auto in_range = source_lane(Towards, lane, registers[instruction.sources[1]][lane],
                                      registers[instruction.sources[2]][lane]);
    const unsigned source = in_range.value_or(lane);
    registers[target][lane] = exchange.values[0][source];
    if (instruction.targets[1]) registers[instruction.targets[1]][lane] = truth(in_range.has_value()).bits;
    if (!has_lane(exchange.masks[lane] & warp.live_lanes(), source)) {
      const bool is_active_mask = exchange.masks[lane] == warp.convergence.active_masks[lane];
      const ByteState origin = warp.grid().machine().origins.add(
          {.kind = Origin::absent_lane,
           .place = warp.place(lane),
           .active_mask = is_active_mask ? warp.convergence.partial_mask_site : kNoSite,
           .buffer = {},
           .element = source});
      registers[target][lane] = 0;
      registers.mark(target, lane, {.bits = ~U32{0}, .origin = origin});
    } else if (has_lane(exchange.unset_lanes, source)) {
      registers.mark(target, lane, exchange.unset[source]);
    }
  }
}

// Gives each lane result(lane, the lanes that met with it).
template <class Result>
void give(Warp& warp, Register target, LaneMask lanes, Result result) {
  const Exchange& exchange = warp.exchange;
  warp.registers.mark_set(target, lanes);
  for (const unsigned lane : each_lane(lanes)) {
    const LaneMask group = exchange.masks[lane] & warp.live_lanes();
    warp.registers[target][lane] = result(lane, group);
    for (const unsigned voter : each_lane(group & exchange.unset_lanes)) {
      if (exchange.unset[voter].bits == 0) continue;
      warp.registers.mark(target, lane,
                          {.bits = ~U32{0}, .origin = Origins::computed(exchange.unset[voter].origin)});
    }
  }
}

U32 all_agree(LaneMask yes, LaneMask group) { return truth(yes == group).bits; }
U32 any_agrees(LaneMask yes, LaneMask /*group*/) { return truth(yes != 0).bits; }
U32 is_uniform(LaneMask yes, LaneMask group) { return truth(yes == 0 || yes == group).bits; }
U32 ballot(LaneMask yes, LaneMask /*group*/) { return yes; }

template <U32 (*Tally)(LaneMask, LaneMask)>
void vote(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const LaneMask yes = true_lanes(warp.exchange.values[0]);
  give(warp, instruction.targets[0], lanes,
       [&](unsigned, LaneMask group) { return Tally(yes & group, group); });
}

template <bool NeedsAll>
void match(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const std::array<Row, 2>& values = warp.exchange.values;
  const Row& high = values.at(instruction.sources[0].rows() - 1);
  const auto matching = [&](unsigned lane, LaneMask group) {
    const LaneMask same = group & lanes_where([&](unsigned other) {
                            return ((values[0][other] ^ values[0][lane]) | (high[other] ^ high[lane])) == 0;
                          });
    return NeedsAll && same != group ? 0 : same;
  };
  give(warp, instruction.targets[0], lanes, matching);
  if (const Register all_match = instruction.targets[1]) {
    give(warp, all_match, lanes,
         [&](unsigned lane, LaneMask group) { return truth(matching(lane, group) != 0).bits; });
  }
}

template <class Op, class T = U32>
void reduce(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const Row& values = warp.exchange.values[0];
  LaneMask reduced = 0;
  T result = 0;
  give(warp, instruction.targets[0], lanes, [&](unsigned, LaneMask group) {
    if (std::exchange(reduced, group) != group) {
      result = static_cast<T>(values[first_lane(group)]);
      for (const unsigned lane : each_lane(group & (group - 1)))
        result = Op::of(result, static_cast<T>(values[lane]));
    }
    return static_cast<U32>(result);
  });
}

void elect(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  give(warp, instruction.targets[0], lanes, [](unsigned, LaneMask group) { return first_lane(group); });
  give(warp, instruction.targets[1], lanes,
       [](unsigned lane, LaneMask group) { return truth(lane == first_lane(group)).bits; });
}

// The operands are d or d|p, the values, and last the mask.
void emit_collective(Decoder& decoder, Collective kind, Action act, ptx::Type value_type) {
  const std::size_t last = decoder.operand_count() - 1;
  if (!decoder.take("sync") || last < 1 || last > 4) Decoder::refuse();
  Operands sources;
  for (std::size_t i = 1; i < last; ++i) sources.add(decoder.source(i, i == 1 ? value_type : kU32));
  const Register mask = decoder.source(last, kU32);
  Instruction& instruction = decoder.emit(Step::collective);
  instruction.act = act;
  instruction.detail = static_cast<U32>(kind);
  instruction.sources = sources;
  instruction.member_mask = mask;
  for (const ptx::Operand& target : decoder.elements(0))
    instruction.targets.add(decoder.target(target, kU32));
}

void decode_shuffle(Decoder& decoder) {
  constexpr auto kActions =
      std::to_array<Action>({shuffle<Direction::up>, shuffle<Direction::down>, shuffle<Direction::butterfly>,
                             shuffle<Direction::indexed>});
  emit_collective(decoder, Collective::shuffle,
                  kActions.at(decoder.require_one_of({"up", "down", "bfly", "idx"})), decoder.take_type());
}

void decode_vote(Decoder& decoder) {
  constexpr auto kActions =
      std::to_array<Action>({vote<all_agree>, vote<any_agrees>, vote<is_uniform>, vote<ballot>});
  decoder.take_type();
  emit_collective(decoder, Collective::vote,
                  kActions.at(decoder.require_one_of({"all", "any", "uni", "ballot"})), kPredicate);
}

void decode_match(Decoder& decoder) {
  emit_collective(decoder, Collective::match,
                  decoder.require_one_of({"any", "all"}) == 0 ? match<false> : match<true>,
                  decoder.take_type());
}

void decode_reduction(Decoder& decoder) {
  constexpr auto kActions = std::to_array<Action>(
      {reduce<Extreme<true>>, reduce<Extreme<false>>, reduce<Add>, reduce<And>, reduce<Or>, reduce<Xor>});
  constexpr auto kSigned = std::to_array<Action>({reduce<Extreme<true>, I32>, reduce<Extreme<false>, I32>});
  const std::size_t operation = decoder.require_one_of({"min", "max", "add", "and", "or", "xor"});
  const bool is_signed = decoder.require_one_of({"s32", "u32", "b32"}) == 0;
  emit_collective(decoder, Collective::shuffle,
                  is_signed && operation < kSigned.size() ? kSigned.at(operation) : kActions.at(operation),
                  kU32);
}

void read_active_lanes(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  for (Observer* observer : warp.grid().observers()) observer->read_active_mask(warp);
  Scrambler* scrambler = warp.grid().scrambler();
  Row& masks = warp.convergence.active_masks;
  masks = scrambler != nullptr ? scrambler->active_masks(warp, lanes) : broadcast(lanes);
  warp.convergence.partial_mask_site = masks[first_lane(lanes)] != lanes ? warp.site() : kNoSite;
  assign(warp.registers[instruction.targets[0]], masks, lanes);
  warp.registers.mark_set(instruction.targets[0], lanes);
}

constexpr auto kCollectiveOpcodes = std::to_array<Opcode>({
    {"shfl", decode_shuffle},
    {"vote", decode_vote},
    {"match", decode_match},
    {"redux", decode_reduction},
    {"elect", [](Decoder& decoder) { emit_collective(decoder, Collective::vote, elect, kU32); }},
    {"activemask",
     [](Decoder& decoder) {
       decoder.emit(read_active_lanes).targets = {decoder.target(0, decoder.take_type())};
     }},
});

}  // namespace

std::span<const Opcode> collective_opcodes() { return kCollectiveOpcodes; }

}  // namespace warpup::sim
