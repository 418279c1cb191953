#include <cuda_runtime_api.h>

#include <array>
#include <cmath>

#include "../14-cusparse/sparse.hpp"
#include "challenges.hpp"

namespace warpup::harness {
namespace {

const Function<void(CsrMatrix, const double*, double*, void*)> multiply_balanced(
    "void multiply_balanced(CsrMatrix a, const double* x, double* y, void* workspace)");

enum class Trait : std::uint8_t {
  kNone,
  kScaled,    // rows differ greatly in magnitude
  kManyLong,  // more long rows than a fixed grid has blocks, wherever an answer draws the line
  kHugeRow,   // this and the next have budgets
  kMostlyEmpty,
};

struct Rows {
  int count;
  const char* name;
  int (*length)(int row, int random);  // `random` is from 0 to 9,999
  Trait trait = Trait::kNone;
};

std::ostream& operator<<(std::ostream& out, const Rows& rows) {
  return out << rows.count << (rows.count == 1 ? " row" : " rows") << rows.name;
}

HostMatrix matrix_of(const Rows& rows) {
  std::vector<int> lengths = random_ints(rows.count, 0, 9999);
  int longest = 0;
  for (int row = 0; row < rows.count; ++row) {
    lengths[row] = rows.length(row, lengths[row]);
    longest = std::max(longest, lengths[row]);
  }
  const std::vector<double> values = exact_numbers(std::reduce(lengths.begin(), lengths.end()));
  HostMatrix a{.columns = longest + 7};
  const std::vector<int> starts = random_ints(rows.count, 0, longest);
  for (int row = 0; row < rows.count; ++row) {
    // A power of two keeps the row's own sum exact.
    const double scale = rows.trait == Trait::kScaled ? std::ldexp(1.0, -60 * (row % 3)) : 1;
    for (int i = 0; i < lengths[row]; ++i)
      a.add((starts[row] + i) % a.columns, scale * values[a.values.size()]);
    a.end_row();
  }
  return a;
}

struct Product {
  explicit Product(const Rows& rows)
      : matrix(matrix_of(rows)),
        items(matrix.rows() + matrix.nonzeros()),
        a(matrix),
        x(device_input("x", exact_numbers(matrix.columns))),
        y(device_output<double>("y", rows.count)),
        workspace(workspace_of(workspace_bytes(16, items))) {}

  void operator()() const { multiply_balanced(a, x, y, workspace.data()); }

