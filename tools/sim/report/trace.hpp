// Samples of what a launch's warps did, to draw. Plain data, like a Report.
#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include "sim/report/report.hpp"

namespace warpup::sim {

// All loads or all stores of one buffer by one line, and the most wasteful request among them.
// Costs are sectors of global memory, or wavefronts of shared memory.
struct TracedAccess {
  Location place;  // line 0 in a library's kernel
  bool shared = false;
  bool stores = false;
  std::string buffer;  // quoted, or kUnnamedBuffer
  Location allocated;
  std::uint64_t requests = 0;
  std::uint64_t total_cost = 0;
  std::uint64_t total_ideal = 0;

  std::uint64_t block = 0;
  std::uint32_t warp = 0;
  std::uint32_t lanes = 0;                  // one bit for each active lane
  std::uint32_t bytes = 0;                  // for each lane
  std::array<std::uint64_t, 32> offsets{};  // from the start of the buffer
  bool moves_matrix_rows = false;           // ldmatrix or stmatrix
  std::uint32_t cost = 0;
  std::uint32_t ideal = 0;
};

inline constexpr unsigned kTracedWarps = 8;

// One instruction of the first block, and the lanes that ran it in each of the first warps.
struct TracedStep {
  Location place;
  std::string action;  // "load", "store", "atomic", "shuffle", "vote", "warp sync", "mma", "wgmma", "branch"
                       // or "barrier"
  std::array<std::uint32_t, kTracedWarps> lanes{};
  std::array<std::uint32_t, kTracedWarps> other_lanes{};  // that went the other way at a branch
};

struct Trace {
  std::uint64_t launch = 0;  // its position in Report::launches
  Location launched;
  std::vector<TracedAccess> accesses;
  std::uint64_t accesses_left_out = 0;  // they waste no more than those above
  std::vector<TracedStep> steps;
  bool has_more_steps = false;
};

void write_trace(std::ostream& out, const Trace& trace);

// Stops at a trace that is cut short or of another version.
std::vector<Trace> read_traces(std::istream& in);

// Sectors and wavefronts beyond the ideal.
inline std::uint64_t waste_of(const Counters& counters) {
  return counters.global_load_sectors - counters.global_load_ideal_sectors + counters.global_store_sectors -
         counters.global_store_ideal_sectors + counters.shared_load_bank_conflicts +
         counters.shared_store_bank_conflicts;
}

// Launches that need only one trace between them.
inline bool are_alike(const Launch& one, const Launch& other) {
  return one.kernel == other.kernel && one.grid == other.grid && one.block == other.block &&
         one.counters == other.counters;
}

}  // namespace warpup::sim
