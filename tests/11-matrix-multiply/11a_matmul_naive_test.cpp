#include "products.hpp"
#include "traffic.hpp"

namespace warpup::harness {
namespace {

const Matmul matmul_naive("void matmul_naive(const float* a, const float* b, float* c, int m, int n, int k)");

void check_product(Sizes sizes) {
  const auto run = run_product(matmul_naive, sizes);

  if (sizes != kWholeTiles) return;
  expect_sums_in_registers(run, sizes);
  // A warp that spans four rows of C fetches a sector for each of four floats of A, and is no worse for it.
  expect_coalesced(run, 3);
}

class Naive : public testing::TestWithParam<Sizes> {};

TEST_P(Naive, Multiplies) { check_product(GetParam()); }

INSTANTIATE_TEST_SUITE_P(Sizes, Naive, product_sizes());

TEST(NaiveFailure, Throws) {
  SIMULATOR_ONLY();
  expect_throws_when_launch_fails(matmul_naive);
}

const Variations variations(check_product, {2, 3, 5}, {131, 133, 17}, "c");

TEST_LARGEST_SIZE(largest, "matrices of 32,768 by 32,768") { multiply_largest(matmul_naive, 0); }
TEST_LARGEST_SIZE(ragged, "matrices of 32,767 by 32,767") { multiply_largest(matmul_naive, 1); }

}  // namespace
}  // namespace warpup::harness
