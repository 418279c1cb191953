// Atomics on bfloats, on vectors and on 128 bits; cache hints; and tiles of several warps, which cooperative
// groups keep in the shared memory that CUDA reserves. No result depends on the order of the threads.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "support.cuh"

namespace wide_atomics {

inline constexpr int kThreads = 128;

struct alignas(16) Pair {
  Bits low, high;
};

struct Results {
  float4 fours;
  Pair counted, exchanged;
  uint4 halves;
  uint2 bfloats;
  float2 twos;
  unsigned bfloat_pair, hinted, tile_sums[2];
};

// What atomicCAS and atomicExch do for 16 bytes. The linter's own CUDA headers lack those.
#define ATOMIC_128(operation, operands)                                                            \
  asm volatile("{ .reg .b128 d, b, c; mov.b128 b, {%3, %4}; mov.b128 c, {%5, %6}; atom." operation \
               ".b128 d, [%2], " operands "; mov.b128 {%0, %1}, d; }"                              \
               : "=l"(old.low), "=l"(old.high)                                                     \
               : "l"(address), "l"(b.low), "l"(b.high), "l"(c.low), "l"(c.high)                    \
               : "memory")

__device__ inline Pair compare_and_swap(Pair* address, Pair b, Pair c) {
  Pair old;
  ATOMIC_128("cas", "b, c");
  return old;
}

__device__ inline Pair exchange(Pair* address, Pair b) {
  const Pair c{};
  Pair old;
  ATOMIC_128("exch", "b");
  return old;
}

__global__ void run(Results* r) {
  const auto x = static_cast<float>(threadIdx.x);
  atomicAdd(&r->fours, make_float4(x, 1, -x, 0.5F));
  atomicAdd(&r->twos, make_float2(2, x));
  // Only the high half changes, so a comparison of the low one alone would lose counts.
  for (Pair seen{};;) {
    const Pair old = compare_and_swap(&r->counted, seen, Pair{seen.low, seen.high + 1});
    if (old.high == seen.high) break;
    seen = old;
  }
  exchange(&r->exchanged, Pair{3, 4});
  asm volatile(
      "{ .reg .b64 policy; .reg .b32 one; createpolicy.fractional.L2::evict_last.b64 policy, 1.0;"
      "red.global.add.noftz.bf16x2 [%0], %4; red.global.max.noftz.v2.bf16x2 [%1], {%5, %4};"
      "red.global.add.noftz.v4.f16x2 [%2], {%4, %4, %4, %4};"
      "prefetch.global.L2::evict_last [%3]; griddepcontrol.wait; nanosleep.u32 10;"
      "atom.global.add.L2::cache_hint.u32 one, [%3], 1, policy; }" ::"l"(&r->bfloat_pair),
      "l"(&r->bfloats), "l"(&r->halves), "l"(&r->hinted), "r"(0x3f804000), "r"(0x3f003f00 + threadIdx.x)
      : "memory");
  namespace cg = cooperative_groups;
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  const unsigned sum = cg::reduce(tile, threadIdx.x, cg::plus<unsigned>());
  if (tile.thread_rank() == 0) r->tile_sums[tile.meta_group_rank()] = sum;
}

inline void record() {
  const Array<Results> results(1, Results{});
  run<<<1, kThreads>>>(results);
  finish();
  const Results r = results.read()[0];
  std::printf("float4 %g %g %g %g, float2 %g %g\n", r.fours.x, r.fours.y, r.fours.z, r.fours.w, r.twos.x,
              r.twos.y);
  std::printf("128 bits: counted %llu %llu, exchanged %llu %llu\n", r.counted.low, r.counted.high,
              r.exchanged.low, r.exchanged.high);
  std::printf("bf16x2 %x, v2.bf16x2 %x %x, v4.f16x2 %x %x\n", r.bfloat_pair, r.bfloats.x, r.bfloats.y,
              r.halves.x, r.halves.w);
  std::printf("with a cache hint %u, tiles of 64 threads %u %u\n", r.hinted, r.tile_sums[0], r.tile_sums[1]);
}

}  // namespace wide_atomics
