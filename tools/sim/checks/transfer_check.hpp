#pragma once

#include "sim/checks/explain_transfer.hpp"
#include "sim/checks/race_check.hpp"
#include "sim/checks/transfers_in_flight.hpp"

namespace warpup::sim {

// What the race check keeps for a Signal.
struct SignalOrder {
  View arrived;
  View ended;  // by the end of the phase before `phase`
  std::uint64_t phase = 0;
  Stamp initialised = 0;
  std::uint64_t block = 0;  // that did so
};

// The races of transfers, and the order that signals give. It must come after its RaceCheck.
//
// When a transfer starts, it is checked against earlier accesses as one of its thread's. While it is in
// flight, any access that conflicts with it is a race. From then on it is a Landing.
class TransferCheck final : public Observer {
 public:
  TransferCheck(RaceCheck& races, Timeline& timeline, StreamRaces& streams, FindingLog& log)
      : races_(races), order_(races.order()), timeline_(timeline), streams_(streams), log_(log) {}

  void block_started(const Block& block) override;
  void accessed(const Warp& warp, const Access& access) override;
  void transfer_started(const Warp& warp, const Transfer& transfer) override;
  void transfers_finished(const Warp& warp, const TransferWait& wait) override;
  void initialised(const Warp& warp, unsigned lane, Signal& mbarrier) override;
  void arrived(const Warp& warp, LaneMask lanes, Signal& signal) override;
  void saw_phase_end(const Warp& warp, LaneMask lanes, Signal& signal) override;
  void fenced_async_proxy(const Warp& warp, LaneMask lanes) override;
  void ran_warp_wide(const Warp& warp) override { order_.end_reads(warp.index()); }

 private:
  // One span of a transfer that starts.
  struct Start {
    const Warp& warp;
    const Transfer& transfer;
    const Span& span;
    const std::uint8_t* bytes;  // that it writes; null if it reads
    Stamp mine;

    [[nodiscard]] Use use_at(std::uint64_t offset) const;
  };

  [[nodiscard]] Stamp stamp_of(const Warp& warp, unsigned lane) const;
  static SignalOrder& order_of(Signal& signal);
  void require_initialised(const Warp& warp, LaneMask lanes, const Signal& signal);

  void start(const Warp& warp, const Transfer& transfer, const Span& span, const std::uint8_t* bytes);
  void check_in_flight(const Start& start);
  void check_history(const Start& start, AccessHistory& history);
  void check_earlier(const Start& start, Stamp earlier, std::uint64_t offset);
  void check_proxy(const Start& start, Stamp earlier, std::uint64_t offset);
  void report_in_flight(const Warp& warp, const Use& use, bool is_written);
  void record(const Span& span, Stamp access);
  void report(SiteId one, SiteId other, const std::function<Finding()>& describe);

  RaceCheck& races_;
  ThreadOrder& order_;
  Timeline& timeline_;
  StreamRaces& streams_;
  FindingLog& log_;
  TransfersInFlight in_flight_;
  std::map<std::uint64_t, View> fenced_;  // by a cluster's first slot: what comes before a fence.proxy.async
  std::map<SiteId, SiteId> met_in_flight_;
  Clock cluster_start_ = 0;
};

}  // namespace warpup::sim
