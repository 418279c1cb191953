// cp.async. A copy is two instructions, so that each of its addresses is checked as a load's or a store's is.
#include "sim/exec/addressing.hpp"
#include "sim/exec/grid.hpp"
#include "sim/ops/asynchronous.hpp"
#include "sim/ops/lanewise.hpp"
#include "sim/ops/opcodes.hpp"

namespace warpup::sim {
namespace {

U32 size_unless_ignored(Predicate is_ignored, U32 size) { return is_ignored.bits != 0 ? 0 : size; }

// Of a source that is shorter than the copy, only the start counts as an access.
void read_sources(Warp& warp, const Instruction& instruction, LaneMask lanes, const Row& sizes,
                  PerLane<Span>& sources) {
  alignas(64) PerLane<std::uint64_t> addresses;
  compute_addresses(warp, instruction, addresses);
  const unsigned bytes = instruction.bytes();
  Access access;
  access.bypasses_l1 = instruction.detail != 0;
  for (; lanes != 0; lanes &= ~access.lanes) {
    const unsigned first = first_lane(lanes);
    const auto width = [&](unsigned lane) {
      return addresses[lane] % bytes != 0 ? bytes : std::bit_floor(sizes[lane]);
    };
    access.bytes = width(first);
    resolve(warp, addresses, lanes & lanes_where([&](unsigned lane) { return width(lane) == access.bytes; }),
            access);
    if (!is_global(access.buffer->memory)) locate_global(warp, first, addresses[first], 1, AccessKind::load);
    for (const unsigned lane : each_lane(access.lanes)) {
      if (sizes[lane] != access.bytes && !access.buffer->holds(addresses[lane], sizes[lane]))
        locate(warp, lane, addresses[lane] + sizes[lane] - 1, 1, AccessKind::load);
      sources[lane] = {
          .buffer = access.buffer, .offset = access.offsets[lane], .bytes = sizes[lane], .lane = lane};
    }
    notify_observers(warp, access);
    access.continues = true;
  }
}

// `detail` is 1 for .cg.
void take_source(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  require_sources_set(warp, instruction, lanes);
  const unsigned bytes = instruction.bytes();
  const Row& sizes = warp.registers[instruction.sources[0]];
  if (const LaneMask bad = lanes & lanes_where([&](unsigned lane) { return sizes[lane] > bytes; })) {
    throw Fault(warp.place(first_lane(bad)), AsyncFault{.reason = AsyncFault::bad_source_size,
                                                        .bytes = bytes,
                                                        .number = static_cast<I32>(sizes[first_lane(bad)])});
  }
  const LaneMask reading = lanes & lanes_where([&](unsigned lane) { return sizes[lane] != 0; });
  require_set(warp, instruction.address, reading, UnsetUse::address);
  PerLane<Span> sources;
  read_sources(warp, instruction, reading, sizes, sources);

  warp.async.next_copy = make_transfer(warp, Transfer::copy, lanes);
  Transfer& copy = *warp.async.next_copy;
  copy.bypasses_l1 = instruction.detail != 0;
  copy.sources.reserve(kWarpSize);
  copy.bytes.reserve(std::size_t{kWarpSize} * bytes);
  copy.states.reserve(std::size_t{kWarpSize} * bytes);
  for (const unsigned lane : each_lane(lanes)) {
    if (sizes[lane] != 0) copy.take(warp, copy.sources.emplace_back(sources[lane]));
    copy.fill(bytes - sizes[lane], 0);
  }
}

void start_copy(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  require_set(warp, instruction.address, lanes, UnsetUse::address);
  alignas(64) PerLane<std::uint64_t> addresses;
  compute_addresses(warp, instruction, addresses);
  std::shared_ptr<Transfer> copy = std::move(warp.async.next_copy);
  copy->writes.resize(lane_count(lanes));
  Access access;
  access.kind = AccessKind::store;
  access.bytes = instruction.bytes();
  for (LaneMask left = lanes; left != 0; left &= ~access.lanes) {
    resolve(warp, addresses, left, access);
    if (!is_shared(access.buffer->memory))
      locate_shared(warp, first_lane(left), addresses[first_lane(left)], 1, AccessKind::store);
    for (const unsigned lane : each_lane(access.lanes)) {
      copy->writes[lane_count(lanes & (lane_bit(lane) - 1))] = {
          .buffer = access.buffer, .offset = access.offsets[lane], .bytes = access.bytes, .lane = lane};
    }
  }
  start_transfer(warp, *copy);
  warp.async.copies.add(std::move(copy), lanes);
}

void commit_copies(Warp& warp, const Instruction& /*instruction*/, LaneMask lanes) {
  warp.async.copies.commit(lanes);
}

void wait_for_copies(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  warp.async.copies.wait(warp, lanes, instruction.detail);
}

Register source_size(Decoder& decoder, Register size, bool has_policy) {
  if (decoder.operand_count() < (has_policy ? 5 : 4)) return size;
  const Register given = decoder.source(3, kU32);
  const bool is_flag = decoder.symbols().is_predicate(given) || decoder.operand(3).negated;
  return is_flag ? decoder.evaluate(lanewise<size_unless_ignored>(), {given, size}) : given;
}

}  // namespace

void decode_async_copy(Decoder& decoder) {
  if (const auto step = decoder.take_one_of({"commit_group", "wait_all", "wait_group"})) {
    if (*step != 2) emit_asynchronous(decoder, commit_copies);
    if (*step != 0)
      emit_asynchronous(decoder, wait_for_copies).detail =
          *step == 2 ? static_cast<U32>(decoder.operand(0).value) : 0;
    return;
  }
  const auto bypasses_l1 = static_cast<U32>(decoder.require_one_of({"ca", "cg"}));
  if (decoder.take_space() != ptx::Space::shared || decoder.take_space() != ptx::Space::global)
    Decoder::refuse();
  const bool has_policy = decoder.take("L2::cache_hint");
  decoder.ignore_starting_with("L2::");
  const auto bytes = static_cast<U64>(decoder.operand(2).value);
  const Register size = source_size(decoder, decoder.symbols().literal(bytes, 32), has_policy);
  const Register to = address_base(decoder, decoder.operand(0), ptx::Space::shared);
  const Register from = address_base(decoder, decoder.operand(1), ptx::Space::global);
  const auto emit_side = [&](Action act, Register base, std::size_t operand,
                             ptx::Space space) -> Instruction& {
    Instruction& side = emit_asynchronous(decoder, act);
    side.address = base;
    side.offset = decoder.operand(operand).value;
    side.space = space;
    side.piece_bytes = 4;
    side.pieces = static_cast<U8>(bytes / 4);
    side.shared_array = decoder.symbols().shared_array_in(base);
    return side;
  };
  Instruction& load = emit_side(take_source, from, 1, ptx::Space::global);
  load.detail = bypasses_l1;
  load.sources = {size};
  load.targets = {decoder.symbols().temporary(32)};  // the analyses know a load by its having one
  emit_side(start_copy, to, 0, ptx::Space::shared);
}

}  // namespace warpup::sim
