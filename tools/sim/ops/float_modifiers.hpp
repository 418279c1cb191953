// What floating-point instructions share: rounding modes, .ftz, .sat, .relu, and halves, alone or in pairs.
#pragma once

#include <cmath>

#include "sim/ops/lanewise.hpp"

namespace warpup::sim {

inline constexpr ptx::Type kF32 = ptx_type<float>();
inline constexpr ptx::Type kF64 = ptx_type<double>();

// A GPU has one single-precision NaN.
inline float canonical(float value) { return std::isnan(value) ? std::bit_cast<float>(0x7fffffffU) : value; }
inline double canonical(double value) { return value; }

inline float flush_subnormal(float value) {
  return std::abs(value) < std::numeric_limits<float>::min() ? std::copysign(0.0F, value) : canonical(value);
}

// The index of rn, rz, rm or rp.
using Rounding = std::size_t;

void set_rounding(Instruction& instruction, Rounding rounding);
Register flushed(Decoder& decoder, Register value, ptx::Type type = kF32);
Register rectified(Decoder& decoder, Register value, ptx::Type type);
Register saturated(Decoder& decoder, Register value, ptx::Type type);

// A float, or one half or bfloat given by its position in the register, as a double; and back to 16 bits.
Register widened(Decoder& decoder, Register value, ptx::Type type, unsigned position = 0);
Register narrowed(Decoder& decoder, Register value, ptx::Type type, Rounding rounding = 0);
Register paired(Decoder& decoder, Register low, Register high);

// Decodes `op d, a...` for any floating type, with all the modifiers above.
void emit_float(Decoder& decoder, ptx::Type type, const Recipe& (*recipe_for)(ptx::Type));

}  // namespace warpup::sim
