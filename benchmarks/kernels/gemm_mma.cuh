// C = A B^T in bf16, with mma.sync, ldmatrix, swizzled tiles and a pipeline of cp.async. Sizes are whole
// tiles.
#pragma once

#include "ptx.cuh"

namespace gemm_mma {

constexpr int kDepth = 64;
constexpr int kWarpTile = 64;

template <int kRows, int kColumns>
constexpr int kThreads = 32 * (kRows / kWarpTile) * (kColumns / kWarpTile);

// What a warp needs of the tiles for 16 steps along k.
struct Operands {
  unsigned a[kWarpTile / 16][4];
  unsigned b[kWarpTile / 16][4];
};

__device__ inline void read_operands(Operands& operands, unsigned a, unsigned b, int step) {
  const int lane = static_cast<int>(threadIdx.x % 32);
#pragma unroll
  for (int i = 0; i < kWarpTile / 16; ++i) {
    const int down = i * 16 * kDepth * 2;
    load_matrices(operands.a[i], a + down + swizzled<kDepth>(lane % 16, (2 * step) + (lane / 16)));
    load_matrices(operands.b[i],
                  b + down + swizzled<kDepth>((lane % 8) + (lane / 16 * 8), (2 * step) + (lane / 8 % 2)));
  }
}

__device__ inline void add_products(float (&sums)[kWarpTile / 16][kWarpTile / 8][4], const Operands& now) {
#pragma unroll
  for (int i = 0; i < kWarpTile / 16; ++i) {
#pragma unroll
    for (int j = 0; j < kWarpTile / 8; ++j)
      multiply_add(sums[i][j], now.a[i], now.b[j / 2][j % 2 * 2], now.b[j / 2][(j % 2 * 2) + 1]);
  }
}

// By way of shared memory, so that each lane stores 16 bytes at a time.
__device__ inline void store_tile(const float (&sums)[kWarpTile / 16][kWarpTile / 8][4], char* staging,
                                  Bf16* c, int n) {
  const int lane = static_cast<int>(threadIdx.x % 32);
#pragma unroll
  for (int i = 0; i < kWarpTile / 8; ++i) {
#pragma unroll
    for (int j = 0; j < kWarpTile / 8; ++j) {
      const float* pair = &sums[i / 2][j][i % 2 * 2];
      reinterpret_cast<unsigned*>(staging + swizzled<kWarpTile>((i * 8) + (lane / 4), j))[lane % 4] =
          pack(pair[0], pair[1]);
    }
  }
  __syncwarp();
#pragma unroll
  for (int top = 0; top < kWarpTile; top += 4) {
    const int row = top + (lane / 8);
    reinterpret_cast<uint4*>(c + (row * n))[lane % 8] =
        *reinterpret_cast<const uint4*>(staging + swizzled<kWarpTile>(row, lane % 8));
  }
}

template <int kRows, int kColumns, int kStages>
__global__ void __launch_bounds__(kThreads<kRows, kColumns>)
    multiply(const Bf16* a, const Bf16* b, Bf16* c, int n, int k) {
  extern __shared__ __align__(128) char tiles[];
  constexpr int kBytesOfA = kRows * kDepth * 2;
  constexpr int kStageBytes = (kRows + kColumns) * kDepth * 2;
  const int warp = static_cast<int>(threadIdx.x / 32);
  const int warp_top = warp / (kColumns / kWarpTile) * kWarpTile;
  const int warp_left = warp % (kColumns / kWarpTile) * kWarpTile;
  a += std::size_t{blockIdx.y} * kRows * k;
  b += std::size_t{blockIdx.x} * kColumns * k;

  const auto stage_of = [&](int tile) { return shared_address(tiles) + (tile % kStages * kStageBytes); };
  const auto fetch_a = [&](int tile) {
    if (tile * kDepth < k)
      fetch_tile<kRows, kDepth, kThreads<kRows, kColumns>>(stage_of(tile), a + (tile * kDepth), k);
  };
  const auto fetch_b = [&](int tile) {
    if (tile * kDepth < k)
      fetch_tile<kColumns, kDepth, kThreads<kRows, kColumns>>(stage_of(tile) + kBytesOfA, b + (tile * kDepth),
                                                              k);
    commit_copies();  // also when empty, so that the waits count alike to the end
  };
  const auto read = [&](Operands& operands, int tile, int step) {
    read_operands(operands, stage_of(tile) + (warp_top * kDepth * 2),
                  stage_of(tile) + kBytesOfA + (warp_left * kDepth * 2), step);
  };

  float sums[kWarpTile / 16][kWarpTile / 8][4] = {};
  Operands operands[2];
  for (int tile = 0; tile < kStages - 1; ++tile) {
    fetch_a(tile);
    fetch_b(tile);
  }
  wait_for_copies<kStages - 2>();
  __syncthreads();
  read(operands[0], 0, 0);
  for (int tile = 0; tile < k / kDepth; ++tile) {
#pragma unroll
    for (int step = 0; step < kDepth / 16; ++step) {
      if (step + 1 < kDepth / 16) {
        read(operands[(step + 1) % 2], tile, step + 1);
      } else {
        wait_for_copies<kStages - 2>();
        __syncthreads();
        if ((tile + 1) * kDepth < k) read(operands[0], tile + 1, 0);
      }
      add_products(sums, operands[step % 2]);
      if (step == 0) fetch_a(tile + kStages - 1);
      if (step == 1) fetch_b(tile + kStages - 1);
    }
  }

  c += (((std::size_t{blockIdx.y} * kRows) + warp_top) * n) + (blockIdx.x * kColumns) + warp_left;
  store_tile(sums, tiles + (warp * kWarpTile * kWarpTile * 2), c, n);
}

template <int kRows, int kColumns, int kStages>
void launch(const Bf16* a, const Bf16* b, Bf16* c, int size) {
  constexpr int kBytes = kStages * (kRows + kColumns) * kDepth * 2;
  const auto kernel = multiply<kRows, kColumns, kStages>;
  CUDA_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes));
  kernel<<<dim3(size / kColumns, size / kRows), kThreads<kRows, kColumns>, kBytes>>>(a, b, c, size, size);
}

}  // namespace gemm_mma
