#include <array>
#include <functional>
#include <ostream>

#include "challenges.hpp"

namespace warpup::harness {
namespace {

const Function<void(const unsigned*, unsigned*, int, void*)> radix_sort(
    "void radix_sort(const unsigned* in, unsigned* out, int n, void* workspace)");

// Random keys, of which only the bits in `varied` differ. The others are those of `fixed`.
struct Keys {
  int n;
  const char* name = "random keys";
  unsigned varied = ~0U;
  unsigned fixed = 0;
  bool descends = false;
};

std::ostream& operator<<(std::ostream& out, const Keys& keys) {
  return out << "n = " << keys.n << ", " << keys.name;
}

std::vector<unsigned> draw(const Keys& keys) {
  std::vector<unsigned> drawn(keys.n);
  std::ranges::transform(random_ints(keys.n), drawn.begin(),
                         [&](unsigned bits) { return (bits & keys.varied) | keys.fixed; });
  if (keys.descends) std::ranges::sort(drawn, std::greater());
  return drawn;
}

// The right keys in a wrong order often show which bits were used.
std::string why_unsorted(std::span<const unsigned> out) {
  const auto is_sorted_by = [&](unsigned mask) {
    return std::ranges::is_sorted(out, {}, [&](unsigned key) { return key & mask; });
  };
  if (std::ranges::is_sorted(out, {}, [](unsigned key) { return static_cast<int>(key); }))
    return "That is their order as signed ints. The keys are unsigned, so a top bit of 1 comes last.";
  for (int bits = 31; bits >= 4; --bits) {
    if (is_sorted_by((1U << bits) - 1)) {
      return text("The keys are in the order of their lowest ", bits,
                  " bits. Is there a pass for every digit, does the highest digit come last, and does the "
                  "last pass write to `out`?");
    }
  }
  if (is_sorted_by(0xf0000000)) {
    return "The highest digit is in order, but the order of the lower ones is lost. Each pass must be "
           "stable: keys with equal digits keep their order. Positions that come from an atomic are not "
           "stable.";
  }
  return "Try one pass on this input by hand. A key goes after all keys with a smaller digit, and after the "
         "earlier keys with its own digit.";
}

void expect_sorted(const Array<unsigned>& in, const Array<unsigned>& out) {
  std::vector<unsigned> expected(in.given().begin(), in.given().end());
  std::ranges::sort(expected);
  if (std::ranges::equal(out.values(), expected)) return;
  std::vector<unsigned> kept(out.values().begin(), out.values().end());
  std::ranges::sort(kept);
  if (kept != expected) {
    expect_equal(out, expected);
    return;
  }
  const std::size_t i = std::ranges::is_sorted_until(out.values()) - out.values().begin();
  expect_result(false, "the right keys are there, but not in order",
                text("out[", i - 1, "] is 0x", std::hex, out.values()[i - 1], ", and the next is 0x",
                     out.values()[i], '.'),
                why_unsorted(out.values()));
}

void check_in(const char* block_order, const Keys& keys) {
  if (keys.n < 8 || keys.varied == 0) mark_trivial();
  const auto in = device_input("in", draw(keys));
  const auto out = device_output<unsigned>("out", keys.n);
  const auto workspace = workspace_of(workspace_bytes(12, keys.n));

  const auto run = run_answer({.block_order = block_order, .extra_elements = kFixedCost},
                              [&] { radix_sort(in, out, keys.n, workspace.data()); });

  expect_sorted(in, out);
  const std::uint64_t bytes = sizeof(unsigned) * keys.n;
  const bool has_budgets = keys.n >= 200'000;
  if (keys.n >= 8) expect_own_work(run, bytes, has_budgets);
  if (!has_budgets) return;
  expect_traffic(
      run, bytes,
      {.reads = 30,
       .writes = 20,
       .most_by_one_thread = 30'000,
       .cause = "Every pass moves all the keys, so sort by at least four bits in each. The table of "
                "counts is traffic too, so give each tile many more keys than it has counters.",
       .technique = "radix sort with multi-bit digits"});
}

void check_keys(const Keys& keys) {
  describe_case(text(keys), 4ULL * keys.n);  // a sort takes several passes
  check_in("", keys);
}

class RadixSort : public testing::TestWithParam<Keys> {};

TEST_P(RadixSort, Sorts) { check_keys(GetParam()); }

constexpr auto kKeys = std::to_array<Keys>({
    {0},
    {1},
    {33},
    {1024},
    {1025, "keys in descending order", ~0U, 0, true},
    {3001, "keys that differ only in the top bit and the bottom bit", 0x80000001},
    {5003, "keys from 0xfffffffc to 0xffffffff", 3, 0xfffffffc},
    {8192, "keys below 1,024", 1023},
    {12'288},
    {70'001, "keys that are all equal", 0, 0x12345678},
    {270'001},
});

INSTANTIATE_TEST_SUITE_P(Sizes, RadixSort, testing::ValuesIn(kKeys));

// In the usual order, an atomic happens to give out stable positions.
TEST(RadixSortOrder, DoesNotComeFromTheSchedule) {
  SIMULATOR_ONLY();
  describe_case("n = 5003, with blocks, warps and lanes in a scrambled order", 1'500'000);
  check_in("scrambled", {5003});
}

TEST(RadixSortFailure, Throws) {
  SIMULATOR_ONLY();
  const auto in = device_input("in", draw({100}));
  const auto out = device_output<unsigned>("out", in.size());
  const auto workspace = workspace_of(workspace_bytes(12, in.size()));
  expect_reports_failures([&] { radix_sort(in, out, 100, workspace.data()); });
}

const Variations variations(check_keys, {33}, {20'001}, "out");

TEST_LARGEST_SIZE(largest, "2^29 keys") {
  constexpr int kKeyCount = 1 << 29;
  allow_steering_by_downloads();
  radix_sort(device_zeros<unsigned>("in", kKeyCount, Need::kAllRead),
             device_zeros<unsigned>("out", kKeyCount, Need::kAllWritten), kKeyCount,
             device_zeros<char>("workspace", workspace_bytes(12, kKeyCount)));
}

}  // namespace
}  // namespace warpup::harness
