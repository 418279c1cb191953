// -arch=sm_90
// Runs each statement of scalars.inc on every triple of edge values. A line holds a digest of all the
// results, the statement, and its results for a, b, c = values i, i + 1, i + 2 of the list, which wraps.
#include <array>

#include "redux.cuh"
#include "wide_atomics.cuh"

namespace {

using Values = std::array<Bits, 16>;

// A pair of 16-bit values in each; the low one is also tried alone.
constexpr Values kBfloats = {0x3f800000, 0x00008000, 0x7f803f80, 0x00017fc0, 0x7f7fbfc0, 0x3f810001,
                             0xff80007f, 0x3eab8080, 0x7fc03f81, 0xc0203b80, 0x80004020, 0x10007f7f,
                             0x40497f80, 0x3f00ff80, 0x00803eab, 0xbf80ff81};
constexpr Values kHalves = {0x3c000000, 0x00008000, 0x7c003c00, 0x00017e00, 0x7bffbe00, 0x3c010001,
                            0xfc0003ff, 0x35558400, 0x7e003c01, 0xc1003c40, 0x80005f40, 0x10007bff,
                            0x42487c00, 0x3800fc00, 0x04003555, 0xbc00fc01};
// The last five are ties in tf32 and bf16, and a signalling NaN.
constexpr Values kFloats = {0x00000000, 0x80000000, 0x3f800000, 0x7fc00000, 0xbfc00000, 0x3eaaaaab,
                            0x00000001, 0x807fffff, 0x7f7fffff, 0x7f800000, 0xff800000, 0x3f801000,
                            0xbf803000, 0x3f808000, 0xbf818000, 0xff800001};
// Ties near 1, the largest e4m3 and e5m2 and what lies past them, and the smallest and the ties below them.
constexpr Values kNearFp8Limits = {0x3f880000, 0x3f980000, 0x3f900000, 0xbfb00000, 0x43e00000, 0x43e80000,
                                   0xc3e88000, 0x47600000, 0x47700000, 0x3b000000, 0x3a800000, 0x3a800001,
                                   0x37800000, 0x37000000, 0xb7c00000, 0x3c700000};
// The low two bytes are also tried as a pair of fp8 values.
constexpr Values kInts = {0x00000000, 0x00000001, 0x00000101, 0x00000103, 0x00007e7f, 0x00007fff,
                          0x00008000, 0x00ff7b7c, 0x0100fc7d, 0x12340807, 0x7fff0403, 0x7fffffff,
                          0x80000000, 0x8000383c, 0xfedcba98, 0xffffffff};

}  // namespace

#define STATEMENTS "newer/scalars.inc"
#include "../statements.inc"

int main() {
  require_hopper();
  for (const Statement& statement : kStatements) {
    const std::vector<Bits> wide = results_of(statement);
    const std::vector<unsigned> got(wide.begin(), wide.end());
    std::printf("%016llx %s", digest(got), statement.text);
    for (int i = 0; i < kValues; ++i)
      std::printf(" %x", got[i + kValues * ((i + 1) % kValues + kValues * ((i + 2) % kValues))]);
    std::puts("");
  }
  redux::record();
  wide_atomics::record();
  return any_model_differs ? 1 : 0;
}
