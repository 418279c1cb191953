// The errors of misused copies. They are sticky, so each runs in a process of its own.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include "clusters.cuh"
#include "cp_async.cuh"
#include "tma.cuh"

namespace faults {

__global__ void copy_16_bytes(char* data, int to, int from) {
  alignas(16) __shared__ char tile[32];
  cp_async::copy<16, cp_async::Form::kCachedInL2>(shared_address(tile + to), data + from, 16);
  cp_async::wait_for_all();
  *data = *tile;
}

__global__ void read_from_rank(unsigned* out, unsigned rank) {
  __shared__ unsigned own;
  own = 1;
  clusters::synchronize();
  asm volatile("ld.shared::cluster.u32 %0, [%1];"
               : "=r"(*out)
               : "r"(clusters::in_block(&own, rank))
               : "memory");
  clusters::synchronize();
}

// Left for the process's exit to free.
template <class T>
T* allocate() {
  T* data = nullptr;
  cudaMalloc(&data, tma::kTensorBytes);
  return data;
}

inline void tiled_copy(const tma::Copy& copy) {
  tma::launch(copy, allocate<std::uint8_t>(), allocate<std::uint8_t>(), allocate<int>());
}

inline void record(const char* name, void (*misuse)()) {
  std::fflush(stdout);
  if (fork() == 0) {
    require_hopper();
    misuse();
    std::printf("%s: %s\n", name, cudaGetErrorName(cudaDeviceSynchronize()));
    std::exit(0);
  }
  int status = 0;
  wait(&status);
  expect(WIFEXITED(status));
  if (WEXITSTATUS(status) != 0) std::exit(WEXITSTATUS(status));
}

// Call this before anything else uses CUDA, which does not survive a fork.
inline void record() {
  record("cp.async of 16 bytes to an address + 8", [] { copy_16_bytes<<<1, 1>>>(allocate<char>(), 8, 0); });
  record("cp.async of 16 bytes from an address + 8", [] { copy_16_bytes<<<1, 1>>>(allocate<char>(), 0, 8); });
  record("TMA to a shared address + 64", [] { tiled_copy({.offset = 64}); });
  record("TMA from a corner 8 bytes into a row", [] { tiled_copy({.corner = {4, 0}}); });
  record("TMA store to a negative corner", [] { tiled_copy({.corner = {0, -1}, .direction = tma::kStore}); });
  record("a read from rank 2 of a cluster of 2",
         [] { clusters::launch(read_from_rank, 2, 2, allocate<unsigned>(), 2U); });
}

}  // namespace faults
