#include <cuda_runtime_api.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "harness/child.hpp"
#include "harness/harness.hpp"

namespace warpup::harness {
namespace {

using Byte = std::uint8_t;

const Function<int(const Byte*, int, Byte*, int, int, int, float, cudaStream_t)> find_edges(
    "int find_edges(const std::uint8_t* rgb, int rgb_step, std::uint8_t* mask, int mask_step, int width, int "
    "height, "
    "float threshold, cudaStream_t stream)");

struct Picture {
  int width;
  int height;
  int gap;  // the bytes between two rows of the mask; the picture has twice as many

  [[nodiscard]] int rgb_step() const { return (3 * width) + (2 * gap); }
  [[nodiscard]] int mask_step() const { return width + gap; }
  [[nodiscard]] std::size_t pixels() const { return static_cast<std::size_t>(width) * height; }
};

std::ostream& operator<<(std::ostream& out, const Picture& picture) {
  return out << "width " << picture.width << ", height " << picture.height << ", rgb_step "
             << picture.rgb_step() << ", mask_step " << picture.mask_step();
}

constexpr Byte kUntouched = 0x5a;

// The right pipeline, and the usual wrong ones.
enum class Pipeline : std::uint8_t {
  kRight,
  kNoBlur,
  kCornerAnchor,
  kAtLeast,
  kLength,
  kSigned,
  kOneGradientTwice
};

// The sum of the gradients' magnitudes, or what a wrong pipeline has in its place.
std::vector<float> strengths(std::span<const Byte> rgb, const Picture& picture, Pipeline pipeline) {
  const int width = picture.width;
  const auto each_pixel = [&](const auto& value_at) {
    std::vector<float> image(picture.pixels());
    for (int i = 0; i < width * picture.height; ++i) image[i] = value_at(i % width, i / width);
    return image;
  };
  const auto at = [&](const std::vector<float>& image, int x, int y) {
    return image[(std::clamp(y, 0, picture.height - 1) * width) + std::clamp(x, 0, width - 1)];
  };
  const std::vector<float> grey = each_pixel([&](int x, int y) {
    const auto channel = [&](int c) {
      return static_cast<float>(rgb[(y * picture.rgb_step()) + (3 * x) + c]);
    };
    return std::floor(std::fma(0.114F, channel(2), std::fma(0.299F, channel(0), 0.587F * channel(1))) + 0.5F);
  });
  const int anchor = pipeline == Pipeline::kCornerAnchor ? 0 : 1;
  const std::vector<float> blurred = each_pixel([&](int x, int y) {
    float sum = 0;
    for (int i = 0; i < 9; ++i) sum += at(grey, x + (i % 3) - anchor, y + (i / 3) - anchor);
    return pipeline == Pipeline::kNoBlur ? at(grey, x, y) : std::floor(sum / 9);
  });
  return each_pixel([&](int x, int y) {
    float gx = 0;
    float gy = 0;
    for (int d = -1; d <= 1; ++d) {
      const auto weight = static_cast<float>(2 - std::abs(d));
      gx += weight * (at(blurred, x + 1, y + d) - at(blurred, x - 1, y + d));
      gy += weight * (at(blurred, x + d, y + 1) - at(blurred, x + d, y - 1));
    }
    if (pipeline == Pipeline::kLength) return std::hypot(gx, gy);
    if (pipeline == Pipeline::kSigned) return gx + gy;
    if (pipeline == Pipeline::kOneGradientTwice) return 2 * std::abs(gy);
    return std::abs(gx) + std::abs(gy) + (pipeline == Pipeline::kAtLeast ? 0.5F : 0.0F);
  });
}

std::vector<Byte> random_bytes(std::size_t count) {
  const std::vector<int> values = random_ints(count, 0, 255);
  return {values.begin(), values.end()};
}

class EdgeCase {
 public:
  explicit EdgeCase(const Picture& picture)
      : picture_(picture),
        // A strength is always even, so some pixels have exactly this one.
        threshold_(2.0F * static_cast<float>(random_ints(1, 35, 45)[0])),
        source_(
            device_input("the caller's picture",
                         random_bytes(((picture.height - 1) * picture.rgb_step()) + (3 * picture.width)))),
        rgb_(device_output<Byte>("rgb", source_.size())),
        mask_(device_in_out("mask", std::vector<Byte>(picture.height * picture.mask_step(), kUntouched))) {}

