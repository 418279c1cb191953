#include <array>
#include <cstdint>

#include "filters.hpp"

namespace warpup::harness {
namespace {

const Compaction keep_above_in_one_pass(
    "void keep_above_in_one_pass(const int* in, int n, int threshold, int* out, int* count, void* "
    "workspace)");

Run run_one_pass(Filter filter, const Setting& setting = {}) {
  return run_filter(keep_above_in_one_pass, scan_workspace_bytes(filter.n), filter, setting);
}

// Long enough for the budgets to tell a parallel answer from a serial one.
constexpr int kLong = (1 << 19) + 1027;

void expect_one_pass(const Run& run, int n) {
  const char* cause = "Keep the tile on the chip while its block finds out how many elements come before it.";
  expect_own_parallel_kernels(run, n);
  expect_no_library_function(run);
  // The margins are for the statuses of even the smallest tiles. Half of the elements are kept.
  expect_at_most(run, &Counters::global_load_ideal_sectors, sectors_of(n) * 7 / 4, "sectors read", cause,
                 "decoupled look-back");
  expect_at_most(run, &Counters::global_store_bytes, 3ULL * n, "bytes written", cause, "decoupled look-back");
  expect_copies_at_most(run, "device-to-device", n, cause, "decoupled look-back");
  // Kept elements start anywhere in a sector.
  expect_coalesced(run, 2);
  expect_coalesced_stores(
      run, 2,
      "If each thread writes its own run of kept elements, the lanes of one store lie far "
      "apart. Let neighbouring lanes write neighbouring elements: rank them with a ballot, "
      "or gather them in shared memory first.");
}

void check_filter(Filter filter) {
  describe_case(text(filter), filter.n);
  if (filter.is_trivial()) mark_trivial();
  const auto run = run_one_pass(filter);
  if (filter.n >= kLong) expect_one_pass(run, filter.n);
}

class CompactInOnePass : public testing::TestWithParam<Filter> {};

TEST_P(CompactInOnePass, KeepsTheOrder) { check_filter(GetParam()); }

constexpr auto kFilters = std::to_array<Filter>({
    {0, 0},
    {1, -10},
    {33, 0},
    {40, -kLargest - 1},  // nothing is below it, to pad a tile with
    {41, kLargest},
    {257, -10},
    kCloseToThreshold,
    {1000, 9},
    {5000, 8},
    {45'056, -3},  // whole tiles of many likely lengths
    {70'001, -10},
    {kLong, 1000, kLargest},
});

INSTANTIATE_TEST_SUITE_P(Sizes, CompactInOnePass, testing::ValuesIn(kFilters));

class ScrambledCompaction : public testing::TestWithParam<int> {};

TEST_P(ScrambledCompaction, KeepsTheOrder) {
  SIMULATOR_ONLY();
  const int multiprocessors = GetParam();
  const Filter filter{multiprocessors == 1 ? 200'003 : kManyTiles, 0, kLargest};
  describe_case(text(filter, kScrambled));
  run_one_pass(filter, {.devices = text(usual_device(), ",multiprocessors=", multiprocessors),
                        .block_order = "scrambled"});
}

// More blocks than fit at once, and then more unfinished tiles than a warp has lanes.
INSTANTIATE_TEST_SUITE_P(Devices, ScrambledCompaction, testing::Values(1, 40));

TEST(CompactionChain, NoTileWaitsForALookBack) {
  SIMULATOR_ONLY();
  const Filter filter{300'000, 0};
  describe_case(text(filter, ", with one tile held up in its look-back"));
  expect_no_chain(run_one_pass(filter, {.block_order = "stalled"}));
}

TEST(CompactionFailure, Throws) {
  SIMULATOR_ONLY();
  constexpr int kCount = 1000;
  const auto in = device_input("in", random_ints(kCount));
  const auto out = device_output<int>("out", kCount);
  const auto count = device_output<int>("count", 1);
  const auto workspace = workspace_of(scan_workspace_bytes(kCount));
  expect_throws_when_cuda_fails([&] { keep_above_in_one_pass(in, kCount, 0, out, count, workspace.data()); });
}

const Technique technique("a single pass with decoupled look-back", reads_once_and_looks_back);

const Variations variations(check_filter, {33, 0}, {50'001, -1});

TEST_LARGEST_SIZE(largest, "2^31 - 1 elements") {
  keep_above_in_one_pass(device_zeros<int>("in", kLargestInt, Need::kAllRead), kLargestInt, -1,
                         device_zeros<int>("out", kLargestInt), device_zeros<int>("count", 1),
                         device_zeros<char>("workspace", scan_workspace_bytes(kLargestInt)));
}

}  // namespace
}  // namespace warpup::harness
