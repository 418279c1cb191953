// cvt for the types that only tensor cores compute with.
#include "sim/ops/narrow_conversions.hpp"

#include "sim/ir/small_floats.hpp"
#include "sim/ops/float_modifiers.hpp"
#include "sim/ops/opcodes.hpp"

namespace warpup::sim {
namespace {

// A tf32 is a float that has no use for its low 13 bits.
constexpr U32 kTf32Unit = 1U << 13;

bool holds_finite(U32 bits) { return std::isfinite(std::bit_cast<float>(bits)); }

template <bool Saturates>
U32 tf32_ties_away(U32 bits) {
  const U32 rounded = (bits + (holds_finite(bits) ? kTf32Unit / 2 : 0)) & (0 - kTf32Unit);
  return Saturates && !holds_finite(rounded) ? rounded - kTf32Unit : rounded;
}

template <bool ToNearest>
U32 tf32_rounded(U32 bits) {
  const U32 increment = ToNearest && holds_finite(bits) ? (kTf32Unit / 2) - 1 + (bits / kTf32Unit % 2) : 0;
  return (std::bit_cast<U32>(canonical(std::bit_cast<float>(bits))) + increment) & (0 - kTf32Unit);
}

void to_tf32(Decoder& decoder) {
  const std::array recipes = {lanewise<tf32_rounded<true>>(), lanewise<tf32_rounded<false>>(),
                              lanewise<tf32_ties_away<false>>(), lanewise<tf32_ties_away<true>>()};
  std::size_t rounding = decoder.require_one_of({"rn", "rz", "rna"});
  if (rounding == 2 && decoder.take("satfinite")) ++rounding;
  Register value = decoder.source(1, decoder.take_type());
  if (decoder.take("relu")) value = rectified(decoder, value, kF32);
  decoder.emit(recipes.at(rounding), decoder.target(0, kU32), {value});
}

template <class Format>
U8 to_byte(double value) {
  const double largest = Format::value_of(Format::kLargest);
  return static_cast<U8>(Format::narrow(std::clamp(value, -largest, largest)));
}

template <class Format, unsigned Position>
double from_byte(U16 pair) {
  return Format::value_of(static_cast<U8>(pair >> (8 * Position)));
}

U16 pair_of_bytes(U8 low, U8 high) { return static_cast<U16>(low | high << 8); }

// Always in pairs. Only a conversion to fp8 says .satfinite, and it must.
template <class Format>
void convert_fp8(Decoder& decoder) {
  decoder.require_one_of({"rn"});
  const ptx::Type other = decoder.take_type();
  const bool narrows = decoder.take("satfinite");
  const bool rectifies = decoder.take("relu");
  const auto value_at = [&](unsigned position) {
    if (!narrows) {
      return decoder.evaluate(
          position == 0 ? lanewise<from_byte<Format, 0>>() : lanewise<from_byte<Format, 1>>(),
          {decoder.source(1, kU32)});
    }
    const Register source = decoder.source(other == kF32 ? 2 - position : 1, other);
    return widened(decoder, source, other, position);
  };
  std::array<Register, 2> results;
  for (unsigned position = 0; position < 2; ++position) {
    const Register value = rectifies ? rectified(decoder, value_at(position), kF64) : value_at(position);
    results[position] = decoder.symbols().temporary(16);
    if (narrows) {
      decoder.emit(lanewise<to_byte<Format>>(), results[position], {value});
    } else {
      results[position] = narrowed(decoder, value, other);
    }
  }
  emit_move(decoder, decoder.target(0, ptx_type<U16>()),
            narrows ? decoder.evaluate(lanewise<pair_of_bytes>(), {results[0], results[1]}, Taint::merges)
                    : paired(decoder, results[0], results[1]));
}

struct PackSaturated {
  template <class T>
  static U32 of(I32 high, I32 low, U32 rest) {
    const auto part = [](I32 value) -> U32 {
      constexpr I32 kLeast = std::is_signed_v<T> ? -(1 << (kBits<T> - 1)) : 0;
      return static_cast<std::make_unsigned_t<T>>(
          std::clamp<I32>(value, kLeast, std::numeric_limits<T>::max()));
    };
    return ((rest << kBits<T> | part(high)) << kBits<T>) | part(low);
  }
};

void pack_integers(Decoder& decoder) {
  const Recipe& recipe = typed<PackSaturated, I8, U8, I16, U16>(decoder.take_type());
  decoder.require_one_of({"sat"});
  decoder.require_one_of({"s32"});
  const Register rest = decoder.take("b32") ? decoder.source(3, kU32) : decoder.symbols().literal(0, 32);
  decoder.emit(recipe, decoder.target(0, kU32), {decoder.source(1, kU32), decoder.source(2, kU32), rest});
}

}  // namespace

bool convert_narrow(Decoder& decoder) {
  constexpr auto kRoutines =
      std::to_array<Routine>({to_tf32, convert_fp8<E4m3>, convert_fp8<E5m2>, pack_integers});
  const auto form = decoder.take_one_of({"tf32", "e4m3x2", "e5m2x2", "pack"});
  if (form) kRoutines.at (*form)(decoder);
  return form.has_value();
}

}  // namespace warpup::sim
