// Thread-block clusters: their special registers, distributed shared memory, and the launches that fail.
#pragma once

#include "barrier.cuh"

namespace clusters {

template <class... Parameters, class... Arguments>
cudaError_t launch(void (*kernel)(Parameters...), dim3 grid, dim3 cluster, Arguments... arguments) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {cluster.x, cluster.y, cluster.z};
  const cudaLaunchConfig_t config{.gridDim = grid, .blockDim = 1, .attrs = &attribute, .numAttrs = 1};
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

__device__ inline void synchronize() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

__device__ inline unsigned in_block(const void* pointer, unsigned rank) {
  unsigned address = 0;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(shared_address(pointer)), "r"(rank));
  return address;
}

inline constexpr int kRegisters = 8;

__global__ void read_registers(unsigned* out) {
  unsigned* r = out + (blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z)) * kRegisters;
  asm("mov.u32 %0, %%cluster_ctarank; mov.u32 %1, %%cluster_nctarank; mov.u32 %2, %%cluster_ctaid.x;"
      "mov.u32 %3, %%cluster_ctaid.y; mov.u32 %4, %%clusterid.x; mov.u32 %5, %%clusterid.y;"
      "mov.u32 %6, %%nclusterid.x; mov.u32 %7, %%cluster_nctaid.z;"
      : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]), "=r"(r[4]), "=r"(r[5]), "=r"(r[6]), "=r"(r[7]));
}

inline void record_registers(dim3 size) {
  const dim3 grid(6, 4, 2);
  const Array<unsigned> out(grid.x * grid.y * grid.z * kRegisters);
  launch(read_registers, grid, size, static_cast<unsigned*>(out));
  finish();
  std::vector<unsigned> model;
  for (unsigned block = 0; block < grid.x * grid.y * grid.z; ++block) {
    const dim3 at(block % grid.x, block / grid.x % grid.y, block / grid.x / grid.y);
    model.insert(model.end(), {at.x % size.x + size.x * (at.y % size.y + size.y * (at.z % size.z)),
                               size.x * size.y * size.z, at.x % size.x, at.y % size.y, at.x / size.x,
                               at.y / size.y, grid.x / size.x, size.z});
  }
  compare("registers of a cluster of " + std::to_string(size.x) + "x" + std::to_string(size.y) + "x" +
              std::to_string(size.z),
          out.read(), model);
}

inline constexpr unsigned kSize = 4;
inline constexpr int kFindings = 8;

// Each block reads, writes and signals the next of its cluster. Rank 0 multicasts to ranks 1 and 3.
__global__ void exchange(const unsigned* source, unsigned* out) {
  __shared__ unsigned own;
  __shared__ unsigned written;
  __shared__ unsigned total;
  __shared__ unsigned sent;
  alignas(16) __shared__ unsigned multicast[4];
  __shared__ Bits barrier;
  const unsigned rank = blockIdx.x % kSize;
  const unsigned next = (rank + 1) % kSize;
  own = 100 + blockIdx.x;
  total = 0;
  multicast[3] = 0;
  barrier_init(shared_address(&barrier), 2);
  arrive_expecting(shared_address(&barrier), rank % 2 == 1 ? 20 : 4);
  synchronize();

  unsigned* r = out + blockIdx.x * kFindings;
  asm volatile("ld.shared::cluster.u32 %0, [%1];" : "=r"(r[0]) : "r"(in_block(&own, next)) : "memory");
  asm volatile("st.shared::cluster.u32 [%0], %1;" ::"r"(in_block(&written, next)), "r"(200 + blockIdx.x)
               : "memory");
  asm volatile("red.shared::cluster.add.u32 [%0], %1;" ::"r"(in_block(&total, 0)), "r"(blockIdx.x)
               : "memory");
  asm volatile(
      "st.async.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], %1, [%2];"
      "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%2];" ::"r"(in_block(&sent, next)),
      "r"(300 + blockIdx.x), "r"(in_block(&barrier, next))
      : "memory");
  if (rank == 0) {
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], "
        "16, [%2], 10;" ::"r"(shared_address(multicast)),
        "l"(source), "r"(shared_address(&barrier))
        : "memory");
  }
  r[1] = phase_ends(shared_address(&barrier), 0);
  synchronize();
  r[2] = written;
  r[3] = total;
  r[4] = sent;
  r[5] = multicast[3];
  asm("getctarank.shared::cluster.u32 %0, %1;" : "=r"(r[6]) : "r"(in_block(&own, next)));
  asm("getctarank.shared::cluster.u32 %0, %1;" : "=r"(r[7]) : "r"(shared_address(&own)));
}

inline void record_exchange() {
  const Array<unsigned> source(4, 77);
  const Array<unsigned> out(2 * kSize * kFindings);
  launch(exchange, 2 * kSize, kSize, static_cast<const unsigned*>(source), static_cast<unsigned*>(out));
  finish();
  std::vector<unsigned> model;
  for (unsigned block = 0; block < 2 * kSize; ++block) {
    const unsigned rank = block % kSize;
    const unsigned first = block - rank;
    const unsigned next = (rank + 1) % kSize;
    const unsigned previous = first + (rank + kSize - 1) % kSize;
    const unsigned total = rank == 0 ? kSize * first + kSize * (kSize - 1) / 2 : 0;
    model.insert(model.end(),
                 {100 + first + next, 1, 200 + previous, total, 300 + previous, rank % 2 * 77, next, rank});
  }
  compare("distributed shared memory", out.read(), model);
}

__global__ void nothing() {}

inline void record() {
  for (const dim3 size : {dim3(1), dim3(2), dim3(3, 2), dim3(2, 2, 2)}) record_registers(size);
  record_exchange();
  SHOW_ERROR(launch(nothing, 7, 7));
  SHOW_ERROR(launch(nothing, 6, 4));
  SHOW_ERROR(launch(nothing, 4, dim3(2, 2)));
  SHOW_ERROR(launch(nothing, 4, 0));
  SHOW_ERROR(launch(nothing, 9, 9));
  SHOW_ERROR(cudaFuncSetAttribute(nothing, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  SHOW_ERROR(launch(nothing, 16, 16));
  SHOW_ERROR(launch(nothing, 17, 17));
  SHOW_ERROR(cudaDeviceSynchronize());
}

}  // namespace clusters