  HostMatrix matrix;
  std::uint64_t items;
  DeviceMatrix a;
  Array<double> x;
  Array<double> y;
  Array<int> workspace;
};

const char* why_row_is_wrong(int length, Trait trait, double actual, double expected) {
  if (length == 0)
    return "An empty row gives 0, and y starts as garbage. Who writes a row that has no entry?";
  if (trait == Trait::kScaled) {
    return "The rows before it are far larger. If its sum is the difference of two running totals, rounding "
           "has lost it. Start each row's sum from 0, as a segmented scan does.";
  }
  if (std::abs(actual - expected) <= 1e-6 * std::abs(expected))
    return "That is about the rounding error of a float. Keep every product and every sum in a double.";
  if (trait == Trait::kManyLong) {
    return "This matrix has many long rows. If you list them, does the list have room for all of them, and "
           "does your grid loop until it has done every one?";
  }
  return "Every row must be written, and these sums are exact in any order, in a double. If the row is split "
         "among threads or blocks, is every part added once? With empty rows, several offsets are equal, and "
         "an entry belongs to the last of those rows.";
}

void expect_product(const Product& product, Trait trait) {
  const std::vector<double> expected = product.matrix.times(product.x.given());
  const std::size_t row = std::ranges::mismatch(expected, product.y.values()).in1 - expected.begin();
  if (row == expected.size()) return;
  const int first = product.matrix.row_offsets[row];
  const int length = product.matrix.row_offsets[row + 1] - first;
  const bool is_unset = is_poison(std::as_bytes(product.y.values().subspan(row, 1)));
  expect_result(
      false,
      text("y[", row, "] ", is_unset ? "was never written" : "is " + detail::show(product.y.values()[row]),
           ", but should be ", detail::show(expected[row])),
      text("That row's length is ", length, ", and its offset is ", first, '.'),
      why_row_is_wrong(length, trait, product.y.values()[row], expected[row]));
}

void expect_budgets(const Run& run, const Product& product, Trait trait) {
  const std::uint64_t most_by_one_thread = product.items / 50;
  expect_balance(run, most_by_one_thread,
                 "A huge row needs at least a whole block, and a long run of empty rows must be shared too.");
  expect_at_most(run, &Counters::global_load_lanes, 24 * product.items, "loads from global memory",
                 "Most rows here are short or empty, and a warp or a block for each is nearly all idle.",
                 "merge path, or binning rows by length");
  expect_at_most(
      run, &Counters::global_atomics, (product.matrix.nonzeros() / 4) + (2 * product.y.size()), "atomics",
      "Atomics on one element of y run one after another. Add up neighbouring entries of a row first.",
      "a segmented reduction");
  if (trait != Trait::kHugeRow) return;
  expect_blocks_at_least(run, 8);
  // Lesson 14's kernels leave that row to a warp or less.
  skips_technique_if(serial_accesses(run) > 3 * most_by_one_thread);
}

void check_rows(const Rows& rows) {
  const Product product(rows);
  describe_case(text(rows), 4 * product.items);
  if (product.matrix.nonzeros() <= 1) mark_trivial();

  const auto run = run_answer({.extra_elements = kFixedCost}, product);

  expect_product(product, rows.trait);
  if (product.matrix.nonzeros() > 1)
    expect_own_work(run, 12ULL * product.matrix.nonzeros(), rows.trait == Trait::kHugeRow);
  if (rows.trait == Trait::kHugeRow || rows.trait == Trait::kMostlyEmpty)
    expect_budgets(run, product, rows.trait);
}

class BalancedProduct : public testing::TestWithParam<Rows> {};

TEST_P(BalancedProduct, MultipliesEveryRow) { check_rows(GetParam()); }

constexpr Rows kFew{7, " of 0 to 3 entries", [](int row, int) { return (row * 3) % 4; }};
constexpr Rows kPowerLaw{3001, " with lengths by a power law",
                         [](int, int random) { return 5000 / (random + 2); }};

constexpr auto kRows = std::to_array<Rows>({
    {0, "", [](int, int) { return 0; }},
    {1, " of 1 entry", [](int, int) { return 1; }},
    {5, ", all empty", [](int, int) { return 0; }},
    kFew,
    {70, " of 0 to 69 entries", [](int row, int) { return row; }},
    {71, " that differ greatly in magnitude", [](int row, int) { return row; }, Trait::kScaled},
    {1, " of 5,000 entries", [](int, int) { return 5000; }},
    {9, " of 1,024 entries", [](int, int) { return 1024; }},
    {9, " of 1,023 entries", [](int, int) { return 1023; }},
    kPowerLaw,
    {20'001, " of 0 to 4 entries, and one of 200,000",
     [](int row, int random) { return row == 12'345 ? 200'000 : random % 5; }, Trait::kHugeRow},
    {200'001, ", all empty but for a few near each end",
     [](int row, int) { return row % 199'000 / 10 == 50 ? 300 : 0; }, Trait::kMostlyEmpty},
    {1080, " of 70 or 1,025 entries", [](int row, int) { return row % 4 == 0 ? 1025 : 70; },
     Trait::kManyLong},
});

INSTANTIATE_TEST_SUITE_P(Matrices, BalancedProduct, testing::ValuesIn(kRows));

TEST(BalancedProductFailure, Throws) {
  SIMULATOR_ONLY();
  const Product product(kFew);
  expect_reports_failures([&] { product(); });
}

const Variations variations(check_rows, kFew, kPowerLaw, "y");

TEST_LARGEST_SIZE(most_rows, "2^29 empty rows") {
  constexpr int kRowCount = 1 << 29;
  allow_steering_by_downloads();
  multiply_balanced(empty_rows(kRowCount, 0), device_zeros<double>("x", kRowCount),
                    device_zeros<double>("y", kRowCount, Need::kAllWritten),
                    device_zeros<char>("workspace", workspace_bytes(16, kRowCount)));
}

TEST_LARGEST_SIZE(most_entries, "one row of 2^30 entries") {
  auto* offsets = device_zeros<int>("a.row_offsets", 2);
  BACKEND(cudaMemcpy)(offsets + 1, &kLongArray, sizeof(int), cudaMemcpyHostToDevice);
  allow_steering_by_downloads();
  multiply_balanced({1, kLongArray, kLongArray, offsets, device_zeros<int>("a.column_indices", kLongArray),
                     device_zeros<double>("a.values", kLongArray, Need::kAllRead)},
                    device_zeros<double>("x", kLongArray), device_zeros<double>("y", 1),
                    device_zeros<char>("workspace", workspace_bytes(16, kLongArray + 1)));
}

}  // namespace
}  // namespace warpup::harness
