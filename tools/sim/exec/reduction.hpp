#pragma once

#include <cstdint>
#include <span>

#include "sim/ptx/syntax.hpp"

namespace warpup::sim {

// How an asynchronous copy combines its elements with those that are there.
struct Reduction {
  enum Operation : std::uint8_t { none, add, min, max, increment, decrement, bit_and, bit_or, bit_xor };

  Operation operation = none;
  ptx::Type type;

  explicit operator bool() const { return operation != none; }
  void apply(std::span<std::uint8_t> target, const std::uint8_t* source) const;
};

}  // namespace warpup::sim
