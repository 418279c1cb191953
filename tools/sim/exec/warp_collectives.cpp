// Waiting for the lanes that a shuffle, vote, match or __syncwarp names in its mask, or for the whole warp.
#include <algorithm>

#include "sim/exec/grid.hpp"
#include "sim/exec/unset_values.hpp"
#include "sim/exec/warp.hpp"

namespace warpup::sim {

void Warp::arrive_at_collective(Path& path) {
  const Instruction& instruction = *path.next;
  require_set(*this, instruction.member_mask, path.lanes, UnsetUse::branch);
  const Row& masks = registers[instruction.member_mask];
  const LaneMask unnamed =
      path.lanes & lanes_where([&](unsigned lane) { return (masks[lane] & kLaneBits[lane]) == 0; });
  if (unnamed != 0) {
    const unsigned lane = first_lane(unnamed);
    throw Fault(place(lane), WarpMaskFault{.mask = masks[lane], .missing = 0, .other = std::nullopt});
  }

  const Register value = instruction.sources[0];
  for (unsigned part = 0; part < value.rows(); ++part) {
    assign(exchange.values[part], registers[value.part(part)], path.lanes);
  }
  for (const unsigned lane : each_lane(path.lanes)) {
    exchange.masks[lane] = masks[lane];
    exchange.operations[lane] = instruction.act;
  }
  const LaneMask unset = registers.unset_lanes(value) & path.lanes;
  exchange.unset_lanes = (exchange.unset_lanes & ~path.lanes) | unset;
  for (const unsigned lane : each_lane(unset)) exchange.unset[lane] = registers.unset_bits(value, lane);

  path.state = Path::at_collective;
  complete_collectives();
}

void Warp::complete_collectives() {
  LaneMask waiting = 0;
  for (const Path& path : paths_) waiting |= path.state == Path::at_collective ? path.lanes : 0;

  // Lanes meet when all that the mask names and that have not exited wait with the same mask and operation.
  LaneMask complete = 0;
  while (waiting != 0) {
    const unsigned first = first_lane(waiting);
    const LaneMask group = waiting & lanes_where([&](unsigned lane) {
                             return exchange.masks[lane] == exchange.masks[first] &&
                                    exchange.operations[lane] == exchange.operations[first];
                           });
    waiting &= ~group;
    if (group != (exchange.masks[first] & live_)) continue;
    complete |= group;
    convergence.unite(group);
    const Path& waiter =
        *std::ranges::find_if(paths_, [&](const Path& path) { return has_lane(path.lanes, first); });
    const LaneMask mask = exchange.masks[first];
    if (const auto strays = block_.detours().find_strays(*this, waiter, *this, mask)) {
      throw Fault(place(waiter),
                  WarpMaskFault{.mask = mask,
                                .missing = strays->lanes,
                                .other = Absentee{.place = strays->place, .went_round = true}});
    }
    select(waiter);
    for (Observer* observer : grid_.observers()) {
      observer->lanes_met(*this, group, static_cast<Collective>(instruction_->detail));
    }
  }

  // Backwards, because a split adds a path at the end.
  for (std::size_t i = paths_.size(); i-- > 0;) {
    const LaneMask lanes = paths_[i].lanes & complete;
    if (lanes == 0) continue;
    Path& path = split(paths_[i], lanes);
    select(path);
    instruction_->act(*this, *instruction_, lanes);
    grid_.non_finite().acted(*this, *instruction_, lanes);
    path.state = Path::ready;
    ++path.next;
  }
}

LaneMask Warp::lanes_waiting_with(const Path& path) const {
  LaneMask lanes = 0;
  for (const Path& other : paths_) {
    const bool shares_rows = other.frame->first_row == path.frame->first_row;
    if (other.state == Path::at_warp_wide && other.next == path.next && shares_rows) lanes |= other.lanes;
  }
  return lanes;
}

// If some lanes never come, the block gets stuck and says so.
void Warp::arrive_at_warp_wide(Path& path) {
  path.state = Path::at_warp_wide;
  if (lanes_waiting_with(path) != kAllLanes) return;
  convergence.unite_all();
  instruction_->act(*this, *instruction_, kAllLanes);
  if (block_.has_cluster()) {
    for (Observer* observer : grid_.observers()) observer->ran_warp_wide(*this);
  }
  grid_.non_finite().acted(*this, *instruction_, kAllLanes);
  for (Path& waiting : paths_) {
    waiting.state = Path::ready;
    waiting.next = instruction_ + 1;
  }
}

}  // namespace warpup::sim
