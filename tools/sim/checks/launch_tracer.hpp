#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "sim/exec/observer.hpp"
#include "sim/report/trace.hpp"

namespace warpup::sim {

// Samples one launch. What it keeps does not grow with the grid, or with how long the kernel runs.
class LaunchTracer final : public Observer {
 public:
  void barrier_passed(const Block& block, LaneMask warps, SiteId site) override;
  void accessed(const Warp& warp, const Access& access) override;
  void lanes_met(const Warp& warp, LaneMask lanes, Collective kind) override;
  void multiplied(const Warp& warp, const TensorWork& work) override;
  void diverged(const Warp& warp) override;
  void transfer_started(const Warp& warp, const Transfer& transfer) override;

  [[nodiscard]] Trace trace(const Places& places) const;

 private:
  struct Event {
    std::uint64_t barriers_before = 0;
    const Instruction* instruction = nullptr;  // null for a barrier
    SiteId site = kNoSite;
    const char* action = "";
    LaneMask lanes = 0;
    LaneMask other_lanes = 0;
  };

  void note(const Warp& warp, const char* action, LaneMask lanes, LaneMask other_lanes = 0);
  void note(unsigned warp, const Event& event);
  void add_accesses(Trace& trace, const Places& places) const;
  void add_steps(Trace& trace, const Places& places) const;

  // By line, whether it stores, whether it is shared, and the buffer's name and allocation.
  std::map<std::tuple<SiteId, bool, bool, std::string, CallId>, TracedAccess> accesses_;
  std::array<std::vector<Event>, kTracedWarps> events_;
  std::uint64_t barriers_ = 0;
};

}  // namespace warpup::sim
