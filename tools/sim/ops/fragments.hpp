// A fragment is a matrix that is spread over the registers of a warp.
#pragma once

#include <span>
#include <vector>

#include "sim/decode/decoder.hpp"
#include "sim/exec/registers.hpp"

namespace warpup::sim {

struct Cell {
  unsigned row = 0;
  unsigned column = 0;
};

// Which elements each lane holds. A matrix is cut into blocks of 8 rows. Four lanes share a row of a block,
// and each has `run` adjacent elements of it.
struct Layout {
  unsigned run = 1;
  std::vector<Cell> blocks;    // in the order of the registers
  bool is_transposed = false;  // the blocks' rows are the matrix's columns

  [[nodiscard]] unsigned elements() const { return run * static_cast<unsigned>(blocks.size()); }
  [[nodiscard]] Cell cell(unsigned lane, unsigned element) const;
};

inline constexpr unsigned kBlockRows = 8;
inline constexpr unsigned kLanesPerRow = 4;

// The blocks go down a band of `band` rows, then along it, and then on to the next band.
Layout layout_of(unsigned rows, unsigned columns, unsigned run, unsigned band = 16);
Layout transposed(Layout layout);

// A matrix with no gaps.
struct MatrixImage {
  std::vector<std::uint8_t> bytes;
  std::vector<ByteState> states;  // empty if all are set
};

// Where in an image each piece of each lane's 32-bit registers lies.
struct Fragment {
  Fragment() = default;
  // The steps are in elements.
  Fragment(const Layout& layout, unsigned element_bytes, Cell steps);

  [[nodiscard]] std::size_t registers() const { return offsets.size() / pieces_per_register; }

  [[nodiscard]] MatrixImage gather(const Registers& from, const Register* words) const;
  void spread(const MatrixImage& image, Registers& to, const Register* words) const;

  unsigned piece_bytes = 4;
  unsigned pieces_per_register = 1;
  unsigned image_bytes = 0;
  std::vector<PerLane<std::uint16_t>> offsets;
};

// The 32-bit words of an operand such as {%f1, %f2}, whose registers have the given width.
Operands source_words(Decoder& decoder, std::size_t operand, unsigned bits = 32);
Operands target_words(Decoder& decoder, std::size_t operand, unsigned bits = 32);
Operands temporary_words(Decoder& decoder, std::size_t count);

void require_all(Decoder& decoder, std::initializer_list<std::string_view> modifiers);

// Emits a step for all 32 lanes.
Instruction& emit_warp_wide(Decoder& decoder, Action act, std::shared_ptr<const void> form);

// Emits the step that deals a matrix out in another layout. The lanes meet there, as at a __syncwarp().
void emit_rearrangement(Decoder& decoder, Fragment from, const Operands& sources, Fragment to,
                        const Operands& targets);
void note_meeting(Warp& warp);

}  // namespace warpup::sim