  // Inside run_answer(). The picture arrives in a stream that the default stream does not wait for.
  [[nodiscard]] int call() const {
    cudaStream_t stream = nullptr;
    {
      const Unrecorded unrecorded;
      check_cuda(BACKEND(cudaDeviceSynchronize)());
      check_cuda(BACKEND(cudaStreamCreateWithFlags)(&stream, cudaStreamNonBlocking));
      check_cuda(BACKEND(cudaMemcpyAsync)(rgb_, source_, rgb_.size(), cudaMemcpyDeviceToDevice, stream));
    }
    const auto destroy = [](cudaStream_t done) {
      const Unrecorded unrecorded;
      BACKEND(cudaStreamDestroy)(done);
    };
    const std::unique_ptr<CUstream_st, decltype(destroy)> owner(stream);
    return find_edges(rgb_, picture_.rgb_step(), mask_, picture_.mask_step(), picture_.width, picture_.height,
                      threshold_, stream);
  }

  void expect_edges(int count) const {
    const std::vector<Byte> expected = mask_of(Pipeline::kRight);
    const auto edges = static_cast<int>(std::ranges::count(expected, 255));
    if (!expect_mask(expected)) return;
    expect_result(std::ranges::equal(rgb_.values(), source_.given()), "the answer changed its input `rgb`");
    expect_result(count == edges,
                  text("find_edges returned ", count, ", but the mask has ", edges, " edge pixels"), "",
                  count == 255 * edges
                      ? "Each edge pixel adds 255 to the sum."
                      : "The mask is right. nppiSum needs the mask's own step, and writes a double. Does the "
                        "host wait for the stream before it uses that?");
  }

 private:
  [[nodiscard]] std::vector<Byte> mask_of(Pipeline pipeline) const {
    std::vector<Byte> mask(mask_.size(), kUntouched);
    for (int i = 0; const float strength : strengths(source_.given(), picture_, pipeline)) {
      mask[(i / picture_.width * picture_.mask_step()) + (i % picture_.width)] =
          strength > threshold_ ? 255 : 0;
      ++i;
    }
    return mask;
  }

  [[nodiscard]] std::string why_wrong(int x, int y, Byte actual) const {
    const auto is = [&](Pipeline pipeline) { return std::ranges::equal(mask_.values(), mask_of(pipeline)); };
    if (x >= picture_.width)
      return "That byte lies between two rows. Row y of the mask starts at y * mask_step.";
    if (actual == kUntouched)
      return "Nothing wrote it. Does the grid cover the image? Row y starts at y * mask_step.";
    if (actual != 0 && actual != 255) return "The mask holds only 0 and 255.";
    if (is(Pipeline::kAtLeast))
      return "Its strength equals the threshold, and an edge must be stronger than that.";
    if (is(Pipeline::kCornerAnchor))
      return "That is the result with the box's anchor at its corner, which shifts the image. A centred 3 by "
             "3 box has its anchor at {1, 1}.";
    if (is(Pipeline::kNoBlur))
      return "That is the result without the blur. Does step 3 convert the blurred image?";
    if (is(Pipeline::kLength))
      return "That is the result for the gradient's length. Add the two absolute values instead.";
    if (is(Pipeline::kSigned))
      return "That is the result if the gradients keep their signs. Add their absolute values.";
    if (is(Pipeline::kOneGradientTwice))
      return "That is the result if both gradients come from SobelHoriz. One needs SobelVert.";
    return text(y > 0 ? "The first row is right. " : "",
                "Does each image go with its own step, in bytes? Only ",
                "the caller knows rgb_step. An NppiSize is the width and then the height.");
  }

  [[nodiscard]] bool expect_mask(const std::vector<Byte>& expected) const {
    const std::span<const Byte> actual = mask_.values();
    const auto first = static_cast<int>(std::ranges::mismatch(actual, expected).in1 - actual.begin());
    if (first == std::ssize(actual)) return true;
    const int x = first % picture_.mask_step();
    const int y = first / picture_.mask_step();
    const auto size = [](int number) { return static_cast<std::size_t>(number); };
    show_wrong_elements({size(picture_.height), size(picture_.mask_step())},
                        [&](std::size_t i) { return actual[i] == expected[i]; });
    return expect_result(false,
                         text("the mask at x = ", x, ", y = ", y, " is ", int{actual[first]},
                              ", but should be ", int{expected[first]}),
                         text("The threshold is ", threshold_, ", and the mask starts with ", int{kUntouched},
                              " in every byte."),
                         why_wrong(x, y, actual[first]));
  }

