#include <ostream>

#include "transforms.hpp"

namespace warpup::harness {
namespace {

const Function<void(float*, int, int, int)> low_pass(
    "void low_pass(float* samples, int n, int channels, int highest)");

struct Recording {
  int n;
  int channels;
  int highest;

  [[nodiscard]] std::size_t samples() const { return static_cast<std::size_t>(n) * channels; }
};

std::ostream& operator<<(std::ostream& out, const Recording& job) {
  return out << "n = " << job.n << ", channels = " << job.channels << ", highest = " << job.highest;
}

std::vector<double> low_passed(std::span<const float> samples, const Recording& job, int highest,
                               bool is_interleaved = true) {
  const SlowFourier fourier(job.n);
  const std::size_t stride = is_interleaved ? job.channels : 1;
  const std::size_t distance = is_interleaved ? 1 : job.n;
  std::vector<double> result(samples.size());
  for (std::size_t start = 0; start < job.channels * distance; start += distance) {
    for (int k = 0; k <= std::min(highest, job.n / 2); ++k) {
      const std::complex<double> bin =
          fourier.bin(samples.subspan(start), stride, k) * (fourier.copies(k) / job.n);
      for (int t = 0; t < job.n; ++t)
        result[start + (t * stride)] += (bin * std::conj(fourier.root(k, t))).real();
    }
  }
  return result;
}

std::string why_wrong(const Array<float>& samples, const Recording& job) {
  const auto is = [&](int highest, double factor, bool is_interleaved = true) {
    return is_scaled(samples.values(), low_passed(samples.given(), job, highest, is_interleaved), factor,
                     kFftTolerance);
  };
  const int bins = (job.n / 2) + 1;
  if (std::ranges::equal(samples.values(), samples.given()))
    return "The samples are unchanged. The inverse transform has to write them.";
  if (is(job.highest, job.n))
    return "Every sample is n times too large. cuFFT does not normalise, so a transform and its inverse "
           "multiply by n.";
  if (is(job.highest, 1.0 * job.n / bins) || is(job.highest, 1.0 / job.channels) ||
      is(job.highest, 1.0 / job.n))
    return "Every sample is off by the same factor. Divide by n, the length of one real signal, and only "
           "once.";
  if (is(job.highest - 1, 1)) return "That is the result without bin `highest`, which must stay too.";
  if (is(job.highest + 1, 1))
    return "That is the result with one bin too many. Bin k makes k cycles, and bin 0 is the mean.";
  if (is(job.highest, 1, false)) {
    return "That is the result if the channels lay one after the other. They are interleaved: the stride is "
           "`channels` "
           "and the distance 1. cuFFT ignores both if the embed pointers are null.";
  }
  if (job.channels > 1) {
    return "Check the layouts. Do the forward plan's output, your kernel and the inverse plan's input agree "
           "on where "
           "bin k of channel c lies? Is the inverse plan's output interleaved?";
  }
  return "Both plans have the length n, though a spectrum has n / 2 + 1 bins. Scale both parts of each bin, "
         "x and y.";
}

void check_recording(const Recording& job) {
  describe_case(text(job), job.samples());
  if (job.highest == job.n / 2) mark_trivial();
  const auto samples = device_in_out("samples", random_floats(job.samples()));

  const auto run = run_answer([&] { low_pass(samples, job.n, job.channels, job.highest); });

  expect_close(samples, low_passed(samples.given(), job, job.highest), kFftTolerance,
               {static_cast<std::size_t>(job.n), static_cast<std::size_t>(job.channels)},
               [&](std::size_t /*index*/) { return why_wrong(samples, job); });
  // To keep everything, or only the mean, takes no transform.
  if (job.highest == 0 || job.highest == job.n / 2) return;
  expect_transforms(run, 2, job.samples());
  expect_batched(run, 2);
}

class LowPass : public testing::TestWithParam<Recording> {};

TEST_P(LowPass, KeepsOnlyTheSlowWaves) { check_recording(GetParam()); }

INSTANTIATE_TEST_SUITE_P(Recordings, LowPass,
                         testing::ValuesIn(std::vector<Recording>{{8, 1, 2},
                                                                  {9, 1, 3},
                                                                  {8, 3, 1},
                                                                  {7, 4, 2},
                                                                  {10, 3, 5},
                                                                  {11, 3, 5},
                                                                  {2, 20, 0},
                                                                  {1009, 2, 300},
                                                                  {2500, 1, 1100},
                                                                  {120, 301, 17}}));

TEST(LowPassFailure, ThrowsAndLeaksNothing) {
  SIMULATOR_ONLY();
  const auto samples = device_in_out("samples", random_floats(60));

  expect_throws_when_cuda_fails([&] { low_pass(samples, 20, 3, 4); });
}

const Variations variations(check_recording, {10, 3, 2}, {75, 41, 9}, "samples");

// The kept bins and the cleared ones both grow with n.
void call_with_zeros(int n, int channels) {
  low_pass(device_zeros<float>("samples", static_cast<std::uint64_t>(n) * channels), n, channels, n / 4);
}

TEST_LARGEST_SIZE(many_channels, "n = 1024, and up to 2^18 channels") {
  call_at_growing_sizes(1 << 18, [](int channels) { call_with_zeros(1 << 10, channels); });
}

TEST_LARGEST_SIZE(long_channels, "n up to 2^26, channels = 4") {
  call_at_growing_sizes(1 << 26, [](int n) { call_with_zeros(n, 4); });
}

}  // namespace
}  // namespace warpup::harness
