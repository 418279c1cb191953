// cuBLAS's levels 1 to 3 in all four types, and its extensions.
#pragma once

#include <cublas_v2.h>

#include "support.cuh"

constexpr cublasOperation_t kN = CUBLAS_OP_N, kT = CUBLAS_OP_T, kC = CUBLAS_OP_C;
constexpr cublasFillMode_t kLower = CUBLAS_FILL_MODE_LOWER, kUpper = CUBLAS_FILL_MODE_UPPER;
constexpr cublasSideMode_t kLeft = CUBLAS_SIDE_LEFT, kRight = CUBLAS_SIDE_RIGHT;
constexpr cublasDiagType_t kUnit = CUBLAS_DIAG_UNIT, kNonUnit = CUBLAS_DIAG_NON_UNIT;

#define IN(type, function, ...) fill(type), show(#function, function(h, __VA_ARGS__))
#define REAL(name, ...) IN(CUDA_R_32F, cublasS##name, __VA_ARGS__), IN(CUDA_R_64F, cublasD##name, __VA_ARGS__)
#define COMPLEX(name, ...) \
  IN(CUDA_C_32F, cublasC##name, __VA_ARGS__), IN(CUDA_C_64F, cublasZ##name, __VA_ARGS__)
#define ALL(name, ...) REAL(name, __VA_ARGS__), COMPLEX(name, __VA_ARGS__)

inline void show_level_1(cublasHandle_t h) {
  COMPLEX(scal, 9, alpha, c, 2);
  IN(CUDA_C_32F, cublasCsscal, 9, alpha, c, 2), IN(CUDA_C_64F, cublasZdscal, 9, alpha, c, 1);
  COMPLEX(axpy, 9, alpha, a, -1, c, 2);
  COMPLEX(copy, 9, a, 2, c, 3);
  COMPLEX(swap, 9, b, 1, c, 2);
  REAL(rot, 9, b, 1, c, -2, alpha, beta);
  IN(CUDA_C_32F, cublasCsrot, 9, b, 1, c, 2, alpha, beta),
      IN(CUDA_C_64F, cublasZdrot, 9, b, 2, c, 1, alpha, beta);
  IN(CUDA_R_32F, cublasAxpyEx, 9, alpha, CUDA_R_32F, a, CUDA_R_32F, 1, c, CUDA_R_32F, 2, CUDA_R_32F);
  IN(CUDA_C_64F, cublasScalEx, 9, alpha, CUDA_C_64F, c, CUDA_C_64F, 2, CUDA_C_64F);
  IN(CUDA_R_64F, cublasRotEx, 9, b, CUDA_R_64F, 1, c, CUDA_R_64F, 2, alpha, beta, CUDA_R_64F, CUDA_R_64F);
  for (const double flag : {-2, -1, 0, 1}) {
    const double rotation[] = {flag, 2, 3, 4, 5};
    IN(CUDA_R_64F, cublasDrotm, 9, b, 1, c, 2, rotation);
  }
  for (double x : {-3, 0, 5}) {
    double y = 4, cosine = 0, sine = 0;
    cublasDrotg(h, &x, &y, &cosine, &sine);
    std::printf("rotg: %.4f %.4f %.4f %.4f\n", x, y, cosine, sine);
  }
  for (float x : {1, 9}) {
    float d1 = 2, d2 = 3, y = 4, rotation[5] = {};
    cublasSrotmg(h, &d1, &d2, &x, &y, rotation);
    std::printf("rotmg: %.3f %.3f %.3f,", d1, d2, x);
    for (const float value : rotation) std::printf(" %.3f", value);
    std::puts("");
  }
  int index[4] = {};
  fill(CUDA_R_32F), cublasIsamin(h, 50, b, 2, &index[0]), cublasIcamax(h, 50, b, 1, &index[1]);
  fill(CUDA_R_64F), cublasIdamin(h, 50, a, 3, &index[2]), cublasIzamin(h, 50, b, 1, &index[3]);
  std::printf("indices: %d %d %d %d\n", index[0], index[1], index[2], index[3]);

  cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE);
  COMPLEX(dotu, 20, a, 1, b, -2, c);
  COMPLEX(dotc, 20, a, 1, b, 2, c);
  IN(CUDA_C_32F, cublasScnrm2, 20, a, 2, c), IN(CUDA_C_64F, cublasDznrm2, 20, a, 1, c);
  IN(CUDA_C_32F, cublasScasum, 20, a, 2, c), IN(CUDA_C_64F, cublasDzasum, 20, a, 1, c);
  IN(CUDA_R_64F, cublasDotEx, 20, a, CUDA_R_64F, 1, b, CUDA_R_64F, 1, c, CUDA_R_64F, CUDA_R_64F);
  IN(CUDA_C_32F, cublasDotcEx, 20, a, CUDA_C_32F, 1, b, CUDA_C_32F, 1, c, CUDA_C_32F, CUDA_C_32F);
  IN(CUDA_R_32F, cublasNrm2Ex, 20, a, CUDA_R_32F, 1, c, CUDA_R_32F, CUDA_R_32F);
  IN(CUDA_R_32F, cublasSrotg, c, c.after(4), b, b.after(4));
  ALL(gemm, kN, kT, 3, 5, 4, a, a, 3, b, 5, b, c, 3);
  cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST);
}

