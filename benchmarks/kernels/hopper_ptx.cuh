// The instructions of Hopper's tensor-core kernels.
#pragma once

#include <cuda.h>

#include "ptx.cuh"

// An mbarrier in shared memory.
struct Barrier {
  std::uint64_t state;

  __device__ void initialize(unsigned arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(arrivals)
                 : "memory");
  }
  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
  }
  __device__ void arrive_and_expect(unsigned bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)),
                 "r"(bytes)
                 : "memory");
  }
  __device__ void wait(unsigned parity) {
    for (unsigned done = 0, tries = 0; done == 0; ++tries) {
      if (tries == 1U << 20) __trap();  // a bug must not hang the GPU
      asm volatile(
          "{.reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p;}"
          : "=r"(done)
          : "r"(shared_address(this)), "r"(parity)
          : "memory");
    }
  }
};

// Orders this thread's stores to shared memory before TMA's and wgmma's accesses.
__device__ inline void fence_for_async_proxy() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

__device__ inline void load_box(unsigned to, const CUtensorMap& map, int row, int column, Barrier& barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], "
      "[%4];" ::"r"(to),
      "l"(&map), "r"(column), "r"(row), "r"(shared_address(&barrier))
      : "memory");
}

__device__ inline void store_box(const CUtensorMap& map, int row, int column, unsigned from) {
  asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];" ::"l"(&map),
               "r"(column), "r"(row), "r"(from)
               : "memory");
  asm volatile("cp.async.bulk.commit_group;" ::: "memory");
}

// Until all but the latest stores have read their shared memory.
template <int kStillPending>
__device__ void wait_for_box_reads() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(kStillPending) : "memory");
}

__device__ inline void store_matrices(unsigned row, const float* values) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(row),
               "r"(pack(values[0], values[1])), "r"(pack(values[2], values[3])),
               "r"(pack(values[4], values[5])), "r"(pack(values[6], values[7]))
               : "memory");
}

__device__ inline void sync_warpgroup() {
  asm volatile("bar.sync %0, 128;" ::"r"(1 + (threadIdx.x / 128)) : "memory");
}

// Of a tile with rows of 128 bytes and the 128-byte swizzle, whose groups of eight rows are 1,024 bytes
// apart.
__device__ inline std::uint64_t descriptor_of(unsigned tile) {
  return ((tile & 0x3ffff) >> 4) | (1ULL << 16) | (64ULL << 32) | (1ULL << 62);
}

#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4((i) + 4), SUMS_4((i) + 8), SUMS_4((i) + 12)
#define SUMS_64(i) SUMS_16(i), SUMS_16((i) + 16), SUMS_16((i) + 32), SUMS_16((i) + 48)

// Starts the product of a 64 by 16 and a 16 by 256 tile. Unless it `adds`, that replaces the sums.
__device__ inline void start_product(float (&sums)[128], unsigned a, unsigned b, bool adds) {
  asm volatile(
      "{.reg .pred p; setp.ne.b32 p, %130, 0; wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 "
      "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, "
      "%22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, "
      "%42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, "
      "%62, %63, %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, "
      "%82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, %98, %99, %100, %101, "
      "%102, %103, %104, %105, %106, %107, %108, %109, %110, %111, %112, %113, %114, %115, %116, %117, %118, "
      "%119, %120, %121, %122, %123, %124, %125, %126, %127}, %128, %129, p, 1, 1, 0, 0;}"
      : SUMS_64(0), SUMS_64(64)
      : "l"(descriptor_of(a)), "l"(descriptor_of(b)), "r"(static_cast<int>(adds))
      : "memory");
}

__device__ inline void fence_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ inline void commit_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

// Naming the sums keeps the compiler from moving their uses before the wait.
__device__ inline void wait_for_products(float (&sums)[128]) {
  asm volatile("wgmma.wait_group.sync.aligned 0;" : SUMS_64(0), SUMS_64(64) : : "memory");
}

__device__ inline void wait_for_earlier_products() {
  asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
}
