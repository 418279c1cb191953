#include "sim/exec/reduction.hpp"

#include <bit>
#include <cmath>
#include <cstring>

#include "sim/ir/small_floats.hpp"

namespace warpup::sim {
namespace {

template <class Float>
Float reduce_floats(Reduction::Operation operation, Float a, Float b) {
  if (operation == Reduction::add) return a + b;
  return operation == Reduction::min ? std::fmin(a, b) : std::fmax(a, b);
}

template <class Format>
std::uint64_t reduce_small_floats(Reduction::Operation operation, std::uint64_t a, std::uint64_t b) {
  return Format::narrow(reduce_floats(operation, Format::widen(static_cast<std::uint16_t>(a)),
                                      Format::widen(static_cast<std::uint16_t>(b))));
}

std::uint64_t reduce_integers(const Reduction& reduction, std::uint64_t a, std::uint64_t b) {
  const std::uint64_t sign =
      reduction.type.kind == ptx::Type::signed_int ? std::uint64_t{1} << (reduction.type.bits - 1) : 0;
  switch (reduction.operation) {
    case Reduction::min:
      return (a ^ sign) < (b ^ sign) ? a : b;
    case Reduction::max:
      return (a ^ sign) > (b ^ sign) ? a : b;
    case Reduction::increment:
      return a >= b ? 0 : a + 1;
    case Reduction::decrement:
      return a == 0 || a > b ? b : a - 1;
    case Reduction::bit_and:
      return a & b;
    case Reduction::bit_or:
      return a | b;
    case Reduction::bit_xor:
      return a ^ b;
    default:
      return a + b;
  }
}

std::uint64_t reduce_elements(const Reduction& reduction, std::uint64_t a, std::uint64_t b) {
  const auto [operation, type] = reduction;
  if (type.is_integer()) return reduce_integers(reduction, a, b);
  if (type.kind == ptx::Type::half) return reduce_small_floats<Half>(operation, a, b);
  if (type.kind == ptx::Type::bfloat) return reduce_small_floats<BFloat>(operation, a, b);
  if (type.bits == 64)
    return std::bit_cast<std::uint64_t>(
        reduce_floats(operation, std::bit_cast<double>(a), std::bit_cast<double>(b)));
  const auto as_float = [](std::uint64_t bits) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  };
  return std::bit_cast<std::uint32_t>(reduce_floats(operation, as_float(a), as_float(b)));
}

}  // namespace

void Reduction::apply(std::span<std::uint8_t> target, const std::uint8_t* source) const {
  const std::size_t width = type.bits / 8;
  for (std::size_t at = 0; at < target.size(); at += width) {
    std::uint64_t old = 0;
    std::uint64_t value = 0;
    std::memcpy(&old, &target[at], width);
    std::memcpy(&value, source + at, width);
    const std::uint64_t result = reduce_elements(*this, old, value);
    std::memcpy(&target[at], &result, width);
  }
}

}  // namespace warpup::sim
