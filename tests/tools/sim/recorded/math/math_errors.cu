// The statuses with which cuBLAS, cuBLASLt, cuFFT and cuRAND refuse their arguments.
#include <curand.h>

#include "fft.cuh"
#include "matmul.cuh"

#define SHOW(...) std::printf("%s: %d\n", #__VA_ARGS__, static_cast<int>((__VA_ARGS__))), std::fflush(stdout)

namespace {

void show_blas_errors() {
  cublasHandle_t h = nullptr;
  cublasCreate(&h);
  const auto gemm = [&](cudaDataType in_a, cudaDataType in_b, cudaDataType out, cublasComputeType_t compute) {
    return cublasGemmEx(h, kT, kN, 8, 8, 8, alpha, a, in_a, 8, b, in_b, 8, beta, c, out, 8, compute,
                        CUBLAS_GEMM_DEFAULT);
  };
  for (const cublasComputeType_t compute :
       {CUBLAS_COMPUTE_16F, CUBLAS_COMPUTE_16F_PEDANTIC, CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_32F_PEDANTIC,
        CUBLAS_COMPUTE_32F_FAST_16F, CUBLAS_COMPUTE_32F_FAST_16BF, CUBLAS_COMPUTE_32F_FAST_TF32,
        CUBLAS_COMPUTE_64F, CUBLAS_COMPUTE_64F_PEDANTIC, CUBLAS_COMPUTE_32I, CUBLAS_COMPUTE_32I_PEDANTIC}) {
    std::printf("compute type %d takes", compute);
    const auto types = {CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_64F,
                        CUDA_R_8I,  CUDA_R_32I,  CUDA_C_32F, CUDA_C_64F};
    for (const cudaDataType in : types) {
      for (const cudaDataType out : types) {
        const cublasStatus_t status = gemm(in, in, out, compute);
        if (status != CUBLAS_STATUS_NOT_SUPPORTED) std::printf(" %d to %d (%d)", in, out, status);
      }
    }
    std::puts("");
  }
  SHOW(gemm(CUDA_R_16F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F));
  const auto int8 = [&](cublasOperation_t op_a, cublasOperation_t op_b, int size, int lda, int ldb,
                        int offset) {
    return cublasGemmEx(h, op_a, op_b, size, size, size, alpha, a.after(offset), CUDA_R_8I, lda, b, CUDA_R_8I,
                        ldb, beta, c, CUDA_R_32I, size, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT);
  };
  SHOW(int8(kN, kN, 8, 8, 8, 0));
  SHOW(int8(kN, kT, 8, 8, 8, 0));
  SHOW(int8(kT, kT, 8, 8, 8, 0));
  SHOW(int8(kT, kN, 7, 8, 8, 0));
  SHOW(int8(kN, kN, 7, 8, 8, 0));
  SHOW(int8(kT, kN, 8, 9, 8, 0));
  SHOW(int8(kT, kN, 8, 8, 10, 0));
  SHOW(int8(kN, kN, 8, 9, 8, 0));
  SHOW(int8(kT, kN, 8, 8, 8, 1));
  SHOW(cublasHgemm(h, kN, kN, 8, 8, 8, alpha, a, 7, b, 8, beta, c, 8));
  SHOW(cublasSgemmBatched(h, kN, kN, 8, 8, 8, alpha, a, 8, b, 8, beta, c, 8, -1));
  SHOW(cublasSgemmBatched(h, kN, kN, 8, 8, 8, alpha, nullptr, 8, nullptr, 8, beta, nullptr, 8, 0));
  SHOW(cublasSsymv(h, CUBLAS_FILL_MODE_FULL, 4, alpha, a, 4, b, 1, beta, c, 1));
  SHOW(cublasSsymv(h, kLower, 4, alpha, a, 3, b, 1, beta, c, 1));
  SHOW(cublasSgbmv(h, kN, 4, 4, 1, 1, alpha, a, 2, b, 1, beta, c, 1));
  SHOW(cublasStrsv(h, kLower, kN, cublasDiagType_t(2), 4, a, 4, c, 1));
  SHOW(cublasStrsv(h, kLower, kN, kUnit, 4, a, 4, c, 0));
  SHOW(cublasStrsm(h, cublasSideMode_t(2), kLower, kN, kUnit, 4, 4, alpha, a, 4, c, 4));
  SHOW(cublasStrsm(h, kRight, kLower, kN, kUnit, 4, 6, alpha, a, 4, c, 4));
  SHOW(cublasSsyrk(h, kLower, kC, 4, 4, alpha, a, 4, beta, c, 4));
  SHOW(cublasCsyrk(h, kLower, kC, 4, 4, alpha, a, 4, beta, c, 4));
  SHOW(cublasCherk(h, kLower, kT, 4, 4, alpha, a, 4, beta, c, 4));
  SHOW(cublasCsyr2k(h, kLower, kC, 4, 4, alpha, a, 4, b, 4, beta, c, 4));
  SHOW(cublasCher2k(h, kLower, kT, 4, 4, alpha, a, 4, b, 4, beta, c, 4));
  SHOW(cublasSdgmm(h, kLeft, 4, 4, a, 4, b, 0, c, 4));
  SHOW(cublasSetMathMode(h, cublasMath_t(9)));
  SHOW(cublasSetWorkspace(h, a.after(16), 1024));
  SHOW(cublasSetWorkspace(h, nullptr, 0));
  cublasDestroy(h);
}

void show_matmul_errors() {
  const std::int64_t wide = 4;
  const int narrow = 4;
  SHOW(cublasLtMatmulDescSetAttribute(Matmul().operation, CUBLASLT_MATMUL_DESC_TRANSA, &wide, 8));
  SHOW(cublasLtMatmulDescSetAttribute(Matmul().operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &narrow, 4));
  SHOW(cublasLtMatmulDescSetAttribute(Matmul().operation, CUBLASLT_MATMUL_DESC_TRANSA, nullptr, 4));
  SHOW(cublasLtMatrixLayoutSetAttribute(Matmul().layouts[0], CUBLASLT_MATRIX_LAYOUT_LD, &narrow, 4));
  SHOW(cublasLtMatrixLayoutSetAttribute(Matmul().layouts[0], CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &wide, 8));
  SHOW(cublasLtMatmulPreferenceSetAttribute(Matmul().preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                            &narrow, 4));
  SHOW(cublasLtMatrixLayoutDestroy(nullptr));
  SHOW(cublasLtMatmulDescDestroy(nullptr));
  SHOW(cublasLtMatmulPreferenceDestroy(nullptr));
  const auto both = [](const char* what, Matmul& matmul) {
    const int search = matmul.search();
    std::printf("%s: heuristic %d, matmul %d\n", what, search, matmul.run());
  };
  both("k differs", Matmul().set({1}, CUBLASLT_MATRIX_LAYOUT_ROWS, std::uint64_t{8}));
  both("m differs", Matmul().set({2, 3}, CUBLASLT_MATRIX_LAYOUT_ROWS, std::uint64_t{16}));
  both("C differs", Matmul().set({2}, CUBLASLT_MATRIX_LAYOUT_COLS, std::uint64_t{16}));
  both("no transpose", Matmul().set(CUBLASLT_MATMUL_DESC_TRANSA, kN));
  both("short ld", Matmul().set({0}, CUBLASLT_MATRIX_LAYOUT_LD, std::int64_t{8}));
  both("short ld of D", Matmul().set({2, 3}, CUBLASLT_MATRIX_LAYOUT_LD, std::int64_t{4}));
  both("batches differ", Matmul().set({0}, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 2));
  both("one A for two batches", Matmul().set({1, 2, 3}, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 2));
  both("types differ", Matmul().set({0}, CUBLASLT_MATRIX_LAYOUT_TYPE, CUDA_R_16F));
  both("C's type differs", Matmul(kGemmTypes[2]).set({2}, CUBLASLT_MATRIX_LAYOUT_TYPE, CUDA_R_16F));
  both("C's order differs", Matmul().set({2}, CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_ROW));
  both("scale in half", Matmul(kGemmTypes[1]).set(CUBLASLT_MATMUL_DESC_SCALE_TYPE, CUDA_R_16F));
  both("scale in float", Matmul(kGemmTypes[0]).set(CUBLASLT_MATMUL_DESC_SCALE_TYPE, CUDA_R_32F));
  both("half with tf32",
       Matmul(kGemmTypes[1]).set(CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, CUBLAS_COMPUTE_32F_FAST_TF32));
  for (const cublasLtEpilogue_t epilogue :
       {CUBLASLT_EPILOGUE_DEFAULT, CUBLASLT_EPILOGUE_RELU, CUBLASLT_EPILOGUE_GELU})
    both("a bias that is not used",
         Matmul().epilogue(epilogue).set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, b.address));
  both("no bias", Matmul().set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS));
  both("no auxiliary matrix", Matmul().set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_GELU_AUX));
  both("short auxiliary ld",
       Matmul().epilogue(CUBLASLT_EPILOGUE_GELU_AUX).set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, wide));
  both("row-major with bias", Matmul()
                                  .epilogue(CUBLASLT_EPILOGUE_BIAS)
                                  .set({0, 1, 2, 3}, CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_ROW));
  both("row-major with ReLU", Matmul()
                                  .epilogue(CUBLASLT_EPILOGUE_RELU)
                                  .set({0, 1, 2, 3}, CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_ROW));
  both("float bias for half", Matmul(kGemmTypes[1])
                                  .epilogue(CUBLASLT_EPILOGUE_BIAS)
                                  .set(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, CUDA_R_32F));
  Matmul m;
  auto [la, lb, lc, ld] = m.layouts;
  const float zero = 0;
  SHOW(cublasLtMatmul(m.handle, m.operation, alpha, a, la, b, lb, &zero, nullptr, lc, c, ld, nullptr, nullptr,
                      0, nullptr));
  SHOW(cublasLtMatmul(m.handle, m.operation, alpha, a, la, b, lb, &zero, nullptr, nullptr, c, ld, nullptr,
                      nullptr, 0, nullptr));
  SHOW(cublasLtMatmul(m.handle, m.operation, alpha, a, nullptr, b, lb, beta, c, lc, c, ld, nullptr, nullptr,
                      0, nullptr));
  SHOW(cublasLtMatmul(m.handle, m.operation, alpha, a, la, b, lb, beta, c, lc, c, ld, nullptr, nullptr, 1024,
                      nullptr));
  SHOW(cublasLtMatmul(m.handle, m.operation, alpha, a, la, b, lb, beta, c, lc, c, ld, &m.best.algo, nullptr,
                      0, nullptr));
  SHOW(cublasLtMatmul(nullptr, m.operation, alpha, a, la, b, lb, beta, c, lc, c, ld, nullptr, nullptr, 0,
                      nullptr));
  int count = 0;
  SHOW(cublasLtMatmulAlgoGetHeuristic(m.handle, m.operation, la, lb, lc, ld, m.preference, 0, &m.best,
                                      &count));
  SHOW(cublasLtMatmulAlgoGetHeuristic(m.handle, m.operation, la, lb, lc, ld, nullptr, 1, &m.best, &count));
}

