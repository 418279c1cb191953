// Mistakes in calls of cuSPARSE.
#include "../sparse_support.cuh"
#include "scenario.cuh"

namespace {

// y = A x + beta y, where A is 3 by 4. As it stands, all is well.
struct Product {
  std::vector<int> offsets{0, 2, 2, 4};
  std::vector<int> columns{0, 2, 1, 2};
  bool is_coo = false;
  cusparseIndexBase_t base = CUSPARSE_INDEX_BASE_ZERO;
  bool has_values_on_host = false;
  int x_size = 4;
  int x_set = 4;
  bool is_in_place = false;
  float beta = 0;
  bool has_buffer = true;
  int buffer_divisor = 1;
  bool destroys_x_early = false;
  bool destroys_a = true;
  bool races = false;
};

void run(const Product& p) {
  const Array<int> offsets(p.offsets);
  const Array<int> columns(p.columns);
  std::vector<float> host_values(4, 1);
  const Array<float> device_values(host_values);
  float* const values = p.has_values_on_host ? host_values.data() : device_values;
  const Array<float> x_values(4);
  const Array<float> y_values(3);
  cudaMemset(x_values, 0, p.x_set * sizeof(float));
  finish();

  cusparseHandle_t handle = nullptr;
  cusparseSpMatDescr_t a = nullptr;
  cusparseDnVecDescr_t x = nullptr;
  cusparseDnVecDescr_t y = nullptr;
  constexpr cusparseIndexType_t kInt = CUSPARSE_INDEX_32I;
  cusparseCreate(&handle);
  if (p.is_coo) {
    cusparseCreateCoo(&a, 3, 4, 4, offsets, columns, values, kInt, p.base, CUDA_R_32F);
  } else {
    cusparseCreateCsr(&a, 3, 4, 4, offsets, columns, values, kInt, kInt, p.base,
                      CUDA_R_32F);  // FAULT descriptor_leak
  }
  cusparseCreateDnVec(&x, 4, x_values, CUDA_R_32F);
  cusparseCreateDnVec(&y, 3, p.is_in_place ? x_values : y_values, CUDA_R_32F);
  const float one = 1;
  std::size_t bytes = 0;
  cusparseSpMV_bufferSize(handle, kPlain, &one, a, x, &p.beta, y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT,
                          &bytes);
  const Array<char> buffer(bytes / p.buffer_divisor);
  cusparseDestroyDnVec(x);
  cusparseCreateDnVec(&x, p.x_size, x_values, CUDA_R_32F);
  if (p.destroys_x_early) cusparseDestroyDnVec(x);  // FAULT sparse_descriptor_destroyed

  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cusparseSetStream(handle, stream);
  char* const memory = p.has_buffer ? static_cast<char*>(buffer) : nullptr;
  cusparseSpMV(handle, kPlain, &one, a, x, &p.beta, y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT,
               memory);  // FAULT sparse_*
  if (!p.races) cudaStreamSynchronize(stream);
  cudaMemset(y_values, 0, 3 * sizeof(float));  // FAULT sparse_stream_race

  cudaDeviceSynchronize();
  if (p.destroys_a) cusparseDestroySpMat(a);
  if (!p.destroys_x_early) cusparseDestroyDnVec(x);
  cusparseDestroyDnVec(y);
  cusparseDestroy(handle);
  cudaStreamDestroy(stream);
}

#define WITH(...) run(fixed ? Product{} : Product{__VA_ARGS__})

SCENARIO(sparse_host_values, "host-pointer-on-device", "A.values") { WITH(.has_values_on_host = true); }
SCENARIO(sparse_last_offset_missing, "out-of-bounds", "one offset more") { WITH(.offsets = {0, 2, 2}); }
SCENARIO(sparse_columns_too_few, "out-of-bounds", "A.column_indices") { WITH(.columns = {0, 2, 1}); }
SCENARIO(sparse_offsets_fall, "bad-call", "Offset 2 is 1") { WITH(.offsets = {0, 2, 1, 4}); }
SCENARIO(sparse_offsets_end_early, "bad-call", "must be 4") { WITH(.offsets = {0, 2, 2, 3}); }
SCENARIO(sparse_wrong_base, "bad-call", "index base is 1") { WITH(.base = CUSPARSE_INDEX_BASE_ONE); }
SCENARIO(sparse_column_outside, "out-of-bounds", "Entry 3 is in column 4") { WITH(.columns = {0, 2, 1, 4}); }
SCENARIO(sparse_wrong_size, "bad-call", "x needs 4 elements") { WITH(.x_size = 3); }
SCENARIO(sparse_unset_x, "uninitialized", "element 2") { WITH(.x_set = 2); }
SCENARIO(sparse_unset_y, "uninitialized", "beta, read as a float, is 1") { WITH(.beta = 1); }
SCENARIO(sparse_in_place, "race", "y overlaps x") { WITH(.is_in_place = true); }
SCENARIO(sparse_no_buffer, "bad-call", "_bufferSize") { WITH(.has_buffer = false); }
SCENARIO(sparse_small_buffer, "out-of-bounds", "_bufferSize") { WITH(.buffer_divisor = 2); }
SCENARIO(sparse_descriptor_destroyed, "bad-call", "has been destroyed") { WITH(.destroys_x_early = true); }
SCENARIO(sparse_stream_race, "stream-race", "cusparseSpMV") { WITH(.races = true); }
SCENARIO(descriptor_leak, "leak", "cusparseDestroySpMat") { WITH(.destroys_a = false); }

SCENARIO(sparse_rows_unsorted, "bad-call", "not sorted by row") {
  run({.offsets = {0, fixed ? 0 : 2, fixed ? 2 : 0, 2}, .is_coo = true});
}

NO_MISTAKE(unset_x_in_an_empty_column) { run({.x_set = 3}); }

NO_MISTAKE(sparse_older_descriptor) {
  cusparseMatDescr_t matrix = nullptr;
  cusparseCreateMatDescr(&matrix);
  expect(cusparseSetMatIndexBase(matrix, CUSPARSE_INDEX_BASE_ONE) == CUSPARSE_STATUS_SUCCESS);
  expect(cusparseGetMatIndexBase(matrix) == CUSPARSE_INDEX_BASE_ONE);
  expect(cusparseGetMatType(matrix) == CUSPARSE_MATRIX_TYPE_GENERAL);
  cusparseDestroyMatDescr(matrix);
}

}  // namespace
