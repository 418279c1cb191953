// Texture lookups and queries. Each texel counts, and is checked, as a load from global memory.
#include <cmath>
#include <cstring>

#include "sim/exec/addressing.hpp"
#include "sim/ir/small_floats.hpp"
#include "sim/ops/opcodes.hpp"
#include "sim/ops/texture_operands.hpp"

namespace warpup::sim {
namespace {

constexpr ptx::Type kCoordinate{.kind = ptx::Type::floating, .bits = 32};

// An instruction's `detail`.
struct LookupForm {
  Geometry geometry = Geometry::d2;
  bool gives_floats = true;
  bool gathers = false;
  std::uint8_t gathered_channel = 0;
};

// A channel's value: a whole number, or a float's.
double read_channel(const TexelFormat& format, const std::uint8_t* bytes) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, bytes, format.channel_bytes);
  const unsigned unused = 32 - (8 * format.channel_bytes);
  if (format.kind == TexelFormat::unsigned_int) return bits;
  if (format.kind == TexelFormat::signed_int) return static_cast<std::int32_t>(bits << unused) >> unused;
  return unused == 0 ? std::bit_cast<float>(bits) : Half::value_of(bits);
}

double largest_value(const TexelFormat& format) {
  return (1 << ((8 * format.channel_bytes) - (format.kind == TexelFormat::signed_int ? 1 : 0))) - 1;
}

// The border is stored in the texture's own format.
double border_channel(const Texture& texture, unsigned channel) {
  const TexelFormat& format = texture.format;
  const float colour = texture.border_colour.at(channel);
  if (format.kind == TexelFormat::floating) return colour;
  if (!texture.reads_normalised)
    return read_channel(format, std::bit_cast<std::array<std::uint8_t, 4>>(colour).data());
  return std::round(std::clamp(colour, format.kind == TexelFormat::signed_int ? -1.0F : 0.0F, 1.0F) *
                    largest_value(format));
}

