// cuBLAS: the general matrix product, in all its types and batches.
#include "sim/cublas/product.hpp"

using namespace warpup::sim;

namespace {

// The Ex forms do all the work, and the others fill in their types.
void gemm_ex(const BlasCall& call, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k,
             const void* alpha, const void* a, cudaDataType of_a, int lda, const void* b, cudaDataType of_b,
             int ldb, const void* beta, void* c, cudaDataType of_c, int ldc, cublasComputeType_t compute,
             cublasGemmAlgo_t /*algorithm*/ = CUBLAS_GEMM_DEFAULT) {
  require_sizes(m, n);
  require_at_least("k", k, 0);
  Factor as = checked_factor("A", op_a, a, number_type(of_a), m, k, lda);
  Factor bs = checked_factor("B", op_b, b, number_type(of_b), k, n, ldb);
  Dense cs = checked_matrix("C", c, number_type(of_c), m, n, ldc);
  // The mode's higher bits are flags.
  if (compute == CUBLAS_COMPUTE_32F && (call.math_mode & 15) == CUBLAS_TF32_TENSOR_OP_MATH)
    compute = CUBLAS_COMPUTE_32F_FAST_TF32;
  const Arithmetic arithmetic = arithmetic_for(as, bs, *cs.type, compute, CUBLAS_STATUS_NOT_SUPPORTED);
  if (m == 0 || n == 0) return;
  const LibraryScalar scale = call.frame.scalar("alpha", alpha, *arithmetic.scalars);
  const LibraryScalar keep = call.frame.scalar("beta", beta, *arithmetic.scalars);
  as.factor = bs.factor = scale;
  cs = as_updated(cs, keep);
  call.frame.on({&as, &bs, &cs}).run([=] {
    const Product product(scale, as, bs, arithmetic.has_tf32_inputs);
    cs.assign([&, factor = *keep](int row, int column) {
      return product.at(row, column) + cs.scaled_at(factor, row, column);
    });
  });
}

void gemm_strided_ex(const BlasCall& call, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n,
                     int k, const void* alpha, const void* a, cudaDataType of_a, int lda, long long a_stride,
                     const void* b, cudaDataType of_b, int ldb, long long b_stride, const void* beta, void* c,
                     cudaDataType of_c, int ldc, long long c_stride, int count, cublasComputeType_t compute,
                     cublasGemmAlgo_t /*algorithm*/ = CUBLAS_GEMM_DEFAULT) {
  require_at_least("batchCount", count, 0);
  call.frame.batch(count, [&](int i) {
    gemm_ex(call, op_a, op_b, m, n, k, alpha, advanced(a, number_type(of_a), i * a_stride), of_a, lda,
            advanced(b, number_type(of_b), i * b_stride), of_b, ldb, beta,
            advanced(c, number_type(of_c), i * c_stride), of_c, ldc, compute);
  });
}

void gemm_batched_ex(const BlasCall& call, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n,
                     int k, const void* alpha, const void* a, cudaDataType of_a, int lda, const void* b,
                     cudaDataType of_b, int ldb, const void* beta, const void* c, cudaDataType of_c, int ldc,
                     int count, cublasComputeType_t compute,
                     cublasGemmAlgo_t /*algorithm*/ = CUBLAS_GEMM_DEFAULT) {
  call.batch(count, {{"Aarray", a}, {"Barray", b}, {"Carray", c}},
             [=](const BlasCall& one, int, std::span<void* const> at) {
               gemm_ex(one, op_a, op_b, m, n, k, alpha, at[0], of_a, lda, at[1], of_b, ldb, beta, at[2], of_c,
                       ldc, compute);
             });
}

cublasComputeType_t compute_type_of(const NumberType& type) {
  if (type.code == CUDA_R_16F) return CUBLAS_COMPUTE_16F;
  return type.code == CUDA_R_32F || type.code == CUDA_C_32F ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F;
}

void gemm_mixed(const BlasCall& call, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k,
                const void* alpha, const void* a, cudaDataType of_a, int lda, const void* b,
                cudaDataType of_b, int ldb, const void* beta, void* c, cudaDataType of_c, int ldc) {
  gemm_ex(call, op_a, op_b, m, n, k, alpha, a, of_a, lda, b, of_b, ldb, beta, c, of_c, ldc,
          compute_type_of(call.type));
}

void gemm(const BlasCall& call, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k,
          const void* alpha, const void* a, int lda, const void* b, int ldb, const void* beta, void* c,
          int ldc) {
  const cudaDataType type = call.type.code;
  gemm_mixed(call, op_a, op_b, m, n, k, alpha, a, type, lda, b, type, ldb, beta, c, type, ldc);
}

void gemm_strided(const BlasCall& call, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k,
                  const void* alpha, const void* a, int lda, long long a_stride, const void* b, int ldb,
                  long long b_stride, const void* beta, void* c, int ldc, long long c_stride, int count) {
  const cudaDataType type = call.type.code;
  gemm_strided_ex(call, op_a, op_b, m, n, k, alpha, a, type, lda, a_stride, b, type, ldb, b_stride, beta, c,
                  type, ldc, c_stride, count, compute_type_of(call.type));
}

void gemm_batched(const BlasCall& call, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k,
                  const void* alpha, const void* a, int lda, const void* b, int ldb, const void* beta,
                  const void* c, int ldc, int count) {
  const cudaDataType type = call.type.code;
  gemm_batched_ex(call, op_a, op_b, m, n, k, alpha, a, type, lda, b, type, ldb, beta, c, type, ldc, count,
                  compute_type_of(call.type));
}

// Batches of different shapes, whose pointers follow each other in the same three arrays.
[[maybe_unused]] void gemm_grouped_ex(const BlasCall& call, const cublasOperation_t* op_a,
                                      const cublasOperation_t* op_b, const int* m, const int* n, const int* k,
                                      const void* alpha, const void* a, cudaDataType of_a, const int* lda,
                                      const void* b, cudaDataType of_b, const int* ldb, const void* beta,
                                      const void* c, cudaDataType of_c, const int* ldc, int groups,
                                      const int* counts, cublasComputeType_t compute) {
  require_at_least("group_count", groups, 0);
  const NumberType& scalars = number_type(of_c == CUDA_R_64F ? CUDA_R_64F : CUDA_R_32F);
  const auto from = [](const void* array, int first) {
    return static_cast<const char*>(array) + (first * sizeof array);
  };
  for (int i = 0, first = 0; i < groups; first += counts[i++]) {
    gemm_batched_ex(call, op_a[i], op_b[i], m[i], n[i], k[i], advanced(alpha, scalars, i), from(a, first),
                    of_a, lda[i], from(b, first), of_b, ldb[i], advanced(beta, scalars, i), from(c, first),
                    of_c, ldc[i], counts[i], compute);
  }
}

[[maybe_unused]] void gemm_grouped(const BlasCall& call, const cublasOperation_t* op_a,
                                   const cublasOperation_t* op_b, const int* m, const int* n, const int* k,
                                   const void* alpha, const void* a, const int* lda, const void* b,
                                   const int* ldb, const void* beta, const void* c, const int* ldc,
                                   int groups, const int* counts) {
  const cudaDataType type = call.type.code;
  gemm_grouped_ex(call, op_a, op_b, m, n, k, alpha, a, type, lda, b, type, ldb, beta, c, type, ldc, groups,
                  counts, compute_type_of(call.type));
}

}  // namespace

