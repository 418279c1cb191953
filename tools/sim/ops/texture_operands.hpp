// What the instructions of textures and surfaces have in common. Their first source is the object's handle.
#pragma once

#include "sim/decode/decoder.hpp"
#include "sim/exec/grid.hpp"

namespace warpup::sim {

Geometry take_geometry(Decoder& decoder);
bool is_layered(Geometry geometry);
unsigned coordinates_of(Geometry geometry);

// For `[handle, {layer, x, y, z}]`: the handle, the layer, and three coordinates. Those that it lacks are 0.
Operands take_object_and_place(Decoder& decoder, std::size_t operand, Geometry geometry,
                               ptx::Type coordinate);
inline constexpr std::size_t kLayerSource = 1;
inline constexpr std::size_t kPlaceSources = 2;
inline constexpr std::size_t kFurtherSources = 5;

// Throws Fault unless the lane's handle is a live object of that kind.
const Texture& object_of(Warp& warp, const Instruction& instruction, unsigned lane, bool is_surface);

[[noreturn]] void misuse(Warp& warp, unsigned lane, const Texture& texture, TextureFault fault);

// Calls `perform(object, lanes)` for each object that the lanes name.
template <class Perform>
void for_each_object(Warp& warp, const Instruction& instruction, LaneMask lanes, bool is_surface,
                     Perform perform) {
  const Register handle = instruction.sources[0];
  while (lanes != 0) {
    const std::uint64_t first = warp.registers.value(handle, first_lane(lanes));
    const LaneMask same =
        lanes & lanes_where([&](unsigned lane) { return warp.registers.value(handle, lane) == first; });
    perform(object_of(warp, instruction, first_lane(lanes), is_surface), same);
    lanes &= ~same;
  }
}

void decode_surface_load(Decoder& decoder);
void decode_surface_store(Decoder& decoder);

}  // namespace warpup::sim
