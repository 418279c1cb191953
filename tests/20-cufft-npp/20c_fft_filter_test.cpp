#include <map>
#include <memory>
#include <ostream>

#include "../../lessons/common/image_filter.hpp"
#include "transforms.hpp"

namespace warpup::harness {
namespace {

const Function<std::unique_ptr<ImageFilter>(int, int, const float*, int)> make_fft_filter(
    "std::unique_ptr<ImageFilter> make_fft_filter(int width, int height, const float* weights, int radius)");

bool goes_there_and_back(const Run& run) { return transforms(run) >= 2; }

const Technique technique("filtering by FFT", goes_there_and_back);

struct FilterShape {
  int width;
  int height;
  int radius;

  [[nodiscard]] std::size_t pixels() const { return static_cast<std::size_t>(width) * height; }
  [[nodiscard]] std::size_t padded_pixels() const {
    return FilterShape{width + (2 * radius), height + (2 * radius), 0}.pixels();
  }
  [[nodiscard]] int side() const { return (2 * radius) + 1; }
};

std::ostream& operator<<(std::ostream& out, const FilterShape& shape) {
  return out << "width " << shape.width << ", height " << shape.height << ", radius " << shape.radius;
}

// The right way to filter, and the usual wrong ones.
struct Way {
  enum class Outside : std::uint8_t { kNearest, kZero, kWrapped };

  Outside outside = Outside::kNearest;
  bool is_turned = false;
  int shift = 0;  // of the window, in radii
};

class Frame {
 public:
  Frame(const FilterShape& shape, const Array<float>& weights)
      : shape_(shape),
        weights_(weights),
        in_(device_input("in", random_floats(shape.pixels()))),
        out_(device_output<float>("out", shape.pixels())) {}

  void filter_with(ImageFilter& filter) const { filter.apply(in_, out_); }

  // `cause` is for a frame that differs from one that was right only in when it was filtered.
  bool expect_filtered(const std::string& cause = "") const {
    return expect_close(out_, filtered({}), tolerance(),
                        {static_cast<std::size_t>(shape_.height), static_cast<std::size_t>(shape_.width)},
                        [&](std::size_t /*index*/) { return cause.empty() ? why_wrong() : cause; });
  }

 private:
  // A result is typically a third of the side, and the FFT's error is relative to that.
  [[nodiscard]] double tolerance() const { return kFftTolerance * shape_.side(); }

  [[nodiscard]] double pixel(int x, int y, Way::Outside outside) const {
    const auto [width, height, radius] = shape_;
    const auto wrap = [](int i, int size) { return ((i % size) + size) % size; };
    if (outside == Way::Outside::kWrapped) return in_.given()[(wrap(y, height) * width) + wrap(x, width)];
    if (outside == Way::Outside::kZero && (x < 0 || y < 0 || x >= width || y >= height)) return 0;
    return in_.given()[(std::clamp(y, 0, height - 1) * width) + std::clamp(x, 0, width - 1)];
  }

  [[nodiscard]] std::vector<double> filtered(const Way& way) const {
    const auto [width, height, radius] = shape_;
    const int side = shape_.side();
    std::vector<double> out(shape_.pixels());
    for (int tap = 0; tap < side * side; ++tap) {
      const double weight = weights_.given()[way.is_turned ? (side * side) - 1 - tap : tap];
      const int dx = (tap % side) + ((way.shift - 1) * radius);
      const int dy = (tap / side) + ((way.shift - 1) * radius);
      for (int i = 0; i < width * height; ++i)
        out[i] += weight * pixel((i % width) + dx, (i / width) + dy, way.outside);
    }
    return out;
  }

  // The factor between the answer's result and this way's, if there is one for all pixels `margin` inside.
  [[nodiscard]] double factor_to(const Way& way, int margin) const {
    const std::vector<double> expected = filtered(way);
    std::vector<float> actual;
    std::vector<double> inside;
    double product = 0;
    double square = 0;
    for (int y = margin; y < shape_.height - margin; ++y) {
      for (int x = margin; x < shape_.width - margin; ++x) {
        const std::size_t i = (y * shape_.width) + x;
        product += actual.emplace_back(out_.values()[i]) * inside.emplace_back(expected[i]);
        square += expected[i] * expected[i];
      }
    }
    return inside.size() >= 4 && is_scaled(actual, inside, product / square, tolerance()) ? product / square
                                                                                          : 0;
  }

  [[nodiscard]] std::string why_wrong() const {
    if (const double factor = factor_to({}, 0); factor != 0) {
      return text("Every pixel is ", static_cast<float>(factor),
                  " times what it should be. cuFFT does not normalise: divide by the "
                  "number of real values in the padded image, once.");
    }
    if (factor_to({.outside = Way::Outside::kZero}, 0) != 0)
      return "That is the result if all is 0 outside the image. Fill the padding with the nearest pixel "
             "instead.";
    if (factor_to({.outside = Way::Outside::kWrapped}, 0) != 0) {
      return "That is the result if the image wraps around, which is what an FFT takes it to do. Pad it by "
             "the radius "
             "on every side first.";
    }
    if (factor_to({}, 3 * shape_.radius) != 0) {
      return "Only pixels near the border are wrong. Does the padding repeat the nearest pixel? It must be "
             "as wide as the "
             "radius on every side, or the window wraps around.";
    }
    for (const int shift : {0, -1, 1, -2, 2}) {
      if (factor_to({.is_turned = true, .shift = shift}, 3 * shape_.radius) != 0) {
        return "That is the result with the filter rotated by 180 degrees. A product of spectra is a "
               "convolution, "
               "and this is a correlation: multiply by the conjugate of the weights' spectrum.";
      }
      if (factor_to({.shift = shift}, 3 * shape_.radius) != 0) {
        return "The result is shifted by a multiple of the radius. Where in their buffers do the image and "
               "the weights "
               "start, and where do you crop?";
      }
    }
    return "Check the shapes. A two-dimensional plan takes the rows first, and its spectrum has rows * "
           "(columns / 2 + 1) "
           "bins. The weights need the same padded size as the image, with zeros around them. "
           "Then check the product: cuCmulf multiplies two complex numbers.";
  }

