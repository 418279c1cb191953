#pragma once

#include <deque>
#include <map>

#include "sim/exec/async_fault.hpp"
#include "sim/exec/transfer.hpp"

namespace warpup::sim {

// The state of an mbarrier, which a GPU keeps in its eight bytes of shared memory.
//
// What a transfer owes it counts only once a thread has tested the barrier in vain. The transfer finishes
// when a thread sees the phase end.
struct Mbarrier : Signal {
  // What happens when some transfers have finished.
  struct Completion {
    std::vector<TransferPart> parts;
    std::uint32_t bytes = 0;
    std::uint32_t arrivals = 0;
  };

  // The latest phase that some lanes of a warp have seen begin.
  struct Sighting {
    std::uint64_t phase = 0;
    LaneMask lanes = 0;
    SiteId site = kNoSite;
    bool is_repeat = false;
    SiteId failed_since = kNoSite;  // a test that has said no, in `failed_phase`
    std::uint64_t failed_phase = 0;
  };

  void initialise(Warp& warp, unsigned lane, std::uint32_t arrivals);
  // Returns the state before it: the phase in the low half, and the pending count in the high half.
  std::uint64_t arrive(Warp& warp, unsigned lane, std::uint32_t arrivals, bool drops);
  void expect_bytes(Warp& warp, unsigned lane, std::uint32_t bytes);
  void complete_bytes(std::uint32_t bytes);
  void await(Completion completion);

  // Whether the latest phase of that parity has ended.
  bool test(Warp& warp, LaneMask lanes, unsigned parity);
  void finish_all(Warp& warp);

  [[nodiscard]] AsyncFault fault(AsyncFault::Reason reason, std::int64_t number = 0) const;

  MbarrierCounts counts;
  std::int64_t last_phase_bytes = 0;
  bool is_valid = false;
  bool was_valid = false;
  PerLane<Sighting> sightings{};  // by warp

 private:
  void count_completions(Warp& warp, unsigned lane);
  void take_arrivals(Warp& warp, unsigned lane, std::uint32_t arrivals);
  void end_phase_if_complete();

  std::deque<Completion> queued_;
  std::vector<TransferPart> counted_;  // in this phase
  std::vector<TransferPart> due_;      // of phases that have ended
  bool is_seen_ = true;
};

// Those of one block.
struct Mbarriers {
  std::map<const std::uint8_t*, Mbarrier> by_place;
  SiteId repeated_wait = kNoSite;  // a line that has passed twice for one phase

  // A test that said no, after which its thread went on; else kNoSite.
  [[nodiscard]] SiteId abandoned_wait(const Block& block) const;
};

// The mbarrier at a generic address. These throw Fault if there can be none, or if it is not initialised.
Mbarrier& place_for_mbarrier(Warp& warp, unsigned lane, std::uint64_t address);
Mbarrier& mbarrier_at(Warp& warp, unsigned lane, std::uint64_t address);

// Tells the observers that the lanes arrive, or start something that will.
void notify_arrival(Warp& warp, LaneMask lanes, Signal& signal);

}  // namespace warpup::sim
