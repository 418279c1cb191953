#include "sim/checks/thread_order.hpp"

#include <algorithm>

namespace warpup::sim {

void ThreadOrder::Meetings::meet(LaneMask members, LaneMask live, Clock now) {
  if ((live & ~members) == 0) {
    all = now;
    return;
  }
  pairs.resize(kWarpSize);
  PerLane<Clock> joined{};
  for (const unsigned member : each_lane(members)) {
    for (unsigned other = 0; other < kWarpSize; ++other)
      joined[other] = std::max(joined[other], pairs[member][other]);
    joined[member] = now;
  }
  for (const unsigned member : each_lane(members)) pairs[member] = joined;
}

void Learned::join(const Learned& other) {
  flag = std::max(flag, other.flag);
  from_block = std::max(from_block, other.from_block);
  from_device = std::max(from_device, other.from_device);
}

// Times left in a slot by its last block are earlier than anything that the new one does, so they order
// nothing.
void ThreadOrder::start_block(unsigned slot, std::uint64_t block, unsigned warps) {
  if (slot == slots_.size()) slots_.emplace_back(std::make_unique<BlockOrder>())->lanes.resize(warps);
  BlockOrder& order = *slots_[slot];
  order.index = block;
  order.widest_release = Scope::none;
  if (order.learned_by_any.flag != 0) {
    order.learned_by_any = order.learned_by_all = {};
    order.flag_words.clear();
    for (WarpOrder& warp : order.lanes) warp.learned = {};
  }
  resume_block(slot);
  order.warps.all = timeline_.now();
}

void ThreadOrder::resume_block(unsigned slot) {
  current_ = slots_[slot].get();
  turns_.push_back({.start = timeline_.tick(), .block = current_->index});
}

void ThreadOrder::pass_barrier(LaneMask warps, LaneMask live_warps) {
  current_->any_barrier = timeline_.tick();
  current_->warps.meet(warps, live_warps, current_->any_barrier);
  current_->learned_by_all = current_->learned_by_any;
  if (!current_->views.empty()) share_views(warps, kAllLanes);
}

void ThreadOrder::meet(unsigned warp, LaneMask lanes, LaneMask live_lanes, Collective kind) {
  WarpOrder& order = current_->lanes[warp];
  if (kind == Collective::sync || kind == Collective::matrix) {
    order.synced.meet(lanes, live_lanes, timeline_.tick());
  } else {
    order.exchanged = timeline_.tick();
  }
  if (!current_->views.empty()) share_views(lane_bit(warp), lanes);
  if (!order.lanes_differ) return;
  Learned latest;
  for (const unsigned lane : each_lane(lanes)) latest.join(order.learned[lane]);
  for (const unsigned lane : each_lane(lanes)) order.learned[lane] = latest;
  order.lanes_differ = (live_lanes & ~lanes) != 0;
}

void ThreadOrder::release(unsigned warp, LaneMask lanes, Scope scope, SiteId site) {
  const Clock now = timeline_.tick();
  const Meetings& synced = current_->lanes[warp].synced;
  const auto publish = [&](Published& published) {
    published.whole_block = current_->any_barrier;
    published.threads.resize(
        std::max<std::size_t>(published.threads.size(), std::size_t{warp + 1} * kWarpSize));
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      Clock& covered = published.threads[(warp * kWarpSize) + lane];
      covered = has_lane(lanes, lane) ? now : std::max(covered, synced.between(first_lane(lanes), lane));
    }
  };
  if (!current_->views.empty()) publish_views(warp, lanes, scope);
  current_->widest_release = std::max(current_->widest_release, scope);
  Published& to_block = published_to_block_[current_->index];
  publish(to_block);
  if (scope == Scope::block) {
    to_block.narrow_release = site;
    return;
  }
  Published& to_device = published_to_device_[current_->index];
  publish(to_device);
  if (!to_block.narrow_release) return;
  // What a flag has handed over within the block is passed on.
  Learned learned;
  for (const unsigned lane : each_lane(lanes)) learned.join(learned_by((warp * kWarpSize) + lane));
  to_device.threads.resize(std::max(to_device.threads.size(), to_block.threads.size()));
  for (std::size_t thread = 0; thread < to_block.threads.size(); ++thread) {
    Clock& covered = to_device.threads[thread];
    covered = std::max(covered, std::min(to_block.threads[thread], learned.flag));
  }
}

