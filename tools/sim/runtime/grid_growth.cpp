#include "sim/runtime/grid_growth.hpp"

#include "sim/checks/wording.hpp"

namespace warpup::sim {

void GridGrowth::note_launch(const Kernel& kernel, const LaunchShape& shape) {
  Launches& launches = sizes_.back()[&kernel];
  launches.threads += static_cast<double>(volume(shape.grid)) * static_cast<double>(volume(shape.block));
  launches.last = shape;
}

void GridGrowth::check(Runtime& state) {
  // Fewer threads may have work of a fixed size, such as a corner. A smaller cap fails a full run.
  constexpr double kFewestThreads = 8192;
  if (sizes_.size() != 2) return;
  for (const auto& [kernel, larger] : sizes_[1]) {
    if (larger.threads < kFewestThreads || larger.threads != sizes_[0][kernel].threads) continue;
    const LaunchShape& shape = larger.last;
    state.log.add({.kind = FindingKind::wrong_result, .call = shape.call}, 1, [&] {
      return Finding{
          .title = "the grid does not grow with the input, and the kernel has no loop",
          .detail = text("It has ", count_of(volume(shape.grid), "block"), " of ", volume(shape.block),
                         " threads, and just as many for a smaller input. So elements are left out."),
          .cause =
              "Is its size fixed or capped? Launch enough blocks, or give the kernel a grid-stride loop.",
          .locations = {state.machine.places.of_call(shape.call, "launched")}};
    });
  }
}

}  // namespace warpup::sim