WARPUP_BLAS_ALL(gemm, gemm)
WARPUP_BLAS_ALL(gemmStridedBatched, gemm_strided)
WARPUP_BLAS_ALL(gemmBatched, gemm_batched)
WARPUP_BLAS_COMPLEX(gemm3m, gemm)
WARPUP_BLAS(cublasHgemm, CUDA_R_16F, gemm)
WARPUP_BLAS(cublasHgemmStridedBatched, CUDA_R_16F, gemm_strided)
WARPUP_BLAS(cublasHgemmBatched, CUDA_R_16F, gemm_batched)
WARPUP_BLAS(cublasSgemmEx, CUDA_R_32F, gemm_mixed)
WARPUP_BLAS(cublasCgemmEx, CUDA_C_32F, gemm_mixed)
#if CUBLAS_VERSION >= 120500
WARPUP_BLAS_REAL(gemmGroupedBatched, gemm_grouped)
WARPUP_BLAS(cublasGemmGroupedBatchedEx, CUDA_R_32F, gemm_grouped_ex)
#endif

// The header overloads these three, so their parameters have to be written out.
extern "C" {

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m,
                            int n, int k, const void* alpha, const void* a, cudaDataType of_a, int lda,
                            const void* b, cudaDataType of_b, int ldb, const void* beta, void* c,
                            cudaDataType of_c, int ldc, cublasComputeType_t compute,
                            cublasGemmAlgo_t algorithm) {
  return call_routine("cublasGemmEx", handle, CUDA_R_32F, gemm_ex, op_a, op_b, m, n, k, alpha, a, of_a, lda,
                      b, of_b, ldb, beta, c, of_c, ldc, compute, algorithm);
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t op_a,
                                          cublasOperation_t op_b, int m, int n, int k, const void* alpha,
                                          const void* a, cudaDataType of_a, int lda, long long a_stride,
                                          const void* b, cudaDataType of_b, int ldb, long long b_stride,
                                          const void* beta, void* c, cudaDataType of_c, int ldc,
                                          long long c_stride, int count, cublasComputeType_t compute,
                                          cublasGemmAlgo_t algorithm) {
  return call_routine("cublasGemmStridedBatchedEx", handle, CUDA_R_32F, gemm_strided_ex, op_a, op_b, m, n, k,
                      alpha, a, of_a, lda, a_stride, b, of_b, ldb, b_stride, beta, c, of_c, ldc, c_stride,
                      count, compute, algorithm);
}

cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                                   int m, int n, int k, const void* alpha, const void* const a[],
                                   cudaDataType of_a, int lda, const void* const b[], cudaDataType of_b,
                                   int ldb, const void* beta, void* const c[], cudaDataType of_c, int ldc,
                                   int count, cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
  return call_routine("cublasGemmBatchedEx", handle, CUDA_R_32F, gemm_batched_ex, op_a, op_b, m, n, k, alpha,
                      static_cast<const void*>(a), of_a, lda, static_cast<const void*>(b), of_b, ldb, beta,
                      static_cast<const void*>(c), of_c, ldc, count, compute, algorithm);
}
}
