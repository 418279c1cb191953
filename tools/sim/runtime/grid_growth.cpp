#include "sim/runtime/grid_growth.hpp"

namespace warpup::sim {

void GridGrowth::note_launch(const Kernel& kernel, const LaunchShape& shape) {
  if (sizes_.empty()) return;
  Launches& launches = sizes_.back()[&kernel];
  launches.threads += static_cast<double>(volume(shape.grid)) * static_cast<double>(volume(shape.block));
  launches.last = shape;
}

void GridGrowth::check(Runtime& state) {
  if (sizes_.size() != 3) return;
  for (const auto& [kernel, largest] : sizes_[2]) {
    const double at_small = sizes_[0][kernel].threads;
    const double at_half = sizes_[1][kernel].threads;
    // A grid that never grew has work of a fixed size.
    if (at_small == 0 || at_small >= at_half || at_half != largest.threads) continue;
    const LaunchShape& shape = largest.last;
    state.log.add({.kind = FindingKind::wrong_result, .call = shape.call}, 1, [&] {
      return Finding{
          .title = "the grid stops growing, and the kernel has no loop",
          .detail = text("It has ", volume(shape.grid), " blocks of ", volume(shape.block),
                         " threads, and just as many for a much smaller input. So elements are "
                         "left out."),
          .cause = "Is its size capped? Launch enough blocks, or give the kernel a grid-stride loop.",
          .locations = {state.machine.places.of_call(shape.call, "launched")}};
    });
  }
}

}  // namespace warpup::sim
