#include "sim/checks/register_budget_check.hpp"

#include "sim/exec/grid.hpp"
#include "sim/text.hpp"

namespace warpup::sim {
namespace {

unsigned registers_at_launch(const Block& block) {
  constexpr unsigned kUnit = 8;
  return (block.warps().front().grid().kernel().resources.registers + kUnit - 1) / kUnit * kUnit;
}

}  // namespace

void RegisterBudgetCheck::report(const Block& block, FindingKind kind, const ThreadPlace& place,
                                 Finding finding) {
  finding.locations = {block.warps().front().grid().machine().places.of(place, "")};
  log_.add({.kind = kind, .place = place.site}, 1, [&] { return finding; });
}

void RegisterBudgetCheck::block_started(const Block& block) {
  limits_[block.slot()].assign(block.warps().size(), {.count = registers_at_launch(block), .place = {}});
}

void RegisterBudgetCheck::limited_registers(const Warp& warp, unsigned count, bool raises) {
  Limit& limit = limits_[warp.block().slot()][warp.index()];
  if (raises ? count < limit.count : count > limit.count) {
    report(warp.block(), FindingKind::bad_call, warp.place(0),
           {.title = text("setmaxnreg.", raises ? "inc lowers" : "dec raises", " the number of registers"),
            .detail = text("Each thread of warp ", warp.index(), " had ", limit.count, ", and asked for ",
                           count, '.'),
            .cause = "The argument is the new number of registers, not the change. Use .dec to give some up, "
                     "and .inc to take more."});
  }
  limit = {.count = count, .place = warp.place(0)};
}

void RegisterBudgetCheck::block_ended(const Block& block) {
  const std::vector<Limit>& limits = limits_[block.slot()];
  std::size_t wanted = 0;
  for (std::size_t warp = 0; warp < limits.size(); ++warp) {
    wanted += std::size_t{limits[warp].count} * kWarpSize;
    const Limit& first = limits[warp / kWarpsInGroup * kWarpsInGroup];
    if (limits[warp].count == first.count) continue;
    report(block, FindingKind::barrier_divergence, (first.place.site != kNoSite ? first : limits[warp]).place,
           {.title = "only part of a warpgroup runs a setmaxnreg",
            .detail = text("Warp ", warp, " ended with ", limits[warp].count,
                           " registers for each thread, and the first warp of its warpgroup with ",
                           first.count, '.'),
            .cause = "All four warps of a warpgroup must run the same setmaxnreg. Put it before the branch "
                     "that picks one warp or one thread."});
    return;
  }
  const std::size_t threads = limits.size() * kWarpSize;
  const std::size_t owned = threads * registers_at_launch(block);
  if (wanted <= owned) return;
  report(block, FindingKind::deadlock, std::ranges::max(limits, {}, &Limit::count).place,
         {.title = "setmaxnreg waits for registers that never become free",
          .detail = text("The block's warps ask for ", wanted, " registers in all. It has ", owned, ": ",
                         registers_at_launch(block), " for each of its ", threads, " threads."),
          .cause = "setmaxnreg.inc can take only what other warps of the block have given up with "
                   "setmaxnreg.dec. Ask for fewer, or give up more."});
}

}  // namespace warpup::sim
