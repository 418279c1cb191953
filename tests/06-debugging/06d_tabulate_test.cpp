#include <vector>

#include "harness/harness.hpp"

namespace warpup::harness {
namespace {

const Function<void(const std::vector<unsigned>&, unsigned*, int)> tabulate(
    "void tabulate(const std::vector<unsigned>& coefficients, unsigned* values, int n)");

std::vector<unsigned> random_coefficients(int terms) {
  const std::vector<int> drawn = random_ints(terms);
  return {drawn.begin(), drawn.end()};
}

void expect_table(const Array<unsigned>& values, const std::vector<unsigned>& coefficients) {
  std::vector<unsigned> expected(values.size());
  for (unsigned x = 0; x < expected.size(); ++x) {
    for (const unsigned coefficient : coefficients) expected[x] = (expected[x] * x) + coefficient;
  }
  expect_equal(values, expected);
}

void check_table(int n) {
  describe_case(text("n = ", n));
  const std::vector<unsigned> coefficients = random_coefficients(1 + (n % 7));
  const auto values = host_output<unsigned>("values", n);

  // The simulator knows the size of a vector only if the child has made it.
  const auto run = run_answer([&] { tabulate(std::vector(coefficients), values, n); });

  expect_table(values, coefficients);
  if (n < 1000) return;
  expect_done_on_device(run, 0, sizeof(unsigned) * n);
  expect_parallel(run);
}

class Tabulate : public SizedTest {};

TEST_P(Tabulate, FillsTheTable) { check_table(GetParam()); }

INSTANTIATE_TEST_SUITE_P(Sizes, Tabulate, testing::Values(0, 1, 255, 256, 257, 1000, 70'001));

TEST(TabulateFailure, ThrowsAndLeaksNothing) {
  SIMULATOR_ONLY();
  const int n = 2000;
  const std::vector<unsigned> coefficients = random_coefficients(3);
  const auto values = host_output<unsigned>("values", n);
  expect_throws_when_cuda_fails([&] { tabulate(coefficients, values, n); });
}

const Variations variations(check_table, 10, 3001, "values");

void tabulate_many(int n) { tabulate({1, 2, 3}, host_zeros<unsigned>(n, Need::kAllWritten), n); }

TEST_LARGEST_SIZE(largest, "2^31 - 1 elements") { tabulate_many(kLargestInt); }
TEST_LARGEST_SIZE(beyond_float, "2^29 + 1 elements") { tabulate_many(kBeyondFloat); }

}  // namespace
}  // namespace warpup::harness
