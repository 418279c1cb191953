#include "sim/exec/tensor_map.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

#include "sim/exec/addressing.hpp"
#include "sim/exec/grid.hpp"
#include "sim/text.hpp"

namespace warpup::sim {
namespace {

constexpr std::uint32_t kPiece = 16;  // TMA moves and swizzles this many bytes at a time
constexpr unsigned kTileAlignment = 128;

// Up to 16 bytes of a box. The tensor has the first `in_tensor.bytes` of them.
struct BoxPiece {
  Span in_tile;
  Span in_tensor;
};

class BoxWalk {
 public:
  BoxWalk(Warp& warp, const BoxCopy& copy, bool loads)
      : warp_(warp), copy_(copy), map_(copy.map), loads_(loads), tile_(locate_tile()) {
    const std::int64_t first_byte = std::int64_t{copy.corner[0]} * map_.element_bytes();
    if (first_byte % kPiece != 0)
      fail(
          {.reason = AsyncFault::misaligned_corner, .bytes = map_.element_bytes(), .number = copy.corner[0]});
    if (const std::int32_t least = std::ranges::min(copy.corner); !loads && least < 0)
      fail({.reason = AsyncFault::negative_corner, .number = least});
  }

  template <class Visit>
  void for_each_piece(Visit visit) {
    // A store is cut off only at a multiple of 16 bytes.
    auto row_end = static_cast<std::int64_t>(map_.sizes[0] * map_.element_bytes());
    if (!loads_) row_end = (row_end + kPiece - 1) / kPiece * kPiece;
    for (std::uint32_t row = 0; row < map_.rows(); ++row) {
      const std::optional<std::uint64_t> row_address = address_of_row(row);
      for (std::uint32_t byte = 0; byte < map_.row_bytes(); byte += kPiece) {
        const std::uint64_t in_tile =
            swizzled(copy_.tile + (std::uint64_t{row} * pitch()) + byte, map_.swizzle_span) - copy_.tile;
        BoxPiece piece{.in_tile = tile_, .in_tensor = {}};
        piece.in_tile.offset += in_tile;
        if (piece.in_tile.offset > tile_.buffer->size - kPiece) fail_to_fit(tile_);
        const std::int64_t column = (std::int64_t{copy_.corner[0]} * map_.element_bytes()) + byte;
        if (row_address && column >= 0 && column < row_end) {
          piece.in_tensor =
              locate_in_tensor(*row_address + static_cast<std::uint64_t>(column),
                               static_cast<std::uint32_t>(std::min<std::int64_t>(kPiece, row_end - column)));
        }
        visit(piece);
      }
    }
  }

 private:
  [[noreturn]] void fail(AsyncFault fault) const {
    fault.encoded = map_.encoded;
    throw Fault(warp_.place(copy_.lane), fault);
  }

  [[noreturn]] void fail_to_fit(const Span& tile) const {
    fail({.reason = AsyncFault::box_too_large,
          .buffer = *tile.buffer,
          .offset = tile.offset,
          .bytes = std::uint64_t{map_.rows()} * pitch(),
          .number = map_.row_bytes()});
  }

  // With a swizzle, a row takes the swizzle's whole span.
  [[nodiscard]] std::uint32_t pitch() const {
    return std::max<std::uint32_t>(map_.row_bytes(), map_.swizzle_span);
  }

  [[nodiscard]] Span locate_tile() const {
    Span tile =
        locate_shared(warp_, copy_.lane, copy_.tile, 1, loads_ ? AccessKind::store : AccessKind::load);
    if (const std::uint64_t past = copy_.tile % kTileAlignment; past != 0) {
      fail({.reason = AsyncFault::misaligned_box,
            .buffer = *tile.buffer,
            .offset = tile.offset,
            .number = static_cast<std::int64_t>(past)});
    }
    if (tile.buffer->size < kPiece) fail_to_fit(tile);
    tile.bytes = kPiece;
    return tile;
  }

  [[nodiscard]] std::optional<std::uint64_t> address_of_row(std::uint32_t row) const {
    std::uint64_t address = map_.address;
    for (unsigned axis = 1; axis < map_.rank; ++axis) {
      const std::int64_t at =
          copy_.corner[axis] + (std::int64_t{row % map_.steps_along(axis)} * map_.steps[axis]);
      if (at < 0 || std::cmp_greater_equal(at, map_.sizes[axis])) return std::nullopt;
      address += static_cast<std::uint64_t>(at) * map_.strides[axis - 1];
      row /= map_.steps_along(axis);
    }
    return address;
  }

