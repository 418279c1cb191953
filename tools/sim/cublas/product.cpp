#include "sim/cublas/product.hpp"

#include <algorithm>
#include <cmath>

namespace warpup::sim {
namespace {

struct TypeMix {
  cudaDataType inputs;
  cudaDataType result;
  cudaDataType scalars;
  cublasComputeType_t compute;
};

constexpr auto kTypeMixes = std::to_array<TypeMix>({
    {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F},
    {CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
    {CUDA_R_16F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
    {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F},
    {CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
    {CUDA_R_8I, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
    {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
    {CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, CUBLAS_COMPUTE_32F},
    {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F},
    {CUDA_C_64F, CUDA_C_64F, CUDA_C_64F, CUBLAS_COMPUTE_64F},
    {CUDA_R_8I, CUDA_R_32I, CUDA_R_32I, CUBLAS_COMPUTE_32I},
});

bool is_fast(cublasComputeType_t compute) {
  return compute == CUBLAS_COMPUTE_32F_FAST_16F || compute == CUBLAS_COMPUTE_32F_FAST_16BF ||
         compute == CUBLAS_COMPUTE_32F_FAST_TF32;
}

cublasComputeType_t plain_form(cublasComputeType_t compute) {
  if (is_fast(compute)) return CUBLAS_COMPUTE_32F;
  for (const TypeMix& mix : kTypeMixes) {
    if (compute == mix.compute || compute == mix.compute + 1) return mix.compute;  // + 1 is _PEDANTIC
  }
  throw Unsupported(text("the simulator does not support ", api_call.name, " with the compute type ",
                         static_cast<int>(compute)));
}

// To 10 bits of mantissa, with ties to even.
double rounded_to_tf32(double value) {
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return std::isfinite(value) ? std::bit_cast<float>((bits + 0xfff + ((bits >> 13) & 1)) & ~0x1fffU) : value;
}

// A factor as OpenBLAS takes it: in the type of the sums.
struct Widened {
  Widened(const Factor& factor, const NumberType& type, bool to_tf32)
      : data(factor.data<void>()), leading(static_cast<int>(factor.leading)) {
    if (factor.type == &type && !to_tf32) return;
    copy.resize(std::size_t{type.bytes} * factor.rows * factor.columns);
    std::uint8_t* next = copy.data();
    for (int column = 0; column < factor.columns; ++column) {
      for (int row = 0; row < factor.rows; ++row, next += type.bytes) {
        const Number value = factor.at(row, column);
        type.store(next,
                   to_tf32 ? Number(rounded_to_tf32(value.real()), rounded_to_tf32(value.imag())) : value);
      }
    }
    data = copy.data();
    leading = factor.rows;
  }

  void* data;
  int leading;
  std::vector<std::uint8_t> copy;
};

const NumberType& type_of_sums(const NumberType& inputs) {
  if (inputs.bytes >= 4) return number_type(inputs.code);
  return number_type(inputs.code == CUDA_R_8I ? CUDA_R_64F : CUDA_R_32F);
}

}  // namespace

Number Factor::op_at(int row, int column) const {
  if (operation != CUBLAS_OP_N) std::swap(row, column);
  return operation == CUBLAS_OP_C ? std::conj(at(row, column)) : at(row, column);
}

Factor checked_factor(std::string_view name, cublasOperation_t operation, const void* data,
                      const NumberType& type, int rows, int columns, int leading) {
  if (letter(operation) != 'N') std::swap(rows, columns);
  return {checked_matrix(name, data, type, rows, columns, leading), operation};
}

Arithmetic arithmetic_for(const Factor& a, const Factor& b, const NumberType& result,
                          cublasComputeType_t compute, cublasStatus_t status) {
  const auto* mix = std::ranges::find_if(kTypeMixes, [&](const TypeMix& one) {
    return one.inputs == a.type->code && one.result == result.code && one.compute == plain_form(compute);
  });
  if (mix == kTypeMixes.end() || a.type != b.type) {
    refuse_blas(
        "mix of types",
        text("It cannot multiply ", a.type->name, " by ", b.type->name, " into ", result.name,
             " with this compute type, so the call did nothing."),
        "A and B must have one type. CUBLAS_COMPUTE_32F takes float, __half and __nv_bfloat16, and "
        "gives the same type or float. 16F is for __half alone, 64F for double, and 32I for int8_t into int.",
        status);
  }
  for (const Factor* factor : {&a, &b}) {
    if (mix->compute != CUBLAS_COMPUTE_32I || (factor->leading % 4 == 0 && factor->memory.address % 4 == 0))
      continue;
    refuse_blas(
        text("alignment of ", factor->name),
        text("Its leading dimension is ", factor->leading, ", and its address is ",
             factor->memory.address % 4, " past a multiple of 4, so the call did nothing."),
        "For a product of integers, each column must start at a multiple of 4 bytes. Pad the columns.",
        CUBLAS_STATUS_NOT_SUPPORTED);
  }
  // Tensor cores take tf32 from sm_80 on, and an H100 uses it for all three of the fast types.
  return {.scalars = &number_type(mix->scalars),
          .has_tf32_inputs =
              is_fast(compute) && a.type->bytes >= 4 && runtime().devices.current().properties.major >= 8};
}

Product::Product(const LibraryScalar& alpha, const Factor& a, const Factor& b, bool has_tf32_inputs)
    : alpha_(*alpha), type_(&type_of_sums(*a.type)), rows_(a.op_rows()) {
  if (alpha_ == 0.0 || a.memory.is_empty() || b.memory.is_empty()) return;
  const Widened as(a, *type_, has_tf32_inputs);
  const Widened bs(b, *type_, has_tf32_inputs);
  sums_.resize(std::size_t{type_->bytes} * rows_ * b.op_columns());
  const LibraryScalar one("alpha", *type_, true);
  const LibraryScalar zero("beta", *type_, true);
  type_->store(one.data(), 1);
  cpu_blas(*type_, "gemm",
           {letter(a.operation), letter(b.operation), rows_, b.op_columns(), a.op_columns(), one, as.data,
            as.leading, bs.data, bs.leading, zero, sums_.data(), rows_});
}

}  // namespace warpup::sim
