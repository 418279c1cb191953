// wmma.load, wmma.store and wmma.mma. PTX leaves the layout of a fragment open; these are an H200's.
// A load is a step that checks the tile and finds the addresses, a few ordinary loads, and a rearrangement.
#include "sim/exec/addressing.hpp"
#include "sim/exec/grid.hpp"
#include "sim/ops/lanewise.hpp"
#include "sim/ops/matrices.hpp"
#include "sim/ops/memory_operands.hpp"
#include "sim/ops/opcodes.hpp"

namespace warpup::sim {
namespace {

Layout wmma_layout(MatrixRole role, MatrixShape shape, Number type) {
  const auto [m, n, k] = shape;
  if (role == MatrixRole::a) return layout_of(m, k, run_of(type));
  if (role == MatrixRole::b) return transposed(layout_of(n, k, run_of(type), m == n ? kBlockRows : 16));
  return m < n ? transposed(layout_of(n, m, 2)) : layout_of(m, n, 2);
}

// How a tile moves between memory and registers.
struct TileMove {
  Tile tile;
  AccessKind kind = AccessKind::load;
  unsigned request_bytes = 0;  // for each lane
  Fragment in_requests;
  Fragment in_registers;

  [[nodiscard]] std::size_t words_per_request() const { return (request_bytes + 3) / 4; }
  [[nodiscard]] std::size_t requests() const { return in_requests.registers() / words_per_request(); }
};

TileMove plan_move(MatrixRole role, MatrixShape shape, Number type, bool is_row_major) {
  const unsigned rows = role == MatrixRole::b ? shape.k : shape.m;
  const unsigned columns = role == MatrixRole::a ? shape.k : shape.n;
  const unsigned size = bytes_of(type);
  const Tile tile{.lines = is_row_major ? rows : columns,
                  .line_elements = is_row_major ? columns : rows,
                  .element_bytes = size,
                  .is_row_major = is_row_major};
  const Cell steps = is_row_major ? Cell{columns, 1} : Cell{1, rows};
  const Layout layout = wmma_layout(role, shape, type);
  const Fragment fragment(layout, size, steps);
  TileMove move{
      .tile = tile, .request_bytes = layout.run * size, .in_requests = fragment, .in_registers = fragment};
  if (layout.is_transposed != is_row_major) return move;
  // A lane's elements are not adjacent in memory. Halves still move in pairs, and are transposed in
  // registers.
  if (size == 2) {
    move.in_requests = Fragment(layout_of(tile.lines, tile.line_elements, 2), size, {tile.line_elements, 1});
  } else {
    move.request_bytes = size;
    move.in_requests.pieces_per_register = 1;
  }
  return move;
}

// The first line, the second and the end of the last stand for them all.
void check_tile(Warp& warp, const Tile& tile, AccessKind kind, std::uint64_t start) try {
  PerLane<std::uint64_t> addresses{};
  Access probe;
  probe.kind = kind;
  probe.bytes = tile.alignment();
  const std::uint64_t pitch = std::uint64_t{tile.stride} * tile.element_bytes;
  for (const std::uint64_t offset :
       {std::uint64_t{0}, pitch, (tile.elements_spanned() * tile.element_bytes) - probe.bytes}) {
    addresses[0] = start + offset;
    resolve(warp, addresses, lane_bit(0), probe);
  }
} catch (Fault& fault) {
  auto& memory = std::get<MemoryFault>(fault.cause);
  memory.offset -= static_cast<std::int64_t>(memory.address - start);
  memory.address = start;
  memory.tile = tile;
  throw;
}

// The source is the leading dimension, and each target gets the addresses of one request.
void locate_tile(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const auto& move = instruction.form_as<TileMove>();
  Registers& registers = warp.registers;
  require_set(warp, instruction.address, lanes, UnsetUse::address);
  require_set(warp, instruction.sources[0], lanes, UnsetUse::address);
  PerLane<std::uint64_t> starts;
  compute_addresses(warp, instruction, starts);
  const Row& strides = registers[instruction.sources[0]];
  if (const LaneMask others = lanes_where(
          [&](unsigned lane) { return starts[lane] != starts[0] || strides[lane] != strides[0]; }))
    throw Fault(warp.place(first_lane(others)), TensorFault{.reason = TensorFault::tiles_differ});
  Tile tile = move.tile;
  tile.stride = strides[0];
  // A load with a leading dimension of 0 is the usual way to give every row the same bias.
  if (tile.stride < tile.line_elements && (tile.stride != 0 || move.kind == AccessKind::store))
    throw Fault(warp.place(0), TensorFault{.reason = TensorFault::lines_overlap, .tile = tile});
  check_tile(warp, tile, move.kind, starts[0]);

  const unsigned line_bytes = tile.line_elements * tile.element_bytes;
  const int line_bits = std::countr_zero(line_bytes);
  const std::uint64_t gap = (std::uint64_t{tile.stride} * tile.element_bytes) - line_bytes;
  const std::size_t pieces = move.in_requests.offsets.size() / move.requests();
  for (std::size_t request = 0; request < move.requests(); ++request) {
    const PerLane<std::uint16_t>& offsets = move.in_requests.offsets[request * pieces];
    Row* address = &registers[instruction.targets[request]];
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      write_lane(address, lane, starts[0] + offsets[lane] + (gap * (offsets[lane] >> line_bits)));
    registers.mark_set(instruction.targets[request], lanes);
  }
  note_meeting(warp);
}

void emit_requests(Decoder& decoder, const std::shared_ptr<TileMove>& move, const MemoryOperation& start,
                   Register stride, const Operands& words) {
  Operands addresses;
  while (addresses.size() < move->requests()) addresses.add(decoder.symbols().temporary(64));
  Instruction& locate = emit_warp_wide(decoder, locate_tile, move);
  locate.space = start.space;
  locate.address = start.base;
  locate.offset = start.offset;
  locate.shared_array = decoder.symbols().shared_array_in(start.base);
  locate.sources = {stride};
  locate.targets = addresses;

  const unsigned piece_bytes = std::min(move->request_bytes, 4U);
  MemoryOperation request;
  request.type = {.kind = ptx::Type::unsigned_int, .bits = static_cast<std::uint8_t>(8 * piece_bytes)};
  request.elements = move->request_bytes / piece_bytes;
  for (std::size_t word = 0; const Register address : addresses) {
    request.base = address;
    Instruction& access = emit_memory_operation(decoder, request, plain_access(move->kind, piece_bytes));
    access.step = Step::warp_wide;
    access.in_toolkit = false;  // mma.h only passes on what the program asks for
    for (unsigned piece = 0; piece < request.elements; ++piece)
      (move->kind == AccessKind::load ? access.targets : access.sources).add(words[word++]);
  }
}

// wmma.load d, [address], stride and wmma.store [address], d, stride. The stride is optional.
void decode_tile_move(Decoder& decoder, AccessKind kind) {
  const bool loads = kind == AccessKind::load;
  const auto role = static_cast<MatrixRole>(decoder.require_one_of({"a", "b", loads ? "c" : "d"}));
  const bool is_row_major = decoder.require_one_of({"row", "col"}) == 0;
  const Number type = require_number(decoder);
  const auto move = std::make_shared<TileMove>(plan_move(role, take_shape(decoder), type, is_row_major));
  move->kind = kind;
  MemoryOperation start;
  start.space = decoder.take_space();
  start.type = kU32;
  decode_address(decoder, decoder.operand(loads ? 1 : 0), start);
  if (!start.base) Decoder::refuse();
  const Register stride = decoder.operand_count() > 2
                              ? decoder.source(2, kU32)
                              : decoder.symbols().literal(move->tile.line_elements, 32);
  const Operands words = temporary_words(decoder, move->in_requests.registers());
  if (!loads) {
    emit_rearrangement(decoder, move->in_registers, source_words(decoder, 1, register_bits(type)),
                       move->in_requests, words);
    emit_requests(decoder, move, start, stride, words);
    return;
  }
  emit_requests(decoder, move, start, stride, words);
  // A fragment of halves has 16 elements in any shape, and repeats them to fill up.
  const Operands targets = target_words(decoder, 0, register_bits(type));
  Fragment filled = move->in_registers;
  for (std::size_t piece = 0; filled.registers() < targets.size(); ++piece)
    filled.offsets.push_back(filled.offsets[piece]);
  emit_rearrangement(decoder, move->in_requests, words, filled, targets);
}

// With halves, only the types of D and C are named.
void decode_tile_product(Decoder& decoder) {
  for (int factor = 0; factor < 2; ++factor) decoder.require_one_of({"row", "col"});
  Product product{.unit = Product::wmma, .shape = take_shape(decoder), .d = require_number(decoder)};
  product.c = require_number(decoder);
  if (const auto b = take_number(decoder)) {
    product.a = product.c;
    product.b = *b;
    product.c = require_number(decoder);
  }
  product.saturates = product.d == Number::s32 && decoder.take("satfinite");
  if (product.d == Number::f64) decoder.take("rn");
  emit_product(decoder, product, wmma_layout(MatrixRole::a, product.shape, product.a),
               wmma_layout(MatrixRole::b, product.shape, product.b),
               wmma_layout(MatrixRole::sums, product.shape, product.c));
}

}  // namespace

void decode_wmma(Decoder& decoder) {
  require_all(decoder, {"sync", "aligned"});
  if (decoder.take("mma")) {
    decode_tile_product(decoder);
  } else {
    decode_tile_move(decoder,
                     decoder.require_one_of({"load", "store"}) == 0 ? AccessKind::load : AccessKind::store);
  }
}

}  // namespace warpup::sim