  Span locate_in_tensor(std::uint64_t address, std::uint32_t bytes) {
    if (tensor_ == nullptr)
      tensor_ =
          locate_global(warp_, copy_.lane, map_.address, 1, loads_ ? AccessKind::load : AccessKind::store)
              .buffer;
    const std::uint64_t offset = address - tensor_->address;
    if (!tensor_->holds(address, bytes))
      fail({.reason = AsyncFault::tensor_too_large, .buffer = *tensor_, .offset = offset, .bytes = bytes});
    return {.buffer = tensor_,
            .offset = tensor_->is_folded ? offset % Buffer::kFoldedBytes : offset,
            .bytes = bytes,
            .lane = copy_.lane};
  }

  Warp& warp_;
  const BoxCopy& copy_;
  const TensorMap& map_;
  bool loads_;
  Span tile_;
  Buffer* tensor_ = nullptr;
};

void append_span(std::vector<Span>& spans, const Span& span) {
  if (!spans.empty() && spans.back().offset + spans.back().bytes == span.offset) {
    spans.back().bytes += span.bytes;
  } else {
    spans.push_back(span);
  }
}

// To nearest, and ties to even.
void round_to_tf32(std::span<std::uint8_t> floats) {
  constexpr std::uint32_t kLastPlace = 1U << 13;
  constexpr std::uint32_t kNan = 0x7fffffff;
  constexpr std::uint32_t kInfinity = 0x7f800000;
  for (std::size_t at = 0; at < floats.size(); at += sizeof(float)) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &floats[at], sizeof bits);
    bits = (bits & kNan) > kInfinity ? kNan : bits + (kLastPlace / 2) - 1 + (bits / kLastPlace % 2);
    bits -= bits % kLastPlace;
    std::memcpy(&floats[at], &bits, sizeof bits);
  }
}

}  // namespace

std::uint32_t TensorMap::rows() const {
  std::uint32_t count = 1;
  for (unsigned axis = 1; axis < rank; ++axis) count *= steps_along(axis);
  return count;
}

TensorMap read_tensor_map(Warp& warp, unsigned lane, std::uint64_t address, unsigned rank) {
  const auto fail = [&](const AsyncFault& fault) { throw Fault(warp.place(lane), fault); };
  if (in_local_window(address)) fail({.reason = AsyncFault::tensor_map_in_local});
  const Span place = locate(warp, lane, address, sizeof(std::uint64_t), AccessKind::load);
  const Buffer& buffer = *place.buffer;
  TensorMap map{.signature = 0};
  if (!is_shared(buffer.memory) && buffer.holds(address, sizeof map))
    std::memcpy(&map, buffer.bytes + place.offset, sizeof map);
  if (map.signature != TensorMap::kSignature)
    fail({.reason = AsyncFault::not_a_tensor_map, .buffer = buffer});
  if (map.rank != rank)
    fail({.reason = AsyncFault::wrong_rank, .bytes = rank, .number = map.rank, .encoded = map.encoded});
  if (map.is_interleaved) throw Unsupported("the simulator does not support interleaved tensor maps");
  return map;
}

void add_box_load(Warp& warp, const BoxCopy& copy, Transfer& transfer) {
  constexpr std::uint16_t kNanFill = 0x7ff7;
  BoxWalk(warp, copy, true).for_each_piece([&](const BoxPiece& piece) {
    append_span(transfer.writes, piece.in_tile);
    if (piece.in_tensor.bytes != 0) {
      append_span(transfer.sources, piece.in_tensor);
      transfer.take(warp, piece.in_tensor);
      if (copy.map.rounds_to_tf32) round_to_tf32(std::span(transfer.bytes).last(piece.in_tensor.bytes));
    }
    transfer.fill(kPiece - piece.in_tensor.bytes, copy.map.fills_with_nan ? kNanFill : 0);
  });
}

void add_box_store(Warp& warp, const BoxCopy& copy, Transfer& transfer) {
  if (transfer.reduction && !copy.map.is_plain_type)
    throw Unsupported(
        "the simulator does not support reductions with a tensor map of an FTZ or TFLOAT32 type");
  BoxWalk(warp, copy, false).for_each_piece([&](const BoxPiece& piece) {
    if (piece.in_tensor.bytes == 0) return;
    append_span(transfer.reads, piece.in_tile);
    append_span(transfer.writes, piece.in_tensor);
    transfer.take(warp, piece.in_tile);
  });
}

}  // namespace warpup::sim
