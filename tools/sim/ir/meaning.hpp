// What an instruction stands for in the source. Only the checks read this; it never changes a result.
#pragma once

#include <cstdint>

#include "sim/ptx/syntax.hpp"

namespace warpup::sim {

// The steps that indices and their guards are made of.
enum class IndexStep : std::uint8_t {
  other,
  copy,  // also to another width, or to another kind of address
  add,
  bit_or,
  subtract,
  multiply,
  multiply_add,
  shift_left,
  divide,
  remainder,
  tests_less,     // a < b, or its opposite
  tests_greater,  // a > b, or its opposite
  argument,       // of the kernel
  thread_index,
  block_index,
  launch_extent,  // blockDim or gridDim
};

enum class FloatFormat : std::uint8_t { none, f16, bf16, f32, f64 };

constexpr FloatFormat format_of(ptx::Type type) {
  if (type.kind == ptx::Type::half) return FloatFormat::f16;
  if (type.kind == ptx::Type::bfloat) return FloatFormat::bf16;
  if (type.kind != ptx::Type::floating) return FloatFormat::none;
  return type.bits == 64 ? FloatFormat::f64 : FloatFormat::f32;
}

struct Meaning {
  IndexStep index_step = IndexStep::other;
  std::uint8_t axis = 0;
  bool is_opposite = false;                // >= for tests_less, <= for tests_greater
  FloatFormat format = FloatFormat::none;  // of a computed result, or of what a store or an atomic writes
  bool overwrites_source = false;          // as `sum += x` does, if the result has a format
  bool in_math_function = false;           // such as logf, whose code has the line of its call
  bool has_special_result = false;         // such a function's own NaN or infinity is an operand
  bool is_result_for_zero = false;         // and it is chosen because the argument is zero
  bool is_read_only_load = false;          // ld.global.nc
  bool moves_matrix_rows = false;          // ldmatrix or stmatrix
  const ptx::Variable* extern_array = nullptr;  // the `extern __shared__` name that the address comes from
};

}  // namespace warpup::sim