inline void show_level_2(cublasHandle_t h) {
  COMPLEX(gemv, kC, 3, 5, alpha, a, 6, b, -2, beta, c, 3);
  COMPLEX(geru, 3, 5, alpha, a, 2, b, 1, c, 4);
  COMPLEX(gerc, 3, 5, alpha, a, 2, b, 1, c, 4);
  ALL(gbmv, kT, 6, 5, 2, 1, alpha, a, 5, b, 1, beta, c, 2);
  ALL(gemvStridedBatched, kN, 3, 5, alpha, a, 3, 15, b, 1, 5, beta, c, 2, 8, 3);
  for (const cublasFillMode_t half : {kLower, kUpper}) {
    const cublasOperation_t op = half == kLower ? kN : kC;
    const cublasDiagType_t diagonal = half == kLower ? kNonUnit : kUnit;
    REAL(symv, half, 4, alpha, a, 5, b, 2, beta, c, 1);
    COMPLEX(hemv, half, 4, alpha, a, 5, b, 2, beta, c, 1);
    REAL(sbmv, half, 5, 2, alpha, a, 4, b, 1, beta, c, -1);
    COMPLEX(hbmv, half, 5, 2, alpha, a, 4, b, 1, beta, c, -1);
    REAL(spmv, half, 4, alpha, a, b, 1, beta, c, 2);
    COMPLEX(hpmv, half, 4, alpha, a, b, 1, beta, c, 2);
    REAL(syr, half, 4, alpha, a, 2, c, 5);
    COMPLEX(her, half, 4, alpha, a, 2, c, 5);
    REAL(syr2, half, 4, alpha, a, 2, b, 1, c, 5);
    COMPLEX(her2, half, 4, alpha, a, 2, b, 1, c, 5);
    REAL(spr, half, 4, alpha, a, 2, c);
    COMPLEX(hpr, half, 4, alpha, a, 2, c);
    REAL(spr2, half, 4, alpha, a, 2, b, 1, c);
    COMPLEX(hpr2, half, 4, alpha, a, 2, b, 1, c);
    ALL(trmv, half, op, diagonal, 4, a, 5, c, 2);
    ALL(trsv, half, op, diagonal, 3, a, 5, c, 2);
    ALL(tbmv, half, op, diagonal, 5, 2, a, 4, c, 1);
    ALL(tbsv, half, op, diagonal, 4, 1, a, 4, c, 1);
    ALL(tpmv, half, op, diagonal, 4, a, c, -1);
    ALL(tpsv, half, op, diagonal, 3, a, c, 1);
    ALL(tpttr, half, 4, a, c, 5);
    ALL(trttp, half, 4, a, 5, c);
  }
}

