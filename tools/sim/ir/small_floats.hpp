// __half, __nv_bfloat16 and the fp8 types, by way of double, which holds their values and products exactly.
// Nothing here branches or calls the maths library, so that a loop over a warp's lanes is vectorised.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace warpup::sim {

inline constexpr int kDoubleBias = 1023;
inline constexpr int kDoubleMantissaBits = 52;

constexpr double power_of_two(std::int64_t exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + kDoubleBias) << kDoubleMantissaBits);
}

template <int ExponentBits, int MantissaBits, bool HasInfinity = true>
struct SmallFloat {
  static constexpr int kBias = (1 << (ExponentBits - 1)) - 1;
  static constexpr unsigned kOne = 1U << MantissaBits;
  static constexpr unsigned kSign = kOne << ExponentBits;
  static constexpr unsigned kNan = kSign - 1;
  static constexpr unsigned kInfinity = kNan / kOne * kOne;
  static constexpr unsigned kLargest = (HasInfinity ? kInfinity : kNan) - 1;

  // All subnormals share the lowest.
  static int stored_exponent(unsigned bits) {
    return std::max(static_cast<int>((bits & kNan) / kOne), 1) - kBias;
  }

  static double value_of(unsigned bits) {
    const unsigned magnitude = bits & kNan;
    const auto significand = static_cast<int>((magnitude % kOne) + (magnitude < kOne ? 0 : kOne));
    double value = significand * power_of_two(stored_exponent(bits) - MantissaBits);
    value = magnitude > kLargest ? std::numeric_limits<double>::quiet_NaN() : value;
    value = HasInfinity && magnitude == kInfinity ? std::numeric_limits<double>::infinity() : value;
    return (bits & kSign) != 0 ? -value : value;
  }

  static double widen(std::uint16_t bits) { return value_of(bits); }

  // Rounds in the host's current mode. A format with no infinity must be given a value within its range.
  static std::uint16_t narrow(double value) {
    // Whatever lies past this rounds as it does: to infinity, or toward zero to the largest number.
    constexpr double kPastLargest = power_of_two(kBias + (HasInfinity ? 1 : 2)) * (1 - 0x1p-53);
    const double magnitude = std::min(std::abs(value), kPastLargest);
    const std::int64_t exponent = std::max<std::int64_t>(
        static_cast<std::int64_t>(std::bit_cast<std::uint64_t>(magnitude) >> kDoubleMantissaBits) -
            kDoubleBias,
        1 - kBias);
    // Adding this leaves the rounded mantissa in the low bits. If it overflows, it carries into the exponent.
    const double shifter = power_of_two(exponent + kDoubleMantissaBits - MantissaBits);
    const auto sum =
        std::bit_cast<std::uint64_t>(std::copysign(magnitude, value) + std::copysign(shifter, value));
    std::uint64_t bits = (static_cast<std::uint64_t>(exponent + kBias - 1) * kOne) + (sum % (4 * kOne));
    bits = std::abs(value) == std::numeric_limits<double>::infinity() ? kInfinity : bits;
    bits |= (std::bit_cast<std::uint64_t>(value) >> 63) * kSign;
    return static_cast<std::uint16_t>(std::isnan(value) ? kNan : bits);
  }
};

using Half = SmallFloat<5, 10>;
using BFloat = SmallFloat<8, 7>;
using E4m3 = SmallFloat<4, 3, false>;
using E5m2 = SmallFloat<5, 2>;

}  // namespace warpup::sim
