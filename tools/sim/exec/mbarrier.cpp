#include "sim/exec/mbarrier.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "sim/exec/addressing.hpp"
#include "sim/exec/grid.hpp"

namespace warpup::sim {
namespace {

// What the barrier's bytes hold here, so that a store to them shows.
constexpr std::uint64_t kMbarrierPattern = 0x7265'6972'7261'626d;
constexpr std::uint32_t kLargestCount = (1U << 20) - 1;

}  // namespace

AsyncFault Mbarrier::fault(AsyncFault::Reason reason, std::int64_t number) const {
  return {.reason = reason,
          .buffer = *buffer,
          .offset = offset,
          .number = number,
          .phase = phase,
          .counts = counts,
          .repeated_wait = buffer->block->mbarriers().repeated_wait,
          .abandoned_wait = buffer->block->mbarriers().abandoned_wait(*buffer->block)};
}

void Mbarrier::initialise(Warp& warp, unsigned lane, std::uint32_t arrivals) {
  if (arrivals == 0 || arrivals > kLargestCount)
    throw Fault(warp.place(lane), fault(AsyncFault::bad_count, arrivals));
  counts = {.expected = arrivals, .pending = arrivals, .initialised = warp.site()};
  phase = 0;
  is_valid = was_valid = is_seen_ = true;
  sightings = {};
  std::memcpy(buffer->bytes + offset, &kMbarrierPattern, sizeof kMbarrierPattern);
  std::memset(buffer->states + offset, kSet, sizeof kMbarrierPattern);
  for (Observer* observer : warp.grid().observers()) observer->initialised(warp, lane, *this);
}

void Mbarrier::end_phase_if_complete() {
  if (counts.pending != 0 || counts.bytes_expected != counts.bytes_arrived) return;
  ++phase;
  counts.unseen_phases += std::exchange(is_seen_, false) ? 0 : 1;
  counts.pending = counts.expected;
  last_phase_bytes = std::exchange(counts.bytes_expected, 0);
  counts.bytes_arrived = 0;
  due_.insert(due_.end(), counted_.begin(), counted_.end());
  counted_.clear();
}

void Mbarrier::take_arrivals(Warp& warp, unsigned lane, std::uint32_t arrivals) {
  if (std::cmp_greater(arrivals, counts.pending))
    throw Fault(warp.place(lane), fault(AsyncFault::too_many_arrivals, arrivals));
  counts.pending -= arrivals;
}

// Stops at the end of the phase, so that copies which it did not expect stay in flight.
void Mbarrier::count_completions(Warp& warp, unsigned lane) {
  for (const std::uint64_t current = phase; phase == current && !queued_.empty(); queued_.pop_front()) {
    const Completion& completion = queued_.front();
    counted_.insert(counted_.end(), completion.parts.begin(), completion.parts.end());
    take_arrivals(warp, lane, completion.arrivals);
    complete_bytes(completion.bytes);
    warp.grid().note_memory_change(*buffer);
  }
}

std::uint64_t Mbarrier::arrive(Warp& warp, unsigned lane, std::uint32_t arrivals, bool drops) {
  if (counts.pending == 0) count_completions(warp, lane);
  const std::uint64_t state =
      static_cast<std::uint64_t>(counts.pending) << 32 | static_cast<std::uint32_t>(phase);
  take_arrivals(warp, lane, arrivals);
  if (drops) counts.expected -= arrivals;
  end_phase_if_complete();
  return state;
}

void Mbarrier::expect_bytes(Warp& warp, unsigned lane, std::uint32_t bytes) {
  if (counts.pending == 0) count_completions(warp, lane);
  counts.bytes_expected += bytes;
  counts.expects_bytes = warp.site();
  end_phase_if_complete();
}

void Mbarrier::complete_bytes(std::uint32_t bytes) {
  counts.bytes_arrived += bytes;
  end_phase_if_complete();
}

void Mbarrier::await(Completion completion) {
  for (const TransferPart& part : completion.parts) {
    if (part.transfer->signal == nullptr) part.transfer->signal = this;
    if (part.transfer->mbarrier == nullptr) part.transfer->mbarrier = this;
  }
  queued_.push_back(std::move(completion));
}

bool Mbarrier::test(Warp& warp, LaneMask lanes, unsigned parity) {
  AsyncWork& work = warp.async;
  if (phase % 2 == parity) {
    work.failed_wait = {.lanes = lanes, .mbarrier = this, .site = warp.site()};
    work.polling |= lanes;
    sightings[warp.index()].failed_since = warp.site();
    sightings[warp.index()].failed_phase = phase;
    count_completions(warp, first_lane(lanes));
    return false;
  }
  work.failed_wait.lanes &= ~lanes;
  work.polling &= ~lanes;
  is_seen_ = true;
  Sighting& last = sightings[warp.index()];
  const bool is_repeat = last.phase == phase && (last.lanes & lanes) != 0 && last.site == warp.site();
  if (is_repeat) warp.block().mbarriers().repeated_wait = warp.site();
  const SiteId failed_since = last.failed_phase == phase ? last.failed_since : kNoSite;
  last = {.phase = phase,
          .lanes = lanes,
          .site = warp.site(),
          .is_repeat = is_repeat,
          .failed_since = failed_since,
          .failed_phase = phase};
  finish_transfers(warp, std::exchange(due_, {}), {.lanes = lanes, .site = warp.site(), .through = this});
  for (Observer* observer : warp.grid().observers()) observer->saw_phase_end(warp, lanes, *this);
  return true;
}

void Mbarrier::finish_all(Warp& warp) {
  std::vector<TransferPart> parts = std::exchange(due_, {});
  for (const TransferPart& part : std::exchange(counted_, {})) parts.push_back(part);
  for (const Completion& completion : std::exchange(queued_, {}))
    parts.insert(parts.end(), completion.parts.begin(), completion.parts.end());
  finish_transfers(warp, parts, {.lanes = kAllLanes});
}

SiteId Mbarriers::abandoned_wait(const Block& block) const {
  const auto polls = [](const Path& path) {
    return path.state == Path::polls_mbarrier || path.state == Path::yielded;
  };
  for (const auto& [place, barrier] : by_place) {
    for (const Warp& warp : block.warps()) {
      const SiteId site = barrier.sightings[warp.index()].failed_since;
      if (site != kNoSite && std::ranges::none_of(warp.paths(), polls)) return site;
    }
  }
  return kNoSite;
}

Mbarrier& place_for_mbarrier(Warp& warp, unsigned lane, std::uint64_t address) {
  const Span place = locate_shared(warp, lane, address, sizeof kMbarrierPattern, AccessKind::atomic);
  Block& owner = *place.buffer->block;
  const auto [entry, is_new] = owner.mbarriers().by_place.try_emplace(place.buffer->bytes + place.offset);
  Mbarrier& barrier = entry->second;
  if (is_new) {
    barrier.id = owner.cluster().new_signal_id();
    barrier.buffer = place.buffer;
    barrier.offset = place.offset;
  }
  return barrier;
}

Mbarrier& mbarrier_at(Warp& warp, unsigned lane, std::uint64_t address) {
  Mbarrier& barrier = place_for_mbarrier(warp, lane, address);
  if (!barrier.is_valid) {
    throw Fault(warp.place(lane), barrier.fault(!barrier.was_valid ? AsyncFault::uninitialised_mbarrier
                                                                   : AsyncFault::invalidated_mbarrier));
  }
  if (std::memcmp(barrier.buffer->bytes + barrier.offset, &kMbarrierPattern, sizeof kMbarrierPattern) != 0)
    throw Fault(warp.place(lane), barrier.fault(AsyncFault::overwritten_mbarrier));
  return barrier;
}

void notify_arrival(Warp& warp, LaneMask lanes, Signal& signal) {
  for (Observer* observer : warp.grid().observers()) observer->arrived(warp, lanes, signal);
  warp.grid().note_progress();
}

}  // namespace warpup::sim
