// Loads and stores through surface objects. They count, and are checked, as accesses to global memory.
#include <cstring>

#include "sim/exec/addressing.hpp"
#include "sim/ops/opcodes.hpp"
#include "sim/ops/texture_operands.hpp"

namespace warpup::sim {
namespace {

// An instruction's `detail`.
struct alignas(4) SurfaceForm {
  enum Outside : std::uint8_t { trap, clamp, zero };
  Geometry geometry = Geometry::d2;
  Outside outside = trap;
  std::uint16_t unused = 0;
};

// A GPU lets an access take layers, faces and slices for one another, but not a row for a plane.
bool fits_surface(Geometry used_as, Geometry own) {
  if (used_as == Geometry::d3) return own == Geometry::d3;
  return (coordinates_of(used_as) == 1) == (coordinates_of(own) == 1);
}

// 0 if the lane's access is dropped. Its x counts bytes.
std::uint64_t surface_address(Warp& warp, const Instruction& instruction, const Texture& surface,
                              unsigned lane) {
  const auto form = std::bit_cast<SurfaceForm>(instruction.detail);
  const auto number = [&](std::size_t source) -> std::int64_t {
    return static_cast<std::int32_t>(warp.registers[instruction.sources[source]][lane]);
  };
  const Image& image = surface.levels.front();
  const std::int64_t bytes = instruction.bytes();
  std::array<std::int64_t, 3> at{number(kPlaceSources), number(kPlaceSources + 1),
                                 number(is_layered(form.geometry) ? kLayerSource : kPlaceSources + 2)};
  const std::array<std::int64_t, 3> last{(image.size[0] * surface.format.bytes()) - bytes, image.size[1] - 1,
                                         image.size[2] - 1};
  const auto refuse = [&](TextureFault::Reason reason) {
    misuse(warp, lane, surface,
           {.reason = reason, .used_as = form.geometry, .at = at, .bytes = instruction.bytes()});
  };
  if (!fits_surface(form.geometry, surface.geometry)) refuse(TextureFault::wrong_geometry);
  if (at[0] % bytes != 0) refuse(TextureFault::misaligned);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (at.at(axis) >= 0 && at.at(axis) <= last.at(axis)) continue;
    if (form.outside == SurfaceForm::zero) return 0;
    if (form.outside == SurfaceForm::trap || last.at(axis) < 0) refuse(TextureFault::out_of_bounds);
    at.at(axis) = std::clamp<std::int64_t>(at.at(axis), 0, last.at(axis));
  }
  return image.row(at[1], at[2]) + static_cast<std::uint64_t>(at[0]);
}

// Returns the lanes whose access is dropped.
template <class Perform>
LaneMask access_surfaces(Warp& warp, const Instruction& instruction, LaneMask lanes, AccessKind kind,
                         Perform perform) {
  for (std::size_t source = 0; source < kFurtherSources; ++source)
    require_set(warp, instruction.sources[source], lanes, UnsetUse::address);
  alignas(64) PerLane<std::uint64_t> addresses{};
  for_each_object(warp, instruction, lanes, true, [&](const Texture& surface, LaneMask same) {
    for (const unsigned lane : each_lane(same))
      addresses[lane] = surface_address(warp, instruction, surface, lane);
  });
  const LaneMask dropped = lanes & lanes_where([&](unsigned lane) { return addresses[lane] == 0; });
  Access access;
  access.kind = kind;
  access.bytes = instruction.bytes();
  for (lanes &= ~dropped; lanes != 0; lanes &= ~access.lanes) {
    resolve(warp, addresses, lanes, access);
    perform(access);
    notify_observers(warp, access);
    access.continues = true;
  }
  return dropped;
}

void load_from_surface(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const auto load = [&](const Access& access) {
    for (unsigned piece = 0; piece < instruction.pieces; ++piece) {
      const std::uint8_t* bytes = access.buffer->bytes + (piece * instruction.piece_bytes);
      for (const unsigned lane : each_lane(access.lanes)) {
        std::uint32_t value = 0;
        std::memcpy(&value, bytes + access.offsets[lane], instruction.piece_bytes);
        warp.registers[instruction.targets[piece]][lane] = value;
      }
      warp.registers.mark_set(instruction.targets[piece], access.lanes);
    }
    if (!access.buffer->all_set) load_unset(warp, instruction, access, access.lanes);
  };
  const LaneMask dropped = access_surfaces(warp, instruction, lanes, AccessKind::load, load);
  for (const Register target : instruction.targets) {
    assign(warp.registers[target], Row{}, dropped);
    warp.registers.mark_set(target, dropped);
  }
}

void store_to_surface(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  access_surfaces(warp, instruction, lanes, AccessKind::store, [&](Access& access) {
    Buffer& buffer = *access.buffer;
    prepare_store(warp, access, true);
    Instruction data{.pieces = instruction.pieces, .piece_bytes = instruction.piece_bytes};
    LaneMask unset = 0;
    for (unsigned piece = 0; piece < instruction.pieces; ++piece) {
      const Register source = instruction.sources[kFurtherSources + piece];
      data.sources.add(source);
      unset |= warp.registers.unset_lanes(source) & access.lanes;
      for (const unsigned lane : each_lane(access.lanes)) {
        const std::uint64_t offset = access.offsets[lane] + (piece * instruction.piece_bytes);
        const std::uint32_t* value = &warp.registers[source][lane];
        if (std::memcmp(buffer.bytes + offset, value, instruction.piece_bytes) != 0)
          access.changed |= lane_bit(lane);
        std::memcpy(buffer.bytes + offset, value, instruction.piece_bytes);
        std::memset(buffer.states + offset, kSet, instruction.piece_bytes);
      }
    }
    if (access.changed != 0) warp.grid().note_memory_change(buffer);
    if (unset != 0) store_unset(warp, data, access, unset);
  });
}

void decode_surface_access(Decoder& decoder, bool stores) {
  decoder.require_one_of({"b"});
  const SurfaceForm form{
      .geometry = take_geometry(decoder),
      .outside = static_cast<SurfaceForm::Outside>(decoder.require_one_of({"trap", "clamp", "zero"}))};
  decoder.take_one_of({"ca", "cg", "cs", "cv", "wb", "wt"});
  decoder.take_one_of({"v2", "v4"});
  const ptx::Type type = decoder.take_type();
  Operands sources = take_object_and_place(decoder, stores ? 0 : 1, form.geometry, kU32);
  Operands targets;
  Operands& data = stores ? sources : targets;
  const std::size_t before = data.size();
  for (const ptx::Operand& element : decoder.elements(stores ? 1 : 0)) {
    const Register whole = stores ? decoder.source(element, type) : decoder.target(element, type);
    data.add(whole.part(0));
    if (type.bits == 64) data.add(whole.part(1));
  }
  Instruction& instruction = decoder.emit(stores ? store_to_surface : load_from_surface);
  instruction.pieces = static_cast<std::uint8_t>(data.size() - before);
  instruction.piece_bytes = static_cast<std::uint8_t>(std::min(type.bits / 8, 4));
  instruction.sources = sources;
  instruction.targets = targets;
  instruction.detail = std::bit_cast<std::uint32_t>(form);
}

}  // namespace

void decode_surface_load(Decoder& decoder) { decode_surface_access(decoder, false); }
void decode_surface_store(Decoder& decoder) { decode_surface_access(decoder, true); }

}  // namespace warpup::sim
