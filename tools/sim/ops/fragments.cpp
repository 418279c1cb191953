#include "sim/ops/fragments.hpp"

#include <cstring>

#include "sim/exec/grid.hpp"
#include "sim/ops/lanewise.hpp"

namespace warpup::sim {
namespace {

template <class Visit>
void with_piece_type(unsigned bytes, Visit visit) {
  if (bytes == 1) {
    visit(U8{});
  } else if (bytes == 2) {
    visit(U16{});
  } else {
    visit(U32{});
  }
}

template <class Decode>
Operands words_of(const Decoder& decoder, std::size_t operand, unsigned bits, Decode decode) {
  Operands words;
  for (const ptx::Operand& element : decoder.elements(operand)) {
    const Register whole =
        decode(element, ptx::Type{.kind = ptx::Type::untyped, .bits = static_cast<U8>(bits)});
    if (whole.bits != bits) Decoder::refuse();
    for (unsigned part = 0; part < whole.rows(); ++part) words.add(whole.part(part));
  }
  return words;
}

void gather_states(const Fragment& fragment, const Registers& from, const Register* words,
                   MatrixImage& image) {
  for (std::size_t piece = 0; piece < fragment.offsets.size(); ++piece) {
    const Register word = words[piece / fragment.pieces_per_register];
    const std::size_t first_byte = piece % fragment.pieces_per_register * fragment.piece_bytes;
    for (const unsigned lane : each_lane(from.unset_lanes(word))) {
      if (image.states.empty()) image.states.assign(image.bytes.size(), kSet);
      const UnsetBits unset = from.unset_bits(word, lane);
      for (std::size_t byte = 0; byte < fragment.piece_bytes; ++byte) {
        if (static_cast<U8>(unset.bits >> (8 * (first_byte + byte))) != 0)
          image.states[fragment.offsets[piece][lane] + byte] = unset.origin;
      }
    }
  }
}

void spread_states(const Fragment& fragment, const MatrixImage& image, Registers& to, const Register* words) {
  for (std::size_t word = 0; word < fragment.registers(); ++word) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      UnsetBits unset;
      for (unsigned byte = 0; byte < fragment.pieces_per_register * fragment.piece_bytes; ++byte) {
        const std::size_t piece = (word * fragment.pieces_per_register) + (byte / fragment.piece_bytes);
        const ByteState state = image.states[fragment.offsets[piece][lane] + (byte % fragment.piece_bytes)];
        if (state != kSet) unset = {.bits = unset.bits | 0xffU << (8 * byte), .origin = state};
      }
      to.mark(words[word], lane, unset);
    }
  }
}

struct Rearrangement {
  Fragment from;
  Fragment to;
};

void rearrange(Warp& warp, const Instruction& instruction, LaneMask /*lanes*/) {
  const auto& [from, to] = instruction.form_as<Rearrangement>();
  to.spread(from.gather(warp.registers, instruction.sources.begin()), warp.registers,
            instruction.targets.begin());
  note_meeting(warp);
}

}  // namespace

Cell Layout::cell(unsigned lane, unsigned element) const {
  const Cell block = blocks[element / run];
  const unsigned across = block.row + (lane / kLanesPerRow);
  const unsigned along = block.column + (lane % kLanesPerRow * run) + (element % run);
  return is_transposed ? Cell{along, across} : Cell{across, along};
}

Layout layout_of(unsigned rows, unsigned columns, unsigned run, unsigned band) {
  Layout layout{.run = run, .blocks = {}};
  if (rows % kBlockRows != 0 || columns % (kLanesPerRow * run) != 0) Decoder::refuse();
  for (unsigned top = 0; top < rows; top += band) {
    for (unsigned column = 0; column < columns; column += kLanesPerRow * run) {
      for (unsigned row = top; row < std::min(top + band, rows); row += kBlockRows)
        layout.blocks.push_back({row, column});
    }
  }
  return layout;
}

Layout transposed(Layout layout) {
  layout.is_transposed = !layout.is_transposed;
  return layout;
}

