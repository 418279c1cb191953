// ldmatrix, stmatrix and movmatrix, which move matrices of 8 by 8 halves. Lane 8m + r gives the address of
// row r of matrix m. Each is an ordinary access of 16 bytes by those lanes, and a rearrangement.
#include "sim/exec/addressing.hpp"
#include "sim/exec/grid.hpp"
#include "sim/ops/matrices.hpp"
#include "sim/ops/memory_operands.hpp"
#include "sim/ops/opcodes.hpp"

namespace warpup::sim {
namespace {

constexpr unsigned kRowWords = 4;

// In both fragments, the matrices lie one below the other.
Fragment row_for_each_lane() {
  Fragment rows;
  rows.image_bytes = kWarpSize * kRowWords * 4;
  rows.offsets.resize(kRowWords);
  for (unsigned word = 0; word < kWarpSize * kRowWords; ++word)
    rows.offsets[word % kRowWords][word / kRowWords] = static_cast<std::uint16_t>(4 * word);
  return rows;
}

Fragment matrix_for_each_register(unsigned count, bool transposes) {
  Layout layout{.run = 2, .blocks = {}, .is_transposed = transposes};
  for (unsigned row = 0; row < count * kBlockRows; row += kBlockRows)
    layout.blocks.push_back(transposes ? Cell{0, row} : Cell{row, 0});
  Fragment matrices(layout, 2, {kBlockRows, 1});
  matrices.image_bytes = kWarpSize * kRowWords * 4;
  return matrices;
}

// `detail` is the number of matrices.
template <AccessKind Kind, bool ChecksSpareLanes>
void access_rows(Warp& warp, const Instruction& instruction, LaneMask /*lanes*/) try {
  const LaneMask active = kAllLanes >> (kWarpSize - (kBlockRows * instruction.detail));
  PerLane<std::uint64_t> addresses;
  compute_addresses(warp, instruction, addresses);
  Access spare;
  spare.bytes = instruction.bytes();
  for (LaneMask lanes = ChecksSpareLanes ? ~active : 0; lanes != 0; lanes &= ~spare.lanes)
    resolve(warp, addresses, lanes, spare);
  if (const LaneMask astray =
          active & lanes_where([&](unsigned lane) { return !in_shared_window(addresses[lane]); }))
    throw Fault(warp.place(first_lane(astray)), TensorFault{.reason = TensorFault::not_shared});
  plain_access(Kind, 4)(warp, instruction, active);
} catch (Fault& fault) {
  if (auto* memory = std::get_if<MemoryFault>(&fault.cause)) memory->route = MemoryFault::matrix_row;
  throw;
}

struct MatrixMove {
  explicit MatrixMove(Decoder& decoder, std::size_t address_operand)
      : count(1U << decoder.require_one_of({"x1", "x2", "x4"})),
        matrices(matrix_for_each_register(count, decoder.take("trans"))),
        row(take_memory_operation(decoder, address_operand)),
        words(temporary_words(decoder, kRowWords)) {
    require_all(decoder, {"sync", "aligned", "m8n8"});
    if (row.type.bits != 16 || !row.base) Decoder::refuse();
    row.type = kU32;
    row.elements = kRowWords;
  }

  Instruction& emit_access(Decoder& decoder, Action act) const {
    Instruction& access = emit_memory_operation(decoder, row, act);
    access.step = Step::warp_wide;
    access.detail = count;
    access.meaning.moves_matrix_rows = true;
    return access;
  }

  unsigned count;
  Fragment matrices;
  MemoryOperation row;
  Operands words;
};

}  // namespace

void decode_matrix_load(Decoder& decoder) {
  constexpr int kFirstToIgnoreSpareLanes = 80;
  const MatrixMove move(decoder, 1);
  const bool checks_spare_lanes = decoder.module().syntax().architecture < kFirstToIgnoreSpareLanes;
  move.emit_access(decoder, checks_spare_lanes ? access_rows<AccessKind::load, true>
                                               : access_rows<AccessKind::load, false>)
      .targets = move.words;
  emit_rearrangement(decoder, row_for_each_lane(), move.words, move.matrices, target_words(decoder, 0));
}

void decode_matrix_store(Decoder& decoder) {
  const MatrixMove move(decoder, 0);
  emit_rearrangement(decoder, move.matrices, source_words(decoder, 1), row_for_each_lane(), move.words);
  move.emit_access(decoder, access_rows<AccessKind::store, false>).sources = move.words;
}

void decode_matrix_transpose(Decoder& decoder) {
  require_all(decoder, {"sync", "aligned", "m8n8", "trans", "b16"});
  emit_rearrangement(decoder, matrix_for_each_register(1, false), source_words(decoder, 1),
                     matrix_for_each_register(1, true), target_words(decoder, 0));
}

}  // namespace warpup::sim
