// tests/tools/sim/recorded/newer/dot_product.cuh is the plain model of all this, for one element at a time.
#include "sim/ops/tensor_arithmetic.hpp"

#include <cstring>
#include <numeric>
#include <sstream>

#include "sim/exec/origins.hpp"
#include "sim/ir/small_floats.hpp"
#include "sim/ops/float_modifiers.hpp"

namespace warpup::sim {
namespace {

// Of a zero: so low that no product with it takes part in the alignment.
constexpr int kNoExponent = -10000;

// Every shape has a multiple of this many columns.
constexpr unsigned kColumnsAtOnce = 8;

struct Numbers {
  std::vector<double> values;
  std::vector<int> exponents;  // as stored, so all subnormals share the lowest
};

template <class Bits, class Value, class Exponent>
Numbers decoded_by(const MatrixImage& image, Value value_of, Exponent exponent_of) {
  const std::size_t count = image.bytes.size() / sizeof(Bits);
  Numbers numbers{.values = std::vector<double>(count), .exponents = std::vector<int>(count)};
  const U8* __restrict bytes = image.bytes.data();
  double* __restrict values = numbers.values.data();
  int* __restrict exponents = numbers.exponents.data();
  for (std::size_t i = 0; i < count; ++i) {
    Bits bits;
    std::memcpy(&bits, bytes + (i * sizeof bits), sizeof bits);
    values[i] = value_of(bits);
    exponents[i] = values[i] == 0 ? kNoExponent : exponent_of(bits);
  }
  return numbers;
}

template <class Bits, class Format>
Numbers decoded_small(const MatrixImage& image) {
  return decoded_by<Bits>(
      image, [](Bits bits) { return Format::value_of(bits); },
      [](Bits bits) { return Format::stored_exponent(bits); });
}

template <U32 Mask>
Numbers decoded_single(const MatrixImage& image) {
  return decoded_by<U32>(
      image, [](U32 bits) { return std::bit_cast<float>(bits & Mask); },
      [](U32 bits) { return BFloat::stored_exponent(bits >> 16); });
}

template <class T>
Numbers decoded_plain(const MatrixImage& image) {
  return decoded_by<T>(image, [](T value) { return value; }, [](T) { return 0; });
}

Numbers decoded(Number type, const MatrixImage& image) {
  constexpr std::array kDecoders = {decoded_small<U8, E4m3>,    decoded_small<U8, E5m2>,
                                    decoded_plain<I8>,          decoded_plain<U8>,
                                    decoded_small<U16, Half>,   decoded_small<U16, BFloat>,
                                    decoded_single<0xffffe000>, decoded_single<0xffffffff>,
                                    decoded_plain<I32>,         decoded_plain<double>};
  return kDecoders.at(static_cast<std::size_t>(type))(image);
}

template <class Encode>
MatrixImage encoded(const std::vector<double>& values, Encode encode) {
  using Bits = decltype(encode(0.0));
  const std::size_t count = values.size();
  MatrixImage image{.bytes = std::vector<U8>(count * sizeof(Bits)), .states = {}};
  const double* __restrict from = values.data();
  U8* __restrict to = image.bytes.data();
  for (std::size_t i = 0; i < count; ++i) {
    const Bits bits = encode(from[i]);
    std::memcpy(to + (i * sizeof bits), &bits, sizeof bits);
  }
  return image;
}

// A sum in floats is cut off toward zero, and yet overflows to infinity. A zero is always positive.
U32 truncated_single(double sum, U32 mask) {
  constexpr U64 kSingleMantissa = ~U64{0} << 29;
  const auto cut = std::bit_cast<double>(std::bit_cast<U64>(sum) & kSingleMantissa);
  const auto nearest = static_cast<float>(cut);
  const bool rounded_away = std::abs(cut) < 1 && std::abs(nearest) > std::abs(cut);
  const U32 bits = (std::bit_cast<U32>(nearest) - (rounded_away ? 1 : 0)) & mask;
  const U32 number = nearest == 0 || (rounded_away && std::abs(nearest) == 0x1p-149F) ? 0 : bits;
  return std::isnan(sum) ? 0x7fffffff : number;
}

U16 rounded_half(double sum) {
  const U16 bits = Half::narrow(sum);
  return bits == Half::kSign ? 0 : bits;
}

// One pass through the adder, for the terms that `ks` names. The products are exact. Each, and C, is cut off
// `kept_bits` places below the largest exponent among them. They are then added exactly, and rounded once.
MatrixImage fused_sums(const Product& product, const Numbers& a, const Numbers& b, Numbers c,
                       std::span<const unsigned> ks, int kept_bits = 25) {
  const auto [m, n, k] = product.shape;
  const int lowest = product.d == Number::f32 ? -133 : -21;
  for (std::size_t at = 0; at < std::size_t{m} * n; at += kColumnsAtOnce) {
    const std::size_t row = at / n * k;
    const std::size_t column = at % n;
    std::array<int, kColumnsAtOnce> top;
    std::array<double, kColumnsAtOnce> scale;
    std::array<double, kColumnsAtOnce> units;
    const auto each_column = [](auto visit) {
#pragma GCC unroll 1  // unrolled first, it would not be vectorised
      for (std::size_t j = 0; j < kColumnsAtOnce; ++j) visit(j);
    };
    each_column([&](std::size_t j) { top[j] = std::max(lowest, c.exponents[at + j]); });
    for (const std::size_t term : ks) {
      const int from_a = a.exponents[row + term];
      const int* from_b = &b.exponents[(term * n) + column];
      each_column([&](std::size_t j) { top[j] = std::max(top[j], from_a + from_b[j]); });
    }
    each_column([&](std::size_t j) {
      scale[j] = power_of_two(kept_bits - top[j]);
      units[j] = std::trunc(c.values[at + j] * scale[j]);
    });
    for (const std::size_t term : ks) {
      const double from_a = a.values[row + term];
      const double* from_b = &b.values[(term * n) + column];
      each_column([&](std::size_t j) { units[j] += std::trunc(from_a * from_b[j] * scale[j]); });
    }
    each_column([&](std::size_t j) { c.values[at + j] = units[j] * power_of_two(top[j] - kept_bits); });
  }
  if (product.d == Number::f16) return encoded(c.values, [](double sum) { return rounded_half(sum); });
  const U32 mask = ~U32{0} << std::max(23 - kept_bits, 0);
  return encoded(c.values, [mask](double sum) { return truncated_single(sum, mask); });
}

// Integers are exact this way, and doubles are a plain chain of fused multiply-adds.
MatrixImage chained_sums(const Product& product, const Numbers& a, const Numbers& b, Numbers c) {
  const auto [m, n, k] = product.shape;
  for (std::size_t i = 0; i < std::size_t{m} * k; ++i) {
    double* sums = &c.values[i / k * n];
    const double* from_b = &b.values[i % k * n];
    const double from_a = a.values[i];
    for (std::size_t j = 0; j < n; ++j) sums[j] = std::fma(from_a, from_b[j], sums[j]);
  }
  if (product.d == Number::f64) return encoded(c.values, [](double sum) { return sum; });
  return encoded(c.values, [&](double sum) {
    return static_cast<U32>(static_cast<I64>(product.saturates ? std::clamp(sum, -0x1p31, 0x1p31 - 1) : sum));
  });
}

// mma widens fp8 to halves. It sums the first two terms of every four and then the others, and adds C last.
MatrixImage sums_through_halves(const Product& product, const Numbers& a, const Numbers& b,
                                const Numbers& c) {
  const Numbers wide_a = decoded(Number::f16, encoded(a.values, Half::narrow));
  const Numbers wide_b = decoded(Number::f16, encoded(b.values, Half::narrow));
  Numbers sums{.values = std::vector<double>(c.values.size()),
               .exponents = std::vector(c.values.size(), kNoExponent)};
  for (const unsigned pass : {0U, 1U}) {
    std::vector<unsigned> ks;
    for (unsigned term = 2 * pass; term < product.shape.k; term += 4) ks.insert(ks.end(), {term, term + 1});
    sums = decoded(product.d, fused_sums(product, wide_a, wide_b, std::move(sums), ks));
  }
  for (std::size_t i = 0; i < c.values.size(); ++i) sums.values[i] += c.values[i];
  if (product.d == Number::f16) return encoded(sums.values, Half::narrow);
  return encoded(sums.values, [](double sum) { return canonical(static_cast<float>(sum)); });
}

MatrixImage sums_of(const Product& product, const Numbers& a, const Numbers& b, Numbers c) {
  constexpr int kWarpgroupFp8Bits = 13;
  if (product.d == Number::s32 || product.d == Number::f64) return chained_sums(product, a, b, std::move(c));
  std::vector<unsigned> ks(product.shape.k);
  std::iota(ks.begin(), ks.end(), 0);
  if (bytes_of(product.a) == 1) {
    return product.unit == Product::wgmma ? fused_sums(product, a, b, std::move(c), ks, kWarpgroupFp8Bits)
                                          : sums_through_halves(product, a, b, c);
  }
  if (product.a != Number::tf32 || product.unit != Product::wmma)
    return fused_sums(product, a, b, std::move(c), ks);
  const std::size_t half = ks.size() / 2;
  c = decoded(product.d, fused_sums(product, a, b, std::move(c), std::span(ks).first(half)));
  return fused_sums(product, a, b, std::move(c), std::span(ks).last(half));
}

void spoil_sums(const Product& product, const MatrixImage& a, const MatrixImage& b, const MatrixImage& c,
                MatrixImage& d) {
  const auto [m, n, k] = product.shape;
  // Any state of an unset value is above kSet.
  std::vector<ByteState> rows(m, kSet);
  std::vector<ByteState> columns(n, kSet);
  std::vector<ByteState> cells(std::size_t{m} * n, kSet);
  const auto note = [](const MatrixImage& image, Number type, auto spoiled_by) {
    for (std::size_t byte = 0; byte < image.states.size(); ++byte) {
      if (image.states[byte] != kSet)
        spoiled_by(byte / bytes_of(type)) = Origins::computed(image.states[byte]);
    }
  };
  note(a, product.a, [&, k = k](std::size_t element) -> ByteState& { return rows[element / k]; });
  note(b, product.b, [&, n = n](std::size_t element) -> ByteState& { return columns[element % n]; });
  note(c, product.c, [&](std::size_t element) -> ByteState& { return cells[element]; });
  for (std::size_t i = 0; i < cells.size(); ++i)
    d.states.insert(d.states.end(), bytes_of(product.d), std::max({cells[i], rows[i / n], columns[i % n]}));
}

}  // namespace

std::optional<Number> take_number(Decoder& decoder) {
  const auto index =
      decoder.take_first_of({"e4m3", "e5m2", "s8", "u8", "f16", "bf16", "tf32", "f32", "s32", "f64"});
  return index ? std::optional(static_cast<Number>(*index)) : std::nullopt;
}

Number require_number(Decoder& decoder) {
  if (const auto number = take_number(decoder)) return *number;
  Decoder::refuse();
}

MatrixShape take_shape(Decoder& decoder) {
  constexpr unsigned kLongestSide = 256;
  std::istringstream text{std::string(decoder.take_starting_with("m"))};
  MatrixShape shape;
  char letter = 0;
  text >> letter >> shape.m >> letter >> shape.n >> letter >> shape.k;
  if (!text || std::max({shape.m, shape.n, shape.k}) > kLongestSide) Decoder::refuse();
  return shape;
}

bool is_finite(Number type, const MatrixImage& image) {
  return std::ranges::all_of(decoded(type, image).values, [](double value) { return std::isfinite(value); });
}

MatrixImage product_of(const Product& product, const MatrixImage& a, const MatrixImage& b,
                       const MatrixImage& c) {
  Numbers left = decoded(product.a, a);
  if (product.is_negated) std::ranges::transform(left.values, left.values.begin(), std::negate());
  MatrixImage d = sums_of(product, left, decoded(product.b, b), decoded(product.c, c));
  if (!a.states.empty() || !b.states.empty() || !c.states.empty()) spoil_sums(product, a, b, c, d);
  return d;
}

}  // namespace warpup::sim
