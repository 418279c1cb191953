// -arch=sm_90
// One warp and one access to a launch, for Nsight Compute to count. A line names a launch: its instruction,
// and the bytes between the addresses of neighbouring lanes (or rows, for wmma) in shared and global memory.
#include <mma.h>

#include "cp_async.cuh"
#include "matrix_moves.cuh"

namespace {

// Shared memory is never filled, and a result is never stored, so that nothing else is counted. `never` is
// false, which the compiler cannot know.
constexpr int kTileBytes = 16 * 1024;

template <int kCount, bool kTransposed, bool kStore>
__global__ void move_matrix(char* data, int shared_step, int, bool never) {
  alignas(128) __shared__ char tile[kTileBytes];
  uint4 registers{};
  matrix_moves::move<kCount, kTransposed, kStore>(shared_address(tile + global_id() * shared_step),
                                                  registers);
  if (registers.x == 0x12345678 && never) *reinterpret_cast<uint4*>(data) = registers;
}

template <int kBytes, cp_async::Form kForm>
__global__ void copy(char* data, int shared_step, int global_step, bool) {
  alignas(128) __shared__ char tile[kTileBytes];
  cp_async::copy<kBytes, kForm>(shared_address(tile + global_id() * shared_step),
                                data + global_id() * global_step, kBytes);
  cp_async::wait_for_all();
}

using namespace nvcuda::wmma;

// Only an accumulator is given its layout at the call.
template <bool kFromShared, class Fragment, layout_t... kOrder>
__global__ void load_fragment(char* data, int shared_step, int global_step, bool never) {
  using Element = Fragment::storage_element_type;
  alignas(128) __shared__ char tile[kTileBytes];
  Fragment loaded;
  load_matrix_sync(loaded, reinterpret_cast<Element*>(kFromShared ? tile : data),
                   (kFromShared ? shared_step : global_step) / sizeof(Element), kOrder...);
  unsigned words[sizeof loaded.x / 4];
  memcpy(words, static_cast<void*>(loaded.x), sizeof words);
  unsigned sum = 0;
  for (const unsigned word : words) sum += word;
  if (sum == 0x12345 && never) *data = 1;
}

template <class Element, layout_t kOrder>
__global__ void store_fragment(char*, int shared_step, int, bool) {
  alignas(128) __shared__ char tile[kTileBytes];
  fragment<accumulator, 16, 16, 16, Element> sums;
  fill_fragment(sums, 1);
  store_matrix_sync(reinterpret_cast<Element*>(tile), sums, shared_step / sizeof(Element), kOrder);
}

using Kernel = void (*)(char*, int, int, bool);

void launch(const char* name, Kernel kernel, int shared_step, int global_step) {
  const Array<char> data(kTileBytes, 0);
  kernel<<<1, 32>>>(data, shared_step, global_step, false);
  finish();
  std::printf("%s,%d,%d\n", name, shared_step, global_step);
}

template <int kBytes, cp_async::Form kForm>
void launch_copies(const char* name) {
  for (const int global_step : {0, kBytes, 32, 128}) launch(name, copy<kBytes, kForm>, kBytes, global_step);
  for (const int shared_step : {32, 128, 144}) launch(name, copy<kBytes, kForm>, shared_step, kBytes);
}

template <class Fragment, layout_t... kOrder>
void launch_loads(const std::string& name, std::initializer_list<int> steps) {
  for (const int step : steps) {
    launch((name + ".shared").c_str(), load_fragment<true, Fragment, kOrder...>, step, 0);
    launch((name + ".global").c_str(), load_fragment<false, Fragment, kOrder...>, 0, step);
  }
}

}  // namespace

int main() {
  require_hopper();
  std::puts("instruction,shared_step,global_step");
  for (const int step : {0, 16, 32, 48, 64, 128, 144}) {
    launch("ldmatrix.x1", move_matrix<1, false, false>, step, 0);
    launch("ldmatrix.x2", move_matrix<2, false, false>, step, 0);
    launch("ldmatrix.x4", move_matrix<4, false, false>, step, 0);
    launch("ldmatrix.x4.trans", move_matrix<4, true, false>, step, 0);
    if (step > 0) launch("stmatrix.x4", move_matrix<4, false, true>, step, 0);
  }
  launch_copies<4, cp_async::Form::kCachedInL1>("cp.async.ca.4");
  launch_copies<8, cp_async::Form::kCachedInL1>("cp.async.ca.8");
  launch_copies<16, cp_async::Form::kCachedInL1>("cp.async.ca.16");
  launch_copies<16, cp_async::Form::kCachedInL2>("cp.async.cg.16");
  launch_loads<fragment<matrix_a, 16, 16, 16, __half, row_major>>("wmma.load.a", {32, 48, 64, 128, 144});
  launch_loads<fragment<matrix_b, 16, 16, 16, __half, row_major>>("wmma.load.b.row.f16", {32, 128, 144});
  launch_loads<fragment<matrix_a, 16, 16, 16, signed char, row_major>>("wmma.load.a.row.s8", {16, 128, 144});
  launch_loads<fragment<matrix_b, 16, 16, 16, signed char, row_major>>("wmma.load.b.row.s8", {16, 128, 144});
  launch_loads<fragment<matrix_a, 16, 16, 8, precision::tf32, row_major>>("wmma.load.a.row.tf32",
                                                                          {32, 128, 144});
  launch_loads<fragment<matrix_b, 16, 16, 8, precision::tf32, row_major>>("wmma.load.b.row.tf32",
                                                                          {64, 128, 144});
  launch_loads<fragment<accumulator, 16, 16, 16, float>, mem_row_major>("wmma.load.c.row.f32",
                                                                        {64, 128, 144});
  launch_loads<fragment<accumulator, 16, 16, 16, float>, mem_col_major>("wmma.load.c.col.f32",
                                                                        {64, 128, 144});
  for (const int step : {64, 128, 144}) {
    launch("wmma.store.row.f32", store_fragment<float, mem_row_major>, step, 0);
    launch("wmma.store.col.f32", store_fragment<float, mem_col_major>, step, 0);
    launch("wmma.store.row.f16", store_fragment<__half, mem_row_major>, step, 0);
    launch("wmma.store.col.f16", store_fragment<__half, mem_col_major>, step, 0);
  }
}
