// ldmatrix, mma and wmma, against a product on the CPU. No mistake in this file may ever run on a GPU.
#include <cuda_fp16.h>
#include <mma.h>

#include "scenario.cuh"

namespace {

// A is kRows by kDepth and B kDepth by kColumns, both row-major.
constexpr int kRows = 16;
constexpr int kColumns = 8;
constexpr int kDepth = 16;

__device__ unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

struct Product {
  int working_lanes = 32;
  int stored_rows = kRows;
  int half_depth = 8;
};

// Each mma takes half of the depth. The same product is summed in floats and in halves.
__global__ void multiply(const __half* a, const __half* b, float* in_floats, float* in_halves, Product way) {
  alignas(16) __shared__ __half a_tile[kRows][kDepth];
  alignas(16) __shared__ __half b_tile[kDepth][kColumns];
  const int lane = static_cast<int>(threadIdx.x);
  for (int i = lane; i < way.stored_rows * kDepth; i += 32) a_tile[i / kDepth][i % kDepth] = a[i];
  for (int i = lane; i < kDepth * kColumns; i += 32) b_tile[i / kColumns][i % kColumns] = b[i];
  __syncwarp();
  if (lane >= way.working_lanes) return;

  unsigned from_a[4];
  unsigned from_b[2];
  const unsigned a_row = shared_address(&a_tile[lane % 16][lane / 16 * way.half_depth]);
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(from_a[0]), "=r"(from_a[1]), "=r"(from_a[2]), "=r"(from_a[3])
               : "r"(a_row));  // FAULT matrix_*
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
               : "=r"(from_b[0]), "=r"(from_b[1])
               : "r"(shared_address(b_tile[lane % 16])));

  float floats[4] = {};
  unsigned halves[2] = {};
  for (int step = 0; step < 2; ++step) {
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(floats[0]), "+f"(floats[1]), "+f"(floats[2]), "+f"(floats[3])
        : "r"(from_a[2 * step]), "r"(from_a[2 * step + 1]), "r"(from_b[step]));
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3}, {%4}, {%0, %1};"
                 : "+r"(halves[0]), "+r"(halves[1])
                 : "r"(from_a[2 * step]), "r"(from_a[2 * step + 1]), "r"(from_b[step]));
  }
  for (int i = 0; i < 4; ++i) {
    const int element = (lane / 4 + i / 2 * 8) * kColumns + lane % 4 * 2 + i % 2;
    in_floats[element] = floats[i];
    in_halves[element] = __ushort_as_half(static_cast<unsigned short>(halves[i / 2] >> (i % 2 * 16)));
  }
}

// Small whole numbers, so that every sum is exact in a half.
std::vector<__half> drawn(int count, unsigned seed) {
  std::vector<__half> values(count);
  for (__half& value : values) {
    seed = seed * 1664525 + 1013904223;
    value = static_cast<float>((seed >> 16) % 15) - 7;
  }
  return values;
}

void check_product(Product way) {
  const std::vector<__half> a = drawn(kRows * kDepth, 1);
  const std::vector<__half> b = drawn(kDepth * kColumns, 2);
  std::vector<float> expected(kRows * kColumns);
  for (int i = 0; i < kRows * kColumns; ++i) {
    for (int k = 0; k < kDepth; ++k)
      expected[i] +=
          __half2float(a[i / kColumns * kDepth + k]) * __half2float(b[k * kColumns + i % kColumns]);
  }
  const Array<float> in_floats(expected.size());
  const Array<float> in_halves(expected.size());
  multiply<<<1, 32>>>(Array<__half>(a), Array<__half>(b), in_floats, in_halves, way);
  expect(in_floats.read() == expected);
  expect(in_halves.read() == expected);
}

SCENARIO(matrix_for_half_a_warp, "bad-warp-mask", "All 32 lanes") {
  check_product({.working_lanes = fixed ? 32 : 16});
}

SCENARIO(matrix_with_an_unset_row, "uninitialized", "`a_tile`") {
  check_product({.stored_rows = fixed ? kRows : kRows - 1});
}

