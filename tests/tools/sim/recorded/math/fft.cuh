// cuFFT's transforms and layouts.
#pragma once

#include <cufftXt.h>

#include "support.cuh"

inline int execute(cufftHandle plan, cufftType type, const Data& in, const Data& out, int direction) {
  switch (type) {
    case CUFFT_C2C:
      return cufftExecC2C(plan, in, out, direction);
    case CUFFT_Z2Z:
      return cufftExecZ2Z(plan, in, out, direction);
    case CUFFT_R2C:
      return cufftExecR2C(plan, in, out);
    case CUFFT_D2Z:
      return cufftExecD2Z(plan, in, out);
    case CUFFT_C2R:
      return cufftExecC2R(plan, in, out);
    default:
      return cufftExecZ2D(plan, in, out);
  }
}

struct FftLayout {
  std::vector<int> embed;
  int stride = 1;
  int distance = 0;
};

inline int transform(cufftType type, std::vector<int> n, int batch, const Data& in, const Data& out,
                     FftLayout from = {}, FftLayout to = {}, int direction = CUFFT_FORWARD) {
  cufftHandle plan = 0;
  const int status = cufftPlanMany(&plan, n.size(), n.data(), from.embed.data(), from.stride, from.distance,
                                   to.embed.data(), to.stride, to.distance, type, batch);
  if (status != CUFFT_SUCCESS) return status;
  const int result = execute(plan, type, in, out, direction);
  finish();
  cufftDestroy(plan);
  return result;
}

// Only `c`, since a transform to real numbers may overwrite its input. `kept` of every `pitch` numbers count.
inline void show_signal(const char* what, int status, int kept = 1, int pitch = 1) {
  finish();
  std::vector<double> numbers = get(c);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = static_cast<int>(i) % pitch < kept ? numbers[i] : 0;
  std::printf("%s: status %d, %.0f\n", what, status, checksum(numbers));
}

inline void show_sizes(cudaDataType real, cufftType complex, cufftType forward, cufftType inverse) {
  const std::vector<std::vector<int>> sizes = {{1},    {2},    {64},   {45},      {77},     {262},
                                               {4, 6}, {5, 7}, {6, 1}, {3, 4, 5}, {2, 3, 8}};
  for (const std::vector<int>& n : sizes) {
    for (const int size : n) std::printf("%d ", size);
    std::printf("in %s\n", real == CUDA_R_32F ? "float" : "double");
    fill(real), show_signal("  complex", transform(complex, n, 3, a, c));
    fill(real), show_signal("  inverse in place", transform(complex, n, 2, c, c, {}, {}, CUFFT_INVERSE));
    fill(real), show_signal("  from real", transform(forward, n, 3, a, c));
    fill(real), transform(forward, n, 3, a, b), show_signal("  to real", transform(inverse, n, 3, b, c));
    fill(real), show_signal("  from real in place", transform(forward, n, 3, c, c));
    show_signal("  to real in place", transform(inverse, n, 3, c, c), n.back(), n.back() / 2 * 2 + 2);
  }
}

inline void show_layouts() {
  const auto strided = [](const char* what, cufftType type, const std::vector<int>& n, const FftLayout& from,
                          const FftLayout& to) {
    fill(CUDA_R_32F), show_signal(what, transform(type, n, 3, a, c, from, to));
  };
  strided("columns", CUFFT_C2C, {8}, {{8}, 3, 1}, {{8}, 3, 1});
  strided("columns to rows", CUFFT_C2C, {12}, {{0}, 3, 1}, {{0}, 1, 16});
  strided("windows that overlap", CUFFT_R2C, {16}, {{16}, 1, 4}, {{9}, 1, 9});
  strided("real with strides", CUFFT_R2C, {10}, {{10}, 2, 21}, {{6}, 3, 20});
  strided("embedded", CUFFT_C2C, {4, 6}, {{5, 8}, 2, 90}, {{4, 7}, 1, 30});
  strided("embedded real", CUFFT_R2C, {2, 3, 6}, {{2, 4, 8}, 1, 70}, {{2, 5, 4}, 2, 90});
  strided("strides with no embed", CUFFT_C2C, {8}, {{}, 2, 40}, {{}, 3, 50});
  strided("no spectrum of real numbers", CUFFT_C2R, {16}, {}, {});
  strided("nor in two dimensions", CUFFT_C2R, {4, 8}, {}, {});
  fill(CUDA_R_32F), transform(CUFFT_R2C, {4, 6}, 2, a, b, {{4, 6}, 1, 24}, {{4, 5}, 2, 50});
  show_signal("embedded to real", transform(CUFFT_C2R, {4, 6}, 2, b, c, {{4, 5}, 2, 50}, {{4, 8}, 1, 40}));
  fill(CUDA_R_32F);
  show_signal("embedded in place", transform(CUFFT_R2C, {4, 6}, 2, c, c, {{4, 8}, 1, 32}, {{4, 4}, 1, 16}));
}

inline void show_plans() {
  cufftHandle plan = 0;
  const auto use = [&](const char* what, int status) {
    fill(CUDA_R_32F), show_signal(what, status + cufftExecR2C(plan, a, c));
    cufftDestroy(plan);
  };
  std::size_t bytes = 0;
  use("cufftPlan1d", cufftPlan1d(&plan, 12, CUFFT_R2C, 2));
  use("cufftPlan2d", cufftPlan2d(&plan, 3, 8, CUFFT_R2C));
  use("cufftPlan3d", cufftPlan3d(&plan, 2, 3, 8, CUFFT_R2C));
  cufftCreate(&plan), use("cufftMakePlan1d", cufftMakePlan1d(plan, 12, CUFFT_R2C, 2, &bytes));
  cufftCreate(&plan), use("cufftMakePlan2d", cufftMakePlan2d(plan, 3, 8, CUFFT_R2C, &bytes));
  cufftCreate(&plan), use("cufftMakePlan3d", cufftMakePlan3d(plan, 2, 3, 8, CUFFT_R2C, &bytes));
  long long n = 1021;
  cufftCreate(&plan);
  use("cufftXtMakePlanMany", cufftXtMakePlanMany(plan, 1, &n, nullptr, 1, 0, CUDA_R_32F, nullptr, 1, 0,
                                                 CUDA_C_32F, 2, &bytes, CUDA_C_32F));

  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  cufftCreate(&plan), cufftSetAutoAllocation(plan, 0), cufftSetStream(plan, stream);
  cufftMakePlanMany64(plan, 1, &n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 2, &bytes);
  const Array<char> work_area(bytes);
  cufftSetWorkArea(plan, work_area);
  fill(CUDA_R_32F), show_signal("own work area", cufftXtExec(plan, a, c, CUFFT_INVERSE));
  cufftDestroy(plan);
  cudaStreamDestroy(stream);
}

inline void show_fft() {
  show_sizes(CUDA_R_32F, CUFFT_C2C, CUFFT_R2C, CUFFT_C2R);
  show_sizes(CUDA_R_64F, CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D);
  show_layouts();
  show_plans();
}
