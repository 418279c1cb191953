// The operands that wgmma reads from shared memory.
#pragma once

#include "sim/exec/transfer.hpp"
#include "sim/ops/fragments.hpp"

namespace warpup::sim {

// A or B, as lines of k elements: the rows of A, or the columns of B.
struct SharedOperand {
  unsigned lines = 0;
  unsigned k = 0;
  unsigned element_bytes = 0;
  bool is_transposed = false;  // memory runs across the lines, not along them

  [[nodiscard]] std::size_t bytes() const { return std::size_t{lines} * k * element_bytes; }

  // Adds the operand to the transfer's reads and bytes. Throws Fault.
  void read(Warp& warp, std::uint64_t descriptor, Transfer& transfer) const;

  // From what was read, starting at byte `from` of the transfer. The lines become the image's rows or
  // columns.
  [[nodiscard]] MatrixImage rows(const Transfer& transfer, std::size_t from, unsigned first,
                                 unsigned count) const;
  [[nodiscard]] MatrixImage columns(const Transfer& transfer, std::size_t from) const;
};

}  // namespace warpup::sim