// The bits of the result. An interpolation has only as much precision as a 16-bit channel, if that is what
// it comes from.
std::uint32_t finish_channel(const Texture& texture, double value, bool is_blend) {
  const TexelFormat& format = texture.format;
  if (texture.reads_normalised) {
    const double steps = format.kind == TexelFormat::signed_int ? 32767 : 65535;
    value /= largest_value(format);
    if (texture.interpolates) value = std::floor((value * steps) + 0.5) / steps;
    value = std::max(value, -1.0);
  } else if (format.kind != TexelFormat::floating) {
    return static_cast<std::uint32_t>(static_cast<std::int64_t>(value));
  } else if (format.channel_bytes == 2 && is_blend && std::isnormal(value)) {
    constexpr int kHalfDigits = 11;
    const int shift = kHalfDigits - 1 - std::max(std::ilogb(value), -14);
    value = std::ldexp(std::round(std::ldexp(value, shift)), -shift);
  }
  return std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

// A GPU takes these for one another, and gives zeros for any other mismatch.
Geometry family_of(Geometry geometry) {
  return geometry == Geometry::d1 || geometry == Geometry::layered_2d ? Geometry::d2 : geometry;
}

// One instruction's lookups in one texture.
class Sampler {
 public:
  Sampler(Warp& warp, const Instruction& instruction, const Texture& texture, LaneMask lanes)
      : warp_(warp), instruction_(instruction), texture_(texture), lanes_(lanes) {}

  void run() {
    check_form();
    unsigned most_taps = 0;
    for (const unsigned lane : each_lane(lanes_)) {
      taps_[lane] = taps_of(texture_, lookup_of(lane));
      most_taps = std::max(most_taps, taps_[lane].count);
    }
    access_.bytes = texture_.format.bytes();
    for (unsigned tap = 0; tap < most_taps; ++tap) read_tap(tap);
    for (const unsigned lane : each_lane(lanes_)) give_results(lane);
  }

 private:
  struct Sum {
    double value = -0.0;
    UnsetBits unset;
  };

  void check_form() const {
    if (family_of(form_.geometry) != family_of(texture_.geometry))
      misuse(warp_, first_lane(lanes_), texture_,
             {.reason = TextureFault::wrong_geometry, .used_as = form_.geometry});
    // Reading 32 bits as another type can be meant.
    const TexelFormat& format = texture_.format;
    if (format.kind != TexelFormat::floating && format.channel_bytes < 4 &&
        form_.gives_floats != texture_.reads_normalised) {
      misuse(warp_, first_lane(lanes_), texture_,
             {.reason =
                  form_.gives_floats ? TextureFault::integers_as_floats : TextureFault::floats_as_integers});
    }
  }

  [[nodiscard]] Lookup lookup_of(unsigned lane) const {
    const auto word = [&](std::size_t source) { return warp_.registers[instruction_.sources[source]][lane]; };
    const auto real = [&](std::size_t source) { return std::bit_cast<float>(word(source)); };
    return {.at = {real(kPlaceSources), real(kPlaceSources + 1), real(kPlaceSources + 2)},
            .index = word(form_.geometry == Geometry::linear ? kPlaceSources : kLayerSource),
            .level = real(kFurtherSources),
            .gathers = form_.gathers};
  }

  void read_tap(unsigned tap) {
    alignas(64) PerLane<std::uint64_t> addresses{};
    LaneMask inside = 0;
    for (const unsigned lane : each_lane(lanes_)) {
      if (tap >= taps_[lane].count) continue;
      addresses[lane] = taps_[lane].taps.at(tap).address;
      if (addresses[lane] == 0) add(lane, tap, true);
      inside |= addresses[lane] != 0 ? lane_bit(lane) : 0;
    }
    for (; inside != 0; inside &= ~access_.lanes) {
      resolve(warp_, addresses, inside, access_);
      for (const unsigned lane : each_lane(access_.lanes)) add(lane, tap, false);
      notify_observers(warp_, access_);
      access_.continues = true;
    }
  }

  void add(unsigned lane, unsigned tap, bool is_border) {
    const TexelFormat& format = texture_.format;
    const double weight = static_cast<double>(taps_[lane].taps.at(tap).weight) / kFullWeight;
    for (unsigned channel = 0; channel < format.channels; ++channel) {
      if (form_.gathers && channel != form_.gathered_channel) continue;
      Sum& sum = sums_[lane].at(form_.gathers ? tap : channel);
      if (is_border) {
        sum.value += weight * border_channel(texture_, channel);
        continue;
      }
      const Buffer& buffer = *access_.buffer;
      const std::uint64_t offset = access_.offsets[lane] + (channel * format.channel_bytes);
      sum.value += weight * read_channel(format, buffer.bytes + offset);
      for (unsigned byte = 0; !buffer.all_set && byte < format.channel_bytes && sum.unset.bits == 0; ++byte) {
        if (const ByteState state = buffer.states[offset + byte]; state != kSet)
          sum.unset = {.bits = ~0U, .origin = origin_of_load(warp_, access_, lane, state)};
      }
    }
  }

  void give_results(unsigned lane) {
    const bool is_blend = taps_[lane].count > 1 && !form_.gathers;
    for (unsigned i = 0; i < 4; ++i) {
      Sum sum = sums_[lane].at(i);
      const unsigned channel = form_.gathers ? form_.gathered_channel : i;
      const bool exists = channel < texture_.format.channels && taps_[lane].count != 0;
      if (is_blend && sum.unset.bits != 0) sum.unset.origin = Origins::computed(sum.unset.origin);
      warp_.registers[instruction_.targets[i]][lane] =
          exists ? finish_channel(texture_, sum.value, is_blend) : 0;
      warp_.registers.mark_set(instruction_.targets[i], lane_bit(lane));
      if (sum.unset.bits != 0) warp_.registers.mark(instruction_.targets[i], lane, sum.unset);
    }
  }

  Warp& warp_;
  const Instruction& instruction_;
  const Texture& texture_;
  LaneMask lanes_;
  LookupForm form_ = std::bit_cast<LookupForm>(instruction_.detail);
  PerLane<Taps> taps_;
  PerLane<std::array<Sum, 4>> sums_;
  Access access_;
};

void look_up(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  for (const Register source : instruction.sources) require_set(warp, source, lanes, UnsetUse::address);
  for_each_object(warp, instruction, lanes, false, [&](const Texture& texture, LaneMask same) {
    Sampler(warp, instruction, texture, same).run();
  });
}

void decode_lookup(Decoder& decoder, LookupForm form) {
  decoder.take("base");
  const bool has_level = decoder.take("level");
  form.geometry = take_geometry(decoder);
  decoder.require_one_of({"v4"});
  const ptx::Type result = decoder.take_type();
  const ptx::Type coordinate = decoder.take_type();
  if (coordinate.is_integer() && form.geometry == Geometry::d1) {
    form.geometry = Geometry::linear;
  } else if (coordinate != kCoordinate) {
    Decoder::refuse();
  }
  if (result.bits != 32 || decoder.elements(0).size() != 4 || decoder.operand_count() != (has_level ? 3 : 2))
    Decoder::refuse();
  form.gives_floats = !result.is_integer();
  Operands sources = take_object_and_place(decoder, 1, form.geometry, coordinate);
  sources.add(has_level ? decoder.source(2, kCoordinate) : decoder.symbols().literal(0, 32));
  Operands targets;
  for (const ptx::Operand& element : decoder.elements(0)) targets.add(decoder.target(element, result));
  Instruction& instruction = decoder.emit(look_up);
  instruction.sources = sources;
  instruction.targets = targets;
  instruction.detail = std::bit_cast<std::uint32_t>(form);
}

void decode_gather(Decoder& decoder) {
  const auto channel = static_cast<std::uint8_t>(decoder.require_one_of({"r", "g", "b", "a"}));
  decode_lookup(decoder, {.gathers = true, .gathered_channel = channel});
}

template <bool IsSurface>
void query_size(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const std::size_t axis = instruction.detail;
  for_each_object(warp, instruction, lanes, IsSurface, [&](const Texture& texture, LaneMask same) {
    const bool lacks_depth = axis == 2 && texture.geometry < Geometry::d3;
    const bool lacks_height = axis == 1 && IsSurface && coordinates_of(texture.geometry) == 1;
    const std::int64_t size = lacks_depth || lacks_height ? 0 : texture.levels.front().size.at(axis);
    assign(warp.registers[instruction.targets[0]], broadcast(static_cast<std::uint32_t>(size)), same);
  });
  warp.registers.mark_set(instruction.targets[0], lanes);
}

Register object_in(Decoder& decoder, const ptx::Operand& address) {
  if (address.kind != ptx::Operand::address || address.value != 0) Decoder::refuse();
  return decoder.source({.kind = ptx::Operand::symbol, .name = address.name}, kU64);
}

template <bool IsSurface>
void decode_query(Decoder& decoder) {
  const std::size_t axis = decoder.require_one_of({"width", "height", "depth"});
  const Register target = decoder.target(0, decoder.take_type());
  const Register handle = object_in(decoder, decoder.operand(1));
  Instruction& instruction = decoder.emit(query_size<IsSurface>);
  instruction.sources = {handle};
  instruction.targets = {target};
  instruction.detail = static_cast<std::uint32_t>(axis);
}

constexpr auto kTextureOpcodes = std::to_array<Opcode>({
    {"tex", [](Decoder& decoder) { decode_lookup(decoder, {}); }},
    {"tld4", decode_gather},
    {"txq", decode_query<false>},
    {"suq", decode_query<true>},
    {"suld", decode_surface_load},
    {"sust", decode_surface_store},
});

}  // namespace

