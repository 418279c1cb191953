#include "sim/ops/float_modifiers.hpp"

#include <cfenv>

#include "sim/ir/small_floats.hpp"
#include "sim/ops/opcodes.hpp"

namespace warpup::sim {
namespace {

// The call through a pointer keeps the compiler from moving arithmetic across the change of mode.
void compute_rounded(Row* rows, const Instruction& instruction, LaneMask lanes) {
  const int before = std::fegetround();
  std::fesetround(static_cast<int>(instruction.detail));
  instruction.unrounded(rows, instruction, lanes);
  std::fesetround(before);
}

struct Saturate {
  template <class T>
  static T of(T value) {
    return value > 0 ? std::min(value, T{1}) : T{0};
  }
};

struct Rectify {
  template <class T>
  static T of(T value) {
    return value <= 0 ? T{0} : value;
  }
};

template <class Format>
U32 flush_pair(U32 pair) {
  const auto kept = [](U32 bits) { return (bits & Format::kInfinity) != 0 ? 0xffffU : Format::kSign; };
  return pair & (kept(pair) | kept(pair >> 16) << 16);
}

double widen_single(float value) { return value; }
U16 high_half(U32 pair) { return static_cast<U16>(pair >> 16); }
U32 pair_of(U16 low, U16 high) { return low | U32{high} << 16; }

}  // namespace

void set_rounding(Instruction& instruction, Rounding rounding) {
  constexpr std::array<std::uint32_t, 4> kModes = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  if (rounding == 0) return;
  instruction.detail = kModes.at(rounding);
  instruction.unrounded = std::exchange(instruction.compute, compute_rounded);
}

Register rectified(Decoder& decoder, Register value, ptx::Type type) {
  return decoder.evaluate(for_floats<Rectify>(type), {value});
}

Register flushed(Decoder& decoder, Register value, ptx::Type type) {
  if (type.kind == ptx::Type::half) return decoder.evaluate(lanewise<flush_pair<Half>>(), {value});
  if (type.kind == ptx::Type::bfloat) return decoder.evaluate(lanewise<flush_pair<BFloat>>(), {value});
  return decoder.evaluate(lanewise<flush_subnormal>(), {value});
}

Register saturated(Decoder& decoder, Register value, ptx::Type type) {
  return decoder.evaluate(for_floats<Saturate>(type), {value});
}

Register widened(Decoder& decoder, Register value, ptx::Type type, unsigned position) {
  if (type == kF32) return decoder.evaluate(lanewise<widen_single>(), {value});
  if (position == 1) value = decoder.evaluate(lanewise<high_half>(), {value}, Taint::moves);
  return decoder.evaluate(type.kind == ptx::Type::half ? lanewise<Half::widen>() : lanewise<BFloat::widen>(),
                          {value});
}

Register narrowed(Decoder& decoder, Register value, ptx::Type type, Rounding rounding) {
  const Register result = decoder.symbols().temporary(16);
  const Recipe& narrow = type.kind == ptx::Type::half ? lanewise<Half::narrow>() : lanewise<BFloat::narrow>();
  Instruction& instruction = decoder.emit(narrow, result, {value});
  instruction.meaning.format = format_of(type);
  set_rounding(instruction, rounding);
  return result;
}

Register paired(Decoder& decoder, Register low, Register high) {
  return decoder.evaluate(lanewise<pair_of>(), {low, high}, Taint::merges);
}

void emit_float(Decoder& decoder, ptx::Type type, const Recipe& (*recipe_for)(ptx::Type)) {
  const Rounding rounding = decoder.take_one_of({"rn", "rz", "rm", "rp"}).value_or(0);
  const bool saturates = decoder.take("sat");
  const bool flushes = decoder.take("ftz") && type != kF64;
  const bool rectifies = type.is_small_float() && decoder.take("relu");
  const ptx::Type working = type.is_small_float() ? kF64 : type;
  const Recipe& recipe = recipe_for(working);
  if (decoder.operand_count() != recipe.arity + 1) Decoder::refuse();
  if (!type.is_small_float() && !flushes && !saturates) {
    set_rounding(decoder.emit(recipe), rounding);
    return;
  }

  const auto result_at = [&](unsigned position) {
    std::vector<Register> sources;
    for (std::size_t i = 1; i <= recipe.arity; ++i) {
      Register source = decoder.source(i, type);
      if (flushes) source = flushed(decoder, source, type);
      sources.push_back(type.is_small_float() ? widened(decoder, source, type, position) : source);
    }
    Register result = decoder.symbols().temporary(working.bits);
    set_rounding(decoder.emit(recipe, result, sources), rounding);
    if (saturates) result = saturated(decoder, result, working);
    if (rectifies) result = rectified(decoder, result, working);
    if (type.is_small_float()) result = narrowed(decoder, result, type, rounding);
    return flushes ? flushed(decoder, result, type) : result;
  };
  Register result = result_at(0);
  if (type.is_small_float() && type.bits == 32) result = paired(decoder, result, result_at(1));
  emit_move(decoder, decoder.target(0, type), result);
}

}  // namespace warpup::sim
