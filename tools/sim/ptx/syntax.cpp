#include "sim/ptx/syntax.hpp"

#include <bit>

namespace warpup::sim::ptx {
namespace {

template <class T, std::size_t Size>
std::optional<T> look_up(const std::array<std::pair<std::string_view, T>, Size>& table,
                         std::string_view name) {
  for (const auto& [key, value] : table) {
    if (key == name) return value;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Type> type_named(std::string_view name) {
  static constexpr auto kTypes = std::to_array<std::pair<std::string_view, Type>>({
      {"b8", {Type::untyped, 8}},        {"b16", {Type::untyped, 16}},      {"b32", {Type::untyped, 32}},
      {"b64", {Type::untyped, 64}},      {"b128", {Type::untyped, 128}},    {"u8", {Type::unsigned_int, 8}},
      {"u16", {Type::unsigned_int, 16}}, {"u32", {Type::unsigned_int, 32}}, {"u64", {Type::unsigned_int, 64}},
      {"s8", {Type::signed_int, 8}},     {"s16", {Type::signed_int, 16}},   {"s32", {Type::signed_int, 32}},
      {"s64", {Type::signed_int, 64}},   {"f16", {Type::half, 16}},         {"f16x2", {Type::half, 32}},
      {"bf16", {Type::bfloat, 16}},      {"bf16x2", {Type::bfloat, 32}},    {"f32", {Type::floating, 32}},
      {"f64", {Type::floating, 64}},     {"pred", {Type::predicate, 32}},
  });
  return look_up(kTypes, name);
}

std::optional<Space> space_named(std::string_view name) {
  static constexpr auto kSpaces = std::to_array<std::pair<std::string_view, Space>>({
      {"global", Space::global},
      {"shared", Space::shared},
      {"shared::cta", Space::shared},
      {"shared::cluster", Space::shared},
      {"local", Space::local},
      {"const", Space::constant},
      {"param", Space::param},
      {"reg", Space::reg},
      {"param::func", Space::param},
      {"param::entry", Space::param},
  });
  return look_up(kSpaces, name);
}

std::uint64_t literal_bits(const Operand& literal, Type type) {
  const auto bits = static_cast<std::uint64_t>(literal.value);
  if (type.kind == Type::predicate) return bits != 0 ? ~std::uint32_t{0} : 0;
  if (literal.kind == Operand::real && type.bits == 32) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(bits)));
  }
  if (literal.kind == Operand::single && type.bits == 64) {
    return std::bit_cast<std::uint64_t>(double{std::bit_cast<float>(static_cast<std::uint32_t>(bits))});
  }
  return bits;
}

}  // namespace warpup::sim::ptx