Fragment::Fragment(const Layout& layout, unsigned element_bytes, Cell steps)
    : piece_bytes(std::min(element_bytes, 4U)), pieces_per_register(4 / piece_bytes) {
  for (unsigned element = 0; element < layout.elements(); ++element) {
    for (unsigned byte = 0; byte < element_bytes; byte += piece_bytes) {
      PerLane<U16>& piece = offsets.emplace_back();
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        const auto [row, column] = layout.cell(lane, element);
        piece[lane] =
            static_cast<U16>((((row * steps.row) + (column * steps.column)) * element_bytes) + byte);
        image_bytes = std::max(image_bytes, piece[lane] + piece_bytes);
      }
    }
  }
}

MatrixImage Fragment::gather(const Registers& from, const Register* words) const {
  MatrixImage image{.bytes = std::vector<U8>(image_bytes), .states = {}};
  with_piece_type(piece_bytes, [&, bytes = image.bytes.data()]<class Piece>(Piece) {
    for (std::size_t piece = 0; piece < offsets.size(); ++piece) {
      const Row& row = from[words[piece / pieces_per_register]];
      const PerLane<U16>& places = offsets[piece];
      const std::size_t shift = piece % pieces_per_register * kBits<Piece>;
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        const auto value = static_cast<Piece>(row[lane] >> shift);
        std::memcpy(bytes + places[lane], &value, sizeof value);
      }
    }
  });
  if (from.tracks_unset()) gather_states(*this, from, words, image);
  return image;
}

void Fragment::spread(const MatrixImage& image, Registers& to, const Register* words) const {
  with_piece_type(piece_bytes, [&, bytes = image.bytes.data()]<class Piece>(Piece) {
    for (std::size_t word = 0; word < registers(); ++word) {
      Row row{};
      for (unsigned piece = 0; piece < pieces_per_register; ++piece) {
        const PerLane<U16>& places = offsets[(word * pieces_per_register) + piece];
        for (unsigned lane = 0; lane < kWarpSize; ++lane) {
          Piece value;
          std::memcpy(&value, bytes + places[lane], sizeof value);
          row[lane] |= U32{value} << (piece * kBits<Piece>);
        }
      }
      to[words[word]] = row;
      to.mark_set(words[word], kAllLanes);
    }
  });
  if (!image.states.empty()) spread_states(*this, image, to, words);
}

Operands source_words(Decoder& decoder, std::size_t operand, unsigned bits) {
  return words_of(decoder, operand, bits,
                  [&](const ptx::Operand& element, ptx::Type type) { return decoder.source(element, type); });
}

Operands target_words(Decoder& decoder, std::size_t operand, unsigned bits) {
  return words_of(decoder, operand, bits,
                  [&](const ptx::Operand& element, ptx::Type type) { return decoder.target(element, type); });
}

Operands temporary_words(Decoder& decoder, std::size_t count) {
  Operands words;
  while (words.size() < count) words.add(decoder.symbols().temporary(32));
  return words;
}

void require_all(Decoder& decoder, std::initializer_list<std::string_view> modifiers) {
  for (const std::string_view modifier : modifiers) decoder.require_one_of({modifier});
}

Instruction& emit_warp_wide(Decoder& decoder, Action act, std::shared_ptr<const void> form) {
  Instruction& instruction = decoder.emit(Step::warp_wide);
  instruction.act = act;
  instruction.form = std::move(form);
  return instruction;
}

void emit_rearrangement(Decoder& decoder, Fragment from, const Operands& sources, Fragment to,
                        const Operands& targets) {
  if (from.registers() != sources.size() || to.registers() != targets.size()) Decoder::refuse();
  Instruction& instruction = emit_warp_wide(
      decoder, rearrange, std::make_shared<Rearrangement>(Rearrangement{std::move(from), std::move(to)}));
  instruction.sources = sources;
  instruction.targets = targets;
}

void note_meeting(Warp& warp) {
  for (Observer* observer : warp.grid().observers()) observer->lanes_met(warp, kAllLanes, Collective::matrix);
}

}  // namespace warpup::sim
