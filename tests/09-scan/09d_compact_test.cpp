#include <array>
#include <cstddef>

#include "filters.hpp"

namespace warpup::harness {
namespace {

const Compaction keep_above(
    "void keep_above(const int* in, int n, int threshold, int* out, int* count, void* workspace)");

std::size_t workspace_bytes(int n) { return (std::size_t{9} * n) + 4096; }

// Long enough for the budgets to tell a parallel answer from a serial one.
constexpr int kLong = (1 << 19) + 1027;

void check_filter(Filter filter) {
  describe_case(text(filter), filter.n);
  if (filter.is_trivial()) mark_trivial();
  const auto run = run_filter(keep_above, workspace_bytes(filter.n), filter);
  if (filter.n < kLong) return;
  expect_own_parallel_kernels(run, filter.n);
  expect_no_library_function(run);
  expect_at_most(run, &Counters::global_load_ideal_sectors, 8 * sectors_of(filter.n), "sectors read",
                 "One scan gives every element its position. No thread has to count for itself.",
                 "stream compaction with a scan");
}

class Compact : public testing::TestWithParam<Filter> {};

TEST_P(Compact, KeepsTheOrder) { check_filter(GetParam()); }

constexpr auto kFilters = std::to_array<Filter>({
    {0, 0},
    {1, -10},
    {33, 0},
    {256, -3},
    {257, -10},
    kCloseToThreshold,
    {1000, 9},
    {5000, 8},
    {70'001, -1},
    {kLong, 1000, kLargest},
});

INSTANTIATE_TEST_SUITE_P(Sizes, Compact, testing::ValuesIn(kFilters));

TEST(CompactOrder, DoesNotComeFromTheSchedule) {
  SIMULATOR_ONLY();
  const Filter filter{40'000, 0, kLargest};
  describe_case(text(filter, kScrambled));
  run_filter(keep_above, workspace_bytes(filter.n), filter,
             {.devices = usual_device() + ",multiprocessors=2", .block_order = "scrambled"});
}

class CompactFailure : public testing::TestWithParam<int> {};

TEST_P(CompactFailure, Throws) {
  SIMULATOR_ONLY();
  const int n = GetParam();
  const auto in = device_input("in", random_ints(n));
  const auto out = device_output<int>("out", n);
  const auto count = device_output<int>("count", 1);
  const auto workspace = workspace_of(workspace_bytes(n));
  expect_throws_when_cuda_fails([&] { keep_above(in, n, 0, out, count, workspace.data()); });
}

INSTANTIATE_TEST_SUITE_P(Sizes, CompactFailure, testing::Values(0, 1000));

const Variations variations(check_filter, {33, 0}, {20'001, -1});

TEST_LARGEST_SIZE(largest, "2^31 - 1 elements") {
  keep_above(device_zeros<int>("in", kLargestInt, Need::kAllRead), kLargestInt, -1,
             device_zeros<int>("out", kLargestInt), device_zeros<int>("count", 1),
             device_zeros<char>("workspace", workspace_bytes(kLargestInt)));
}

}  // namespace
}  // namespace warpup::harness
