// Runs PTX statements on every triple of edge values. Include this after the lists of values, with STATEMENTS
// defined as the name of a file that has a TRY(values, text) for each.
namespace {

constexpr int kValues = std::tuple_size_v<Values>;
constexpr int kTriples = kValues * kValues * kValues;

// A statement reads ha, a or A (16, 32 or 64 bits), likewise b and c, and writes hd, d, D or p.
// NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity): it is one long list
__global__ void run(int statement, const Bits* values, Bits* results) {
  const int i = global_id();
  const Bits a = values[i % kValues];
  const Bits b = values[i / kValues % kValues];
  const Bits c = values[i / kValues / kValues];
  Bits result = 0;
  constexpr int kFirst = __COUNTER__ + 1;
  switch (statement + kFirst) {
#define TRY(values, text)                                                                                    \
  case __COUNTER__:                                                                                          \
    asm("{ .reg .b16 ha, hb, hc, hd; .reg .b32 a, b, c, d; .reg .b64 A, B, C, D; .reg .pred p, q;"           \
        "mov.b64 A, %1; mov.b64 B, %2; mov.b64 C, %3; cvt.u32.u64 a, A; cvt.u32.u64 b, B; cvt.u32.u64 c, C;" \
        "cvt.u16.u64 ha, A; cvt.u16.u64 hb, B; cvt.u16.u64 hc, C;"                                           \
        "mov.b16 hd, 0; mov.b32 d, 0; mov.b64 D, 0; mov.pred p, 0;" text                                     \
        "cvt.u64.u32 A, d; cvt.u64.u16 B, hd; selp.b64 C, 1, 0, p; or.b64 A, A, B; or.b64 C, C, D; or.b64 "  \
        "%0, A, C; }"                                                                                        \
        : "=l"(result)                                                                                       \
        : "l"(a), "l"(b), "l"(c));                                                                           \
    break;
#include STATEMENTS
#undef TRY
    default:
      break;
  }
  results[i] = result;
}

struct Statement {
  const Values* values;
  const char* text;
};

constexpr Statement kStatements[] = {
#define TRY(values, text) {&(values), text},
#include STATEMENTS
};

// The result for values a, b and c is at a + kValues * (b + kValues * c).
std::vector<Bits> results_of(const Statement& statement) {
  const Array<Bits> results(kTriples);
  const Array<Bits> values({statement.values->begin(), statement.values->end()});
  run<<<kTriples / 256, 256>>>(static_cast<int>(&statement - kStatements), values, results);
  finish();
  return results.read();
}

}  // namespace
