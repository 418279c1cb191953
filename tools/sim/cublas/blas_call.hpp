// The frame that a cuBLAS call runs in, and cuBLAS's own checks of its arguments.
#pragma once

#include <cublas_v2.h>

#include <type_traits>

#include "sim/cublas/cpu_blas.hpp"
#include "sim/runtime/library_call.hpp"
#include "sim/runtime/library_objects.hpp"

namespace warpup::sim {

struct BlasHandle : LibraryHandle {
  static constexpr LibraryObjectKind kKind{.name = "cuBLAS handle",
                                           .creator = "cublasCreate",
                                           .destroyer = "cublasDestroy",
                                           .status_if_missing = CUBLAS_STATUS_NOT_INITIALIZED,
                                           .one_may_stay = true};

  cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
  cublasAtomicsMode_t atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
};

inline constexpr LibraryStatuses kBlasStatuses{CUBLAS_STATUS_INVALID_VALUE, CUBLAS_STATUS_EXECUTION_FAILED};

// Each of these is a finding that ends the call.
[[noreturn]] void refuse_blas(std::string_view argument, const std::string& detail, std::string_view cause,
                              cublasStatus_t status = CUBLAS_STATUS_INVALID_VALUE);
void require_at_least(std::string_view name, std::int64_t value, std::int64_t least);
void require_sizes(int m, int n);
void require_step(std::string_view name, int step);

// The letter that BLAS has for a constant. An illegal one ends the call.
char letter(cublasOperation_t operation);
char letter(cublasFillMode_t half);
char letter(cublasSideMode_t side);
char letter(cublasDiagType_t diagonal);

// A matrix whose leading dimension is checked.
Dense checked_matrix(std::string_view name, const void* data, const NumberType& type, int rows, int columns,
                     std::int64_t leading);

// The half of a square matrix that a call uses.
Dense triangle(const Dense& square, cublasFillMode_t half, cublasDiagType_t diagonal = CUBLAS_DIAG_NON_UNIT);

// A call of a routine in one element type.
struct BlasCall {
  LibraryCall& frame;
  const NumberType& type;
  cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;

  [[nodiscard]] const NumberType& real_type() const;
  [[nodiscard]] LibraryScalar scalar(std::string_view name, const void* pointer) const {
    return frame.scalar(name, pointer, type);
  }
  [[nodiscard]] Dense matrix(std::string_view name, const void* data, int rows, int columns,
                             int leading) const {
    return checked_matrix(name, data, type, rows, columns, leading);
  }
  // `name` is "x" or "y", whose step must not be 0.
  [[nodiscard]] Dense vector(std::string_view name, const void* data, int count, int step) const;

  // Has OpenBLAS run the routine on the operands among these arguments, unless the result is empty.
  void forward(std::string_view routine, std::vector<BlasArgument> arguments) const;

  // LibraryCall's batch of pointers.
  using Each = std::function<void(const BlasCall& call, int number, std::span<void* const> pointers)>;
  void batch(int count, std::initializer_list<LibraryCall::PointerArray> arrays, const Each& each) const;
};

cublasStatus_t blas_api(const char* name, cublasHandle_t handle,
                        const std::function<void(Runtime&, BlasHandle&)>& body);

cublasStatus_t blas_api(const char* name, cublasHandle_t handle, cudaDataType type,
                        const std::function<void(const BlasCall&)>& body);

template <class... Parameters>
cublasStatus_t call_routine(const char* name, cublasHandle_t handle, cudaDataType type,
                            void (*routine)(const BlasCall&, Parameters...),
                            std::type_identity_t<Parameters>... arguments) {
  return blas_api(name, handle, type, [&](const BlasCall& call) { routine(call, arguments...); });
}

}  // namespace warpup::sim

// Defines a function of cuBLAS as a call of `routine`, which takes a BlasCall and then the same arguments
// after the handle, with void* for each pointer. An ifunc lets the header supply the parameters, which the
// compiler still checks. `name` is as a program writes it, which the header may turn into name_v2.
// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-multi-level-implicit-pointer-conversion)
#define WARPUP_BLAS(name, type, routine)                                           \
  extern "C" auto* warpup_resolve_##name() {                                       \
    return static_cast<decltype(&(name))>([](cublasHandle_t handle, auto... all) { \
      return warpup::sim::call_routine(#name, handle, type, routine, all...);      \
    });                                                                            \
  }                                                                                \
  extern "C" decltype(name) name __attribute__((ifunc("warpup_resolve_" #name)));
// NOLINTEND(bugprone-macro-parentheses,bugprone-multi-level-implicit-pointer-conversion)

#define WARPUP_BLAS_REAL(name, routine) \
  WARPUP_BLAS(cublasS##name, CUDA_R_32F, routine) WARPUP_BLAS(cublasD##name, CUDA_R_64F, routine)
#define WARPUP_BLAS_COMPLEX(name, routine) \
  WARPUP_BLAS(cublasC##name, CUDA_C_32F, routine) WARPUP_BLAS(cublasZ##name, CUDA_C_64F, routine)
#define WARPUP_BLAS_ALL(name, routine) WARPUP_BLAS_REAL(name, routine) WARPUP_BLAS_COMPLEX(name, routine)
