// cp.async and mbarriers, through the toolkit's own interfaces.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline.h>

#include <cuda/barrier>
#include <cuda/pipeline>
#include <numeric>

#include "../scenario.cuh"

namespace cg = cooperative_groups;

namespace {

constexpr int kBlock = 64;
constexpr int kTiles = 4;

using Barrier = cuda::barrier<cuda::thread_scope_block>;

// Each kernel here adds up its block's tiles, mirrored.
template <class... Arguments>
void add_tiles(void (*kernel)(const int*, int*, Arguments...), bool checks, Arguments... arguments) {
  require_hopper();
  std::vector<int> values(kTiles * kBlock);
  std::iota(values.begin(), values.end(), 0);
  const Array<int> in(values);
  const Array<int> out(2 * kBlock);
  kernel<<<2, kBlock>>>(in, out, arguments...);
  const std::vector<int> sums = out.read();
  for (int i = 0; checks && i < 2 * kBlock; ++i)
    expect(sums[i] == kTiles * (kBlock - 1 - i % kBlock) + kBlock * kTiles * (kTiles - 1) / 2);
}

// The linter refuses a __shared__ variable that has a constructor.
template <class T>
__device__ T& in_shared() {
  alignas(T) __shared__ char bytes[sizeof(T)];
  return *reinterpret_cast<T*>(bytes);
}

__device__ int mirror() { return kBlock - 1 - threadIdx.x; }

enum class Slip : std::uint8_t {
  kNone,
  kNoCommit,
  kNoWait,
  kWrongCount,
  kBarrierFirst,
  kNoBarrier,
  kNoRefillBarrier
};

__global__ void double_buffer(const int* in, int* out, Slip slip) {
  __shared__ int tiles[2][kBlock];
  const auto fetch = [&](int tile) {
    if (tile < kTiles)
      __pipeline_memcpy_async(&tiles[tile % 2][threadIdx.x], &in[tile * kBlock + threadIdx.x],
                              4);  // FAULT copy_*
    if (slip != Slip::kNoCommit) __pipeline_commit();
  };
  int sum = 0;
  fetch(0);
  for (int tile = 0; tile < kTiles; ++tile) {
    fetch(tile + 1);
    if (slip == Slip::kBarrierFirst) __syncthreads();
    const int pending = slip == Slip::kWrongCount ? 2 : 1;
    if (slip != Slip::kNoWait) __pipeline_wait_prior(pending);  // FAULT copy_not_* copy_in_*
    if (slip != Slip::kBarrierFirst && slip != Slip::kNoBarrier) __syncthreads();
    sum += tiles[tile % 2][mirror()];  // FAULT copy_*
    if (slip != Slip::kNoRefillBarrier) __syncthreads();
  }
  out[global_id()] = sum;
}

#define COPY_SCENARIO(name, slip, words) \
  SCENARIO(name, "race", words) { add_tiles(double_buffer, fixed, fixed ? Slip::kNone : Slip::slip); }

COPY_SCENARIO(copy_never_waited_for, kNoWait, "Nothing has waited for the copy")
COPY_SCENARIO(copy_not_committed, kNoCommit, "had not been committed")
COPY_SCENARIO(copy_in_newer_group, kWrongCount, "leaves the newest 2 groups")
COPY_SCENARIO(copy_waited_for_after_barrier, kBarrierFirst, "must come after the wait")
COPY_SCENARIO(copy_of_another_thread, kNoBarrier, "must come after the wait")
COPY_SCENARIO(copy_over_tile_in_use, kNoRefillBarrier, "refilled while it is still in use")

__global__ void copy_vectors(const int* in, int* out, int shift) {
  alignas(16) __shared__ int tile[4];
  const auto to = static_cast<unsigned>(__cvta_generic_to_shared(tile));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(in + shift));  // FAULT async_*
  asm volatile("cp.async.wait_all;" ::: "memory");
  *out = tile[3];
}

SCENARIO(async_source_misaligned, "misaligned", "4 bytes past a multiple of 16") {
  require_hopper();
  copy_vectors<<<1, 1>>>(Array<int>(8, 1), Array<int>(1), fixed ? 4 : 1);
}

SCENARIO(async_source_past_end, "out-of-bounds", "read") {
  require_hopper();
  copy_vectors<<<1, 1>>>(Array<int>(8, 1), Array<int>(1), fixed ? 4 : 8);
}

