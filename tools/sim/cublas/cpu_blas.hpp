// OpenBLAS, which does the arithmetic on matrices.
#pragma once

#include <variant>

#include "sim/cublas/dense.hpp"

namespace warpup::sim {

// BLAS's Fortran interface takes all by address, so one function serves every routine and type.
using BlasArgument = std::variant<int, char, void*, LibraryScalar, Dense>;

// Calls sgemm_ for float and "gemm".
void cpu_blas(const NumberType& type, std::string_view routine, const std::vector<BlasArgument>& arguments);

}  // namespace warpup::sim
