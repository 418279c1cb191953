// Softmax and RMSNorm. A block keeps its row in registers, so each element is read once and written once.
#pragma once

#include "support.cuh"

namespace rows {

template <int kThreads, class Combine>
__device__ float reduce_block(float value, float (&of_warps)[kThreads / 32], Combine combine) {
  for (int distance = 16; distance > 0; distance /= 2)
    value = combine(value, __shfl_xor_sync(~0U, value, distance));
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = value;
  __syncthreads();
  value = of_warps[0];
  for (int warp = 1; warp < kThreads / 32; ++warp) value = combine(value, of_warps[warp]);
  return value;
}

template <int kThreads, int kVectors>
__global__ void __launch_bounds__(kThreads) softmax(const float4* in, float4* out) {
  __shared__ float maxima[kThreads / 32];
  __shared__ float sums[kThreads / 32];
  const std::size_t first = (std::size_t{blockIdx.x} * kThreads * kVectors) + threadIdx.x;
  float4 x[kVectors];
  for (int i = 0; i < kVectors; ++i) x[i] = in[first + (i * kThreads)];

  float maximum = -INFINITY;
  for (const float4& v : x) maximum = fmaxf(maximum, fmaxf(fmaxf(v.x, v.y), fmaxf(v.z, v.w)));
  maximum = reduce_block<kThreads>(maximum, maxima, [](float a, float b) { return fmaxf(a, b); });
  float sum = 0;
  for (float4& v : x) {
    v = {__expf(v.x - maximum), __expf(v.y - maximum), __expf(v.z - maximum), __expf(v.w - maximum)};
    sum += v.x + v.y + v.z + v.w;
  }
  const float scale = 1 / reduce_block<kThreads>(sum, sums, [](float a, float b) { return a + b; });
  for (int i = 0; i < kVectors; ++i) {
    out[first + (i * kThreads)] = {x[i].x * scale, x[i].y * scale, x[i].z * scale, x[i].w * scale};
  }
}

constexpr float kEpsilon = 1e-6F;

template <int kThreads, int kVectors>
__global__ void __launch_bounds__(kThreads) rms_norm(const float4* in, const float4* weights, float4* out) {
  __shared__ float sums[kThreads / 32];
  const std::size_t first = (std::size_t{blockIdx.x} * kThreads * kVectors) + threadIdx.x;
  float4 x[kVectors];
  for (int i = 0; i < kVectors; ++i) x[i] = in[first + (i * kThreads)];

  float sum = 0;
  for (const float4& v : x) sum += (v.x * v.x) + (v.y * v.y) + (v.z * v.z) + (v.w * v.w);
  sum = reduce_block<kThreads>(sum, sums, [](float a, float b) { return a + b; });
  const float scale = rsqrtf((sum / (4 * kThreads * kVectors)) + kEpsilon);
  for (int i = 0; i < kVectors; ++i) {
    const float4 w = weights[threadIdx.x + (i * kThreads)];
    out[first + (i * kThreads)] = {x[i].x * scale * w.x, x[i].y * scale * w.y, x[i].z * scale * w.z,
                                   x[i].w * scale * w.w};
  }
}

// The first row of the input is also the weights.
template <int kThreads, int kVectors>
void measure_length(const std::vector<float>& values, const DeviceBuffer<float>& in,
                    const DeviceBuffer<float>& out) {
  constexpr int kLength = 4 * kThreads * kVectors;
  const std::size_t last = values.size() - kLength;
  const auto blocks = static_cast<unsigned>(values.size() / kLength);
  const auto* from = reinterpret_cast<const float4*>(in.data());
  auto* to = reinterpret_cast<float4*>(out.data());
  double exponentials = 0;
  double squares = 0;
  for (int i = 0; i < kLength; ++i) {
    exponentials += std::exp(values[last + i]);
    squares += values[last + i] * values[last + i];
  }
  const auto measure = [&](const char* kernel, const auto& call, const auto& expected, double tolerance) {
    const double time = milliseconds_of(call);
    std::vector<float> row(kLength);
    CUDA_CHECK(cudaMemcpy(row.data(), out.data() + last, kLength * sizeof(float), cudaMemcpyDeviceToHost));
    for (int i = 0; i < kLength; ++i) require_close(row[i], expected(i), tolerance);
    char name[64];
    std::snprintf(name, sizeof name, "%s of rows of %d", kernel, kLength);
    show(name, 8e-9 * values.size(), "GB/s", time);
  };
  measure(
      "softmax", [&] { softmax<kThreads, kVectors><<<blocks, kThreads>>>(from, to); },
      [&](int i) { return std::exp(values[last + i]) / exponentials; }, 1e-7);
  measure(
      "RMSNorm", [&] { rms_norm<kThreads, kVectors><<<blocks, kThreads>>>(from, from, to); },
      [&](int i) { return values[last + i] * values[i] / std::sqrt((squares / kLength) + kEpsilon); }, 1e-4);
}

inline void measure() {
  const std::vector<float> values = noise<float>(is_timed ? 1 << 28 : 1 << 14, 1);
  const DeviceBuffer<float> in(values);
  const DeviceBuffer<float> out(values.size());
  const auto copy = [&] {
    CUDA_CHECK(
        cudaMemcpyAsync(out.data(), in.data(), values.size() * sizeof(float), cudaMemcpyDeviceToDevice));
  };
  if (is_timed) show("device copy", 8e-9 * values.size(), "GB/s", milliseconds_of(copy));
  measure_length<128, 2>(values, in, out);
  measure_length<256, 4>(values, in, out);
}

}  // namespace rows