__global__ void with_pipeline(const int* in, int* out, bool releases) {
  __shared__ int tiles[2][kBlock];
  auto& state = in_shared<cuda::pipeline_shared_state<cuda::thread_scope_block, 2>>();
  const auto block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  int sum = 0;
  for (int tile = 0, fetched = 0; tile < kTiles; ++tile) {
    for (; fetched < min(tile + 2, kTiles); ++fetched) {
      pipeline.producer_acquire();  // FAULT pipeline_never_released
      cuda::memcpy_async(block, tiles[fetched % 2], in + fetched * kBlock, sizeof tiles[0], pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    sum += tiles[tile % 2][mirror()];
    if (releases) pipeline.consumer_release();
  }
  out[global_id()] = sum;
}

__global__ void with_groups(const int* in, int* out) {
  __shared__ int tile[kBlock];
  const auto block = cg::this_thread_block();
  int sum = 0;
  for (int first = 0; first < kTiles * kBlock; first += kBlock) {
    cg::memcpy_async(block, tile, in + first, sizeof tile);
    cg::wait(block);
    sum += tile[mirror()];
    block.sync();
  }
  out[global_id()] = sum;
}

SCENARIO(pipeline_never_released, "deadlock", "consumer_release") { add_tiles(with_pipeline, fixed, fixed); }

NO_MISTAKE(copy_by_a_group) { add_tiles(with_groups, true); }

struct BarrierUse {
  int count = kBlock;
  bool initialises = true;
  bool synchronises = true;
  bool waits = true;
};

// With an alignment of 16 the toolkit makes a bulk copy of it.
template <int kAlignment>
__global__ void with_barrier(const int* in, int* out, BarrierUse use) {
  alignas(16) __shared__ int tile[kBlock];
  auto& barrier = in_shared<Barrier>();
  if (threadIdx.x == 0 && use.initialises)
    init(&barrier, use.count);  // FAULT mbarrier_count_too_high mbarrier_used_early
  if (use.synchronises) __syncthreads();
  int sum = 0;
  for (int first = 0; first < kTiles * kBlock; first += kBlock) {
    const cuda::aligned_size_t<kAlignment> bytes(sizeof tile);
    cuda::memcpy_async(cg::this_thread_block(), tile, in + first, bytes,
                       barrier);               // FAULT mbarrier_uninitialised mbarrier_not_waited_on
    if (use.waits) barrier.arrive_and_wait();  // FAULT mbarrier_count_too_high
    sum += tile[mirror()];                     // FAULT mbarrier_not_waited_on
    barrier.arrive_and_wait();
  }
  out[global_id()] = sum;
}

SCENARIO(mbarrier_count_too_high, "deadlock", "has had 64 of its 65 arrivals") {
  add_tiles(with_barrier<4>, fixed, BarrierUse{.count = fixed ? kBlock : kBlock + 1});
}

SCENARIO(mbarrier_uninitialised, "uninitialized", "before any thread had initialised it") {
  add_tiles(with_barrier<4>, fixed, BarrierUse{.initialises = fixed});
}

SCENARIO(mbarrier_used_early, "race", "all need __syncthreads()") {
  add_tiles(with_barrier<16>, fixed, BarrierUse{.synchronises = fixed});
}

SCENARIO(mbarrier_not_waited_on, "race", "Wait on that barrier") {
  add_tiles(with_barrier<16>, fixed, BarrierUse{.waits = fixed});
}

// An arrival orders what came before it, and nothing later.
__global__ void split_barrier(int* out, bool writes_first, int count) {
  __shared__ int values[kBlock];
  __shared__ __mbarrier_t barrier;
  if (threadIdx.x == 0) __mbarrier_init(&barrier, count);
  __syncthreads();
  if (writes_first) values[threadIdx.x] = 1;  // FAULT mbarrier_count_too_low
  const __mbarrier_token_t token = __mbarrier_arrive(&barrier);
  if (!writes_first) values[threadIdx.x] = 1;  // FAULT write_after_arrival
  while (!__mbarrier_test_wait(&barrier, token)) {
  }
  out[threadIdx.x] = values[mirror()];  // FAULT write_after_arrival mbarrier_count_too_low
}

SCENARIO(write_after_arrival, "race", "`values`") {
  require_hopper();
  split_barrier<<<1, kBlock>>>(Array<int>(kBlock), fixed, kBlock);
}

SCENARIO(mbarrier_count_too_low, "race", "the count is 32, in a block of 64 threads") {
  require_hopper();
  split_barrier<<<1, kBlock>>>(Array<int>(kBlock), true, fixed ? kBlock : 32);
}

__global__ void count_pending(unsigned* out) {
  __shared__ __mbarrier_t barrier;
  __mbarrier_init(&barrier, 9);
  const std::uint64_t state = cuda::ptx::mbarrier_arrive_no_complete(&barrier, 2);
  out[0] = __mbarrier_token_pending_count(state);
  out[1] = __mbarrier_token_pending_count(cuda::ptx::mbarrier_arrive_no_complete(&barrier, 3));
  __mbarrier_inval(&barrier);
}

NO_MISTAKE(mbarrier_pending_count) {
  require_hopper();
  const Array<unsigned> out(2);
  count_pending<<<1, 1>>>(out);
  expect(out.read() == std::vector<unsigned>{9, 7});
}

}  // namespace
