#include "harness/harness.hpp"
#include "whole_sums.hpp"

namespace warpup::harness {
namespace {

const SumFunction reduce_sum("void reduce_sum(const float* in, float* out, int n)");

void check_sum(int n) {
  describe_case(text("n = ", n));
  const auto run = run_reduction(reduce_sum, Values::kExact, n);
  // Below this, a grid that is sized for the GPU may have more threads than there are elements.
  if (n > 1 << 20) expect_parallel_reduction(run, n);
}

class ReduceSum : public SizedTest {};

TEST_P(ReduceSum, CountsEveryElementOnce) { check_sum(GetParam()); }

INSTANTIATE_TEST_SUITE_P(Sizes, ReduceSum, usual_sizes());

// Where a tree's halves stop being even, and where two elements a thread fill a block.
INSTANTIATE_TEST_SUITE_P(MoreSizes, ReduceSum, testing::Values(3, 7, 513, 2049));

TEST(ReduceSumPrecision, SumsFractions) { check_fractions(reduce_sum); }

class ReduceSumFailure : public testing::TestWithParam<int> {};

TEST_P(ReduceSumFailure, ThrowsAndLeaksNothing) {
  SIMULATOR_ONLY();
  check_failing_calls(reduce_sum, GetParam());
}

// An empty array often takes a path of its own.
INSTANTIATE_TEST_SUITE_P(Sizes, ReduceSumFailure, testing::Values(0, 5000));

const Variations variations(check_sum, 700, 150'001);

void sum_zeros(int n) {
  reduce_sum(device_zeros<float>("in", n, Need::kAllCombined), device_zeros<float>("out", 1), n);
}

TEST_LARGEST_SIZE(largest, "2^30 elements") { sum_zeros(kLongArray); }
TEST_LARGEST_SIZE(beyond_float, "2^29 + 1 elements") { sum_zeros(kBeyondFloat); }

}  // namespace
}  // namespace warpup::harness