SCENARIO(matrix_row_misaligned, "misaligned", "multiples of 8 halves") {
  check_product({.half_depth = fixed ? 8 : 4});
}

SCENARIO(matrix_row_past_the_end, "out-of-bounds", "one row of 16 bytes") {
  check_product({.half_depth = fixed ? 8 : 16});
}

namespace wmma = nvcuda::wmma;

constexpr int kTile = 16;

struct Tiling {
  int stride = kTile + 8;  // in shared memory
  int first_column = 0;
  int lanes_to_a_tile = 32;
  int working_lanes = 32;
  int stored_rows = kTile;
  int result_rows = kTile;
  int result_stride = kTile;
  bool clears_sums = true;
  bool loads_b = true;
};

// One warp squares a tile. It needs no __syncwarp(), since a load waits for all lanes.
__global__ void square(const __half* matrix, float* result, Tiling way) {
  alignas(32) __shared__ __half tile[kTile * 2 * kTile];
  const int lane = static_cast<int>(threadIdx.x);
  for (int i = lane; i < way.stored_rows * kTile; i += 32)
    tile[i / kTile * way.stride + i % kTile] = matrix[i];
  if (lane >= way.working_lanes) return;
  wmma::fragment<wmma::matrix_a, kTile, kTile, kTile, __half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, kTile, kTile, kTile, __half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, kTile, kTile, kTile, float> c;
  if (way.clears_sums) wmma::fill_fragment(c, 0.0F);
  const int first = way.first_column + lane / way.lanes_to_a_tile * kTile;
  wmma::load_matrix_sync(a, tile + first, way.stride);  // FAULT tile_load_*
  if (way.loads_b) wmma::load_matrix_sync(b, matrix, kTile);
  wmma::mma_sync(c, a, b, c);                                                  // FAULT fragment_*
  wmma::store_matrix_sync(result, c, way.result_stride, wmma::mem_row_major);  // FAULT tile_store_*
}

void check_square(Tiling way) {
  const std::vector<__half> matrix = drawn(kTile * kTile, 3);
  std::vector<float> expected(matrix.size());
  for (int i = 0; i < kTile * kTile; ++i) {
    for (int k = 0; k < kTile; ++k)
      expected[i] +=
          __half2float(matrix[i / kTile * kTile + k]) * __half2float(matrix[k * kTile + i % kTile]);
  }
  const Array<float> result(way.result_rows * kTile);
  square<<<1, 32>>>(Array<__half>(matrix), result, way);
  expect(result.read() == expected);
}

SCENARIO(tile_load_odd_stride, "misaligned", "leading dimension must be a multiple of 8") {
  check_square({.stride = fixed ? 32 : 17});
}

SCENARIO(tile_load_misaligned, "misaligned", "aligned pointer") {
  check_square({.first_column = fixed ? 0 : 2});
}

SCENARIO(tile_load_by_thread_index, "bad-call", "all 32 lanes must pass the same") {
  check_square({.lanes_to_a_tile = fixed ? 32 : 16});
}

SCENARIO(tile_load_by_half_a_warp, "bad-warp-mask", "All 32 lanes") {
  check_square({.working_lanes = fixed ? 32 : 16});
}

SCENARIO(tile_load_of_an_unset_row, "uninitialized", "`tile`") {
  check_square({.stored_rows = fixed ? kTile : kTile - 1});
}

SCENARIO(tile_store_past_the_end, "out-of-bounds", "no guard for the edge") {
  check_square({.result_rows = fixed ? kTile : kTile - 4});
}

SCENARIO(tile_store_stride_in_bytes, "out-of-bounds", "elements, not bytes") {
  check_square({.result_stride = fixed ? kTile : kTile * 4});
}

SCENARIO(tile_store_overlapping_rows, "bad-call", "overlap") {
  check_square({.result_stride = fixed ? kTile : 8});
}

SCENARIO(fragment_never_filled, "uninitialized", "fill_fragment") { check_square({.clears_sums = fixed}); }

SCENARIO(fragment_never_loaded, "uninitialized", "fragment of B") { check_square({.loads_b = fixed}); }

}  // namespace