  FilterShape shape_;
  const Array<float>& weights_;
  Array<float> in_;
  Array<float> out_;
};

struct FilterCase {
  explicit FilterCase(const FilterShape& shape)
      : shape(shape),
        weights(device_input("weights", random_floats(shape.side() * shape.side()))),
        frame(shape, weights) {}

  [[nodiscard]] std::unique_ptr<ImageFilter> make() const {
    return make_fft_filter(shape.width, shape.height, weights, shape.radius);
  }

  FilterShape shape;
  Array<float> weights;
  Frame frame;
};

void check_shape(const FilterShape& shape) {
  describe_case(text(shape), shape.padded_pixels());
  const FilterCase one(shape);

  const auto run = run_answer([&] { one.frame.filter_with(*one.make()); });

  one.frame.expect_filtered();
  // Padding each side to a power of two can take four times the pixels. The host may arrange the weights.
  expect_transforms(run, 2, 2 * shape.padded_pixels(), one.weights.size() * sizeof(float));
}

class FftFilter : public testing::TestWithParam<FilterShape> {};

TEST_P(FftFilter, GivesTheDirectResult) { check_shape(GetParam()); }

INSTANTIATE_TEST_SUITE_P(
    Shapes, FftFilter,
    testing::ValuesIn(std::vector<FilterShape>{
        {12, 10, 1}, {1, 1, 7}, {9, 21, 3}, {32, 32, 2}, {1100, 3, 1}, {5, 3, 40}, {150, 90, 12}}));

TEST(FftFilterReuse, FiltersManyImagesWithOneSetUp) {
  describe_case("two filters at once, and a second image for one of them", 3000);
  const FilterCase one({30, 20, 2});
  const FilterCase other({30, 20, 2});
  const Frame later(one.shape, one.weights);
  const auto filter_frames = [&](bool with_later) {
    const auto filter = one.make();
    const auto other_filter = other.make();
    one.frame.filter_with(*filter);
    other.frame.filter_with(*other_filter);
    if (with_later) later.filter_with(*filter);
  };

  const auto shorter = run_answer([&] { filter_frames(false); });
  const auto run = run_answer([&] { filter_frames(true); });

  if (one.frame.expect_filtered() && other.frame.expect_filtered()) {
    later.expect_filtered(
        "The filter's first image is right, and this is its second. Does apply() overwrite the "
        "weights' spectrum, or rely on padding that the inverse transform has overwritten?");
  }
  const auto set_up_calls = [](const auto& some) {
    return calls_starting_with(some, "cufftMakePlan") + calls_starting_with(some, "cufftPlan") +
           calls_starting_with(some, "cufftXtMakePlan") + calls_starting_with(some, "cudaMalloc");
  };
  expect_technique(set_up_calls(run) == set_up_calls(shorter), "apply() makes a plan or allocates memory",
                   "That can take longer than the transforms. Do it once, in the constructor.");
  expect_technique(transforms(run) <= transforms(shorter) + 2, "apply() runs more than two transforms",
                   "The weights are the same for every image. Transform them once, and keep their spectrum.");
}

TEST(FftFilterFailure, ThrowsAndLeaksNothing) {
  SIMULATOR_ONLY();
  describe_case("calls that fail", 3000);
  const FilterCase one({12, 10, 1});

  expect_throws_when_cuda_fails([&] { one.frame.filter_with(*one.make()); });
}

const Variations variations(check_shape, {9, 7, 1}, {70, 45, 4}, "out");

void call_with_zeros(const FilterShape& shape) {
  const float* in = device_zeros<float>("in", shape.pixels());
  auto* out = device_zeros<float>("out", shape.pixels(), Need::kAllWritten);
  const float* weights =
      device_zeros<float>("weights", static_cast<std::uint64_t>(shape.side()) * shape.side());
  make_fft_filter(shape.width, shape.height, weights, shape.radius)->apply(in, out);
}

// Its size in bytes is negative as an int. The larger ones wrap around to a small size, which no check sees.
TEST_LARGEST_SIZE(large, "24,000 by 24,000 pixels, radius 1") { call_with_zeros({24'000, 24'000, 1}); }
TEST_LARGEST_SIZE(largest, "32,768 by 32,768 pixels, radius 255") {
  call_with_zeros({1 << 15, 1 << 15, 255});
}

// Only apply() has to grow: a filter that works in tiles pads its weights to one tile.
TEST_LARGEST_SIZE(growing, "up to 32,768 by 32,768 pixels, radius 1") {
  constexpr int kSide = 1 << 15;
  std::map<int, std::unique_ptr<ImageFilter>> filters;
  for (const int side : {kSide / 2, kSide})
    filters[side] = make_fft_filter(side, side, device_zeros<float>("weights", 9), 1);
  call_at_growing_sizes(kSide, [&](int side) {
    const std::size_t pixels = FilterShape{side, side, 1}.pixels();
    filters[side]->apply(device_zeros<float>("in", pixels), device_zeros<float>("out", pixels));
  });
}

}  // namespace
}  // namespace warpup::harness
