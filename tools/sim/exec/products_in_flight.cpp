#include "sim/exec/products_in_flight.hpp"

#include "sim/exec/warp.hpp"

namespace warpup::sim {

ByteState ProductsInFlight::start(SiteId site) {
  const unsigned group = committed_ % groups_.size();
  groups_[group] = {.product = site, .is_pending = true};
  return Origins::in_flight(group);
}

void ProductsInFlight::wait(Warp& warp, unsigned groups_left) {
  wait_since_fence_ = warp.site();
  for (unsigned age = 0; age < groups_.size(); ++age) {
    const unsigned index = (committed_ - age) % groups_.size();
    Group& group = groups_[index];
    if (!group.is_pending) continue;
    group.missed_by = warp.site();
    group.was_committed = age > 0;
    if (age <= groups_left) continue;
    group.is_pending = false;
    const ByteState mark = Origins::in_flight(index);
    warp.registers.unmark_all(mark);
    const Buffer& local = warp.local.buffer();
    std::replace(local.states, local.states + local.size, mark, kSet);
  }
}

void ProductsInFlight::fence() {
  has_fenced_ = true;
  wait_since_fence_ = kNoSite;
  fenced_values_.clear();
}

// PTX does not show when a register was last written, since compilers move arithmetic past the fence. But a
// value that is new since the last wait has been written after any fence before that wait.
void ProductsInFlight::require_fence(const Warp& warp, std::optional<std::size_t> digest) {
  const bool is_new = digest && fenced_values_.insert(*digest).second;
  if (has_fenced_ && (!is_new || wait_since_fence_ == kNoSite)) return;
  throw Fault(warp.place(0), TensorFault{.reason = TensorFault::missing_fence, .wait = wait_since_fence_});
}

void ProductsInFlight::report_use(const Warp& warp, unsigned lane, ByteState mark) const {
  const Group& group = groups_[Origins::group_in_flight(mark)];
  TensorFault fault{.reason = TensorFault::no_wait, .product = group.product, .wait = group.missed_by};
  if (group.missed_by != kNoSite)
    fault.reason = group.was_committed ? TensorFault::wait_leaves_it : TensorFault::not_committed;
  throw Fault(warp.place(lane), fault);
}

}  // namespace warpup::sim
