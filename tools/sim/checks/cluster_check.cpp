#include "sim/checks/cluster_check.hpp"

#include "sim/checks/wording.hpp"
#include "sim/exec/grid.hpp"
#include "sim/text.hpp"

namespace warpup::sim {

void ClusterCheck::report(const Visit& visit, bool is_too_early) {
  const Block& owner = *visit.buffer->block;
  log_.add(
      {.kind = FindingKind::race, .place = visit.place.site, .other_place = is_too_early ? 0 : ~0U}, 1, [&] {
        const char* when = is_too_early ? "may not have started" : "may have exited";
        return Finding{
            .title = text("race on ", buffer_name(*visit.buffer), " of a block that ", when),
            .detail = text(capitalized(thread_name(visit.place)), " used the shared memory of block ",
                           coordinates(owner.index(), visit.place.grid_extent), ", and nothing makes ",
                           is_too_early ? "it wait until that block runs." : "that block wait for this."),
            .cause =
                text("A block's shared memory exists only while the block runs. Call cluster.sync() ",
                     is_too_early ? "before the first access to distributed shared memory."
                                  : "after the last access to distributed shared memory, before any block "
                                    "exits. An arrival at another block's mbarrier is such an access too."),
            .locations = {owner.warps().front().grid().machine().places.of(visit.place, "used")},
            .facts = {.buffer = visit.buffer->name}};
      });
}

void ClusterCheck::visit(const Warp& warp, LaneMask lanes, const Buffer& buffer) {
  const Block* owner = buffer.block;
  if (owner == nullptr || owner == &warp.block()) return;
  for (const unsigned lane : each_lane(lanes)) {
    const Visit visit{.place = warp.place(lane), .time = timeline_.now(), .buffer = &buffer};
    if (!order_.has_heard_from(owner->index(), visit.place.thread)) report(visit, true);
    if (owner->live_warps() == 0) {
      report(visit, false);
    } else {
      visits_[owner][{visit.place.block, visit.place.thread}] = visit;
    }
  }
}

void ClusterCheck::block_ended(const Block& block) {
  const auto visits = visits_.extract(&block);
  if (visits.empty()) return;
  View past;
  for (const Warp& warp : block.warps()) order_.add_past(warp.index(), kAllLanes, past);
  for (const auto& [visitor, visit] : visits.mapped()) {
    const Stamp access = stamp::at(visit.time) | stamp::by(visit.place.thread);
    // The block may also have waited for a flag.
    if (!order_.is_in(past, access, visit.place.block) && visit.time >= past.learned.flag)
      report(visit, false);
  }
}

void ClusterCheck::accessed(const Warp& warp, const Access& access) {
  visit(warp, access.lanes, *access.buffer);
}

void ClusterCheck::transfer_started(const Warp& warp, const Transfer& transfer) {
  if (!transfer.writes.empty()) visit(warp, transfer.writing, *transfer.writes.front().buffer);
}

void ClusterCheck::arrived(const Warp& warp, LaneMask lanes, Signal& signal) {
  if (signal.buffer != nullptr) visit(warp, lanes, *signal.buffer);
}

}  // namespace warpup::sim
