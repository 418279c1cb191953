// TMA: cp.async.bulk and cp.reduce.async.bulk, with and without a tensor map. Also st.async and red.async,
// which signal an mbarrier in the same way.
#include <cstring>

#include "sim/exec/addressing.hpp"
#include "sim/exec/grid.hpp"
#include "sim/exec/tensor_map.hpp"
#include "sim/ops/asynchronous.hpp"
#include "sim/ops/lanewise.hpp"
#include "sim/ops/opcodes.hpp"

namespace warpup::sim {
namespace {

// The sources of these instructions. A tensor map takes the place of the address in global memory. The
// `numbers` are a size, the coordinates of a box, or the words of st.async.
enum BulkSource : U8 { kTo, kFrom, kMbarrier, kBlocks, kNumbers };

// Instruction::detail.
struct BulkForm {
  Reduction reduction;
  bool is_from_shared = false;
};

// One lane's operands, for one of the blocks that it copies to.
struct BulkOperands {
  Warp& warp;
  const Instruction& instruction;
  unsigned lane;
  U64 to;

  [[nodiscard]] U64 operator[](std::size_t source) const {
    return warp.registers.value(instruction.sources[source], lane);
  }
  [[nodiscard]] bool goes_to_shared() const { return static_cast<bool>(instruction.sources[kMbarrier]); }
};

Span locate_bulk(const BulkOperands& copy, U64 address, bool is_in_shared, AccessKind kind) {
  constexpr unsigned kUnit = 16;
  const auto bytes = static_cast<U32>(copy[kNumbers]);
  const ThreadPlace place = copy.warp.place(copy.lane);
  if (bytes % kUnit != 0) throw Fault(place, AsyncFault{.reason = AsyncFault::bad_bulk_size, .bytes = bytes});
  Span span = (is_in_shared ? locate_shared : locate_global)(copy.warp, copy.lane, address, kUnit, kind);
  const U64 offset = is_in_shared ? span.offset : address - span.buffer->address;
  if (offset + bytes > span.buffer->size) {
    throw Fault(
        place,
        AsyncFault{
            .reason = AsyncFault::copy_too_large, .buffer = *span.buffer, .offset = offset, .bytes = bytes});
  }
  span.bytes = bytes;
  return span;
}

void add_range(const BulkOperands& copy, Transfer& transfer) {
  if (copy[kNumbers] == 0) return;
  const bool is_from_shared = std::bit_cast<BulkForm>(copy.instruction.detail).is_from_shared;
  transfer.writes = {locate_bulk(copy, copy.to, copy.goes_to_shared(), AccessKind::store)};
  const Span from = locate_bulk(copy, copy[kFrom], is_from_shared, AccessKind::load);
  (is_from_shared ? transfer.reads : transfer.sources) = {from};
  transfer.take(copy.warp, from);
}

void add_box(const BulkOperands& copy, Transfer& transfer) {
  const bool loads = copy.goes_to_shared();
  const auto rank = static_cast<unsigned>(copy.instruction.sources.size() - kNumbers);
  BoxCopy box{.lane = copy.lane,
              .map = read_tensor_map(copy.warp, copy.lane, loads ? copy[kFrom] : copy.to, rank),
              .tile = loads ? copy.to : copy[kFrom]};
  for (unsigned axis = 0; axis < rank; ++axis) box.corner.at(axis) = static_cast<I32>(copy[kNumbers + axis]);
  transfer.reduction.type = box.map.type;
  (loads ? add_box_load : add_box_store)(copy.warp, box, transfer);
}

void add_words(const BulkOperands& copy, Transfer& transfer) {
  const auto words = static_cast<unsigned>(copy.instruction.sources.size() - kNumbers);
  transfer.kind = Transfer::remote_store;
  transfer.writes = {locate_shared(copy.warp, copy.lane, copy.to, 4 * words, AccessKind::store)};
  for (unsigned byte = 0; byte < 4 * words; ++byte) {
    const unsigned shift = byte % 4 * 8;
    const UnsetBits unset =
        copy.warp.registers.unset_bits(copy.instruction.sources[kNumbers + (byte / 4)], copy.lane);
    transfer.bytes.push_back(static_cast<U8>(copy[kNumbers + (byte / 4)] >> shift));
    transfer.states.push_back(static_cast<U8>(unset.bits >> shift) == 0xff ? unset.origin : kSet);
  }
}

using AddData = void (*)(const BulkOperands&, Transfer&);

void start_bulk(const BulkOperands& copy, AddData add_data, U64 mbarrier, bool is_echo) {
  Warp& warp = copy.warp;
  const LaneMask lanes = lane_bit(copy.lane);
  const auto transfer =
      make_transfer(warp, copy.goes_to_shared() ? Transfer::bulk_load : Transfer::bulk_store, lanes);
  transfer->reduction = std::bit_cast<BulkForm>(copy.instruction.detail).reduction;
  transfer->is_echo = is_echo;
  add_data(copy, *transfer);
  if (!copy.goes_to_shared()) {
    start_transfer(warp, *transfer);
    warp.async.bulk_stores.add(transfer, lanes);
    return;
  }
  Mbarrier& barrier = mbarrier_at(warp, copy.lane, mbarrier);
  start_transfer(warp, *transfer);
  notify_arrival(warp, lanes, barrier);
  barrier.await(
      {.parts = {{.transfer = transfer, .lanes = lanes}}, .bytes = static_cast<U32>(transfer->bytes.size())});
}

template <AddData Add>
void copy_in_bulk(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  for (std::size_t source = 0;
       source < (Add == add_words ? std::size_t{kNumbers} : instruction.sources.size()); ++source)
    require_set(warp, instruction.sources[source], lanes, UnsetUse::address);
  for (const unsigned lane : each_lane(lanes)) {
    const BulkOperands copy{warp, instruction, lane, warp.registers.value(instruction.sources[kTo], lane)};
    if (!instruction.sources[kBlocks]) {
      start_bulk(copy, Add, copy.goes_to_shared() ? copy[kMbarrier] : 0, false);
      continue;
    }
    const LaneMask blocks = static_cast<U16>(copy[kBlocks]);
    for (const unsigned rank : each_lane(blocks)) {
      start_bulk({warp, instruction, lane, address_in_block(warp, copy.to, rank)}, Add,
                 address_in_block(warp, copy[kMbarrier], rank), rank != first_lane(blocks));
    }
  }
}

void commit_bulk_stores(Warp& warp, const Instruction& /*instruction*/, LaneMask lanes) {
  warp.async.bulk_stores.commit(lanes);
}

template <bool OnlyReads>
void wait_for_bulk_stores(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  warp.async.bulk_stores.wait(warp, lanes, instruction.detail, OnlyReads);
}

// Returns false if the statement is a copy.
bool decode_bulk_control(Decoder& decoder) {
  if (decoder.take("commit_group")) {
    emit_asynchronous(decoder, commit_bulk_stores);
  } else if (decoder.take("wait_group")) {
    emit_asynchronous(decoder,
                      decoder.take("read") ? wait_for_bulk_stores<true> : wait_for_bulk_stores<false>)
        .detail = static_cast<U32>(decoder.operand(0).value);
  } else if (decoder.take("prefetch")) {
    decoder.ignore_starting_with("");
  } else {
    return false;
  }
  return true;
}

Reduction take_typed_reduction(Decoder& decoder) {
  Reduction reduction{.operation = take_reduction(decoder)};
  decoder.take("noftz");
  if (reduction) reduction.type = decoder.take_type();
  return reduction;
}

}  // namespace

void decode_bulk_copy(Decoder& decoder) {
  if (decode_bulk_control(decoder)) return;
  const bool has_map = decoder.take("tensor");
  decoder.take_one_of({"1d", "2d", "3d", "4d", "5d"});
  decoder.take("tile");
  decoder.take("reduce");
  decoder.take("L2::cache_hint");
  const ptx::Space to = decoder.take_space();
  const ptx::Space from = decoder.take_space();
  const bool signals = decoder.require_one_of({"bulk_group", "mbarrier::complete_tx::bytes"}) == 1;
  const bool multicasts = decoder.take("multicast::cluster");
  decoder.linker().kernel().program.maps_shared_memory |= multicasts;
  const BulkForm form{
      .reduction = has_map ? Reduction{.operation = take_reduction(decoder)} : take_typed_reduction(decoder),
      .is_from_shared = from == ptx::Space::shared};

  const std::size_t next = has_map ? 2 : 3;
  Operands sources = {
      generic_address(decoder, decoder.operand(0), to), generic_address(decoder, decoder.operand(1), from),
      signals ? generic_address(decoder, decoder.operand(next), ptx::Space::shared) : Register{},
      multicasts ? decoder.source(next + 1, kU32) : Register{}};
  if (has_map) {
    const std::vector<ptx::Operand>& after_map = decoder.operand(signals ? 1 : 0).items;
    if (after_map.size() != 1 || after_map[0].items.empty()) Decoder::refuse();
    for (const ptx::Operand& coordinate : after_map[0].items) sources.add(decoder.source(coordinate, kU32));
  } else {
    sources.add(decoder.source(2, kU32));
  }
  Instruction& instruction =
      emit_asynchronous(decoder, has_map ? copy_in_bulk<add_box> : copy_in_bulk<add_range>);
  instruction.sources = sources;
  instruction.detail = std::bit_cast<U32>(form);
}

void decode_remote_store(Decoder& decoder) {
  decoder.require_one_of({"mbarrier::complete_tx::bytes"});
  decoder.take_one_of({"weak", "relaxed"});
  decoder.take("cluster");
  decoder.take_one_of({"v2", "v4"});
  const ptx::Space space = decoder.take_space();
  const BulkForm form{.reduction = {.operation = take_reduction(decoder), .type = decoder.take_type()}};
  Operands sources = {generic_address(decoder, decoder.operand(0), space), Register{},
                      generic_address(decoder, decoder.operand(2), space), Register{}};
  for (const ptx::Operand& element : decoder.elements(1)) {
    const Register value = decoder.source(element, form.reduction.type);
    for (unsigned part = 0; part < form.reduction.type.bits / 32U; ++part) sources.add(value.part(part));
  }
  Instruction& instruction = emit_asynchronous(decoder, copy_in_bulk<add_words>);
  instruction.sources = sources;
  instruction.detail = std::bit_cast<U32>(form);
}

}  // namespace warpup::sim
