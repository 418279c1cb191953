#include "sim/ops/matrix_descriptors.hpp"

#include "sim/exec/addressing.hpp"
#include "sim/exec/tensor_map.hpp"

namespace warpup::sim {
namespace {

// The unit of a descriptor's fields, and of a swizzle.
constexpr unsigned kChunkBytes = 16;

// All in bytes.
struct MatrixDescriptor {
  explicit MatrixDescriptor(std::uint64_t bits)
      : start(field(bits)),
        leading(field(bits >> 16)),
        stride(field(bits >> 32)),
        base((bits >> 49) % 8 * 128),
        span(std::array{16U, 128U, 64U, 32U}[bits >> 62]) {}

  static std::uint64_t field(std::uint64_t bits) { return bits * kChunkBytes % kDescribedSharedBytes; }

  // Eight rows of `span` bytes are one block. The two offsets lead to the next block in each direction.
  [[nodiscard]] std::uint64_t address(std::uint64_t row, std::uint64_t byte, bool is_transposed) const {
    const bool swaps = is_transposed && span == kChunkBytes;
    const std::uint64_t plain = start + (byte % span) + (row % kBlockRows * span) +
                                (byte / span * (swaps ? stride : leading)) +
                                (row / kBlockRows * (swaps ? leading : stride));
    return (swizzled(plain - base, span) + base) % kDescribedSharedBytes;
  }

  std::uint64_t start;
  std::uint64_t leading;
  std::uint64_t stride;
  std::uint64_t base;  // where the swizzle's pattern starts
  unsigned span;       // of the swizzle
};

// Element (row, column) of the image comes from row * steps.row + column * steps.column, counted in elements.
MatrixImage image_of(const Transfer& transfer, std::size_t from, Cell extent, Cell steps, std::size_t size) {
  const auto copied = [&](const std::vector<std::uint8_t>& plane) {
    std::vector<std::uint8_t> bytes(std::size_t{extent.row} * extent.column * size);
    std::uint8_t* to = bytes.data();
    for (std::size_t row = 0; row < extent.row; ++row) {
      for (std::size_t byte = 0; byte < size; ++byte) {
        const std::uint8_t* first = &plane[from + (row * steps.row * size) + byte];
        for (std::size_t column = 0; column < extent.column; ++column)
          to[(column * size) + byte] = first[column * steps.column * size];
      }
      to += extent.column * size;
    }
    return bytes;
  };
  MatrixImage image{.bytes = copied(transfer.bytes), .states = {}};
  if (std::ranges::max(transfer.states) != kSet) image.states = copied(transfer.states);
  return image;
}

}  // namespace

void SharedOperand::read(Warp& warp, std::uint64_t descriptor, Transfer& transfer) const try {
  const MatrixDescriptor layout(descriptor);
  const unsigned row_bytes = (is_transposed ? lines : k) * element_bytes;
  for (unsigned row = 0; row < (is_transposed ? k : lines); ++row) {
    for (unsigned byte = 0; byte < row_bytes; byte += kChunkBytes) {
      const std::uint64_t address = kSharedWindow + layout.address(row, byte, is_transposed);
      transfer.take(warp,
                    transfer.reads.emplace_back(locate(warp, 0, address, kChunkBytes, AccessKind::load)));
    }
  }
} catch (Fault& fault) {
  if (auto* memory = std::get_if<MemoryFault>(&fault.cause)) memory->route = MemoryFault::descriptor;
  throw;
}

MatrixImage SharedOperand::rows(const Transfer& transfer, std::size_t from, unsigned first,
                                unsigned count) const {
  const Cell steps = is_transposed ? Cell{1, lines} : Cell{k, 1};
  return image_of(transfer, from + (std::size_t{first} * steps.row * element_bytes), {count, k}, steps,
                  element_bytes);
}

MatrixImage SharedOperand::columns(const Transfer& transfer, std::size_t from) const {
  return image_of(transfer, from, {k, lines}, is_transposed ? Cell{lines, 1} : Cell{1, k}, element_bytes);
}

}  // namespace warpup::sim
