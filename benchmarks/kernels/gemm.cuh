// Checks and times the matrix products, beside cuBLAS.
#pragma once

#include "cublas_support.hpp"
#include "gemm_mma.cuh"
#include "gemm_wgmma.cuh"

inline void measure_gemm() {
  const int size = is_timed ? 4096 : 512;
  const std::size_t count = std::size_t{1} * size * size;
  const std::vector<Bf16> left = noise<Bf16>(count, 2);
  const std::vector<Bf16> right = noise<Bf16>(count, 3);
  const DeviceBuffer<Bf16> a(left);
  const DeviceBuffer<Bf16> b(right);
  const auto measure = [&](const char* name, const auto& launch) {
    const DeviceBuffer<Bf16> c(count);
    CUDA_CHECK(cudaMemset(c.data(), 0xff, count * sizeof(Bf16)));
    const double time = milliseconds_of([&] { launch(a.data(), b.data(), c.data(), size); });
    const std::vector<Bf16> product = c.to_host();
    for (std::size_t at = 0; at < count; at += (count / 2000) | 1) {
      double sum = 0;
      for (int p = 0; p < size; ++p)
        sum += static_cast<float>(left[(at / size * size) + p]) *
               static_cast<float>(right[(at % size * size) + p]);
      require_close(static_cast<float>(product[at]), sum, (std::abs(sum) / 128) + 0.01);
    }
    show(name, 2e-12 * count * size, "TFLOP/s", time);
  };

  cublasHandle_t handle = nullptr;
  CUBLAS_CHECK(cublasCreate(&handle));
  const auto with_cublas = [&](const Bf16* x, const Bf16* y, Bf16* z, int n) {
    const float one = 1;
    const float zero = 0;
    CUBLAS_CHECK(cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, n, n, n, &one, y, CUDA_R_16BF, n, x,
                              CUDA_R_16BF, n, &zero, z, CUDA_R_16BF, n, CUBLAS_COMPUTE_32F,
                              CUBLAS_GEMM_DEFAULT));
  };
  measure("cuBLAS", with_cublas);
  measure("wgmma", gemm_wgmma::launch);
  measure("mma.sync in 96 KB", gemm_mma::launch<128, 128, 3>);
  measure("mma.sync in 192 KB", gemm_mma::launch<128, 256, 4>);
  CUBLAS_CHECK(cublasDestroy(handle));
}
