// cuFFT's plans, and the frame that its calls run in.
#pragma once

#include <cufft.h>

#include "sim/runtime/library_call.hpp"
#include "sim/runtime/library_objects.hpp"

namespace warpup::sim {

struct FftType {
  cufftType code;
  std::string_view name;  // "R2C"
  cudaDataType input;
  cudaDataType output;
};

inline constexpr auto kFftTypes = std::to_array<FftType>({
    {CUFFT_C2C, "C2C", CUDA_C_32F, CUDA_C_32F},
    {CUFFT_R2C, "R2C", CUDA_R_32F, CUDA_C_32F},
    {CUFFT_C2R, "C2R", CUDA_C_32F, CUDA_R_32F},
    {CUFFT_Z2Z, "Z2Z", CUDA_C_64F, CUDA_C_64F},
    {CUFFT_D2Z, "D2Z", CUDA_R_64F, CUDA_C_64F},
    {CUFFT_Z2D, "Z2D", CUDA_C_64F, CUDA_R_64F},
});

// Outermost first. A transform of a lower rank has sizes of 1 in front.
using FftSizes = std::array<std::int64_t, 3>;

// cufftPlanMany's advanced layout of the input or the output, in elements.
struct FftLayout {
  FftSizes embed;
  std::int64_t stride;
  std::int64_t distance;
};

struct FftShape {
  FftType type;
  FftSizes sizes;
  std::int64_t batch;
  std::optional<FftLayout> input;  // both or neither
  std::optional<FftLayout> output;

  [[nodiscard]] bool is_real() const { return type.input != type.output; }

  // Of the complex side, where a real transform has only half of its last dimension.
  [[nodiscard]] FftSizes spectrum_sizes() const {
    return {sizes[0], sizes[1], is_real() ? (sizes[2] / 2) + 1 : sizes[2]};
  }

  [[nodiscard]] unsigned complex_bytes() const {
    return std::max(number_type(type.input).bytes, number_type(type.output).bytes);
  }

  // The real size depends on the GPU and the version. This is an H100's for one dimension, where a
  // transform that fits into shared memory needs none.
  [[nodiscard]] std::size_t work_bytes() const {
    const std::int64_t of_one = sizes[0] * sizes[1] * sizes[2] * complex_bytes();
    return of_one <= 128 << 10 ? 0 : of_one * batch;
  }
};

struct FftPlan : LibraryHandle {
  static constexpr LibraryObjectKind kKind{.name = "cuFFT plan",
                                           .creator = "cufftCreate, or cufftPlan1d and its kin",
                                           .destroyer = "cufftDestroy",
                                           .status_if_missing = CUFFT_INVALID_PLAN,
                                           .one_may_stay = true};

  std::optional<FftShape> shape;  // none after cufftCreate alone
  bool allocates_work_area = true;
  void* work_area = nullptr;
};

cufftResult fft_api(const char* name, cufftHandle plan, const std::function<void(Runtime&, FftPlan&)>& body);

// A finding that ends the call.
[[noreturn]] void refuse_fft(cufftResult status, std::string_view what, const std::string& detail,
                             const std::string& cause);

// Refuses a plan that has none yet.
const FftShape& made_shape(const FftPlan& plan);

}  // namespace warpup::sim
