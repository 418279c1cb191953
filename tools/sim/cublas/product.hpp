// The product of two matrices in any of cuBLAS's mixes of types.
#pragma once

#include "sim/cublas/blas_call.hpp"

namespace warpup::sim {

// op(A).
struct Factor : Dense {
  cublasOperation_t operation = CUBLAS_OP_N;

  [[nodiscard]] int op_rows() const { return operation == CUBLAS_OP_N ? rows : columns; }
  [[nodiscard]] int op_columns() const { return operation == CUBLAS_OP_N ? columns : rows; }
  [[nodiscard]] Number op_at(int row, int column) const;
};

// op(A) is `rows` by `columns`.
Factor checked_factor(std::string_view name, cublasOperation_t operation, const void* data,
                      const NumberType& type, int rows, int columns, int leading);

// How a product is computed.
struct Arithmetic {
  const NumberType* scalars;  // the type of alpha and beta
  bool has_tf32_inputs = false;
};

// Refuses, with this status, the types that cuBLAS does not take together.
Arithmetic arithmetic_for(const Factor& a, const Factor& b, const NumberType& result,
                          cublasComputeType_t compute, cublasStatus_t status);

// alpha op(A) op(B), for the work. Narrow types are added up in float, and integers exactly.
class Product {
 public:
  Product(const LibraryScalar& alpha, const Factor& a, const Factor& b, bool has_tf32_inputs = false);

  [[nodiscard]] Number at(std::ptrdiff_t row, std::ptrdiff_t column) const {
    return sums_.empty() ? 0.0 : times(alpha_, type_->load(&sums_[(row + (column * rows_)) * type_->bytes]));
  }

 private:
  Number alpha_;
  const NumberType* type_;
  int rows_;
  std::vector<std::uint8_t> sums_;
};

}  // namespace warpup::sim
