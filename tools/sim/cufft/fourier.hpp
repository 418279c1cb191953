// The discrete Fourier transform of any length, in double precision.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sim/runtime/library_numbers.hpp"

namespace warpup::sim {

// A mixed-radix Stockham transform, or Bluestein's algorithm where a prime factor is large.
class Fourier {
 public:
  explicit Fourier(std::size_t length);

  // With exp(-2 pi i j k / length), or its conjugate. Neither divides by the length.
  void transform(std::vector<Number>& values, bool is_inverse);

 private:
  void by_factors(std::vector<Number>& values);
  void by_convolution(std::vector<Number>& values);

  std::vector<std::size_t> factors_;
  std::vector<Number> roots_;  // of unity; for Bluestein's algorithm, the chirp
  std::vector<Number> scratch_;
  std::unique_ptr<Fourier> padded_;
  std::vector<Number> chirp_spectrum_;
};

}  // namespace warpup::sim