inline void show_level_3(cublasHandle_t h) {
  const Pointers as(a), bs(b), cs(c);
  COMPLEX(gemm, kC, kT, 3, 5, 4, alpha, a, 6, b, 7, beta, c, 8);
  COMPLEX(gemm3m, kN, kC, 3, 5, 4, alpha, a, 6, b, 7, beta, c, 8);
  COMPLEX(geam, kC, kT, 3, 5, alpha, a, 6, beta, b, 7, c, 8);
  COMPLEX(gemmStridedBatched, kN, kN, 3, 5, 4, alpha, a, 3, 12, b, 4, 0, beta, c, 3, 20, 3);
  ALL(gemmBatched, kT, kN, 3, 5, 4, alpha, Data(as), 4, Data(bs), 6, beta, Data(cs), 3, 3);
  ALL(gemvBatched, kT, 3, 5, alpha, Data(as), 4, Data(bs), 1, beta, Data(cs), 2, 3);
  for (const cublasFillMode_t half : {kLower, kUpper}) {
    const cublasSideMode_t side = half == kLower ? kLeft : kRight;
    const cublasDiagType_t diagonal = half == kLower ? kUnit : kNonUnit;
    const cublasOperation_t transpose = half == kLower ? kN : kT, adjoint = half == kLower ? kN : kC;
    ALL(symm, side, half, 3, 4, alpha, a, 5, b, 6, beta, c, 7);
    COMPLEX(hemm, side, half, 3, 4, alpha, a, 5, b, 6, beta, c, 7);
    ALL(syrk, half, transpose, 3, 4, alpha, a, 5, beta, c, 7);
    COMPLEX(herk, half, adjoint, 3, 4, alpha, a, 5, beta, c, 7);
    ALL(syr2k, half, transpose, 3, 4, alpha, a, 5, b, 6, beta, c, 7);
    COMPLEX(her2k, half, adjoint, 3, 4, alpha, a, 5, b, 6, beta, c, 7);
    ALL(syrkx, half, transpose, 3, 4, alpha, a, 5, b, 6, beta, c, 7);
    COMPLEX(herkx, half, adjoint, 3, 4, alpha, a, 5, b, 6, beta, c, 7);
    ALL(trmm, side, half, adjoint, diagonal, 3, 4, alpha, a, 5, b, 6, c, 7);
    ALL(trsm, side, half, adjoint, diagonal, 3, 2, alpha, a, 5, c, 7);
    ALL(trsmBatched, side, half, transpose, diagonal, 3, 2, alpha, Data(as), 5, Data(cs), 7, 3);
    ALL(dgmm, side, 3, 4, a, 5, b, half == kLower ? 2 : -1, c, 7);
  }
  REAL(trmm, kLeft, kUpper, kN, kNonUnit, 3, 4, alpha, a, 5, c, 7, c, 7);
  IN(CUDA_C_32F, cublasCsyrkEx, kLower, kN, 3, 4, alpha, a, CUDA_C_32F, 5, beta, c, CUDA_C_32F, 7);
  IN(CUDA_C_32F, cublasCsyrk3mEx, kLower, kT, 3, 4, alpha, a, CUDA_C_32F, 5, beta, c, CUDA_C_32F, 7);
  IN(CUDA_C_32F, cublasCherkEx, kUpper, kN, 3, 4, alpha, a, CUDA_C_32F, 5, beta, c, CUDA_C_32F, 7);
  IN(CUDA_C_32F, cublasCherk3mEx, kUpper, kC, 3, 4, alpha, a, CUDA_C_32F, 5, beta, c, CUDA_C_32F, 7);
}

inline void show_factorizations(cublasHandle_t h) {
  const Pointers bs(b), cs(c);
  const Array<int> pivots(9, 0), infos(3, -1);
  int info = -1;
  for (const cudaDataType type : {CUDA_R_32F, CUDA_C_64F}) {
    for (int* const swaps : {static_cast<int*>(pivots), static_cast<int*>(nullptr)}) {
      const bool is_real = type == CUDA_R_32F;
      fill(type);
      fill(b, type, 11);
      show("getrf", is_real ? cublasSgetrfBatched(h, 3, Data(bs), 4, swaps, infos, 3)
                            : cublasZgetrfBatched(h, 3, Data(bs), 4, swaps, infos, 3));
      std::printf("pivots and infos: %016llx %016llx\n", digest(pivots.read()), digest(infos.read()));
      show("getrs", is_real ? cublasSgetrsBatched(h, kN, 3, 2, Data(bs), 4, swaps, Data(cs), 5, &info, 3)
                            : cublasZgetrsBatched(h, kC, 3, 2, Data(bs), 4, swaps, Data(cs), 5, &info, 3));
      show("getri", is_real ? cublasSgetriBatched(h, 3, Data(bs), 4, swaps, Data(cs), 5, infos, 3)
                            : cublasZgetriBatched(h, 3, Data(bs), 4, swaps, Data(cs), 5, infos, 3));
    }
  }
  put(b, CUDA_R_32F, {1, 2, 2, 4});
  cublasSgetrfBatched(h, 2, Data(bs), 2, pivots, infos, 2);
  std::printf("singular: %d, info %d\n", infos.read()[1], info);
}

struct GemmTypes {
  const char* name;
  cudaDataType input, output, scalar;
  cublasComputeType_t compute;
};

