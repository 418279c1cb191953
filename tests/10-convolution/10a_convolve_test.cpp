#include "filtering.hpp"
#include "harness/harness.hpp"

namespace warpup::harness {
namespace {

const Function<void(const float*, float*, int, int, const float*, int)> convolve(
    "void convolve(const float* in, float* out, int width, int height, const float* weights, int radius)");

void filter(const Images& images) {
  convolve(images.in, images.out, images.job.width, images.job.height, images.weights, images.job.radius);
}

void check_filter(Filtering job) {
  describe_case(text(job));
  const Images images(job, Memory::kDevice);

  const auto run = run_answer([&] { filter(images); });

  expect_filtered(images);
  if (images.job == kMeasured) expect_parallel_filter(run, kMeasured);
}

class Convolve : public FilterTest {};

TEST_P(Convolve, FiltersEveryPixel) { check_filter(GetParam()); }

INSTANTIATE_TEST_SUITE_P(Sizes, Convolve, testing::ValuesIn(kAnyRadius));

TEST(ConvolveFailure, ThrowsAndLeaksNothing) {
  SIMULATOR_ONLY();
  const Images images({40, 20}, Memory::kDevice);

  expect_throws_when_cuda_fails([&] { filter(images); });
}

const Variations variations(check_filter, {5, 3, 1}, {130, 40, 2}, "out");

TEST_LARGEST_SIZE(largest, "an image of 32,768 by 32,768") {
  convolve(device_zeros<float>("in", kLongArray), device_zeros<float>("out", kLongArray, Need::kAllWritten),
           kLargestSide, kLargestSide, device_zeros<float>("weights", 15 * 15), 7);
}

}  // namespace
}  // namespace warpup::harness
