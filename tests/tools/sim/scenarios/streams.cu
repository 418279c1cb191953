// Races between streams, and between a stream and the host; NVTX ranges that do not pair up.
#include <nvtx3/nvToolsExt.h>

#include "stream_support.cuh"

namespace {

__global__ void produce(int* data, int stride = 1) {
  data[global_id() * stride] =
      1;  // FAULT two_kernels event_recorded_too_early non_blocking_stream managed_without_waiting
}

__global__ void consume(const int* data, int* total) {
  atomicAdd(total, data[global_id()]);  // FAULT two_kernels event_recorded_too_early
}

SCENARIO(two_kernels, "stream-race", "kernel `produce` writes") {
  const Array<int> data(64, 0);
  const Array<int> total(1, 0);
  const Stream first;
  const Stream second;
  produce<<<2, 32, 0, first.handle>>>(data);
  consume<<<2, 32, 0, fixed ? first.handle : second.handle>>>(data, total);
}

SCENARIO(event_recorded_too_early, "stream-race", "between streams") {
  const Array<int> data(64, 0);
  const Array<int> total(1, 0);
  const Stream first;
  const Stream second;
  cudaEvent_t produced = nullptr;
  cudaEventCreate(&produced);
  if (!fixed) cudaEventRecord(produced, first.handle);
  produce<<<2, 32, 0, first.handle>>>(data);
  if (fixed) cudaEventRecord(produced, first.handle);
  cudaStreamWaitEvent(second.handle, produced);
  consume<<<2, 32, 0, second.handle>>>(data, total);
  cudaEventDestroy(produced);
}

SCENARIO(overwrite_what_an_older_kernel_reads, "stream-race", "kernel `consume` reads") {
  const Array<int> data(128, 0);
  const Array<int> total(1, 0);
  const Stream first;
  const Stream second;
  consume<<<2, 32, 0, first.handle>>>(data, total);
  consume<<<2, 32, 0, first.handle>>>(data + 64, total);
  if (fixed) cudaStreamSynchronize(first.handle);
  cudaMemsetAsync(data, 1, 64 * sizeof(int), second.handle);  // FAULT overwrite_what_*
}

SCENARIO(non_blocking_stream, "stream-race", "cudaMemset writes it in the default stream") {
  const Array<int> data(64);
  const Stream stream(fixed ? cudaStreamDefault : cudaStreamNonBlocking);
  cudaMemset(data, 0, 64 * sizeof(int));  // FAULT non_blocking_stream
  produce<<<2, 32, 0, stream.handle>>>(data);
}

SCENARIO(read_before_copy_ends, "stream-race", "the host and the GPU") {
  const Array<int> data(kCount, 7);
  const Pinned host;
  const Stream stream;
  cudaMemcpyAsync(host.data, data, kBytes, cudaMemcpyDeviceToHost,
                  stream.handle);  // FAULT read_before_copy_ends
  if (fixed) cudaStreamSynchronize(stream.handle);
  expect(host.data[kCount - 1] == 7);  // FAULT read_before_copy_ends
}

SCENARIO(read_of_part_of_a_page, "stream-race", "byte 40") {
  const Array<int> data(kCount, 7);
  const Pinned host;
  cudaMemcpyAsync(host.data + 10, data, 40, cudaMemcpyDeviceToHost);  // FAULT read_of_part_of_a_page
  host.data[9] = host.data[20] = 1;
  if (fixed) cudaStreamSynchronize(nullptr);
  expect(host.data[10] == 7);  // FAULT read_of_part_of_a_page
}

SCENARIO(refill_before_copy_ends, "stream-race", "The host changed it") {
  const Array<int> data(kCount);
  const Pinned host;
  host.data[0] = 1;
  cudaMemcpyAsync(data, host.data, kBytes, cudaMemcpyHostToDevice);  // FAULT refill_before_copy_ends
  expect(host.data[0] == 1);
  if (fixed) cudaStreamSynchronize(nullptr);
  host.data[0] = 2;  // FAULT refill_before_copy_ends
}

SCENARIO(managed_without_waiting, "stream-race", "the host and the GPU") {
  int* data = nullptr;
  cudaMallocManaged(&data, 64 * sizeof(int));
  produce<<<2, 32>>>(data);
  if (fixed) cudaDeviceSynchronize();
  expect(data[63] == 1);  // FAULT managed_without_waiting
  cudaFree(data);
}

SCENARIO(range_left_open, "unbalanced-range", "`loading` is never closed") {
  nvtxRangePushA("loading");  // FAULT range_left_open
  if (fixed) nvtxRangePop();
}

SCENARIO(range_closed_twice, "unbalanced-range", "not open") {
  nvtxRangePushA("loading");
  nvtxRangePop();
  if (!fixed) nvtxRangePop();  // FAULT range_closed_twice
}

NO_MISTAKE(streams_on_alternate_elements) {
  const Array<int> data(128);
  const Stream even;
  const Stream odd;
  produce<<<2, 32, 0, even.handle>>>(data, 2);
  produce<<<2, 32, 0, odd.handle>>>(data + 1, 2);
  expect(data.read() == std::vector<int>(128, 1));
}

NO_MISTAKE(pipeline_in_chunks) {
  constexpr int kChunk = kCount / 4;
  const Array<int> data(kCount);
  const Array<int> total(1, 0);
  const Pinned host;
  const Stream streams[2];
  for (int start = 0; start < kCount; start += kChunk) {
    cudaStream_t stream = streams[start / kChunk % 2].handle;
    for (int i = start; i < start + kChunk; ++i) host.data[i] = 2;
    cudaMemcpyAsync(data + start, host.data + start, kChunk * sizeof(int), cudaMemcpyHostToDevice, stream);
    consume<<<kChunk / 64, 64, 0, stream>>>(data + start, total);
  }
  expect(total.read()[0] == 2 * kCount);
}

constexpr int kRepeatedThreads = 1 << 16;

__global__ void add_one_again(const int* in, int* out) {
  out[global_id()] = in[global_id()] + 1;  // FAULT race_after_timing_loop
}

NO_MISTAKE(timing_loop) {
  const Array<int> in(kRepeatedThreads, 1);
  const Array<int> out(kRepeatedThreads);
  const auto repeat = [&](const int* from, int times) {
    for (int i = 0; i < times; ++i) add_one_again<<<kRepeatedThreads / 256, 256>>>(from, out);
    return out.read().back();
  };
  expect(repeat(in, 100) == 2);
  cudaMemset(in, 0, kRepeatedThreads * sizeof(int));
  expect(repeat(in, 100) == 1);
  expect(repeat(out, 6) == 7);
}

SCENARIO(race_after_timing_loop, "stream-race", "") {
  const Array<int> in(kRepeatedThreads, 1);
  const Array<int> out(kRepeatedThreads);
  cudaStream_t other = nullptr;
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  for (int i = 0; i < 5; ++i) {
    cudaDeviceSynchronize();
    add_one_again<<<kRepeatedThreads / 256, 256>>>(in, out);
  }
  if (fixed) cudaDeviceSynchronize();
  cudaMemsetAsync(out, 0, sizeof(int), other);  // FAULT race_after_timing_loop
  cudaDeviceSynchronize();
  cudaStreamDestroy(other);
}

}  // namespace
