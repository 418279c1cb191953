// Thread-block clusters: blocks that run together and reach each other's shared memory.
#pragma once

#include <optional>
#include <vector>

#include "sim/exec/signal.hpp"
#include "sim/ir/lanes.hpp"

namespace warpup::sim {

class Block;
class Warp;

// The block of that rank, with clusters and ranks both counted along x first.
std::uint64_t block_of_cluster(const Dim& grid, const Dim& cluster, std::uint64_t index, unsigned rank);

class Cluster {
 public:
  explicit Cluster(std::vector<Block*> blocks) : blocks_(std::move(blocks)) {}

  [[nodiscard]] const std::vector<Block*>& blocks() const { return blocks_; }  // by rank
  [[nodiscard]] unsigned rank_of(const Block& block) const;
  [[nodiscard]] bool has_ended() const;
  std::uint32_t new_signal_id() { return ++signals_; }

  // barrier.cluster. A thread that has exited counts as having arrived.
  void arrive(Warp& warp, LaneMask lanes);
  bool try_to_pass(Warp& warp, LaneMask lanes);
  [[nodiscard]] unsigned absent_threads() const;

  // All threads wait at mbarriers or at the barrier, or for others that do.
  [[noreturn]] void report_deadlock() const;

 private:
  std::vector<Block*> blocks_;
  Signal barrier_;
  std::uint32_t signals_ = 0;
};

// What a 32-bit address in the shared memory of another block stands for. Each array lies in the middle of a
// slot of its own, as the block's own arrays do.
struct RemoteAddress {
  static constexpr std::uint32_t kNoBlock = 127;  // as the array

  unsigned rank = 0;
  std::uint32_t array = 0;

  static std::optional<RemoteAddress> of(std::uint64_t address);

  // It is as aligned as the array's own address.
  [[nodiscard]] std::uint32_t start(std::uint64_t own_address) const;
};

}  // namespace warpup::sim
