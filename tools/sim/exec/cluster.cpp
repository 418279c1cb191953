#include "sim/exec/cluster.hpp"

#include <algorithm>

#include "sim/exec/grid.hpp"

namespace warpup::sim {
namespace {

constexpr int kRemoteBit = 31;
constexpr int kRankShift = 27;
constexpr int kArrayShift = 20;
constexpr std::uint32_t kRanks = 16;

}  // namespace

std::uint64_t block_of_cluster(const Dim& grid, const Dim& cluster, std::uint64_t index, unsigned rank) {
  const Dim corner = unflatten(index, {grid[0] / cluster[0], grid[1] / cluster[1], grid[2] / cluster[2]});
  const Dim inside = unflatten(rank, cluster);
  std::uint64_t block = 0;
  for (unsigned axis = 3; axis-- > 0;)
    block = (block * grid[axis]) + (std::uint64_t{corner[axis]} * cluster[axis]) + inside[axis];
  return block;
}

unsigned Cluster::rank_of(const Block& block) const {
  return static_cast<unsigned>(std::ranges::find(blocks_, &block) - blocks_.begin());
}

bool Cluster::has_ended() const {
  return std::ranges::all_of(blocks_, [](const Block* block) { return block->live_warps() == 0; });
}

void Cluster::arrive(Warp& warp, LaneMask lanes) {
  notify_arrival(warp, lanes, barrier_);
  warp.async.at_cluster_barrier |= lanes;
  warp.async.owe_cluster_wait |= lanes;
}

unsigned Cluster::absent_threads() const {
  unsigned absent = 0;
  for (const Block* block : blocks_) {
    for (const Warp& warp : block->warps())
      absent += lane_count(warp.live_lanes() & ~warp.async.at_cluster_barrier);
  }
  return absent;
}

bool Cluster::try_to_pass(Warp& warp, LaneMask lanes) {
  if ((lanes & ~warp.async.owe_cluster_wait) != 0) return false;
  if ((lanes & warp.async.at_cluster_barrier) != 0) {
    if (absent_threads() != 0) return false;
    ++barrier_.phase;
    for (Block* block : blocks_) {
      for (Warp& member : block->warps()) member.async.at_cluster_barrier = 0;
    }
  }
  warp.async.owe_cluster_wait &= ~lanes;
  for (Observer* observer : warp.grid().observers()) observer->saw_phase_end(warp, lanes, barrier_);
  warp.grid().note_progress();
  return true;
}

std::optional<RemoteAddress> RemoteAddress::of(std::uint64_t address) {
  if (address >> kRemoteBit != 1) return std::nullopt;
  return RemoteAddress{.rank = static_cast<unsigned>((address >> kRankShift) % kRanks),
                       .array = static_cast<std::uint32_t>((address >> kArrayShift) % (kNoBlock + 1))};
}

std::uint32_t RemoteAddress::start(std::uint64_t own_address) const {
  constexpr std::uint32_t kWidestAlignment = 1024;
  return (1U << kRemoteBit) + (rank % kRanks << kRankShift) + (array << kArrayShift) +
         (1U << (kArrayShift - 1)) + static_cast<std::uint32_t>(own_address % kWidestAlignment);
}

}  // namespace warpup::sim