Geometry take_geometry(Decoder& decoder) {
  return static_cast<Geometry>(1 + decoder.require_one_of({"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"}));
}

bool is_layered(Geometry geometry) { return geometry > Geometry::d3 && geometry != Geometry::cubemap; }

unsigned coordinates_of(Geometry geometry) {
  if (geometry == Geometry::d3 || geometry >= Geometry::cubemap) return 3;
  return geometry == Geometry::d2 || geometry == Geometry::layered_2d ? 2 : 1;
}

Operands take_object_and_place(Decoder& decoder, std::size_t operand, Geometry geometry,
                               ptx::Type coordinate) {
  const ptx::Operand& address = decoder.operand(operand);
  if (address.items.size() != 1) Decoder::refuse();
  const ptx::Operand& list = address.items.front();
  const std::span items = list.kind == ptx::Operand::list ? std::span(list.items) : std::span(&list, 1);
  const std::size_t first = is_layered(geometry) ? 1 : 0;
  if (items.size() < first + coordinates_of(geometry)) Decoder::refuse();
  const Register zero = decoder.symbols().literal(0, 32);
  Operands sources{object_in(decoder, address), first == 1 ? decoder.source(items[0], kU32) : zero};
  for (unsigned axis = 0; axis < 3; ++axis)
    sources.add(axis < coordinates_of(geometry) ? decoder.source(items[first + axis], coordinate) : zero);
  return sources;
}

void misuse(Warp& warp, unsigned lane, const Texture& texture, TextureFault fault) {
  fault.object = texture;
  throw Fault(warp.place(lane), fault);
}

const Texture& object_of(Warp& warp, const Instruction& instruction, unsigned lane, bool is_surface) {
  const auto& objects = warp.grid().machine().textures;
  const auto found = objects.find(warp.registers.value(instruction.sources[0], lane));
  if (found == objects.end() || found->second.is_surface != is_surface)
    misuse(warp, lane, {.is_surface = is_surface}, {.reason = TextureFault::missing});
  if (found->second.destroyed != kNoCall)
    misuse(warp, lane, found->second, {.reason = TextureFault::destroyed});
  return found->second;
}

std::span<const Opcode> texture_opcodes() { return kTextureOpcodes; }

}  // namespace warpup::sim
