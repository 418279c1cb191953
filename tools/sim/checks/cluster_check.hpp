#pragma once

#include <map>

#include "sim/checks/finding_log.hpp"
#include "sim/checks/thread_order.hpp"

namespace warpup::sim {

// A block's shared memory exists only while the block runs. So an access from another block must come after
// something that the block did, and before one of its threads exits.
class ClusterCheck final : public Observer {
 public:
  ClusterCheck(ThreadOrder& order, Timeline& timeline, FindingLog& log)
      : order_(order), timeline_(timeline), log_(log) {}

  void block_ended(const Block& block) override;
  void accessed(const Warp& warp, const Access& access) override;
  void transfer_started(const Warp& warp, const Transfer& transfer) override;
  void arrived(const Warp& warp, LaneMask lanes, Signal& signal) override;

 private:
  struct Visit {
    ThreadPlace place;
    Clock time = 0;
    const Buffer* buffer = nullptr;
  };

  void visit(const Warp& warp, LaneMask lanes, const Buffer& buffer);
  void report(const Visit& visit, bool is_too_early);

  ThreadOrder& order_;
  Timeline& timeline_;
  FindingLog& log_;
  // For each block, the latest access of each thread of another.
  std::map<const Block*, std::map<std::pair<std::uint64_t, unsigned>, Visit>> visits_;
};

}  // namespace warpup::sim
