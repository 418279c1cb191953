// The second launch has one block, which takes only the first 2,048 partial sums.
#include <cstdint>

#include "cuda_check.hpp"
#include "device_buffer.hpp"

constexpr int kThreads = 1024;

__global__ void add_slices(const float* in, float* sums, int n) {
  __shared__ float partial[kThreads];
  const unsigned t = threadIdx.x;
  const std::int64_t i = (std::int64_t{blockIdx.x} * 2 * kThreads) + t;
  partial[t] = (i < n ? in[i] : 0.0F) + (i + kThreads < n ? in[i + kThreads] : 0.0F);
  __syncthreads();
  for (unsigned half = kThreads / 2; half > 0; half /= 2) {
    if (t < half) partial[t] += partial[t + half];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

void reduce_sum(const float* in, float* out, int n) {
  const int blocks = ((n - 1) / (2 * kThreads)) + 1;
  const DeviceBuffer<float> sums(blocks);
  add_slices<<<blocks, kThreads>>>(in, sums.data(), n);
  CUDA_CHECK(cudaGetLastError());
  add_slices<<<1, kThreads>>>(sums.data(), out, blocks);
  CUDA_CHECK(cudaGetLastError());
}
