#include <driver_types.h>

#include <algorithm>

#include "addition.hpp"
#include "harness/harness.hpp"
#include "harness/waits.hpp"

namespace warpup::harness {
namespace {

const Function<void(const float*, const float*, float*, int)> vector_add(
    "void vector_add(const float* a, const float* b, float* c, int n)");

// It takes a wrong last sum as well, since an answer may bring its sums back without a copy.
void explain_short_copy(const Run& run, const Array<float>& c, float last_sum) {
  const std::size_t needed = sizeof(float) * c.size();
  const auto copied = bytes_copied(run, "device-to-host");
  if (copied == 0 || copied >= needed || c.values().back() == last_sum) return;
  const auto copy = std::ranges::find(run.report.copies, "device-to-host", &sim::Copy::direction);
  add_finding({.kind = FindingKind::wrong_result,
               .title = text("only ", copied, " of the ", needed, " bytes of `c` were copied back"),
               .cause = "cudaMemcpy counts bytes, not elements.",
               .locations = {copy->location}});
}

void check_addition(int n) {
  describe_case(text("n = ", n));
  const auto a = host_input("a", random_floats(n));
  const auto b = host_input("b", random_floats(n));
  const auto c = host_output<float>("c", n);

  const auto run = run_answer([&] { vector_add(a, b, c, n); });

  if (n > 0) explain_short_copy(run, c, a.given().back() + b.given().back());
  expect_sums(a, b, c);
  if (n >= 1000) {
    expect_done_on_device(run, 2 * sizeof(float) * n, sizeof(float) * n);
    expect_parallel(run);
    expect_no_repeated_work(run, 2 * n);  // two passes over c are a fair design
  }
}

class VectorAdd : public SizedTest {};

TEST_P(VectorAdd, AddsEveryPair) { check_addition(GetParam()); }

INSTANTIATE_TEST_SUITE_P(Sizes, VectorAdd, usual_sizes());

TEST(VectorAddFailure, ThrowsAndLeaksNothing) {
  SIMULATOR_ONLY();
  const int n = 2000;
  const auto a = host_input("a", random_floats(n));
  const auto b = host_input("b", random_floats(n));
  const auto c = host_output<float>("c", n);
  const auto call = [&] { vector_add(a, b, c, n); };

  expect_throws_when_cuda_fails(call);
  expect_checks_its_wait(call);
}

const Variations variations(check_addition, 100, 9001, "c");

void add_zeros(int n) {
  vector_add(host_zeros<float>(n), host_zeros<float>(n), host_zeros<float>(n, Need::kAllWritten), n);
}

TEST_LARGEST_SIZE(largest, "2^30 elements") { add_zeros(kLongArray); }
TEST_LARGEST_SIZE(beyond_float, "2^29 + 1 elements") { add_zeros(kBeyondFloat); }

}  // namespace
}  // namespace warpup::harness
