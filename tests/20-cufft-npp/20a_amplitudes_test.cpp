#include <ostream>

#include "transforms.hpp"

namespace warpup::harness {
namespace {

const Function<void(const float*, float*, int, int)> find_amplitudes(
    "void find_amplitudes(const float* signals, float* amplitudes, int n, int count)");

struct Batch {
  int n;
  int count;

  [[nodiscard]] std::size_t samples() const { return static_cast<std::size_t>(n) * count; }
  [[nodiscard]] std::size_t bins() const { return (n / 2) + 1; }
};

std::ostream& operator<<(std::ostream& out, const Batch& batch) {
  return out << "n = " << batch.n << ", count = " << batch.count;
}

std::string why_wrong(const Batch& batch, std::size_t index, double actual, double expected) {
  const std::size_t k = index % batch.bins();
  const bool is_own_mirror = SlowFourier(batch.n).copies(k) == 1;
  const auto is_times = [&](double factor) { return is_close(actual / factor, expected, kFftTolerance); };
  const std::string place = text("It is bin ", k, " of signal ", index / batch.bins(), ". ");
  if (is_times(batch.n) || is_times(batch.n / 2.0) || is_times(2.0 * batch.n))
    return place + "cuFFT does not normalise: a bin is a sum over all n samples, so divide it by n.";
  if (is_own_mirror && is_times(2))
    return place +
           "It is doubled, but it has no mirror image. That holds for bin 0, and for bin n / 2 if n is even.";
  if (!is_own_mirror && is_times(0.5)) {
    return place +
           "Half of its cosine is in the mirror image, bin n - k, which cuFFT does not store. So double it." +
           (k + 1 == batch.bins() ? " If n is odd, the last bin has a mirror image too." : "");
  }
  if (index >= batch.bins()) {
    return place +
           "The first signal is right. Is the plan's batch `count`? The spectra lie n / 2 + 1 bins apart, "
           "not n or n / 2, and k starts from 0 in each.";
  }
  return place +
         "An amplitude is the length of the complex number, sqrt(x * x + y * y), divided by n, and doubled "
         "if the bin has a mirror image.";
}

void check_batch(const Batch& batch) {
  describe_case(text(batch), batch.samples());
  const auto signals = device_input("signals", random_floats(batch.samples()));
  const auto amplitudes = device_output<float>("amplitudes", batch.bins() * batch.count);

  const auto run = run_answer([&] { find_amplitudes(signals, amplitudes, batch.n, batch.count); });

  const SlowFourier fourier(batch.n);
  std::vector<double> expected;
  for (std::size_t start = 0; start < batch.samples(); start += batch.n) {
    for (std::size_t k = 0; k < batch.bins(); ++k)
      expected.push_back(std::abs(fourier.bin(signals.given().subspan(start), 1, k)) * fourier.copies(k) /
                         batch.n);
  }
  expect_close(amplitudes, expected, kFftTolerance, {static_cast<std::size_t>(batch.count), batch.bins()},
               [&](std::size_t i) { return why_wrong(batch, i, amplitudes.values()[i], expected[i]); });
  expect_transforms(run, 1, batch.samples());
  expect_batched(run, 1);
}

class Amplitudes : public testing::TestWithParam<Batch> {};

TEST_P(Amplitudes, MatchTheDefinition) { check_batch(GetParam()); }

// With n = 2, doubling and not normalising look the same. So that case is larger than those which tell them
// apart.
INSTANTIATE_TEST_SUITE_P(
    Batches, Amplitudes,
    testing::ValuesIn(std::vector<Batch>{
        {8, 1}, {9, 1}, {6, 3}, {7, 4}, {2, 40}, {3, 33}, {1009, 2}, {2500, 1}, {120, 301}}));

// Too long for the definition, and for n * n in an int.
TEST(AmplitudesOfLongSignal, AreThoseOfItsCosines) {
  constexpr Batch kBatch{100'000, 1};
  describe_case(text(kBatch, ", a sum of cosines"), kBatch.samples());
  const SlowFourier fourier(kBatch.n);
  std::vector<double> expected(kBatch.bins());
  std::vector<float> samples(kBatch.samples());
  for (const std::size_t k : {0, 7, 31'001, 50'000}) {
    expected[k] = random_ints(1, 10, 25)[0] / 100.0;
    for (std::size_t t = 0; t < samples.size(); ++t)
      samples[t] += static_cast<float>(expected[k] * fourier.root(k, t).real());
  }
  const auto signals = device_input("signals", samples);
  const auto amplitudes = device_output<float>("amplitudes", kBatch.bins());

  run_answer([&] { find_amplitudes(signals, amplitudes, kBatch.n, kBatch.count); });

  expect_close(amplitudes, expected, kFftTolerance, {1, kBatch.bins()}, [](std::size_t /*index*/) {
    return "If shorter signals are right, look for a product such as n * n that overflows an int, or a "
           "grid that does not cover all bins.";
  });
}

TEST(AmplitudesFailure, ThrowsAndLeaksNothing) {
  SIMULATOR_ONLY();
  const auto signals = device_input("signals", random_floats(60));
  const auto amplitudes = device_output<float>("amplitudes", 33);

  expect_throws_when_cuda_fails([&] { find_amplitudes(signals, amplitudes, 20, 3); });
}

const Variations variations(check_batch, {10, 3}, {75, 41}, "amplitudes");

void call_with_zeros(const Batch& batch) {
  find_amplitudes(device_zeros<float>("signals", batch.samples()),
                  device_zeros<float>("amplitudes", batch.bins() * batch.count, Need::kAllWritten), batch.n,
                  batch.count);
}

TEST_LARGEST_SIZE(many_signals, "n = 1024, and counts up to 2^20") {
  call_at_growing_sizes(1 << 20, [](int count) { call_with_zeros({1 << 10, count}); });
}

TEST_LARGEST_SIZE(long_signals, "n up to 2^26, count = 16") {
  call_at_growing_sizes(1 << 26, [](int n) { call_with_zeros({n, 16}); });
}

}  // namespace
}  // namespace warpup::harness
