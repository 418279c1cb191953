// What mma, wmma and wgmma share.
#pragma once

#include "sim/ops/tensor_arithmetic.hpp"

namespace warpup::sim {

enum class MatrixRole : std::uint8_t { a, b, sums };

// Decodes `d, a, b, c`, where all four are in registers.
void emit_product(Decoder& decoder, const Product& product, const Layout& a, const Layout& b,
                  const Layout& sums);

// Like Fragment::gather, but a variable that was never set is then known as a fragment of this instruction.
MatrixImage gather_operand(Warp& warp, const Fragment& fragment, const Register* words, MatrixRole role);

// Computes one warp's part, and tells the observers.
MatrixImage run_product(Warp& warp, const Product& product, const MatrixImage& a, const MatrixImage& b,
                        const MatrixImage& c);

void decode_wmma(Decoder& decoder);
void decode_matrix_load(Decoder& decoder);
void decode_matrix_store(Decoder& decoder);
void decode_matrix_transpose(Decoder& decoder);

}  // namespace warpup::sim
