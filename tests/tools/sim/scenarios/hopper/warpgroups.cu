// wgmma and setmaxnreg, against a product on the CPU. No mistake in this file may ever run on a GPU.
#include <cuda_fp16.h>

#include "../scenario.cuh"

namespace {

constexpr int kRows = 64;
constexpr int kColumns = 8;
constexpr int kDepth = 16;
constexpr int kSteps = 2;

// A macro, so that a finding names the line that uses it.
#define PTX(text, ...) asm volatile(text ::__VA_ARGS__ : "memory")

struct Steps {
  bool fences_proxy = true;
  bool fences_first = true;
  bool fences_again = true;
  bool commits = true;
  int groups_left = 0;  // or no wait at all, if it is negative
  bool refills_early = false;
  int working_warps = 4;
  int warp_offset = 0;
  int block_bytes = 256;  // from 8 rows to the next 8
};

// With no swizzle, 8 rows of 8 halves lie together.
__device__ int place_of(int row, int k) { return row / 8 * 128 + k / 8 * 64 + row % 8 * 8 + k % 8; }

__device__ unsigned long long descriptor_of(const __half* tile, unsigned long long block_bytes) {
  return __cvta_generic_to_shared(tile) >> 4 | 128 / 16 << 16 | block_bytes / 16 << 32;
}

__host__ __device__ int element(int row, int k) { return (row * 5 + k * 3) % 7 - 3; }

// Doubles the sums before each step, as online softmax rescales them.
__global__ void multiply(float* out, Steps way) {
  alignas(128) __shared__ __half a[kRows * kDepth];
  alignas(128) __shared__ __half b[kColumns * kDepth];
  const int thread = static_cast<int>(threadIdx.x);
  float sums[4] = {};

  for (int step = 0; step < kSteps; ++step) {
    for (int i = thread; i < kRows * kDepth; i += 128)
      a[place_of(i / kDepth, i % kDepth)] = element(i / kDepth, i % kDepth + step);
    const __half value = element(thread / kDepth + 1, thread % kDepth);
    b[place_of(thread / kDepth, thread % kDepth)] = value;
    if (way.fences_proxy) PTX("fence.proxy.async;");
    __syncthreads();
    if (thread >= 32 * way.working_warps) return;
    if (step == 0 ? way.fences_first : way.fences_again) PTX("wgmma.fence.sync.aligned;");
    const unsigned long long from_a = descriptor_of(a + thread / 32 * way.warp_offset, way.block_bytes);
    asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0;"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "l"(from_a), "l"(descriptor_of(b, 256)));  // FAULT wgmma_*
    if (way.commits) PTX("wgmma.commit_group.sync.aligned;");
    if (way.refills_early && thread == 0) b[0] = value + value;         // FAULT wgmma_operand_overwritten
    if (way.groups_left == 0) PTX("wgmma.wait_group.sync.aligned 0;");  // FAULT wgmma_uncommitted
    if (way.groups_left == 1) PTX("wgmma.wait_group.sync.aligned 1;");  // FAULT wgmma_left_by_its_wait
    for (float& sum : sums) sum *= 2;  // FAULT wgmma_without_wait wgmma_uncommitted wgmma_left_by_its_wait
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i)
    out[(thread / 32 * 16 + thread % 32 / 4 + i / 2 * 8) * kColumns + thread % 4 * 2 + i % 2] = sums[i];
}

void check_product(Steps way) {
  std::vector<float> expected(kRows * kColumns);
  for (int i = 0; i < kRows * kColumns; ++i) {
    for (int step = 0; step < kSteps; ++step) {
      for (int k = 0; k < kDepth; ++k)
        expected[i] += static_cast<float>(element(i / kColumns, k + step) * element(i % kColumns + 1, k));
      expected[i] *= 2;
    }
  }
  const Array<float> out(expected.size());
  multiply<<<1, 128>>>(out, way);
  expect(out.read() == expected);
}

SCENARIO(wgmma_without_fence, "missing-wait", "has not run one yet") {
  check_product({.fences_first = fixed});
}

SCENARIO(wgmma_without_second_fence, "missing-wait", "changed the accumulators") {
  check_product({.fences_again = fixed});
}

SCENARIO(wgmma_without_wait, "missing-wait", "is asynchronous") {
  check_product({.groups_left = fixed ? 0 : -1});
}

SCENARIO(wgmma_uncommitted, "missing-wait", "been committed") { check_product({.commits = fixed}); }

SCENARIO(wgmma_left_by_its_wait, "missing-wait", "newest groups") {
  check_product({.groups_left = fixed ? 0 : 1});
}

SCENARIO(wgmma_operand_overwritten, "race", "wgmma") { check_product({.refills_early = !fixed}); }

SCENARIO(wgmma_by_three_warps, "barrier-divergence", "warpgroup") {
  check_product({.working_warps = fixed ? 4 : 3});
}

SCENARIO(wgmma_descriptor_for_each_warp, "bad-call", "different descriptors") {
  check_product({.warp_offset = fixed ? 0 : 16 * kDepth});
}

SCENARIO(wgmma_descriptor_past_the_end, "out-of-bounds", "units of 16 bytes") {
  check_product({.block_bytes = fixed ? 256 : 512});
}

// One tile serves as A and as B, and is never read back.
__global__ void square(float* out, bool fences_proxy, bool clears_sums) {
  alignas(128) __shared__ __half tile[kRows * kDepth];
  for (int i = global_id(); i < kRows * kDepth; i += 128) tile[i] = 1;  // FAULT proxy_fence_before_wgmma
  if (fences_proxy) PTX("fence.proxy.async;");
  __syncthreads();
  float sums[4];
  for (int i = 0; clears_sums && i < 4; ++i) sums[i] = 0;
  PTX("wgmma.fence.sync.aligned;");
  // The second adds to the first while that is in flight, and the wait for it covers both.
  for (int step = 0; step < kSteps; ++step) {
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "l"(descriptor_of(tile, 256)));  // FAULT proxy_fence_before_wgmma accumulators_never_cleared
    PTX("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;");
  }
  PTX("wgmma.wait_group.sync.aligned 0;");
  out[global_id()] = sums[0] + sums[1] + sums[2] + sums[3];
}

void check_square(bool fences_proxy, bool clears_sums) {
  const Array<float> out(128);
  square<<<1, 128>>>(out, fences_proxy, clears_sums);
  expect(out.read() == std::vector<float>(128, 4 * kSteps * kDepth));
}

SCENARIO(proxy_fence_before_wgmma, "race", "fence.proxy.async") { check_square(fixed, true); }

SCENARIO(accumulators_never_cleared, "uninitialized", "accumulator") { check_square(true, fixed); }

// Each of the three warpgroups starts with 168 registers for each thread.
template <int kTaken, int kGivingThreads>
__global__ void __launch_bounds__(384, 1) share_registers(int* out) {
  if (threadIdx.x < kGivingThreads) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");  // FAULT registers_given_by_one_warp
  } else if (threadIdx.x >= 128) {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(kTaken));  // FAULT registers_over_budget
  }
  out[threadIdx.x] = 1;
}

SCENARIO(registers_over_budget, "deadlock", "ask for 66560 registers") {
  (fixed ? share_registers<232, 128> : share_registers<240, 128>)<<<1, 384>>>(Array<int>(384));
}

SCENARIO(registers_given_by_one_warp, "barrier-divergence", "same setmaxnreg") {
  (fixed ? share_registers<232, 128> : share_registers<232, 32>)<<<1, 384>>>(Array<int>(384));
}

}  // namespace
