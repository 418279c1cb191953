// The order that mbarriers and a cluster's barrier give. Threads that know the same share one View.
#include <algorithm>

#include "sim/checks/thread_order.hpp"

namespace warpup::sim {
namespace {

void join_clocks(std::vector<Clock>& clocks, std::span<const Clock> others) {
  clocks.resize(std::max(clocks.size(), others.size()));
  for (std::size_t i = 0; i < others.size(); ++i) clocks[i] = std::max(clocks[i], others[i]);
}

bool is_before(Clock time, const std::vector<Clock>& clocks, std::size_t index) {
  return index < clocks.size() && time < clocks[index];
}

}  // namespace

void View::join(const View& other) {
  join_clocks(threads, other.threads);
  join_clocks(landings, other.landings);
  learned.join(other.learned);
}

void View::see_landings(std::uint32_t signal, Clock now) {
  landings.resize(std::max<std::size_t>(landings.size(), signal + std::size_t{1}));
  landings[signal] = now;
}

void ThreadOrder::join_cluster(std::vector<std::uint64_t> blocks, Clock start) {
  current_->cluster = std::move(blocks);
  current_->cluster_start = start;
  current_->views.assign(current_->lanes.size() * kWarpSize, nullptr);
}

// Past the end of any view if the block is of another cluster.
std::size_t ThreadOrder::first_thread_of(std::uint64_t block) const {
  const auto rank = std::ranges::find(current_->cluster, block) - current_->cluster.begin();
  return static_cast<std::size_t>(rank) * current_->views.size();
}

void ThreadOrder::add_past(unsigned warp, LaneMask lanes, View& view) {
  const View* last = nullptr;
  for (const unsigned lane : each_lane(lanes)) {
    const unsigned thread = (warp * kWarpSize) + lane;
    view.learned.join(learned_by(thread));
    const View* own = view_of(thread);
    if (own != nullptr && own != std::exchange(last, own)) view.join(*own);
  }
  view.threads.resize(current_->cluster.size() * current_->views.size());
  const std::span block = std::span(view.threads).subspan(first_thread_of(current_->index));
  for (unsigned other = 0; other < current_->lanes.size(); ++other) {
    const Clock met = current_->warps.between(warp, other);
    for (Clock& clock : block.subspan(std::size_t{other} * kWarpSize, kWarpSize))
      clock = std::max(clock, met);
  }
  const WarpOrder& order = current_->lanes[warp];
  const Clock now = timeline_.tick();
  for (unsigned other = 0; other < kWarpSize; ++other) {
    Clock& clock = block[(warp * kWarpSize) + other];
    clock = std::max(clock, has_lane(lanes, other) ? now : order.exchanged);
    for (const unsigned lane : each_lane(clock == now ? 0 : lanes))
      clock = std::max(clock, order.synced.between(lane, other));
  }
}

void ThreadOrder::learn(unsigned warp, LaneMask lanes, const View& view) {
  last_in_view_ = {};
  SharedView before;
  SharedView after;
  for (const unsigned lane : each_lane(lanes)) {
    SharedView& own = current_->views[(warp * kWarpSize) + lane];
    if (!after || own != before) {
      before = own;
      auto joined = std::make_shared<View>(view);
      if (own) joined->join(*own);
      after = std::move(joined);
    }
    own = after;
  }
  if (view.learned.flag == 0) return;
  WarpOrder& order = current_->lanes[warp];
  for (const unsigned lane : each_lane(lanes)) order.learned[lane].join(view.learned);
  order.lanes_differ = true;
  current_->learned_by_any.join(view.learned);
}

void ThreadOrder::share_views(LaneMask warps, LaneMask lanes) {
  const auto for_each_view = [&](auto visit) {
    for (const unsigned warp : each_lane(warps)) {
      for (const unsigned lane : each_lane(lanes)) visit(current_->views[(warp * kWarpSize) + lane]);
    }
  };
  std::vector<SharedView> different;
  bool any_has_none = false;
  for_each_view([&](const SharedView& own) {
    any_has_none |= !own;
    if (own && (different.empty() || different.back() != own)) different.push_back(own);
  });
  if (different.empty() || (different.size() == 1 && !any_has_none)) return;
  last_in_view_ = {};
  const auto joined = std::make_shared<View>();
  for (const SharedView& view : different) joined->join(*view);
  for_each_view([&](SharedView& own) { own = joined; });
}

// A fence also covers what its threads have learned from mbarriers.
void ThreadOrder::publish_views(unsigned warp, LaneMask lanes, Scope scope) {
  View view;
  add_past(warp, lanes, view);
  for (const std::uint64_t block : current_->cluster) {
    const std::span clocks = std::span(view.threads).subspan(first_thread_of(block), current_->views.size());
    if (block == current_->index) join_clocks(published_to_block_[block].threads, clocks);
    if (scope == Scope::device) join_clocks(published_to_device_[block].threads, clocks);
  }
}

bool ThreadOrder::is_in(const View& view, Stamp earlier, std::uint64_t block) const {
  const Clock time = stamp::time(earlier);
  const std::size_t first = first_thread_of(block);
  if (is_before(time, view.threads, first + stamp::thread(earlier))) return true;
  if (view.landings.empty() || first == current_->cluster.size() * current_->views.size()) return false;
  const Landing* landing = landing_at(time);
  return landing != nullptr && landing->signal && is_before(time, view.landings, *landing->signal);
}

bool ThreadOrder::is_in_view_of(unsigned thread, Stamp earlier, std::uint64_t block) const {
  const View* view = view_of(thread);
  if (view == nullptr || !is_in(*view, earlier, block)) return false;
  last_in_view_ = {earlier, view};
  return true;
}

bool ThreadOrder::has_heard_from(std::uint64_t block, unsigned thread) const {
  const View* view = view_of(thread);
  return view != nullptr && is_before(0, view->threads, first_thread_of(block));
}

Clock ThreadOrder::add_landing(Landing landing) {
  landing.time = timeline_.tick();
  return landings_.emplace_back(landing).time;
}

const Landing* ThreadOrder::landing_at(Clock time) const {
  const auto found = std::ranges::lower_bound(landings_, time, {}, &Landing::time);
  return found != landings_.end() && found->time == time ? &*found : nullptr;
}

}  // namespace warpup::sim
