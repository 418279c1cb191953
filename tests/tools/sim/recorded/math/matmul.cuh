// cuBLASLt's matmul.
#pragma once

#include <cublasLt.h>

#include "blas.cuh"

// D = op(A) op(B) + C, with `a`, `b` and `c`. D is C, unless it is set.
struct Matmul {
  explicit Matmul(const GemmTypes& types = {"", CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F}) {
    fill(types.input, types.output, types.scalar);
    cublasLtCreate(&handle);
    cublasLtMatmulDescCreate(&operation, types.compute, types.scalar);
    cublasLtMatmulPreferenceCreate(&preference);
    set(CUBLASLT_MATMUL_DESC_TRANSA, kT);
    cublasLtMatrixLayoutCreate(&layouts[0], types.input, 16, 8, 16);
    cublasLtMatrixLayoutCreate(&layouts[1], types.input, 16, 24, 32);
    cublasLtMatrixLayoutCreate(&layouts[2], types.output, 8, 24, 32);
    cublasLtMatrixLayoutCreate(&layouts[3], types.output, 8, 24, 32);
  }
  ~Matmul() {
    for (cublasLtMatrixLayout_t layout : layouts) cublasLtMatrixLayoutDestroy(layout);
    cublasLtMatmulPreferenceDestroy(preference);
    cublasLtMatmulDescDestroy(operation);
    cublasLtDestroy(handle);
  }

  template <class T>
  Matmul& set(cublasLtMatmulDescAttributes_t attribute, T value) {
    expect(cublasLtMatmulDescSetAttribute(operation, attribute, &value, sizeof value) == 0);
    return *this;
  }
  template <class T>
  Matmul& set(std::initializer_list<int> matrices, cublasLtMatrixLayoutAttribute_t attribute, T value) {
    for (const int i : matrices)
      expect(cublasLtMatrixLayoutSetAttribute(layouts[i], attribute, &value, sizeof value) == 0);
    return *this;
  }
  // Its bias and its auxiliary matrix lie further on in `b`, where show() sees them.
  Matmul& epilogue(cublasLtEpilogue_t which) {
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, which);
    const int with_bias = CUBLASLT_EPILOGUE_BIAS | CUBLASLT_EPILOGUE_BGRADA | CUBLASLT_EPILOGUE_BGRADB;
    if ((which & with_bias) != 0) set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, b.after(8192).address);
    if (which < CUBLASLT_EPILOGUE_GELU_AUX || which >= CUBLASLT_EPILOGUE_BGRADA) return *this;
    set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, b.after(12288).address);
    return set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, std::int64_t{16});
  }

  cublasStatus_t search() {
    int count = 0;
    return cublasLtMatmulAlgoGetHeuristic(handle, operation, layouts[0], layouts[1], layouts[2], layouts[3],
                                          preference, 1, &best, &count);
  }
  cublasStatus_t run(const cublasLtMatmulAlgo_t* algorithm = nullptr) {
    return cublasLtMatmul(handle, operation, alpha, a, layouts[0], b, layouts[1], beta, c, layouts[2], d,
                          layouts[3], algorithm, nullptr, 0, nullptr);
  }

  cublasLtHandle_t handle = nullptr;
  cublasLtMatmulDesc_t operation = nullptr;
  cublasLtMatmulPreference_t preference = nullptr;
  cublasLtMatrixLayout_t layouts[4] = {};
  cublasLtMatmulHeuristicResult_t best{};
  Data d = c;
};

inline void show_matmul() {
  for (const GemmTypes& types : kGemmTypes) {
    Matmul matmul(types);
    const cublasStatus_t status = matmul.search();
    show(types.name, status == CUBLAS_STATUS_SUCCESS ? matmul.run(&matmul.best.algo) : status);
  }
  show("row-major", Matmul().set({0, 1, 2, 3}, CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_ROW).run());
  show("row-major B", Matmul().set({1}, CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_ROW).run());
  show("row-major D", Matmul().set({2, 3}, CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_ROW).run());
  show("batches", Matmul()
                      .set({0, 1, 2, 3}, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 3)
                      .set({0, 2, 3}, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, std::int64_t{1024})
                      .run());
  {
    Matmul matmul;
    matmul.d = c.after(8192);
    show("D apart from C", matmul.set({3}, CUBLASLT_MATRIX_LAYOUT_LD, std::int64_t{8}).run());
  }
  for (const cublasLtEpilogue_t epilogue :
       {CUBLASLT_EPILOGUE_RELU, CUBLASLT_EPILOGUE_BIAS, CUBLASLT_EPILOGUE_RELU_BIAS, CUBLASLT_EPILOGUE_GELU,
        CUBLASLT_EPILOGUE_GELU_BIAS, CUBLASLT_EPILOGUE_GELU_AUX, CUBLASLT_EPILOGUE_GELU_AUX_BIAS,
        CUBLASLT_EPILOGUE_DGELU}) {
    std::printf("epilogue %d", epilogue);
    show("", Matmul().epilogue(epilogue).run(), 1);
  }
  const auto other_transposes = [](Matmul&& matmul) {
    matmul.set(CUBLASLT_MATMUL_DESC_TRANSA, kN).set(CUBLASLT_MATMUL_DESC_TRANSB, kT);
    matmul.set({0}, CUBLASLT_MATRIX_LAYOUT_ROWS, std::uint64_t{8});
    matmul.set({1}, CUBLASLT_MATRIX_LAYOUT_ROWS, std::uint64_t{24});
    return matmul.set({0, 1}, CUBLASLT_MATRIX_LAYOUT_COLS, std::uint64_t{16}).run();
  };
  show("gradient of A's bias", other_transposes(std::move(Matmul().epilogue(CUBLASLT_EPILOGUE_BGRADA))));
  show("gradient of B's bias", other_transposes(std::move(Matmul().epilogue(CUBLASLT_EPILOGUE_BGRADB))));
  show("bias in half", Matmul(kGemmTypes[1]).epilogue(CUBLASLT_EPILOGUE_RELU_BIAS).run());
  show("bias in bf16", Matmul(kGemmTypes[3]).epilogue(CUBLASLT_EPILOGUE_BIAS).run());
}
