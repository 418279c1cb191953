// What cuBLASLt does to a product before it stores it.
#pragma once

#include "sim/cublas/product.hpp"
#include "sim/cublaslt/descriptors.hpp"

namespace warpup::sim {

class Epilogue {
 public:
  // For matrix `number` of the batch. Refuses what does not suit D.
  Epilogue(const LtOperation& operation, const Factor& d, int number);

  // Only cublasLtMatmul needs the pointers, and the heuristic does not.
  void check_pointers(const LtOperation& operation) const;

  // For the work: the element of D, from that of alpha A B + beta C.
  [[nodiscard]] Number apply(Number sum, int row, int column) const;
  void store_bias_gradient(const Factor& a, const Factor& b) const;

  // Empty unless the epilogue uses them.
  Dense bias;
  Dense auxiliary;

 private:
  [[nodiscard]] bool has(int flags) const { return (kind_ & flags) != 0; }

  int kind_;
};

}  // namespace warpup::sim
