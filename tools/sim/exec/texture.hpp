// Texture objects and surface objects, and which texels a lookup reads.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/ir/places.hpp"

namespace warpup::sim {

// Of an object, or of the instruction that uses one. `linear` is plain memory, which takes an integer index.
enum class Geometry : std::uint8_t { linear, d1, d2, d3, layered_1d, layered_2d, cubemap, layered_cubemap };

struct TexelFormat {
  enum Kind : std::uint8_t { signed_int, unsigned_int, floating };
  Kind kind = floating;
  unsigned channels = 1;
  unsigned channel_bytes = 4;

  [[nodiscard]] unsigned bytes() const { return channels * channel_bytes; }
};

// Texels in global memory. Layers and the faces of a cubemap count as depth.
struct Image {
  std::uint64_t address = 0;
  std::array<std::int64_t, 3> size{1, 1, 1};
  std::uint64_t pitch = 0;

  [[nodiscard]] std::uint64_t row(std::int64_t y, std::int64_t z) const {
    return address + (static_cast<std::uint64_t>((z * size[1]) + y) * pitch);
  }
};

struct Texture {
  enum AddressMode : std::uint8_t { wrap, clamp, mirror, border };

  bool is_surface = false;
  Geometry geometry = Geometry::linear;
  TexelFormat format;
  std::vector<Image> levels;  // one, unless it is a mipmap

  std::array<AddressMode, 3> address_modes{};
  std::array<float, 4> border_colour{};
  bool interpolates = false;
  bool has_normalised_coordinates = false;
  bool reads_normalised = false;
  bool interpolates_levels = false;
  float level_bias = 0;
  float lowest_level = 0;
  float highest_level = 0;

  CallId created = kNoCall;
  CallId destroyed = kNoCall;
};

// One thread's lookup.
struct Lookup {
  std::array<float, 3> at{};
  std::uint32_t index = 0;  // of the layer, or of the texel in linear memory
  float level = 0;
  bool gathers = false;  // the four texels that a 2-D interpolation would use
};

// The hardware's weights have eight fraction bits.
inline constexpr int kFullWeight = 256;

struct Tap {
  std::uint64_t address = 0;  // 0 for the border
  int weight = 0;
};

// A lookup's texels. Their weights add up to kFullWeight, except that a gather gives each the full weight.
struct Taps {
  std::array<Tap, 16> taps;
  unsigned count = 0;
};

Taps taps_of(const Texture& texture, const Lookup& lookup);

}  // namespace warpup::sim
