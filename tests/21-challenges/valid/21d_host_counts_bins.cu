// One launch only sorts the rows into two lists. The host reads their lengths, and launches for each list
// that is not empty.

#include "csr_matrix.hpp"
#include "cuda_check.hpp"

namespace {

constexpr int kThreads = 256;
constexpr int kShortRow = 64;

struct Counts {
  int short_rows;
  int long_rows;
};

// Short rows fill the list from its front, and long rows from its back.
__global__ void list_rows(CsrMatrix a, Counts* counts, int* list) {
  const int row = static_cast<int>((blockIdx.x * kThreads) + threadIdx.x);
  if (row >= a.rows) return;
  const bool is_long = a.row_offsets[row + 1] - a.row_offsets[row] > kShortRow;
  list[is_long ? a.rows - 1 - atomicAdd(&counts->long_rows, 1) : atomicAdd(&counts->short_rows, 1)] = row;
}

__device__ double sum_of(const CsrMatrix& a, const double* x, int row, int first, int stride) {
  const int end = a.row_offsets[row + 1];
  double sum = 0;
  for (int k = a.row_offsets[row] + first; k < end; k += stride) sum += a.values[k] * x[a.column_indices[k]];
  return sum;
}

__global__ void multiply_short_rows(CsrMatrix a, const double* x, double* y, const int* rows, int count) {
  const int i = static_cast<int>((blockIdx.x * kThreads) + threadIdx.x);
  if (i < count) y[rows[i]] = sum_of(a, x, rows[i], 0, 1);
}

__global__ void multiply_long_rows(CsrMatrix a, const double* x, double* y, const int* rows) {
  __shared__ double sums[kThreads];
  const int t = static_cast<int>(threadIdx.x);
  const int row = rows[blockIdx.x];
  sums[t] = sum_of(a, x, row, t, kThreads);
  for (int half = kThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) sums[t] += sums[t + half];
  }
  if (t == 0) y[row] = sums[0];
}

int blocks_for(int threads) { return (threads + kThreads - 1) / kThreads; }

}  // namespace

void multiply_balanced(CsrMatrix a, const double* x, double* y, void* workspace) {
  if (a.rows == 0) return;
  auto* device_counts = static_cast<Counts*>(workspace);
  auto* list = reinterpret_cast<int*>(device_counts + 1);
  CUDA_CHECK(cudaMemsetAsync(device_counts, 0, sizeof(Counts)));
  list_rows<<<blocks_for(a.rows), kThreads>>>(a, device_counts, list);
  CUDA_CHECK(cudaGetLastError());
  Counts counts{};
  CUDA_CHECK(cudaMemcpy(&counts, device_counts, sizeof(Counts), cudaMemcpyDeviceToHost));
  if (counts.short_rows > 0)
    multiply_short_rows<<<blocks_for(counts.short_rows), kThreads>>>(a, x, y, list, counts.short_rows);
  CUDA_CHECK(cudaGetLastError());
  if (counts.long_rows > 0)
    multiply_long_rows<<<counts.long_rows, kThreads>>>(a, x, y, list + counts.short_rows);
  CUDA_CHECK(cudaGetLastError());
}
