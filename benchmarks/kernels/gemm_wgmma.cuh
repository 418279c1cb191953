// C = A B^T in bf16, with TMA and wgmma. Each block stays on its multiprocessor and takes tile after tile.
// One warpgroup fetches, and two multiply.
#pragma once

#include "hopper_ptx.cuh"

namespace gemm_wgmma {

constexpr int kRows = 128;
constexpr int kColumns = 256;
constexpr int kDepth = 64;
constexpr int kStages = 4;
constexpr int kConsumers = 2;
constexpr int kBox = 64;  // C is stored in squares of this size

struct Storage {
  struct {
    Bf16 a[kRows][kDepth];
    Bf16 b[kColumns][kDepth];
  } stages[kStages];
  Bf16 boxes[kConsumers][2][kBox][kBox];
  Barrier full[kStages];
  Barrier empty[kStages];
};

struct Maps {
  CUtensorMap a;
  CUtensorMap b;
  CUtensorMap c;
};

// Tiles that run at the same time form a rectangle, so that they share their inputs in L2.
__device__ inline int2 corner_of(int tile, int size) {
  const int band = min(16, size / kRows);
  const int tiles_in_band = band * (size / kColumns);
  return {tile % tiles_in_band / band * kColumns, ((tile / tiles_in_band * band) + (tile % band)) * kRows};
}

__device__ inline void produce(Storage& storage, const Maps& maps, int size, int tiles) {
  unsigned step = 0;
  for (int tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    const int2 corner = corner_of(tile, size);
    for (int start = 0; start < size; start += kDepth, ++step) {
      const unsigned stage = step % kStages;
      storage.empty[stage].wait((step / kStages % 2) ^ 1);
      storage.full[stage].arrive_and_expect(sizeof storage.stages[0]);
      load_box(shared_address(storage.stages[stage].a), maps.a, corner.y, start, storage.full[stage]);
      load_box(shared_address(storage.stages[stage].b), maps.b, corner.x, start, storage.full[stage]);
    }
  }
}

__device__ inline void store_tile(const float (&sums)[128], Storage& storage, const Maps& maps, int2 corner,
                                  int consumer) {
  const int thread = static_cast<int>(threadIdx.x % 128);
#pragma unroll
  for (int left = 0; left < kColumns; left += kBox) {
    const unsigned box = shared_address(storage.boxes[consumer][left / kBox % 2]);
    if (thread == 0) wait_for_box_reads<1>();
    sync_warpgroup();
#pragma unroll
    for (int column = 0; column < kBox; column += 16) {
      store_matrices(
          box + swizzled<kBox>((thread / 32 * 16) + (thread % 16), (column / 8) + (thread / 16 % 2)),
          &sums[(left + column) / 2]);
    }
    fence_for_async_proxy();
    sync_warpgroup();
    if (thread == 0) store_box(maps.c, corner.y + (consumer * kBox), corner.x + left, box);
  }
}

__device__ inline void consume(Storage& storage, const Maps& maps, int size, int tiles, int consumer) {
  const bool is_leader = threadIdx.x % 32 == 0;
  float sums[128] = {};
  unsigned step = 0;
  for (int tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    for (int start = 0; start < size; start += kDepth, ++step) {
      const unsigned stage = step % kStages;
      const unsigned a = shared_address(storage.stages[stage].a[consumer * kBox]);
      const unsigned b = shared_address(storage.stages[stage].b);
      storage.full[stage].wait(step / kStages % 2);
      fence_products();
#pragma unroll
      for (int p = 0; p < kDepth; p += 16) start_product(sums, a + (2 * p), b + (2 * p), start + p > 0);
      commit_products();
      wait_for_earlier_products();
      if (start > 0 && is_leader) storage.empty[(step - 1) % kStages].arrive();
    }
    wait_for_products(sums);
    if (is_leader) storage.empty[(step - 1) % kStages].arrive();
    store_tile(sums, storage, maps, corner_of(tile, size), consumer);
  }
  if (threadIdx.x % 128 == 0) wait_for_box_reads<0>();
}

__global__ void __launch_bounds__(128 * (kConsumers + 1), 1)
    multiply(const __grid_constant__ Maps maps, int size) {
  extern __shared__ __align__(1024) char bytes[];
  Storage& storage = *reinterpret_cast<Storage*>(bytes);
  if (threadIdx.x == 0) {
    for (Barrier& barrier : storage.full) barrier.initialize(1);
    for (Barrier& barrier : storage.empty) barrier.initialize(4 * kConsumers);
    fence_for_async_proxy();
  }
  __syncthreads();
  const int tiles = (size / kRows) * (size / kColumns);
  if (threadIdx.x < 128) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    if (threadIdx.x == 0) produce(storage, maps, size, tiles);
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    consume(storage, maps, size, tiles, static_cast<int>(threadIdx.x / 128) - 1);
  }
}

inline CUtensorMap map_of(const Bf16* matrix, unsigned size, unsigned box_rows) {
  const cuuint64_t extents[] = {size, size};
  const cuuint64_t row_bytes = size * sizeof(Bf16);
  const cuuint32_t box[] = {kDepth, box_rows};
  const cuuint32_t steps[] = {1, 1};
  CUtensorMap map;
  if (cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, const_cast<Bf16*>(matrix), extents,
                             &row_bytes, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                             CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
                             CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS) {
    throw std::runtime_error("cuTensorMapEncodeTiled failed");
  }
  return map;
}

inline void launch(const Bf16* a, const Bf16* b, Bf16* c, int size) {
  int multiprocessors = 0;
  CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  CUDA_CHECK(cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Storage)));
  const Maps maps{map_of(a, size, kRows), map_of(b, size, kColumns), map_of(c, size, kBox)};
  multiply<<<multiprocessors, 128 * (kConsumers + 1), sizeof(Storage)>>>(maps, size);
}

}  // namespace gemm_wgmma
