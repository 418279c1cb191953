// Small programs for controls_test.cpp, chosen by the first argument. They run only on the simulator.
#include <cusparse.h>

#include <string>

#include "test_support.cuh"

namespace {

void list_devices() {
  int count = -1;
  std::printf("%s\n", cudaGetErrorName(cudaGetDeviceCount(&count)));
  for (int device = 0; device < count; ++device) {
    cudaDeviceProp properties;
    cudaGetDeviceProperties(&properties, device);
    std::printf("%s %d.%d %d\n", properties.name, properties.major, properties.minor,
                properties.multiProcessorCount);
  }
}

void allocate_thrice() {
  void* pointers[3] = {};
  for (void*& pointer : pointers) std::printf("%d ", cudaMalloc(&pointer, 1 << 20));
  for (void* pointer : pointers) cudaFree(pointer);
}

__global__ void count_up(unsigned* total) {
  for (;;) ++*total;
}

__global__ void use_video_instruction(int* out, bool reached) {
  int value = *out;
  if (reached) asm volatile("vmad.s32.s32.s32 %0, %0, %0, %0;" : "+r"(value));
  *out = value;
}

__global__ void measured(const float* in, float* out, int* count) {
  __shared__ float tile[64];
  tile[threadIdx.x] = in[2 * global_id()];
  __syncthreads();
  const float value = __shfl_down_sync(0xffffffff, tile[63 - threadIdx.x], 1);
  if (threadIdx.x < 8) atomicAdd(count, 1);
  out[global_id()] = value;
}

void measure() {
  const Array<float> out(128);
  measured<<<2, 64>>>(Array<float>(256, 1), out, Array<int>(1, 0));
  expect(out.read()[0] == 1);
}

__global__ void count_at_stride(unsigned stride) {
  __shared__ unsigned counts[32 * 32];
  for (unsigned i = threadIdx.x; i < 32 * 32; i += 32) counts[i] = 0;
  __syncwarp();
  atomicAdd(&counts[threadIdx.x * stride], 1U);
}

void count_at_strides() {
  for (const unsigned stride : {0, 1, 2, 32}) count_at_stride<<<1, 32>>>(stride);
  finish();
}

constexpr int kRelayBlocks = 64;

enum class Relay : std::uint8_t { kRight, kByBlockIndex, kWithoutFence, kWithoutAcquire };

// Each block waits for the count of the one before it, and passes on one more.
__global__ void relay(int* tickets, volatile int* counts, volatile int* ready, Relay way) {
  const int place = way == Relay::kByBlockIndex ? static_cast<int>(blockIdx.x) : atomicAdd(tickets, 1);
  int count = 0;
  if (place > 0) {
    while (ready[place - 1] == 0) continue;
    if (way != Relay::kWithoutAcquire) __threadfence();
    count = counts[place - 1];
  }
  counts[place] = count + 1;
  if (way != Relay::kWithoutFence) __threadfence();
  ready[place] = 1;
#pragma unroll 1
  for (int i = 0; i < 4; ++i) atomicAdd(tickets + 1, 1);  // the end of a block would deliver its stores
}

// It counts its laps, so its state never comes round again.
__global__ void wait_and_count(const volatile int* flag, unsigned long long* laps) {
  unsigned long long count = 0;
  while (*flag == 0) ++count;
  *laps = count;
}

void run_relay(Relay way) {
  const Array<int> counts(kRelayBlocks, 0);
  relay<<<kRelayBlocks, 1>>>(Array<int>(2, 0), counts, Array<int>(kRelayBlocks, 0), way);
  std::printf("%d", counts.read().back());
}

// The CUDA Programming Guide's pattern, with no fence on the reader's side.
__global__ void last_block_adds(volatile int* parts, unsigned* done, int* total) {
  parts[blockIdx.x] = 1;
  __threadfence();
  if (atomicInc(done, gridDim.x) != gridDim.x - 1) return;
  for (unsigned block = 0; block < gridDim.x; ++block) *total += parts[block];
}

void add_in_last_block() {
  const Array<int> total(1, 0);
  last_block_adds<<<kRelayBlocks, 1>>>(Array<int>(kRelayBlocks, 0), Array<unsigned>(1, 0), total);
  std::printf("%d", total.read()[0]);
}

__managed__ int managed_total = 5;

__global__ void add_and_print() { printf("%d ", atomicAdd(&managed_total, 1)); }

void launch_once() {
  managed_total += 1;
  add_and_print<<<1, 2>>>();
  finish();
  std::printf("%d", managed_total);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  cudaIpcMemHandle_t handle{};
  cusparseSpSVDescr_t solver = nullptr;
  const std::string name = argv[1];
  if (name == "devices") list_devices();
  if (name == "allocate") allocate_thrice();
  if (name == "endless") count_up<<<1, 1>>>(Array<unsigned>(1, 0));
  if (name == "video" || name == "video-unreached")
    use_video_instruction<<<1, 1>>>(Array<int>(1, 0), name == "video");
  if (name == "ipc") cudaIpcGetMemHandle(&handle, Array<int>(1));
  if (name == "sparse-solve") cusparseSpSV_createDescr(&solver);
  if (name == "measure") measure();
  if (name == "shared-atomics") count_at_strides();
  if (name == "relay") run_relay(Relay::kRight);
  if (name == "relay-by-index") run_relay(Relay::kByBlockIndex);
  if (name == "relay-unfenced") run_relay(Relay::kWithoutFence);
  if (name == "relay-unacquired") run_relay(Relay::kWithoutAcquire);
  if (name == "last-block") add_in_last_block();
  if (name == "spin") wait_and_count<<<1, 32>>>(Array<int>(1, 0), Array<unsigned long long>(1));
  if (name == "once") launch_once();
}