constexpr GemmTypes kGemmTypes[] = {
    {"half", CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F},
    {"half, sums in float", CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
    {"half to float", CUDA_R_16F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
    {"bf16", CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F},
    {"bf16 to float", CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
    {"int8", CUDA_R_8I, CUDA_R_32I, CUDA_R_32I, CUBLAS_COMPUTE_32I},
    {"int8 to float", CUDA_R_8I, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
    {"tf32", CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32},
    {"float through half", CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_16F},
    {"double", CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F},
    {"complex", CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, CUBLAS_COMPUTE_32F},
};

inline void show_mixed_precision(cublasHandle_t h) {
  const Pointers as(a), bs(b), cs(c);
  for (const auto& [name, input, output, scalar, compute] : kGemmTypes) {
    fill(input, output, scalar);
    show(name, cublasGemmEx(h, kT, kN, 8, 12, 4, alpha, a, input, 4, b, input, 8, beta, c, output, 12,
                            compute, CUBLAS_GEMM_DEFAULT_TENSOR_OP));
    fill(input, output, scalar);
    show("  strided", cublasGemmStridedBatchedEx(h, kT, kN, 8, 4, 4, alpha, a, input, 4, 32, b, input, 4, 0,
                                                 beta, c, output, 8, 64, 3, compute, CUBLAS_GEMM_DEFAULT));
    fill(input, output, scalar);
    show("  batched", cublasGemmBatchedEx(h, kT, kN, 8, 4, 4, alpha, Data(as), input, 4, Data(bs), input, 4,
                                          beta, Data(cs), output, 8, 3, compute, CUBLAS_GEMM_DEFAULT));
  }
  IN(CUDA_R_16F, cublasHgemm, kN, kT, 3, 5, 4, alpha, a, 6, b, 7, beta, c, 8);
  IN(CUDA_R_16F, cublasHgemmStridedBatched, kN, kN, 3, 5, 4, alpha, a, 3, 12, b, 4, 20, beta, c, 9, 3, 3);
  IN(CUDA_R_16F, cublasHgemmBatched, kN, kN, 3, 5, 4, alpha, Data(as), 3, Data(bs), 4, beta, Data(cs), 3, 3);
  const cublasOperation_t ops[] = {kN, kT};
  const int sizes[] = {3, 4}, leading[] = {4, 5}, counts[] = {2, 1};
  REAL(gemmGroupedBatched, ops, ops, sizes, sizes, sizes, alpha, Data(as), leading, Data(bs), leading, beta,
       Data(cs), leading, 2, counts);
  fill(CUDA_R_16F);
  put(alpha, CUDA_R_32F, {2});
  show("axpy in half", cublasAxpyEx(h, 9, alpha, CUDA_R_32F, a, CUDA_R_16F, 1, c, CUDA_R_16F, 2, CUDA_R_32F));
  fill(CUDA_R_16F, CUDA_R_32F, CUDA_R_32F);
  show("cublasSgemmEx",
       cublasSgemmEx(h, kN, kN, 3, 5, 4, alpha, a, CUDA_R_16F, 3, b, CUDA_R_16F, 4, beta, c, CUDA_R_32F, 3));
}

// 64 by 64 by 64, of which one product is not 0: what is left of a factor that has too many bits?
inline void show_rounding(cublasHandle_t h) {
  const float one = 1, zero = 0;
  std::vector<float> numbers(64 * 64);
  numbers[0] = 1;
  put(b, CUDA_R_32F, numbers);
  numbers[0] = 1 + 0x1p-9f + 0x1p-11f + 0x1p-13f;
  put(a, CUDA_R_32F, numbers);
  c.type = CUDA_R_32F;
  for (const cublasComputeType_t compute : {CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_32F_FAST_TF32,
                                            CUBLAS_COMPUTE_32F_FAST_16F, CUBLAS_COMPUTE_32F_FAST_16BF}) {
    cublasGemmEx(h, kN, kN, 64, 64, 64, &one, a, CUDA_R_32F, 64, b, CUDA_R_32F, 64, &zero, c, CUDA_R_32F, 64,
                 compute, CUBLAS_GEMM_DEFAULT);
    std::printf("compute type %d: %a\n", compute, get(c, 1)[0]);
  }
  for (const cublasMath_t mode : {CUBLAS_TF32_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH, CUBLAS_DEFAULT_MATH}) {
    cublasSetMathMode(h, mode);
    cublasSgemm(h, kN, kN, 64, 64, 64, &one, a, 64, b, 64, &zero, c, 64);
    std::printf("math mode %d: %a\n", mode, get(c, 1)[0]);
  }
}

inline void show_blas() {
  cublasHandle_t h = nullptr;
  expect(cublasCreate(&h) == CUBLAS_STATUS_SUCCESS);
  const Array<char> workspace(1 << 22);
  expect(cublasSetWorkspace(h, workspace, 1 << 22) == CUBLAS_STATUS_SUCCESS);
  show_level_1(h);
  show_level_2(h);
  show_level_3(h);
  show_factorizations(h);
  show_mixed_precision(h);
  show_rounding(h);
  cublasDestroy(h);
}
