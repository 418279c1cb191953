// cvt. Rare pairs of types go by way of a 64-bit integer or a double, which loses nothing.
#include <limits>

#include "sim/ir/small_floats.hpp"
#include "sim/ops/float_modifiers.hpp"
#include "sim/ops/narrow_conversions.hpp"
#include "sim/ops/opcodes.hpp"

namespace warpup::sim {
namespace {

template <class To>
struct Cast {
  template <class From>
  static To of(From value) {
    return static_cast<To>(value);
  }
};

template <class From>
struct Clamp {
  template <class To>
  static To of(From value) {
    using Limits = std::numeric_limits<To>;
    if constexpr (std::is_floating_point_v<From>) {
      // As the PTX ISA has it: NaN is 0, unless it is a double or the result has 64 bits.
      if (std::isnan(value))
        return sizeof(From) == 8 || sizeof(To) == 8 ? static_cast<To>(U64{1} << (kBits<To> - 1)) : 0;
      if (value <= static_cast<From>(Limits::min())) return Limits::min();
      if (value >= static_cast<From>(Limits::max())) return Limits::max();
    } else {
      if (std::cmp_less(value, Limits::min())) return Limits::min();
      if (std::cmp_greater(value, Limits::max())) return Limits::max();
    }
    return static_cast<To>(value);
  }
};

float to_single(double value) { return canonical(static_cast<float>(value)); }

U32 bfloat_to_single(U16 bits) { return U32{bits} << 16; }

template <class Format>
double within_range(double value) {
  const double largest = Format::value_of(Format::kLargest);
  return std::clamp(value, -largest, largest);
}

struct RoundToWhole {
  template <class T>
  static T of(T value) {
    return canonical(std::nearbyint(value));
  }
};

template <class Op>
const Recipe& for_any_integer(ptx::Type type) {
  return typed<Op, I32, U32, I64, U64, I16, U16, I8, U8>(type);
}

constexpr ptx::Type kS64 = ptx_type<I64>();

// A result that is narrower than its register fills it, with its sign if it has one.
void emit_extension(Decoder& decoder, Register target, Register value, ptx::Type type) {
  decoder.emit(target.bits == 64 ? for_any_integer<Cast<U64>>(type) : for_any_integer<Cast<U32>>(type),
               target, {value}, Taint::moves);
}

void integer_to_integer(Decoder& decoder, ptx::Type to, ptx::Type from) {
  const Register target = decoder.target(0, to);
  Register value = decoder.source(1, from);
  if (decoder.take("sat")) {
    value = decoder.evaluate(for_any_integer<Cast<U64>>(from), {value});
    value = decoder.evaluate(from == kU64 ? for_any_integer<Clamp<U64>>(to) : for_any_integer<Clamp<I64>>(to),
                             {value});
  } else if (to.bits > from.bits && to.bits == target.bits) {
    to = from;
  } else if (to.bits > from.bits) {
    value = decoder.evaluate(for_any_integer<Cast<U64>>(from), {value}, Taint::moves);
  }
  emit_extension(decoder, target, value, to);
}

Register with_rounding(Decoder& decoder, const Recipe& recipe, Register value, Rounding rounding) {
  const Register result = decoder.symbols().temporary(recipe.result.bits);
  set_rounding(decoder.emit(recipe, result, {value}), rounding);
  return result;
}

// A float or a double with the operand's value, rounded to a whole number if the statement says so.
Register float_operand(Decoder& decoder, ptx::Type& from, bool flushes) {
  Register value = decoder.source(1, from);
  if (from.is_small_float()) {
    value = decoder.evaluate(lanewise<to_single>(), {widened(decoder, value, from)});
    from = kF32;
  }
  if (flushes && from == kF32) value = flushed(decoder, value);
  const auto whole = decoder.take_one_of({"rni", "rzi", "rmi", "rpi"});
  return whole ? with_rounding(decoder, for_floats<RoundToWhole>(from), value, *whole) : value;
}

void float_to_integer(Decoder& decoder, ptx::Type to, ptx::Type from) {
  decoder.take("sat");
  const Register value = float_operand(decoder, from, decoder.take("ftz"));
  const Recipe& clamp = from == kF32 ? for_any_integer<Clamp<float>>(to) : for_any_integer<Clamp<double>>(to);
  emit_extension(decoder, decoder.target(0, to), decoder.evaluate(clamp, {value}), to);
}

void to_float(Decoder& decoder, ptx::Type to, ptx::Type from) {
  const Rounding rounding = decoder.take_one_of({"rn", "rz", "rm", "rp"}).value_or(0);
  const bool flushes = decoder.take("ftz");
  Register value;
  if (from.is_integer() && from.bits < 32) {
    value = decoder.evaluate(for_any_integer<Cast<U64>>(from), {decoder.source(1, from)});
    from = kS64;
  } else {
    value = from.is_integer() ? decoder.source(1, from) : float_operand(decoder, from, flushes);
  }
  const Recipe& cast = to == kF32 ? typed<Cast<float>, I32, U32, I64, U64, float, double>(from)
                                  : typed<Cast<double>, I32, U32, I64, U64, float, double>(from);
  value = with_rounding(decoder, cast, value, rounding);
  if (flushes && to == kF32) value = flushed(decoder, value);
  if (decoder.take("sat")) value = saturated(decoder, value, cast.result);
  if (to.is_small_float()) value = narrowed(decoder, value, to, rounding);
  emit_move(decoder, decoder.target(0, to), value);
}

// From one float to a half or a bfloat, or from two to a pair, of which the first is the high one.
void from_singles(Decoder& decoder, ptx::Type to, bool rectifies, bool stays_finite) {
  const Rounding rounding = decoder.require_one_of({"rn", "rz"});
  const auto result_of = [&](std::size_t operand) {
    Register value = widened(decoder, decoder.source(operand, kF32), kF32);
    if (rectifies) value = rectified(decoder, value, kF64);
    if (stays_finite) {
      value = decoder.evaluate(
          to.kind == ptx::Type::half ? lanewise<within_range<Half>>() : lanewise<within_range<BFloat>>(),
          {value});
    }
    return narrowed(decoder, value, to, rounding);
  };
  const Register first = result_of(1);
  emit_move(decoder, decoder.target(0, to), to.bits == 32 ? paired(decoder, result_of(2), first) : first);
}

void convert(Decoder& decoder) {
  if (convert_narrow(decoder)) return;
  const ptx::Type to = decoder.take_type();
  const ptx::Type from = decoder.take_type();
  if (to.is_small_float() && from == kF32) {
    const bool rectifies = decoder.take("relu");
    const bool stays_finite = decoder.take("satfinite");
    if (rectifies || stays_finite || to.bits == 32) {
      from_singles(decoder, to, rectifies, stays_finite);
      return;
    }
  }
  if (decoder.operand_count() != 2) Decoder::refuse();
  if (to == kF32 && from.kind == ptx::Type::bfloat) {
    decoder.emit(lanewise<bfloat_to_single>());
  } else if (!to.is_integer()) {
    to_float(decoder, to, from);
  } else if (from.is_integer()) {
    integer_to_integer(decoder, to, from);
  } else {
    float_to_integer(decoder, to, from);
  }
}

constexpr auto kConversionOpcodes = std::to_array<Opcode>({{"cvt", convert}});

}  // namespace

std::span<const Opcode> conversion_opcodes() { return kConversionOpcodes; }

}  // namespace warpup::sim
