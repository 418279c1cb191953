#include "sim/exec/transfer.hpp"

#include <algorithm>
#include <cstring>

#include "sim/exec/grid.hpp"
#include "sim/exec/unset_values.hpp"

namespace warpup::sim {
namespace {

constexpr bool holds_value(ByteState state) { return state == kSet; }

// The origin of bytes that nothing has written.
ByteState origin_of_span(Warp& warp, const Span& span, std::uint64_t byte) {
  Access access;
  access.buffer = span.buffer;
  access.bytes = std::min(span.bytes, 4U);
  access.offsets[span.lane] = span.offset + byte;
  return origin_of_load(warp, access, span.lane, kNeverWritten);
}

void store_states(const Span& to, std::span<const ByteState> states) {
  Buffer& buffer = *to.buffer;
  if (buffer.states == nullptr) return;
  if (buffer.is_folded) {
    std::fill_n(buffer.states + to.offset, to.bytes, kNeverWritten);
    buffer.all_set = false;
    return;
  }
  std::ranges::copy(states, buffer.states + to.offset);
  buffer.all_set = buffer.all_set && std::ranges::all_of(states, holds_value);
}

void reduce_into(Warp& warp, const Transfer& transfer, const Span& to, std::size_t at) {
  Buffer& buffer = *to.buffer;
  transfer.reduction.apply({buffer.bytes + to.offset, to.bytes}, &transfer.bytes[at]);
  if (buffer.states == nullptr) return;
  std::vector<ByteState> states(to.bytes);
  for (std::size_t byte = 0; byte < to.bytes; ++byte) {
    const ByteState old = buffer.all_set ? kSet : buffer.states[to.offset + byte];
    ByteState state = old == kSet ? transfer.states[at + byte] : old;
    if (state == kNeverWritten) {
      state =
          warp.grid().machine().origins.add({.kind = Origin::memory,
                                             .place = transfer.place,
                                             .buffer = buffer,
                                             .element = (to.offset + byte) * 8 / transfer.reduction.type.bits,
                                             .element_bytes = transfer.reduction.type.bits / 8U});
    }
    states[byte] = state == kSet ? kSet : Origins::computed(state);
  }
  store_states(to, states);
}

void land(Warp& warp, const Transfer& transfer, LaneMask lanes) {
  UndoLog* log = warp.grid().undo_log();
  std::size_t end = 0;
  for (const Span& to : transfer.writes) {
    const std::size_t at = std::exchange(end, end + to.bytes);
    if (!has_lane(lanes, to.lane)) continue;
    Buffer& buffer = *to.buffer;
    for (std::uint64_t byte = 0; log != nullptr && is_global(buffer.memory) && byte < to.bytes; ++byte)
      log->save(buffer, to.offset + byte);
    if (transfer.reduction) {
      reduce_into(warp, transfer, to, at);
    } else {
      std::memcpy(buffer.bytes + to.offset, &transfer.bytes[at], to.bytes);
      store_states(to, std::span(transfer.states).subspan(at, to.bytes));
    }
    warp.grid().note_memory_change(buffer);
  }
}

}  // namespace

void Transfer::take(Warp& warp, const Span& from) {
  const Buffer& buffer = *from.buffer;
  bytes.insert(bytes.end(), buffer.bytes + from.offset, buffer.bytes + from.offset + from.bytes);
  if (buffer.all_set) {
    states.resize(bytes.size(), kSet);
    return;
  }
  states.insert(states.end(), buffer.states + from.offset, buffer.states + from.offset + from.bytes);
  const std::span taken = std::span(states).last(from.bytes);
  const auto unset = std::ranges::find(taken, kNeverWritten);
  if (unset == taken.end()) return;
  std::ranges::replace(taken, kNeverWritten,
                       origin_of_span(warp, from, static_cast<std::uint64_t>(unset - taken.begin())));
}

void Transfer::fill(std::uint32_t count, std::uint16_t pattern) {
  for (std::uint32_t byte = 0; byte < count; ++byte)
    bytes.push_back(static_cast<std::uint8_t>(pattern >> (byte % 2 * 8)));
  states.resize(bytes.size(), kSet);
}

std::shared_ptr<Transfer> make_transfer(Warp& warp, Transfer::Kind kind, LaneMask lanes) {
  auto transfer = std::make_shared<Transfer>();
  transfer->kind = kind;
  transfer->place = warp.place(0);
  transfer->slot = warp.block().slot();
  transfer->reading = transfer->writing = lanes;
  return transfer;
}

void start_transfer(Warp& warp, Transfer& transfer) {
  transfer.serial = warp.grid().count_transfer();
  for (Observer* observer : warp.grid().observers()) observer->transfer_started(warp, transfer);
}

void finish_transfers(Warp& warp, std::span<const TransferPart> parts, TransferWait wait) {
  if (parts.empty()) return;
  for (const auto& [transfer, lanes] : parts) {
    const LaneMask writes = wait.only_reads ? 0 : transfer->writing & lanes;
    wait.parts.push_back({.transfer = transfer.get(), .reads = transfer->reading & lanes, .writes = writes});
    if (writes != 0) land(warp, *transfer, writes);
    transfer->reading &= ~lanes;
    transfer->writing &= ~writes;
  }
  for (Observer* observer : warp.grid().observers()) observer->transfers_finished(warp, wait);
}

void TransferGroups::add(std::shared_ptr<Transfer> transfer, LaneMask lanes) {
  // An mbarrier finishes copies that their own threads never wait for.
  const auto unfinished = std::ranges::find_if(entries_, [](const Entry& entry) {
    return entry.part.transfer->mbarrier == nullptr || entry.part.transfer->writing != 0;
  });
  entries_.erase(entries_.begin(), unfinished);
  transfer->waits_before = waits_;
  entries_.push_back({.part = {.transfer = std::move(transfer), .lanes = lanes}, .group = committed_});
}

void TransferGroups::commit(LaneMask lanes) {
  for (const unsigned lane : each_lane(lanes)) ++committed_[lane];
}

void TransferGroups::wait(Warp& warp, LaneMask lanes, unsigned groups_left, bool only_reads) {
  using Missed = Transfer::MissedWait;
  ++waits_;
  std::vector<TransferPart> covered;
  for (auto& [part, group] : entries_) {
    const LaneMask own = part.lanes & lanes;
    if (own == 0 || (only_reads && part.transfer->reading == 0)) continue;
    const PerLane<std::uint32_t>& started = group;
    const LaneMask old =
        own & lanes_where([&](unsigned lane) { return committed_[lane] - started[lane] > groups_left; });
    if (old != 0) covered.push_back({.transfer = part.transfer, .lanes = old});
    Missed::Reason reason = Missed::only_reads;
    if (old != own) {
      const unsigned lane = first_lane(own & ~old);
      reason = committed_[lane] == started[lane] ? Missed::uncommitted : Missed::too_recent;
    }
    part.transfer->missed = {.reason = reason, .site = warp.site(), .groups_left = groups_left};
    if (!only_reads) part.lanes &= ~old;
  }
  std::erase_if(entries_, [](const Entry& entry) { return entry.part.lanes == 0; });
  finish_transfers(warp, covered, {.lanes = lanes, .site = warp.site(), .only_reads = only_reads});
}

void TransferGroups::finish_all(Warp& warp) {
  finish_transfers(warp, started_by(kAllLanes), {.lanes = kAllLanes});
  *this = {};
}

std::vector<TransferPart> TransferGroups::started_by(LaneMask lanes) const {
  std::vector<TransferPart> parts;
  for (const auto& [part, group] : entries_) {
    if ((part.lanes & lanes) != 0) parts.push_back({.transfer = part.transfer, .lanes = part.lanes & lanes});
  }
  return parts;
}

}  // namespace warpup::sim
