// D = A B + C, bit for bit as Hopper's tensor cores compute it.
#pragma once

#include "sim/ops/fragments.hpp"

namespace warpup::sim {

enum class Number : std::uint8_t { e4m3, e5m2, s8, u8, f16, bf16, tf32, f32, s32, f64 };

// The first of the statement's remaining modifiers that names one.
std::optional<Number> take_number(Decoder& decoder);
Number require_number(Decoder& decoder);

constexpr unsigned bytes_of(Number type) {
  if (type <= Number::u8) return 1;
  if (type <= Number::bf16) return 2;
  return type == Number::f64 ? 8 : 4;
}

constexpr unsigned register_bits(Number type) { return type == Number::f64 ? 64 : 32; }

// The adjacent elements of A or B that one register holds.
constexpr unsigned run_of(Number type) { return std::max(4 / bytes_of(type), 1U); }

struct MatrixShape {
  unsigned m = 0;
  unsigned n = 0;
  unsigned k = 0;
};

// From a modifier such as m16n8k16.
MatrixShape take_shape(Decoder& decoder);

struct Product {
  // They round tf32 and fp8 differently.
  enum Unit : std::uint8_t { mma, wmma, wgmma };

  Unit unit = mma;
  MatrixShape shape;
  Number d = Number::f32;  // in the order that PTX names them
  Number a = Number::f16;
  Number b = Number::f16;
  Number c = Number::f32;
  bool saturates = false;   // an integer sum
  bool is_negated = false;  // A B is subtracted
};

bool is_finite(Number type, const MatrixImage& image);

// All four are row-major. An element of D is unset if any that goes into it is.
MatrixImage product_of(const Product& product, const MatrixImage& a, const MatrixImage& b,
                       const MatrixImage& c);

}  // namespace warpup::sim