void ThreadOrder::read_flag(unsigned warp, LaneMask lanes) {
  WarpOrder& order = current_->lanes[warp];
  current_->learned_by_any.flag = timeline_.tick();
  for (const unsigned lane : each_lane(lanes)) order.learned[lane].flag = current_->learned_by_any.flag;
  order.lanes_differ = true;
}

void ThreadOrder::acquire(unsigned warp, LaneMask lanes, Scope scope, SiteId site) {
  if (scope == Scope::none) return;
  if (scope == Scope::block) current_->narrow_acquire = site;
  WarpOrder& order = current_->lanes[warp];
  Learned& by_any = current_->learned_by_any;
  for (const unsigned lane : each_lane(lanes)) {
    const Clock flag = learned_by((warp * kWarpSize) + lane).flag;
    // Within the block, the flag may come from a thread that has acquired from the device.
    const Clock from_device = scope == Scope::device ? flag : std::min(flag, by_any.from_device);
    order.learned[lane].join({.flag = flag, .from_block = flag, .from_device = from_device});
    by_any.join(order.learned[lane]);
  }
  order.lanes_differ = true;
}

std::uint64_t ThreadOrder::block_at(Clock time) const {
  if (time >= turn_start()) return current_->index;
  return std::prev(std::ranges::upper_bound(turns_, time, {}, &Turn::start))->block;
}

Learned ThreadOrder::learned_by(unsigned thread) const {
  Learned learned = current_->lanes[thread / kWarpSize].learned[thread % kWarpSize];
  learned.join(current_->learned_by_all);
  return learned;
}

bool ThreadOrder::have_met_since(Stamp earlier, std::uint64_t block, unsigned thread) const {
  if (!current_->views.empty() && is_in_view_of(thread, earlier, block)) return true;
  if (block != current_->index) return false;
  const Clock time = stamp::time(earlier);
  const unsigned other = stamp::thread(earlier);
  if (other == thread || time < current_->warps.between(thread / kWarpSize, other / kWarpSize)) return true;
  const WarpOrder& warp = current_->lanes[thread / kWarpSize];
  return other / kWarpSize == thread / kWarpSize &&
         (time < warp.synced.between(thread % kWarpSize, other % kWarpSize) ||
          (!stamp::writes(earlier) && time < warp.exchanged));
}

bool ThreadOrder::covers(const PublishedByBlock& all, Stamp earlier, std::uint64_t block) {
  const auto found = all.find(block);
  if (found == all.end()) return false;
  const Published& published = found->second;
  const Clock time = stamp::time(earlier);
  const unsigned other = stamp::thread(earlier);
  return time < published.whole_block ||
         (other < published.threads.size() && time < published.threads[other]);
}

bool ThreadOrder::is_published(Stamp earlier, std::uint64_t block) const {
  return covers(block == current_->index ? published_to_block_ : published_to_device_, earlier, block);
}

bool ThreadOrder::precedes(Stamp earlier, std::uint64_t block, unsigned thread) const {
  if (have_met_since(earlier, block, thread)) return true;
  return stamp::time(earlier) < learned_by(thread).flag &&
         ((earlier & stamp::kRelaxed) != 0 || is_published(earlier, block));
}

bool ThreadOrder::is_handed_over(Stamp earlier, std::uint64_t block, unsigned thread) const {
  return precedes(earlier & ~stamp::kRelaxed, block, thread);
}

bool ThreadOrder::is_acquired(Stamp earlier, std::uint64_t block, unsigned thread) const {
  if (have_met_since(earlier, block, thread)) return true;
  const Learned learned = learned_by(thread);
  return stamp::time(earlier) < (block == current_->index ? learned.from_block : learned.from_device);
}

Gap ThreadOrder::gap(Stamp earlier, std::uint64_t block, unsigned thread) const {
  const Learned learned = learned_by(thread);
  if (stamp::time(earlier) >= learned.flag) return {};
  if (is_published(earlier, block)) {
    if (stamp::time(earlier) >= learned.from_block) return {.kind = Gap::acquire};
    return {.kind = Gap::narrow_fence, .narrow = current_->narrow_acquire};
  }
  if (!covers(published_to_block_, earlier, block)) return {};
  const std::optional<SiteId> site = published_to_block_.at(block).narrow_release;
  return site ? Gap{.kind = Gap::narrow_fence, .narrow = *site} : Gap{};
}

}  // namespace warpup::sim
