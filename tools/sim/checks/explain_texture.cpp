#include "sim/checks/explain_texture.hpp"

#include "sim/checks/wording.hpp"
#include "sim/text.hpp"

namespace warpup::sim {
namespace {

const char* resource_of(Geometry geometry) {
  constexpr std::array kNames{"linear memory", "a 1-D array",         "a 2-D array or pitched memory",
                              "a 3-D array",   "a layered 1-D array", "a layered 2-D array",
                              "a cubemap",     "a layered cubemap"};
  return kNames.at(static_cast<std::size_t>(geometry));
}

std::string function_for(Geometry geometry, bool is_surface) {
  constexpr std::array kNames{"1Dfetch",   "1D",        "2D",      "3D",
                              "1DLayered", "2DLayered", "Cubemap", "CubemapLayered"};
  const char* name = kNames.at(static_cast<std::size_t>(geometry));
  return is_surface ? text("surf", name, "read or surf", name, "write") : text("tex", name);
}

Finding explain_surface_bounds(const TextureFault& fault, const std::string& who) {
  const auto [width, height, depth] = fault.object.levels.front().size;
  const auto [x, y, z] = fault.at;
  return {.kind = FindingKind::out_of_bounds,
          .title = "out-of-bounds access to a surface",
          .detail =
              text(who, " accessed byte ", x, " of row ", y, depth > 1 || z != 0 ? text(" of slice ", z) : "",
                   ". The surface has ", depth > 1 ? text(depth, " slices of ") : "",
                   count_of(static_cast<std::uint64_t>(height), "row"), " of ",
                   width * fault.object.format.bytes(), " bytes."),
          .cause =
              "The grid rounds up to whole blocks, so compare each coordinate with the array's size. Only "
              "x counts bytes; the others count rows and slices."};
}

}  // namespace

Finding explain_texture_fault(const TextureFault& fault, const ThreadPlace& place) {
  const std::string who = capitalized(thread_name(place));
  const bool is_surface = fault.object.is_surface;
  const char* noun = is_surface ? "surface" : "texture";
  const char* creator = is_surface ? "cudaCreateSurfaceObject" : "cudaCreateTextureObject";
  switch (fault.reason) {
    case TextureFault::missing:
      return {FindingKind::bad_call, text("a kernel uses a ", noun, " object that does not exist"),
              text(who, " used a handle that did not come from ", creator, '.'),
              "Was that called before the launch, and did it succeed? Pass the handle itself, by value."};
    case TextureFault::destroyed:
      return {FindingKind::use_after_free, text("a kernel uses a ", noun, " object after it was destroyed"),
              text(who, " used it."), "Destroy the object only after the last launch that uses it."};
    case TextureFault::wrong_geometry:
      return {FindingKind::bad_call, text("a ", noun, " is accessed with the wrong function"),
              text(who, " used ", function_for(fault.used_as, is_surface), ", but the object is made from ",
                   resource_of(fault.object.geometry), '.'),
              text("That resource takes ", function_for(fault.object.geometry, is_surface), '.')};
    case TextureFault::integers_as_floats:
      return {FindingKind::bad_call, "a texture of integers is read as floats",
              text(who, " got the bits of a small integer in a float, which is nearly 0."),
              "Read the texel's own type, or set readMode to cudaReadModeNormalizedFloat."};
    case TextureFault::floats_as_integers:
      return {FindingKind::bad_call, "a texture that gives floats is read as integers",
              text(who, " got the bits of a float in an integer."),
              "With cudaReadModeNormalizedFloat a lookup gives floats. Read float, or use "
              "cudaReadModeElementType."};
    case TextureFault::misaligned:
      return {FindingKind::misaligned, "misaligned access to a surface",
              text(who, " accessed ", fault.bytes, " bytes at x = ", fault.at[0], '.'),
              "A surface's x coordinate counts bytes, not elements. Multiply it by the size of the type."};
    default:
      return explain_surface_bounds(fault, who);
  }
}

void add_texture_locations(Finding& finding, const Texture& object, const ThreadPlace& place,
                           const Places& places) {
  if (object.destroyed != kNoCall) finding.locations.push_back(places.of_call(object.destroyed, "destroyed"));
  finding.locations.push_back(object.created != kNoCall ? places.of_call(object.created, "created")
                                                        : places.of_call(place.launch, "launched"));
}

}  // namespace warpup::sim
