// The roundings here are those of an H100 and an H200, which tests/tools/sim/recorded/textures.cu holds them
// to.
#include "sim/exec/texture.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace warpup::sim {
namespace {

constexpr std::int64_t kBorder = -1;

// The two texels on one axis, and the weight of the second.
struct Neighbours {
  std::array<std::int64_t, 2> texels{};
  int weight = 0;
};

std::int64_t address_texel(std::int64_t texel, std::int64_t size, Texture::AddressMode mode) {
  if (texel >= 0 && texel < size) return texel;
  if (mode == Texture::border) return kBorder;
  if (mode == Texture::clamp) return std::clamp<std::int64_t>(texel, 0, size - 1);
  const std::int64_t period = mode == Texture::wrap ? size : 2 * size;
  const std::int64_t place = ((texel % period) + period) % period;
  return place < size ? place : period - 1 - place;
}

// In texels. A normalised coordinate keeps 21 fraction bits, and one or two more in a wide texture.
double position_of(float coordinate, std::int64_t size, bool is_normalised) {
  constexpr double kFar = 0x1p30;
  const double steps = 0x1p21 * (size > 8192 ? 2 : 1) * (size > 65536 ? 2 : 1);
  const double near = std::isnan(coordinate) ? 0 : std::clamp<double>(coordinate, -kFar, kFar);
  return is_normalised ? std::floor(near * steps) / steps * static_cast<double>(size) : near;
}

Neighbours neighbours(double position, std::int64_t size, Texture::AddressMode mode, bool interpolates) {
  if (!interpolates) {
    const std::int64_t texel = address_texel(static_cast<std::int64_t>(std::floor(position)), size, mode);
    return {.texels = {texel, texel}};
  }
  const auto fixed = static_cast<std::int64_t>(std::floor(((position - 0.5) * kFullWeight) + 0.5));
  const std::int64_t first = fixed >> 8;
  const bool is_clamped = mode == Texture::clamp && (first < 0 || first >= size - 1);
  return {.texels = {address_texel(first, size, mode), address_texel(first + 1, size, mode)},
          .weight = is_clamped ? 0 : static_cast<int>(fixed - (first * kFullWeight))};
}

// Turns a direction into a face, and a place on it from 0 to 1.
std::int64_t project_on_cube(std::array<float, 3>& at) {
  const auto [x, y, z] = at;
  const auto place = [&](float across, float down, float major) {
    at = {((across / std::abs(major)) + 1) / 2, ((down / std::abs(major)) + 1) / 2, 0};
    return major < 0 ? 1 : 0;
  };
  if (std::abs(z) >= std::max(std::abs(x), std::abs(y))) return 4 + place(z < 0 ? -x : x, -y, z);
  if (std::abs(y) >= std::abs(x)) return 2 + place(x, y < 0 ? -z : z, y);
  return place(x < 0 ? z : -z, -y, x);
}

std::array<Neighbours, 3> neighbours_in(const Texture& texture, const Image& image, Lookup lookup) {
  constexpr std::int64_t kFaces = 6;
  const Geometry geometry = texture.geometry;
  const bool is_cube = geometry >= Geometry::cubemap;
  const std::int64_t faces = is_cube ? kFaces : 1;
  std::int64_t layer = faces * std::min<std::int64_t>(lookup.index, (image.size[2] / faces) - 1);
  if (is_cube) layer += project_on_cube(lookup.at);

  std::array<Neighbours, 3> axes{{{}, {}, {.texels = {layer, layer}}}};
  // Unless it is layered, a 1-D texture is a 2-D one with a single row, and has a border above and below.
  std::size_t dimensions = geometry == Geometry::d3 ? 3 : 2;
  if (geometry == Geometry::layered_1d) dimensions = 1;
  const bool is_normalised = texture.has_normalised_coordinates || is_cube;
  for (std::size_t axis = 0; axis < dimensions; ++axis) {
    Texture::AddressMode mode = texture.address_modes.at(axis);
    if (!is_normalised && mode != Texture::border) mode = Texture::clamp;
    axes.at(axis) = neighbours(position_of(lookup.at.at(axis), image.size.at(axis), is_normalised),
                               image.size.at(axis), mode, texture.interpolates || lookup.gathers);
  }
  return axes;
}

// Shares out a weight between two texels.
std::array<int, 2> split(int whole, int second_weight, bool rounds_tie_up) {
  const int second = ((whole * second_weight) + (kFullWeight / 2) - (rounds_tie_up ? 0 : 1)) / kFullWeight;
  return {whole - second, second};
}

void add_taps(Taps& result, const Texture& texture, std::size_t level, const Lookup& lookup, int whole) {
  const Image& image = texture.levels.at(level);
  const auto [x, y, z] = neighbours_in(texture, image, lookup);
  const auto add = [&](std::int64_t i, std::int64_t j, std::int64_t k, int weight) {
    if (weight == 0) return;
    const bool is_border = std::min({i, j, k}) == kBorder;
    result.taps.at(result.count++) = {
        is_border ? 0 : image.row(j, k) + (static_cast<std::uint64_t>(i) * texture.format.bytes()), weight};
  };
  if (lookup.gathers) {
    for (const auto& [i, j] : {std::pair(0, 1), {1, 1}, {1, 0}, {0, 0}})
      add(x.texels.at(i), y.texels.at(j), 0, kFullWeight);
    return;
  }
  for (std::size_t k = 0; k < 2; ++k) {
    const int plane = split(whole, z.weight, true).at(k);
    for (std::size_t i = 0; i < 2 && plane != 0; ++i) {
      const auto column = split(split(plane, x.weight, true).at(i), y.weight, i == 1);
      for (std::size_t j = 0; j < 2; ++j) add(x.texels.at(i), y.texels.at(j), z.texels.at(k), column.at(j));
    }
  }
}

}  // namespace

Taps taps_of(const Texture& texture, const Lookup& lookup) {
  Taps result;
  if (texture.geometry == Geometry::linear) {
    const Image& memory = texture.levels.front();
    const std::uint64_t address = memory.address + (std::uint64_t{lookup.index} * texture.format.bytes());
    result.taps[0] = {address, kFullWeight};
    result.count = std::cmp_less(lookup.index, memory.size[0]) ? 1 : 0;
    return result;
  }
  const float asked =
      std::fmin(std::fmax(lookup.level + texture.level_bias, texture.lowest_level), texture.highest_level);
  const float level = std::fmin(std::fmax(asked, 0.0F), static_cast<float>(texture.levels.size() - 1));
  const auto fixed = static_cast<std::size_t>(level * kFullWeight);
  if (!texture.interpolates_levels) {
    add_taps(result, texture, (fixed + (kFullWeight / 2)) / kFullWeight, lookup, kFullWeight);
    return result;
  }
  const auto coarser = static_cast<int>(fixed % kFullWeight);
  add_taps(result, texture, fixed / kFullWeight, lookup, kFullWeight - coarser);
  if (coarser != 0) add_taps(result, texture, (fixed / kFullWeight) + 1, lookup, coarser);
  return result;
}

}  // namespace warpup::sim
