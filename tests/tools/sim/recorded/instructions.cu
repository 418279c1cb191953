// Runs each statement of instructions.inc on every triple of edge values, and prints a digest of the results.
// With an argument it writes the results themselves to that file, to compare a GPU's with the simulator's.
#include <array>
#include <bit>
#include <limits>

#include "../test_support.cuh"

namespace {

using Bits = unsigned long long;
using Values = std::array<Bits, 16>;

constexpr Values kInts16 = {0,    1,    2,     3,      15,     16,     17,     0x7f,
                            0x80, 0xff, 0x100, 0x1234, 0x7fff, 0x8000, 0xfffe, 0xffff};
constexpr Values kInts32 = {0,          1,          2,          7,         31,        32,
                            33,         0xff,       0x8c63,     0x800000,  0x1000001, 0x12345678,
                            0x7fffffff, 0x80000000, 0xfedcba98, 0xffffffff};
constexpr Values kInts64 = {0,          1,           3,
                            63,         64,          65,
                            0x80,       0x8000,      0x80000000,
                            0xffffffff, 0x100000000, 0x123456789abcdef1,
                            ~0ULL >> 1, 1ULL << 63,  0xfedcba9876543210,
                            ~0ULL};
// A pair of halves in each; the low one is also tried alone.
constexpr Values kHalves = {0x3c000000, 0x00008000, 0x7c003c00, 0x0001bc00, 0x7bff0001, 0x3c0103ff,
                            0xfc000400, 0x35553555, 0x7e003c01, 0xc1004100, 0x80007bff, 0x1000fbff,
                            0x42487c00, 0x3800fc00, 0x04007e00, 0xbc001000};

template <class T, class Unsigned>
constexpr Values edge_values() {
  using Limits = std::numeric_limits<T>;
  const std::array<T, std::tuple_size_v<Values>> values = {0,
                                                           -T{0},
                                                           1,
                                                           T{-1.5},
                                                           T{2.5},
                                                           T{1} / 3,
                                                           1 + Limits::epsilon(),
                                                           Limits::denorm_min(),
                                                           -Limits::min(),
                                                           Limits::max(),
                                                           Limits::infinity(),
                                                           -Limits::infinity(),
                                                           Limits::quiet_NaN(),
                                                           65520,
                                                           T{2147483648.0},
                                                           T{-1e19}};
  Values bits{};
  for (std::size_t i = 0; i < bits.size(); ++i) bits[i] = std::bit_cast<Unsigned>(values[i]);
  return bits;
}

constexpr Values kFloats = edge_values<float, unsigned>();
constexpr Values kDoubles = edge_values<double, Bits>();

}  // namespace

#define STATEMENTS "instructions.inc"
#include "statements.inc"

int main(int argc, char** argv) {
  std::FILE* dump = argc > 1 ? std::fopen(argv[1], "wb") : nullptr;
  for (const Statement& statement : kStatements) {
    std::vector<Bits> got = results_of(statement);
    // PTX leaves open which NaN a double-precision operation gives.
    for (Bits& bits : got)
      bits = statement.values == &kDoubles && bits << 1 > 0xffeULL << 52 && bits >> 32 != 0xffffffff &&
                     bits != ~0ULL >> 1
                 ? 1
                 : bits;
    std::printf("%016llx %s\n", digest(got), statement.text);
    if (dump != nullptr) std::fwrite(got.data(), sizeof(Bits), got.size(), dump);
  }
  return dump != nullptr ? std::fclose(dump) : 0;
}
