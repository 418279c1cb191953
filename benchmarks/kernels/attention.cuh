// Attention in bf16 with mma.sync and online softmax. The scores never leave the registers. Each head's Q, K,
// V and output are row-major matrices of `length` by kHead, and the length is a multiple of kQueries.
#pragma once

#include "ptx.cuh"

namespace attention {

constexpr int kHead = 128;
constexpr int kQueries = 128;  // for a block
constexpr int kKeys = 64;      // for a step
constexpr int kTiles = 2;  // of 16 queries, for a warp. With one, reading K and V costs a fifth of the speed
constexpr int kThreads = 2 * kQueries / kTiles;
constexpr int kRowBytes = kHead * 2;
constexpr int kSharedBytes = (kQueries + (2 * kKeys)) * kRowBytes;
constexpr float kScale = 0.12751743F;  // log2(e) / sqrt(kHead)

__device__ inline float power_of_two(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

// A warp's queries. A lane has parts of two rows of each tile.
struct Rows {
  float out[kTiles][kHead / 8][4] = {};
  float scores[kTiles][kKeys / 8][4];
  float maxima[2 * kTiles];
  float sums[2 * kTiles] = {};

  __device__ void score(unsigned queries, unsigned keys, int lane) {
    memset(scores, 0, sizeof scores);
#pragma unroll
    for (int chunk = 0; chunk < kHead / 8; chunk += 2) {
      unsigned q[kTiles][4];
      for (int i = 0; i < kTiles; ++i)
        load_matrices(q[i], queries + (i * 16 * kRowBytes) + swizzled<kHead>(lane % 16, chunk + (lane / 16)));
#pragma unroll
      for (int j = 0; j < kKeys / 8; j += 2) {
        unsigned k[4];
        load_matrices(k, keys + (j * 8 * kRowBytes) +
                             swizzled<kHead>((lane % 8) + (lane / 16 * 8), chunk + (lane / 8 % 2)));
        for (int i = 0; i < kTiles; ++i) {
          multiply_add(scores[i][j], q[i], k[0], k[1]);
          multiply_add(scores[i][j + 1], q[i], k[2], k[3]);
        }
      }
    }
  }

  // `lead` is how far the lane's first query is beyond its first key.
  __device__ void mask(int lead) {
#pragma unroll
    for (int i = 0; i < kTiles; ++i) {
#pragma unroll
      for (int at = 0; at < kKeys / 2; ++at) {
        if ((at / 4 * 8) + (at % 2) > lead + (i * 16) + (at / 2 % 2 * 8))
          scores[i][at / 4][at % 4] = -INFINITY;
      }
    }
  }

  __device__ void weigh() {
#pragma unroll
    for (int row = 0; row < 2 * kTiles; ++row) {
      const int at = row % 2 * 2;
      float maximum = maxima[row];
      for (const auto& part : scores[row / 2]) maximum = fmaxf(maximum, fmaxf(part[at], part[at + 1]));
      maximum = fmaxf(maximum, __shfl_xor_sync(~0U, maximum, 1));
      maximum = fmaxf(maximum, __shfl_xor_sync(~0U, maximum, 2));
      const float correction = power_of_two((maxima[row] - maximum) * kScale);
      maxima[row] = maximum;
      sums[row] *= correction;
      for (auto& part : out[row / 2]) {
        part[at] *= correction;
        part[at + 1] *= correction;
      }
      for (auto& part : scores[row / 2]) {
        part[at] = power_of_two((part[at] * kScale) - (maximum * kScale));
        part[at + 1] = power_of_two((part[at + 1] * kScale) - (maximum * kScale));
        sums[row] += part[at] + part[at + 1];
      }
    }
  }

  // Two tiles of sums have the layout of one left operand, so the weights need no shuffle.
  __device__ void add_values(unsigned values, int lane) {
#pragma unroll
    for (int j = 0; j < kKeys / 8; j += 2) {
      unsigned p[kTiles][4];
      for (int i = 0; i < kTiles; ++i) {
        for (int at = 0; at < 4; ++at)
          p[i][at] = pack(scores[i][j + (at / 2)][at % 2 * 2], scores[i][j + (at / 2)][(at % 2 * 2) + 1]);
      }
#pragma unroll
      for (int chunk = 0; chunk < kHead / 8; chunk += 2) {
        unsigned v[4];
        load_transposed_matrices(
            v, values + (j * 8 * kRowBytes) + swizzled<kHead>(lane % 16, chunk + (lane / 16)));
        for (int i = 0; i < kTiles; ++i) {
          multiply_add(out[i][chunk], p[i], v[0], v[1]);
          multiply_add(out[i][chunk + 1], p[i], v[2], v[3]);
        }
      }
    }
  }

  __device__ void store(Bf16* to) {
#pragma unroll
    for (int row = 0; row < 2 * kTiles; ++row) {
      float sum = sums[row] + __shfl_xor_sync(~0U, sums[row], 1);
      sum += __shfl_xor_sync(~0U, sum, 2);
      const float scale = 1 / sum;
#pragma unroll
      for (int j = 0; j < kHead / 8; ++j) {
        const float* pair = &out[row / 2][j][row % 2 * 2];
        *reinterpret_cast<unsigned*>(to + (row * 8 * kHead) + (j * 8)) =
            pack(pair[0] * scale, pair[1] * scale);
      }
    }
  }
};

template <bool kCausal>
__global__ void __launch_bounds__(kThreads, 2)
    attend(const Bf16* q, const Bf16* k, const Bf16* v, Bf16* out, int length) {
  extern __shared__ __align__(128) char tiles[];
  const unsigned queries = shared_address(tiles);
  const unsigned keys = queries + (kQueries * kRowBytes);
  const unsigned values = keys + (kKeys * kRowBytes);
  const int lane = static_cast<int>(threadIdx.x % 32);
  const int warp_top = static_cast<int>(threadIdx.x / 32) * 16 * kTiles;
  const int top =
      static_cast<int>(gridDim.x - 1 - blockIdx.x) * kQueries;  // causal blocks with more work go first
  const std::size_t head = std::size_t{blockIdx.y} * length * kHead;
  const int end = kCausal ? top + kQueries : length;

  Rows rows;
  for (float& maximum : rows.maxima) maximum = -INFINITY;
  fetch_tile<kQueries, kHead, kThreads>(queries, q + head + (top * kHead), kHead);
  fetch_tile<kKeys, kHead, kThreads>(keys, k + head, kHead);
  commit_copies();
  for (int start = 0; start < end; start += kKeys) {
    // The values arrive while the keys are in use, and the next keys while the values are.
    wait_for_copies<0>();
    __syncthreads();
    fetch_tile<kKeys, kHead, kThreads>(values, v + head + (start * kHead), kHead);
    commit_copies();
    rows.score(queries + (warp_top * kRowBytes), keys, lane);
    if (kCausal && start >= top) rows.mask(top + warp_top + (lane / 4) - start - (lane % 4 * 2));
    wait_for_copies<0>();
    __syncthreads();
    if (start + kKeys < end)
      fetch_tile<kKeys, kHead, kThreads>(keys, k + head + ((start + kKeys) * kHead), kHead);
    commit_copies();
    rows.weigh();
    rows.add_values(values, lane);
  }
  rows.store(out + head + ((top + warp_top + (lane / 4)) * kHead) + (lane % 4 * 2));
}

// Checks a row against the formula. The pointers are to the head's first row.
inline void check_row(const Bf16* q, const Bf16* k, const Bf16* v, const Bf16* out, int row, int keys) {
  std::vector<double> expected(kHead);
  double sum = 0;
  for (int key = 0; key < keys; ++key) {
    double score = 0;
    for (int i = 0; i < kHead; ++i)
      score += static_cast<float>(q[(row * kHead) + i]) * static_cast<float>(k[(key * kHead) + i]);
    const double weight = std::exp(score / std::sqrt(kHead));
    sum += weight;
    for (int i = 0; i < kHead; ++i) expected[i] += weight * static_cast<float>(v[(key * kHead) + i]);
  }
  for (int i = 0; i < kHead; ++i)
    require_close(static_cast<float>(out[(row * kHead) + i]), expected[i] / sum, 0.03 / std::sqrt(keys));
}

inline void measure() {
  const int heads = is_timed ? 64 : 2;
  const int length = is_timed ? 4096 : 256;
  const std::size_t count = std::size_t{1} * heads * length * kHead;
  const std::vector<Bf16> inputs = noise<Bf16>(3 * count, 4);
  const DeviceBuffer<Bf16> in(inputs);
  const DeviceBuffer<Bf16> out(count);
  const auto measure_kernel = [&](const char* name, auto kernel, bool is_causal) {
    CUDA_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, kSharedBytes));
    const double time = milliseconds_of([&] {
      kernel<<<dim3(length / kQueries, heads), kThreads, kSharedBytes>>>(
          in.data(), in.data() + count, in.data() + (2 * count), out.data(), length);
    });
    const std::vector<Bf16> result = out.to_host();
    const std::size_t last = count - (length * kHead);
    for (int row = 0; row < length; row += (length / 16) + 3) {
      check_row(&inputs[last], &inputs[count + last], &inputs[(2 * count) + last], &result[last], row,
                is_causal ? row + 1 : length);
    }
    show(name, (is_causal ? 2e-12 : 4e-12) * count * length, "TFLOP/s", time);
  };
  measure_kernel("attention", attend<false>, false);
  measure_kernel("causal attention", attend<true>, true);
}

}  // namespace attention
