// The instructions of Ampere's tensor-core kernels.
#pragma once

#include "support.cuh"

__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

__device__ inline void copy_16_bytes_async(unsigned to, const void* from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
}

__device__ inline void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

template <int kStillPending>
__device__ void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(kStillPending) : "memory");
}

// Four 8 by 8 matrices. Each lane gives the address of one row.
__device__ inline void load_matrices(unsigned (&to)[4], unsigned row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
               : "r"(row)
               : "memory");
}

__device__ inline void load_transposed_matrices(unsigned (&to)[4], unsigned row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
               : "r"(row)
               : "memory");
}

// Adds the product of a 16 by 16 and a 16 by 8 tile.
__device__ inline void multiply_add(float (&sums)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

__device__ inline unsigned pack(float low, float high) {
  unsigned pair = 0;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}

// Where a 16-byte chunk lies in a tile whose rows have kColumns bf16 values. The exclusive or spreads the
// same chunk of eight rows over all banks.
template <int kColumns>
__device__ unsigned swizzled(int row, int chunk) {
  return (row * kColumns * 2) + ((chunk ^ (row % 8)) * 16);
}

// The whole block starts to copy a tile from a row-major matrix.
template <int kRows, int kColumns, int kThreads>
__device__ void fetch_tile(unsigned tile, const Bf16* from, int stride) {
  constexpr int kChunks = kColumns / 8;
  const int row = static_cast<int>(threadIdx.x / kChunks);
  const int chunk = static_cast<int>(threadIdx.x % kChunks);
  tile += swizzled<kColumns>(row, chunk);
  from += (row * stride) + (chunk * 8);
#pragma unroll
  for (int down = 0; down < kRows; down += kThreads / kChunks) {
    copy_16_bytes_async(tile + (down * kColumns * 2), from + (down * stride));
  }
}
