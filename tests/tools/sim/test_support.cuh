// What the simulator's CUDA test programs share.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

inline void expect(bool holds, int line = __builtin_LINE()) {
  if (holds) return;
  std::printf("line %d: not as expected\n", line);
  std::exit(1);
}

inline void finish(int line = __builtin_LINE()) {
  expect(cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess, line);
}

// Ends the program as a skipped test on any other GPU: code for sm_90a runs on no other, newer or older.
inline void require_hopper() {
  constexpr int kSkipped = 77;
  int major = 0;
  expect(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0) == cudaSuccess);
  if (major != 9) std::exit(kSkipped);
}

template <class T>
class Array {
 public:
  explicit Array(std::size_t count) : count_(count) { cudaMalloc(&data_, count * sizeof(T)); }
  explicit Array(const std::vector<T>& values) : Array(values.size()) {
    cudaMemcpy(data_, values.data(), count_ * sizeof(T), cudaMemcpyHostToDevice);
  }
  Array(std::size_t count, T value) : Array(std::vector<T>(count, value)) {}
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() { cudaFree(data_); }

  operator T*() const { return data_; }

  std::vector<T> read() const {
    std::vector<T> values(count_);
    cudaMemcpy(values.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost);
    return values;
  }

 private:
  T* data_ = nullptr;
  std::size_t count_;
};

__device__ inline int global_id() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }

// FNV-1a, so that a recording holds one line for thousands of results.
template <class T>
unsigned long long digest(const std::vector<T>& values) {
  unsigned long long hash = 0xcbf29ce484222325;
  const auto* bytes = reinterpret_cast<const unsigned char*>(values.data());
  for (std::size_t i = 0; i < values.size() * sizeof(T); ++i) hash = (hash ^ bytes[i]) * 0x100000001b3;
  return hash;
}