void show_fft_errors() {
  cufftHandle plan = 0;
  std::size_t bytes = 0;
  SHOW(cufftPlan1d(&plan, 0, CUFFT_C2C, 1));
  SHOW(cufftPlan1d(&plan, -4, CUFFT_C2C, 1));
  SHOW(cufftPlan1d(&plan, 8, CUFFT_C2C, 0));
  SHOW(cufftPlan1d(&plan, 8, CUFFT_C2C, -1));
  SHOW(cufftPlan1d(&plan, 8, cufftType(1), 1));
  SHOW(cufftPlan1d(nullptr, 8, CUFFT_C2C, 1));
  SHOW(cufftPlan2d(&plan, 0, 8, CUFFT_C2C));
  SHOW(cufftEstimate1d(0, CUFFT_C2C, 1, &bytes));
  SHOW(cufftEstimate1d(8, CUFFT_C2C, 1, nullptr));
  SHOW(cufftPlanMany(&plan, 1, nullptr, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1));
  SHOW(transform(CUFFT_C2C, {2, 2, 2, 2}, 1, a, c));
  SHOW(transform(CUFFT_C2C, {8}, 0, a, c));
  SHOW(transform(CUFFT_C2C, {8}, 2, a, c, {{8}, 1, 8}, {{}, 1, 8}));
  SHOW(transform(CUFFT_C2C, {8}, 2, a, c, {{}, 1, 8}, {{8}, 1, 8}));
  SHOW(transform(CUFFT_C2C, {8}, 2, a, c, {{8}, 0, 8}, {{8}, 1, 8}));
  SHOW(transform(CUFFT_C2C, {8}, 2, a, c, {{8}, 1, 8}, {{8}, 0, 8}));
  SHOW(transform(CUFFT_C2C, {8}, 2, a, c, {{8}, 1, 0}, {{8}, 1, 8}));
  SHOW(transform(CUFFT_C2C, {8}, 2, a, c, {{8}, 1, 8}, {{8}, 1, 0}));
  SHOW(transform(CUFFT_C2C, {8}, 1, a, c, {{8}, 1, 0}, {{8}, 1, 0}));
  SHOW(transform(CUFFT_C2C, {8}, 2, a, c, {{}, 0, 0}, {{}, 0, 0}));
  SHOW(transform(CUFFT_C2C, {8}, 2, a, c, {{4}, 1, 8}, {{4}, 1, 8}));
  SHOW(transform(CUFFT_C2C, {4, 8}, 2, a, c, {{4, 6}, 1, 32}, {{4, 8}, 1, 32}));
  SHOW(transform(CUFFT_C2C, {4, 8}, 2, a, c, {{4, 8}, 1, 32}, {{4, 6}, 1, 32}));
  SHOW(transform(CUFFT_C2C, {4, 8}, 2, a, c, {{0, 8}, 1, 32}, {{0, 8}, 1, 32}));
  SHOW(transform(CUFFT_C2C, {4, 8}, 2, a, c, {{0, 0}, 1, 32}, {{0, 0}, 1, 32}));
  SHOW(transform(CUFFT_R2C, {4, 8}, 2, a, c, {{4, 8}, 1, 32}, {{4, 4}, 1, 32}));
  SHOW(transform(CUFFT_R2C, {8}, 2, c, c, {{8}, 1, 8}, {{5}, 1, 5}));
  SHOW(transform(CUFFT_C2C, {8}, 1, a, c, {}, {}, 0));
  SHOW(transform(CUFFT_C2C, {8}, 1, a, c, {}, {}, 2));
  SHOW(transform(CUFFT_C2C, {8}, 1, a.after(4), c));
  SHOW(transform(CUFFT_R2C, {8}, 1, a.after(4), c));
  SHOW(transform(CUFFT_R2C, {9}, 1, a.after(4), c));
  SHOW(transform(CUFFT_C2R, {8}, 1, a, c.after(4)));
  SHOW(transform(CUFFT_D2Z, {8}, 1, a.after(8), c));
  SHOW(cufftCreate(nullptr));
  SHOW(cufftCreate(&plan));
  SHOW(cufftExecC2C(plan, a, c, CUFFT_FORWARD));
  SHOW(cufftGetSize(plan, &bytes));
  SHOW(cufftSetWorkArea(plan, b));
  SHOW(cufftMakePlan1d(plan, 8, CUFFT_C2C, 1, &bytes));
  SHOW(cufftMakePlan1d(plan, 16, CUFFT_C2C, 1, &bytes));
  SHOW(cufftDestroy(plan));
  SHOW(cufftCreate(&plan));
  SHOW(cufftMakePlan1d(plan, 8, CUFFT_C2C, 1, nullptr));
  SHOW(cufftDestroy(plan));
  SHOW(cufftPlan1d(&plan, 8, CUFFT_C2C, 1));
  SHOW(cufftExecR2C(plan, a, c));
  SHOW(cufftExecC2R(plan, a, c));
  SHOW(cufftExecZ2Z(plan, a, c, CUFFT_FORWARD));
  SHOW(cufftDestroy(plan));
  SHOW(cufftPlan1d(&plan, 8, CUFFT_R2C, 1));
  SHOW(cufftExecC2R(plan, a, c));
  SHOW(cufftExecC2C(plan, a, c, CUFFT_FORWARD));
  SHOW(cufftDestroy(plan));
  SHOW(cufftDestroy(plan));
  SHOW(cufftExecR2C(plan, a, c));
  SHOW(cufftSetStream(plan, nullptr));
  SHOW(cufftExecR2C(0, a, c));
  SHOW(cufftDestroy(0));
  SHOW(cufftDestroy(-1));
  SHOW(cufftMakePlan1d(12345, 8, CUFFT_C2C, 1, &bytes));
  const Array<cufftComplex> large(1 << 16, {1, 0});
  SHOW(cufftCreate(&plan), cufftSetAutoAllocation(plan, 0),
       cufftMakePlan1d(plan, 1 << 16, CUFFT_C2C, 1, &bytes));
  SHOW(bytes);
  SHOW(cufftExecC2C(plan, large, large, CUFFT_FORWARD));
  SHOW(cufftSetWorkArea(plan, nullptr));
  SHOW(cufftDestroy(plan));
}

