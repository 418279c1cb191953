#include "sim/cufft/fourier.hpp"

#include <bit>
#include <numbers>

namespace warpup::sim {
namespace {

constexpr std::size_t kLargestRadix = 31;

// exp(-2 pi i k / n), which is exact at each quarter of the circle.
Number root_of_unity(std::size_t k, std::size_t n) {
  constexpr std::array<Number, 4> kQuarters{Number(1, 0), Number(0, -1), Number(-1, 0), Number(0, 1)};
  const double rest = static_cast<double>(4 * k % n) / static_cast<double>(n);
  return times(kQuarters.at(4 * k / n), std::polar(1.0, -std::numbers::pi / 2 * rest));
}

void conjugate(std::vector<Number>& values) {
  for (Number& value : values) value = {value.real(), 0 - value.imag()};  // never -0
}

}  // namespace

Fourier::Fourier(std::size_t length) : roots_(length) {
  std::size_t rest = length;
  for (std::size_t factor = 2; factor <= kLargestRadix; ++factor) {
    for (; rest % factor == 0; rest /= factor) factors_.push_back(factor);
  }
  for (std::size_t k = 0; k < length; ++k)
    roots_[k] = rest == 1 ? root_of_unity(k, length) : root_of_unity(k * k % (2 * length), 2 * length);
  if (rest == 1) return;

  const std::size_t padded = std::bit_ceil(2 * length);
  padded_ = std::make_unique<Fourier>(padded);
  chirp_spectrum_.resize(padded);
  for (std::size_t k = 0; k < length; ++k)
    chirp_spectrum_[k] = chirp_spectrum_[(padded - k) % padded] =
        std::conj(roots_[k]) / static_cast<double>(padded);
  padded_->transform(chirp_spectrum_, false);
}

void Fourier::transform(std::vector<Number>& values, bool is_inverse) {
  if (is_inverse) conjugate(values);
  padded_ ? by_convolution(values) : by_factors(values);
  if (is_inverse) conjugate(values);
}

// Each pass splits `stride` interleaved transforms into `radix` times as many shorter ones.
void Fourier::by_factors(std::vector<Number>& values) {
  const std::size_t length = roots_.size();
  scratch_.resize(length);
  std::size_t stride = 1;
  for (const std::size_t radix : factors_) {
    const std::size_t apart = length / radix;
    for (std::size_t group = 0; group < apart; group += stride) {
      for (std::size_t k = 0; k < radix; ++k) {
        const Number twiddle = roots_[group * k];
        Number* const to = &scratch_[(group * radix) + (k * stride)];
        for (std::size_t i = 0; i < stride; ++i) {
          Number sum = values[group + i];
          for (std::size_t j = 1, turn = k; j < radix; ++j, turn += turn + k < radix ? k : k - radix)
            sum += times(values[group + i + (j * apart)], roots_[turn * apart]);
          to[i] = times(sum, twiddle) + Number();  // never -0
        }
      }
    }
    values.swap(scratch_);
    stride *= radix;
  }
}

void Fourier::by_convolution(std::vector<Number>& values) {
  scratch_.assign(chirp_spectrum_.size(), 0);
  for (std::size_t k = 0; k < values.size(); ++k) scratch_[k] = times(values[k], roots_[k]);
  padded_->transform(scratch_, false);
  for (std::size_t k = 0; k < scratch_.size(); ++k) scratch_[k] = times(scratch_[k], chirp_spectrum_[k]);
  padded_->transform(scratch_, true);
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = times(scratch_[k], roots_[k]);
}

}  // namespace warpup::sim
