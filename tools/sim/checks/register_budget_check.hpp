#pragma once

#include <map>
#include <vector>

#include "sim/checks/finding_log.hpp"
#include "sim/exec/observer.hpp"
#include "sim/ir/kernel.hpp"

namespace warpup::sim {

// setmaxnreg moves registers between the warps of a block, which has only those that it was launched with.
// No warp waits for them here. If the requests that stand at the block's end do not fit, one would still
// wait.
class RegisterBudgetCheck final : public Observer {
 public:
  explicit RegisterBudgetCheck(FindingLog& log) : log_(log) {}

  // ptxas drops setmaxnreg from a kernel that does not say how many registers it starts with.
  static bool applies_to(const Kernel& kernel) {
    return kernel.program.limits_registers && kernel.syntax().caps_registers &&
           kernel.resources.registers != 0;
  }

  void block_started(const Block& block) override;
  void limited_registers(const Warp& warp, unsigned count, bool raises) override;
  void block_ended(const Block& block) override;

 private:
  struct Limit {
    unsigned count = 0;  // for each thread
    ThreadPlace place;   // with no site until the warp sets it
  };

  void report(const Block& block, FindingKind kind, const ThreadPlace& place, Finding finding);

  FindingLog& log_;
  std::map<unsigned, std::vector<Limit>> limits_;  // by resident block and warp
};

}  // namespace warpup::sim