void show_random_errors() {
  curandGenerator_t g = nullptr;
  SHOW(curandCreateGenerator(&g, curandRngType_t(7)));
  SHOW(curandGenerateUniform(nullptr, c, 8));
  SHOW(curandSetPseudoRandomGeneratorSeed(nullptr, 1));
  SHOW(curandDestroyGenerator(nullptr));
  for (const curandRngType_t type :
       {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_PHILOX4_32_10, CURAND_RNG_PSEUDO_MRG32K3A,
        CURAND_RNG_PSEUDO_MTGP32, CURAND_RNG_QUASI_SOBOL32, CURAND_RNG_QUASI_SOBOL64}) {
    curandCreateGenerator(&g, type);
    std::printf("generator %d:", type);
    const auto next = [](const char* what, int status) { std::printf(" %s %d", what, status); };
    next("none", curandGenerateUniform(g, c, 0));
    next("odd", curandGenerateNormal(g, c, 7, 0, 1));
    next("odd-double", curandGenerateNormalDouble(g, c, 7, 0, 1));
    next("odd-log", curandGenerateLogNormal(g, c, 7, 0, 1));
    next("deviation", curandGenerateNormal(g, c, 8, 0, -1));
    next("32-bit", curandGenerate(g, c, 8));
    next("64-bit", curandGenerateLongLong(g, c, 8));
    next("lambda-0", curandGeneratePoisson(g, c, 8, 0));
    next("lambda-negative", curandGeneratePoisson(g, c, 8, -1));
    next("lambda-huge", curandGeneratePoisson(g, c, 8, 500000));
    next("seed", curandSetPseudoRandomGeneratorSeed(g, 1));
    next("offset", curandSetGeneratorOffset(g, 1));
    next("dimensions-0", curandSetQuasiRandomGeneratorDimensions(g, 0));
    next("dimensions-20001", curandSetQuasiRandomGeneratorDimensions(g, 20001));
    next("dimensions", curandSetQuasiRandomGeneratorDimensions(g, 3));
    next("length", curandGenerateUniform(g, c, 8));
    for (const int order : {100, 101, 102, 103, 104, 201, 7})
      next("order", curandSetGeneratorOrdering(g, curandOrdering_t(order)));
    std::puts("");
    curandDestroyGenerator(g);
  }
}

}  // namespace

int main() {
  const Buffers buffers;
  show_blas_errors();
  show_matmul_errors();
  show_fft_errors();
  show_random_errors();
}
