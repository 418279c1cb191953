// 21d: a sparse product for very uneven rows. The design is yours.
//
// Rules, in every test:
// - Your own kernels do the work. Thrust or CUB may do a step, but call neither cuSPARSE nor cuBLAS.
// - At most 64 KiB are copied to the host. No pinned or managed allocation is larger than that.
// - Check each launch before the next, and throw a std::exception if CUDA fails.
//
// Budgets for global memory. The lesson says how they are counted. Each entry is an item, and so is each row.
// They apply to two matrices of 200,000 to 300,000 items: one has a huge row, and the other is nearly empty.
// - Take the busiest thread of each launch. Together they make at most one access for every 50 items.
// - There are at most 24 loads for each item.
// - There is at most one atomic for every 4 entries, and two more for each row.
// - On the first matrix, some launch has 8 blocks or more, and your own kernels read at least as much as
//   those of Thrust and CUB.

#include "csr_matrix.hpp"
#include "cuda_check.hpp"

// BEGIN ANSWER
//> // TODO: your kernels.
// The work is balanced by merge path (Merrill and Garland, 2016).
//
// Write it down as one list: each row's entries, and then one item for the row's end. Every block takes an
// equal tile of that list, so neither a huge row nor a run of empty rows makes one block slow.
namespace {

constexpr int kThreads = 256;
constexpr int kItems = 4;      // for each thread
constexpr int kShortRow = 32;  // a thread adds up this many entries alone, and a warp takes longer rows
constexpr int kLanes = 32;
constexpr int kTileLength = kThreads * kItems;

// Where a row starts in the list.
__device__ int position_of(const CsrMatrix& a, int row) { return row + a.row_offsets[row]; }

__device__ int tile_start(const CsrMatrix& a, int tile) {
  return min(tile * kTileLength, a.rows + a.nonzeros);
}

// Finds the row in which each tile starts. Tiles may share that row and will add to it, so it is set to 0.
__global__ void find_first_rows(CsrMatrix a, int tiles, int* first_rows, double* y) {
  const int tile = static_cast<int>((blockIdx.x * blockDim.x) + threadIdx.x);
  if (tile > tiles) return;
  const int start = tile_start(a, tile);
  int row = 0;  // by binary search, the last row that starts at or before `start`
  for (int last = a.rows; row < last;) {
    const int middle = last - ((last - row) / 2);
    if (position_of(a, middle) <= start) {
      row = middle;
    } else {
      last = middle - 1;
    }
  }
  first_rows[tile] = row;
  // Of the tiles that start in one row, only the first writes.
  if (row < a.rows && start - kTileLength < position_of(a, row)) y[row] = 0;
}

// Skips one place in 17, so that rows of 8 or 16 entries start in different banks.
__host__ __device__ constexpr unsigned padded(unsigned i) { return i + (i / 16); }

// The part of a row that lies in a tile, counted from the tile's first entry.
struct Segment {
  int row;
  int begin;
  int end;
};

__device__ double sum_of(const double* products, int begin, int end, int stride) {
  double sum = 0;
  for (int k = begin; k < end; k += stride) sum += products[padded(k)];
  return sum;
}

__global__ void __launch_bounds__(kThreads)
    multiply_tiles(CsrMatrix a, const int* __restrict__ first_rows, const double* __restrict__ x,
                   double* __restrict__ y) {
  __shared__ double products[padded(kTileLength)];
  __shared__ Segment long_segments[kTileLength / kShortRow];
  __shared__ int long_count;
  const int t = static_cast<int>(threadIdx.x);
  const int tile = static_cast<int>(blockIdx.x);
  const int first_row = first_rows[tile];
  const int next_row = first_rows[tile + 1];
  const int last_row = min(next_row, a.rows - 1);
  // Each earlier row has one item that is not an entry.
  const int first_entry = tile_start(a, tile) - first_row;
  const int entries = tile_start(a, tile + 1) - next_row - first_entry;

  const auto segment_of = [&](int row) -> Segment {
    if (row > last_row) return {row, 0, 0};
    return {row, max(a.row_offsets[row] - first_entry, 0),
            min(a.row_offsets[row + 1] - first_entry, entries)};
  };
  // Only the rows in which this tile and the next one start can be shared with another tile.
  const auto store = [&](int row, double sum) {
    if (row == first_row || row == next_row) {
      atomicAdd(&y[row], sum);
    } else {
      y[row] = sum;
    }
  };

  // All loads start before any is used. The matrix is read once, so __ldcs leaves the caches to x.
  int columns[kItems];
  double values[kItems];
#pragma unroll
  for (int i = 0; i < kItems; ++i) {
    const int k = t + (i * kThreads);
    columns[i] = k < entries ? __ldcs(a.column_indices + first_entry + k) : 0;
    values[i] = k < entries ? __ldcs(a.values + first_entry + k) : 0;
  }
  Segment own = segment_of(first_row + t);
#pragma unroll
  for (int i = 0; i < kItems; ++i) values[i] *= t + (i * kThreads) < entries ? x[columns[i]] : 0;
#pragma unroll
  for (int i = 0; i < kItems; ++i) products[padded(t + (i * kThreads))] = values[i];
  if (t == 0) long_count = 0;
  __syncthreads();

  // A thread adds up each short row, and lists each long one for a warp.
  while (own.row <= last_row) {
    const Segment next = segment_of(own.row + kThreads);
    if (own.end - own.begin > kShortRow) {
      long_segments[atomicAdd(&long_count, 1)] = own;
    } else {
      store(own.row, sum_of(products, own.begin, own.end, 1));
    }
    own = next;
  }
  __syncthreads();

  for (int i = t / kLanes; i < long_count; i += kThreads / kLanes) {
    const Segment segment = long_segments[i];
    double sum = sum_of(products, segment.begin + (t % kLanes), segment.end, kLanes);
    for (int distance = kLanes / 2; distance > 0; distance /= 2)
      sum += __shfl_down_sync(0xffffffff, sum, distance);
    if (t % kLanes == 0) store(segment.row, sum);
  }
}

int tiles_in(const CsrMatrix& a) { return (a.rows + a.nonzeros + kTileLength - 1) / kTileLength; }

}  // namespace
// END ANSWER

// Sets y = A x. There are from 0 to 2^29 rows, and a row may be empty or hold all the entries. A row's
// columns may be in any order, and it may be added up in any order, in a double. Rows may differ greatly in
// magnitude, but all numbers are finite. y starts as garbage, and A and x must not change.
//
// `workspace` has 16 * (rows + nonzeros) + 2^20 bytes, which start as garbage. All arrays are separate device
// memory, aligned to 256 bytes. The function may return before its kernels end.
void multiply_balanced(CsrMatrix a, const double* x, double* y, void* workspace) {
  // BEGIN ANSWER
  //> // TODO: your launches.
  if (a.rows == 0) return;
  const int tiles = tiles_in(a);
  auto* first_rows = static_cast<int*>(workspace);
  find_first_rows<<<(tiles / kThreads) + 1, kThreads>>>(a, tiles, first_rows, y);
  CUDA_CHECK(cudaGetLastError());
  multiply_tiles<<<tiles, kThreads>>>(a, first_rows, x, y);
  CUDA_CHECK(cudaGetLastError());
  // END ANSWER
}
