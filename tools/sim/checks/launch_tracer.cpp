#include "sim/checks/launch_tracer.hpp"

#include <algorithm>

#include "sim/checks/access_costs.hpp"
#include "sim/exec/block.hpp"
#include "sim/text.hpp"

namespace warpup::sim {
namespace {

constexpr std::size_t kMostAccesses = 12;
constexpr std::size_t kMostSteps = 128;

}  // namespace

void LaunchTracer::note(unsigned warp, const Event& event) {
  // One more than is shown, to tell that there are more.
  if (warp < kTracedWarps && events_[warp].size() <= kMostSteps) events_[warp].push_back(event);
}

void LaunchTracer::note(const Warp& warp, const char* action, LaneMask lanes, LaneMask other_lanes) {
  if (warp.block().index() != 0) return;
  note(warp.index(), {barriers_, &warp.instruction(), warp.site(), action, lanes, other_lanes});
}

void LaunchTracer::barrier_passed(const Block& block, LaneMask warps, SiteId site) {
  if (block.index() != 0) return;
  for (const unsigned warp : each_lane(warps)) {
    note(warp, {barriers_, nullptr, site, "barrier", block.warps()[warp].live_lanes()});
  }
  ++barriers_;
}

void LaunchTracer::lanes_met(const Warp& warp, LaneMask lanes, Collective kind) {
  if (kind == Collective::matrix) return;
  const char* exchange = kind == Collective::shuffle ? "shuffle" : "vote";
  note(warp, kind == Collective::sync ? "warp sync" : exchange, lanes);
}

void LaunchTracer::multiplied(const Warp& warp, const TensorWork& work) {
  note(warp, work.is_warpgroup ? "wgmma" : "mma", kAllLanes);
}

void LaunchTracer::diverged(const Warp& warp) {
  const Instruction& branch = warp.instruction();
  const LaneMask holds = true_lanes(warp.registers[branch.guard]);
  const LaneMask jumping = branch.guard_negated ? ~holds : holds;
  LaneMask lanes = 0;
  for (const Path& path : warp.paths()) lanes |= path.next == &branch ? path.lanes : 0;
  note(warp, "branch", lanes & ~jumping, lanes & jumping);
}

void LaunchTracer::accessed(const Warp& warp, const Access& access) {
  if (access.kind == AccessKind::atomic) {
    note(warp, "atomic", access.lanes);
    return;
  }
  const bool stores = access.kind != AccessKind::load;
  note(warp, stores ? "store" : "load", access.lanes);

  const Buffer& buffer = *access.buffer;
  const bool shared = is_shared(buffer.memory);
  const Cost cost = shared ? shared_cost(access, warp.instruction()) : global_cost(access);
  TracedAccess& traced = accesses_[{warp.site(), stores, shared, buffer.name, buffer.allocated}];
  ++traced.requests;
  traced.total_cost += cost.actual;
  traced.total_ideal += cost.ideal;
  // Among equals, a full warp says more than the ragged end of an array.
  if (std::pair(cost.actual - cost.ideal, lane_count(access.lanes)) <=
      std::pair(traced.cost - traced.ideal, lane_count(traced.lanes))) {
    return;
  }
  traced.block = warp.block().index();
  traced.warp = warp.index();
  traced.lanes = access.lanes;
  traced.bytes = access.bytes;
  traced.moves_matrix_rows = warp.instruction().meaning.moves_matrix_rows;
  traced.offsets = access.offsets;
  traced.cost = cost.actual;
  traced.ideal = cost.ideal;
}

// The load of a cp.async has been seen as an access, and this is its store.
void LaunchTracer::transfer_started(const Warp& warp, const Transfer& transfer) {
  if (transfer.kind != Transfer::copy) return;
  const Span& first = transfer.writes.front();
  Access store{.buffer = first.buffer, .kind = AccessKind::store, .bytes = first.bytes, .offsets = {}};
  for (const Span& to : transfer.writes) {
    store.lanes |= to.buffer == first.buffer ? lane_bit(to.lane) : 0;
    store.offsets[to.lane] = to.offset;
  }
  accessed(warp, store);
}

void LaunchTracer::add_accesses(Trace& trace, const Places& places) const {
  for (const auto& [key, sample] : accesses_) {
    const auto& [site, stores, shared, name, allocated] = key;
    TracedAccess& access = trace.accesses.emplace_back(sample);
    access.place = places.of_site(site, {});
    access.stores = stores;
    access.shared = shared;
    access.buffer = name.empty() ? kUnnamedBuffer : text('`', name, '`');
    access.allocated = places.of_call(allocated, kAllocatedRole);
  }
  std::ranges::stable_sort(trace.accesses, std::greater(),
                           [](const TracedAccess& access) { return access.total_cost - access.total_ideal; });
  trace.accesses.resize(std::min(accesses_.size(), kMostAccesses));
  trace.accesses_left_out = accesses_.size() - trace.accesses.size();
}

// Warps run one after another here. This lines up what they did between the same two barriers.
void LaunchTracer::add_steps(Trace& trace, const Places& places) const {
  struct Line {
    Event first;
    TracedStep step;
  };
  std::vector<Line> lines;
  for (unsigned warp = 0; warp < kTracedWarps; ++warp) {
    auto next = lines.begin();
    for (const Event& event : events_[warp]) {
      auto line = std::find_if(next, lines.end(), [&](const Line& known) {
        return known.first.barriers_before == event.barriers_before &&
               known.first.instruction == event.instruction && known.first.site == event.site;
      });
      if (line == lines.end()) {
        line = lines.insert(next, {event, {.place = places.of_site(event.site, {}), .action = event.action}});
      }
      line->step.lanes[warp] = event.lanes;
      line->step.other_lanes[warp] = event.other_lanes;
      next = line + 1;
    }
  }
  std::ranges::stable_sort(lines, {}, [](const Line& line) {
    return std::pair(line.first.barriers_before, line.first.instruction == nullptr);
  });
  trace.has_more_steps = lines.size() > kMostSteps;
  lines.resize(std::min(lines.size(), kMostSteps));
  for (const Line& line : lines) trace.steps.push_back(line.step);
}

Trace LaunchTracer::trace(const Places& places) const {
  Trace trace;
  add_accesses(trace, places);
  add_steps(trace, places);
  return trace;
}

}  // namespace warpup::sim
