#include "sim/ptx/operand_parser.hpp"

#include <bit>
#include <charconv>
#include <limits>

namespace warpup::sim::ptx {
namespace {

bool at_number(const Lexer& lexer) {
  return lexer.peek() == "-" || (!lexer.done() && lexer.peek()[0] >= '0' && lexer.peek()[0] <= '9');
}

template <class T>
T convert(const Lexer& lexer, std::string_view digits, auto... base) {
  T value{};
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base...);
  if (error != std::errc{} || end != digits.end()) lexer.fail("bad number `" + std::string(digits) + "`");
  return value;
}

std::uint64_t convert_integer(const Lexer& lexer, std::string_view word, char prefix) {
  if (word.ends_with('U')) word.remove_suffix(1);
  if (prefix == 'x' || prefix == 'b')
    return convert<std::uint64_t>(lexer, word.substr(2), prefix == 'x' ? 16 : 2);
  return convert<std::uint64_t>(lexer, word, word.starts_with('0') ? 8 : 10);
}

Operand parse_number(Lexer& lexer) {
  const bool negative = lexer.accept("-");
  const std::string_view word = lexer.next();
  const char prefix = word.size() > 2 && word[0] == '0' ? static_cast<char>(word[1] | ' ') : '\0';
  Operand number;
  std::uint64_t bits = 0;
  if (prefix == 'f' || prefix == 'd') {
    number.kind = prefix == 'f' ? Operand::single : Operand::real;
    bits = convert<std::uint64_t>(lexer, word.substr(2), 16);
  } else if (prefix != 'x' && word.find_first_of(".eE") != std::string_view::npos) {
    number.kind = Operand::real;
    bits = std::bit_cast<std::uint64_t>(convert<double>(lexer, word));
  } else {
    bits = convert_integer(lexer, word, prefix);
  }
  if (negative && number.kind == Operand::integer) bits = 0 - bits;
  if (negative && number.kind != Operand::integer) bits ^= 1ULL << (number.kind == Operand::single ? 31 : 63);
  number.value = static_cast<std::int64_t>(bits);
  return number;
}

// A number, or a name with an optional `!` and offset.
Operand parse_scalar(Lexer& lexer) {
  if (at_number(lexer)) return parse_number(lexer);
  Operand symbol;
  symbol.kind = Operand::symbol;
  symbol.negated = lexer.accept("!");
  if (lexer.peek().find_first_of("{}[](),;:|") == 0) lexer.fail("expected an operand");
  symbol.name = lexer.next();
  if (symbol.name == "generic" && lexer.accept("(")) {
    symbol.name = lexer.next();
    lexer.expect(")");
  }
  if (lexer.accept("+") || lexer.peek() == "-") symbol.value = parse_number(lexer).value;
  return symbol;
}

Operand parse_list(Lexer& lexer, std::string_view closer) {
  Operand list;
  list.kind = Operand::list;
  while (!lexer.accept(closer)) {
    if (!list.items.empty()) lexer.expect(",");
    list.items.push_back(parse_scalar(lexer));
  }
  return list;
}

}  // namespace

int parse_count(Lexer& lexer) {
  const Operand number = parse_number(lexer);
  if (number.kind != Operand::integer || number.value < 0 || number.value > std::numeric_limits<int>::max()) {
    lexer.fail("expected a count");
  }
  return static_cast<int>(number.value);
}

Operand parse_operand(Lexer& lexer) {
  if (lexer.accept("[")) {
    Operand address = parse_scalar(lexer);
    address.kind = Operand::address;
    // Texture instructions have more here.
    while (lexer.accept(",")) {
      address.items.push_back(lexer.accept("{") ? parse_list(lexer, "}") : parse_scalar(lexer));
    }
    lexer.expect("]");
    return address;
  }
  if (lexer.accept("(")) return parse_list(lexer, ")");
  Operand first = lexer.accept("{") ? parse_list(lexer, "}") : parse_scalar(lexer);
  if (!lexer.accept("|")) return first;
  Operand pair;
  pair.kind = Operand::list;
  pair.items = {std::move(first), parse_scalar(lexer)};
  return pair;
}

std::vector<Operand> parse_initializer(Lexer& lexer) {
  std::vector<Operand> elements;
  int depth = 0;
  for (;;) {
    while (lexer.accept("{")) ++depth;
    if (lexer.peek() != "}") elements.push_back(parse_scalar(lexer));
    while (depth > 0 && lexer.accept("}")) --depth;
    if (depth == 0) return elements;
    lexer.expect(",");
  }
}

}  // namespace warpup::sim::ptx
