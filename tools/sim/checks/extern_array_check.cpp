#include "sim/checks/extern_array_check.hpp"

#include <algorithm>
#include <span>

#include "sim/checks/wording.hpp"
#include "sim/exec/grid.hpp"
#include "sim/text.hpp"

namespace warpup::sim {

bool ExternArrayCheck::applies_to(const Kernel& kernel) {
  if (std::ranges::none_of(kernel.shared_arrays(), &SharedArray::is_dynamic)) return false;
  const ptx::Variable* first = nullptr;
  for (const auto& [syntax, function] : kernel.program.functions) {
    for (const Instruction& instruction : function.code) {
      const ptx::Variable* array = instruction.meaning.extern_array;
      if (first == nullptr) first = array;
      if (array != nullptr && array != first) return true;
    }
  }
  return false;
}

void ExternArrayCheck::block_started(const Block& block) { bytes_[block.slot()].clear(); }

// Which name a transfer writes through is not known.
void ExternArrayCheck::transfer_started(const Warp& /*warp*/, const Transfer& transfer) {
  for (const Span& to : transfer.writes) {
    if (to.buffer->memory != Memory::dynamic_shared) continue;
    std::vector<Byte>& bytes = bytes_[to.buffer->block->slot()];
    bytes.resize(to.buffer->size);
    std::ranges::fill(std::span(bytes).subspan(to.offset, to.bytes), Byte{});
  }
}

void ExternArrayCheck::accessed(const Warp& warp, const Access& access) {
  if (access.buffer->memory != Memory::dynamic_shared) return;
  const ptx::Variable* array = warp.instruction().meaning.extern_array;
  std::vector<Byte>& bytes = bytes_[access.buffer->block->slot()];
  bytes.resize(access.buffer->size);
  for (const unsigned lane : each_lane(access.lanes)) {
    const std::span value = std::span(bytes).subspan(access.offsets[lane], access.bytes);
    // To change a part of a value through a narrower type is a use of the alias.
    if (array != nullptr && access.kind != AccessKind::store &&
        std::ranges::all_of(value, [&](const Byte& byte) { return byte.overwritten == array; })) {
      report(warp, access, lane, value.front());
      continue;
    }
    for (Byte& byte : value) {
      if (array == nullptr) {
        byte = {};
      } else if (access.kind != AccessKind::store) {
        // A value that is read through another name was meant for it.
        if (byte.writer != array) byte = {};
      } else if (byte.writer != array) {
        byte = {
            .writer = array, .overwritten = byte.writer, .site = warp.site(), .overwritten_site = byte.site};
      }
    }
  }
}

void ExternArrayCheck::report(const Warp& warp, const Access& access, unsigned lane, const Byte& byte) {
  const auto [one, other] = std::minmax(byte.writer->name, byte.overwritten->name);
  const std::uint64_t names = std::hash<std::string>()(text(one, ' ', other));
  log_.add({.kind = FindingKind::aliasing, .place = names}, 1, [&] {
    const Places& places = warp.grid().machine().places;
    const std::string read = variable_name(byte.overwritten->name);
    const std::string written = variable_name(byte.writer->name);
    return Finding{
        .title = text("the extern __shared__ arrays `", read, "` and `", written, "` overlap"),
        .detail = text(capitalized(thread_name(warp.place(lane))), " read element ",
                       access.offsets[lane] / access.bytes, " of `", read, "`, which a write to `", written,
                       "` had overwritten."),
        .cause =
            "All extern __shared__ arrays are aliases: they start at the same address. Declare one, and "
            "make the second a pointer to where the first ends.",
        .locations = {places.of(warp.place(lane), "read"), places.of_site(byte.site, "overwritten"),
                      places.of_site(byte.overwritten_site, "written")},
        .facts = {.clue = Facts::Clue::extern_arrays}};
  });
}

}  // namespace warpup::sim