  Picture picture_;
  float threshold_;
  Array<Byte> source_;
  Array<Byte> rgb_;
  Array<Byte> mask_;
};

void expect_npp_steps(const Run& run) {
  std::string missing;
  int used = 0;
  for (const char* step :
       {"nppiSum_", "nppiFilterSobelVert", "nppiFilterSobelHoriz", "nppiFilterBox", "nppiRGBToGray"}) {
    const bool is_called =
        std::ranges::any_of(run.report.calls, [&](const auto& call) { return call.first.starts_with(step); });
    used += is_called ? 1 : 0;
    if (!is_called) missing = step;
  }
  note_worker(used > 0 || total(run).global_load_bytes > 0);
  skips_technique_if(used == 0);
  expect_technique(missing.empty(), text("the pipeline has no call of ", missing, "..."),
                   "This exercise is about leaving the standard steps to NPP, and writing a kernel only for "
                   "what it lacks.");
  expect_copies_at_most(run, "device-to-host", 64, "Only the count has to reach the host.");
}

void check_picture(const Picture& picture) {
  describe_case(text(picture), picture.pixels());
  if (picture.pixels() == 1) mark_trivial();
  const EdgeCase one(picture);

  const auto run = run_answer([&] { return one.call(); });

  one.expect_edges(run.value);
  expect_npp_steps(run);
  if (picture.pixels() < 10'000) return;
  expect_parallel(run, 256);
  expect_coalesced(run, 2.0);
}

class FindEdges : public testing::TestWithParam<Picture> {};

TEST_P(FindEdges, MarksAndCountsThem) { check_picture(GetParam()); }

// The float images of the wide ones have another step than the byte images.
INSTANTIATE_TEST_SUITE_P(
    Pictures, FindEdges,
    testing::ValuesIn(std::vector<Picture>{
        {16, 10, 4}, {1, 1, 0}, {33, 17, 0}, {2, 300, 1}, {1100, 3, 7}, {300, 130, 20}}));

TEST(FindEdgesFailure, ThrowsAndLeaksNothing) {
  SIMULATOR_ONLY();
  describe_case("calls that fail", 2000);
  const EdgeCase one({16, 10, 4});

  expect_throws_when_cuda_fails([&] { static_cast<void>(one.call()); });
}

// Just enough edge pixels for their sum to pass 2^31.
TEST(FindEdgesCount, IsRightBeyondAnIntsSum) {
  constexpr Picture kPicture{4096, 2057, 0};
  constexpr int kPixels = kPicture.width * kPicture.height;
  describe_case(text(kPicture, ", threshold -1"), kPixels);
  const auto rgb = device_input("rgb", std::vector<Byte>(3UL * kPixels));
  const auto mask = device_output<Byte>("mask", kPixels);

  const auto run = run_answer([&] {
    return find_edges(rgb, kPicture.rgb_step(), mask, kPicture.mask_step(), kPicture.width, kPicture.height,
                      -1, nullptr);
  });

  expect_result(run.value == kPixels,
                text("find_edges returned ", run.value, ", but all ", kPixels, " pixels are edges"), "",
                "Their sum is too large for an int, and a float rounds it. Divide the double by 255, and "
                "convert only then.");
}

const Variations variations(check_picture, {9, 7, 3}, {150, 41, 2}, "mask");

TEST_LARGEST_SIZE(largest, "16,384 by 16,384 pixels") {
  constexpr int kSide = 1 << 14;
  constexpr int kStep = 1 << 16;
  find_edges(device_zeros<Byte>("rgb", 1 << 30), kStep, device_zeros<Byte>("mask", 1 << 30), kStep, kSide,
             kSide, 1, nullptr);
}

TEST_LARGEST_SIZE(without_gaps, "16,384 by 16,384 pixels, with no gaps between rows") {
  constexpr int kSide = 1 << 14;
  find_edges(device_zeros<Byte>("rgb", 3 << 28), 3 * kSide,
             device_zeros<Byte>("mask", 1 << 28, Need::kAllWritten), kSide, kSide, kSide, 1, nullptr);
}

}  // namespace
}  // namespace warpup::harness
