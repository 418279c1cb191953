// cuBLASLt's handle and descriptors.
#pragma once

#include <cublasLt.h>

#include "sim/cublas/blas_call.hpp"

namespace warpup::sim {

struct LtHandle {
  static constexpr LibraryObjectKind kKind{.name = "cuBLASLt handle",
                                           .creator = "cublasLtCreate",
                                           .destroyer = "cublasLtDestroy",
                                           .status_if_missing = CUBLAS_STATUS_NOT_INITIALIZED,
                                           .one_may_stay = true};
};

// A descriptor comes from its Create call, or lies in the program's own memory after its Init call. There
// its `tag` tells it from garbage.
struct LtLayout {
  static constexpr LibraryObjectKind kKind{.name = "cuBLASLt matrix layout",
                                           .creator = "cublasLtMatrixLayoutCreate",
                                           .destroyer = "cublasLtMatrixLayoutDestroy",
                                           .status_if_missing = CUBLAS_STATUS_INVALID_VALUE};
  std::uint32_t tag = 0x4c61794f;
  cudaDataType type = CUDA_R_32F;
  cublasLtOrder_t order = CUBLASLT_ORDER_COL;
  std::int32_t batch_count = 1;
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;
  std::int64_t leading = 0;
  std::int64_t batch_stride = 0;
};

struct LtOperation {
  static constexpr LibraryObjectKind kKind{.name = "cuBLASLt matmul descriptor",
                                           .creator = "cublasLtMatmulDescCreate",
                                           .destroyer = "cublasLtMatmulDescDestroy",
                                           .status_if_missing = CUBLAS_STATUS_INVALID_VALUE};
  static constexpr std::int32_t kTypeOfD = -1;

  std::uint32_t tag = 0x4d61744d;
  cublasComputeType_t compute = CUBLAS_COMPUTE_32F;
  cudaDataType scale_type = CUDA_R_32F;
  cublasLtPointerMode_t pointer_mode = CUBLASLT_POINTER_MODE_HOST;
  cublasOperation_t op_a = CUBLAS_OP_N;
  cublasOperation_t op_b = CUBLAS_OP_N;
  cublasOperation_t op_c = CUBLAS_OP_N;
  cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  void* bias = nullptr;
  std::int64_t bias_stride = 0;
  std::int32_t bias_type = kTypeOfD;
  std::int32_t auxiliary_type = kTypeOfD;
  void* auxiliary = nullptr;
  std::int64_t auxiliary_leading = 0;
  std::int64_t auxiliary_stride = 0;
  std::int32_t multiprocessors = 0;
};

// It steers the choice among algorithms, and the simulator has one.
struct LtPreference {
  static constexpr LibraryObjectKind kKind{.name = "cuBLASLt preference",
                                           .creator = "cublasLtMatmulPreferenceCreate",
                                           .destroyer = "cublasLtMatmulPreferenceDestroy",
                                           .status_if_missing = CUBLAS_STATUS_INVALID_VALUE};
  std::uint32_t tag = 0x50726566;
  std::uint32_t search_mode = CUBLASLT_SEARCH_BEST_FIT;
  std::uint64_t workspace_bytes = 0;
  std::uint64_t implementations = ~std::uint64_t{0};
  std::uint32_t reduction_schemes = CUBLASLT_REDUCTION_SCHEME_MASK;
  std::uint32_t alignment_a = 256;
  std::uint32_t alignment_b = 256;
  std::uint32_t alignment_c = 256;
  std::uint32_t alignment_d = 256;
  float waves = 0;
};

template <class Descriptor>
Descriptor& lt_descriptor(Runtime& state, void* handle) {
  if (is_host_address(std::bit_cast<std::uint64_t>(handle))) {
    if (auto* own = static_cast<Descriptor*>(handle); own->tag == Descriptor().tag) return *own;
  }
  return LibraryObjects<Descriptor>::all().find(state, handle);
}

cublasStatus_t lt_api(const char* name, const std::function<void(Runtime&)>& body);

// The handle may also be one of cuBLAS.
cublasStatus_t lt_api(const char* name, cublasLtHandle_t handle, const std::function<void(Runtime&)>& body);

}  // namespace warpup::sim
