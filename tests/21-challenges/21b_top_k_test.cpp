#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <ostream>

#include "challenges.hpp"

namespace warpup::harness {
namespace {

const Function<void(const float*, int, int, int*, void*)> top_k(
    "void top_k(const float* scores, int n, int k, int* indices, void* workspace)");

float as_drawn(float random, int /*i*/) { return random; }

struct Scores {
  int n;
  int k;
  const char* name = "random scores";
  float (*score)(float random, int i) = as_drawn;
};

std::ostream& operator<<(std::ostream& out, const Scores& scores) {
  return out << "n = " << scores.n << ", k = " << scores.k << ", " << scores.name;
}

std::vector<float> draw(const Scores& scores) {
  std::vector<float> drawn = random_floats(scores.n);
  for (int i = 0; i < scores.n; ++i) drawn[i] = scores.score(drawn[i], i);
  return drawn;
}

// Returns which positions were chosen, or nothing if they are not k different ones.
std::vector<bool> positions_in(const Array<int>& indices, int n) {
  std::vector<bool> chosen(n);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const int index = indices.values()[i];
    if (is_poison(std::as_bytes(indices.values().subspan(i, 1)))) {
      expect_result(false, text("indices[", i, "] was never written"), "",
                    "Fewer than k scores were chosen. The k-th largest belongs to the result too, and other "
                    "scores may be equal to it. Does every pass reach the last score?");
      return {};
    }
    if (index < 0 || index >= n) {
      expect_result(false, text("indices[", i, "] is ", index, ", which is not a position in `scores`"), "",
                    "Was padding chosen? It has to lose against every score, even against minus infinity.");
      return {};
    }
    if (chosen[index]) {
      expect_result(false, text("position ", index, " is chosen twice"), "",
                    "Equal scores have different positions. Carry each position along with its score.");
      return {};
    }
    chosen[index] = true;
  }
  return chosen;
}

const char* why_left_out(float left_out, float chosen, bool is_in_unseen_tail) {
  if (is_in_unseen_tail) {
    return "No position that far along was chosen. Does every pass reach the last score? A grid whose size "
           "is capped needs a grid-stride loop.";
  }
  if (left_out == 0 && std::signbit(left_out)) {
    return "That is -0. Its sign bit is set, but it compares equal to 0. To make a key from a float's bits, "
           "test the sign bit, and do not compare the float with 0.";
  }
  if (chosen < 0 && std::abs(chosen) >= std::abs(left_out)) {
    return "The negative score has the larger magnitude. A float's bits are a sign and a magnitude, so as "
           "integers, negative floats are in reverse order.";
  }
  if (std::abs(left_out - chosen) < 1e-2 * std::abs(left_out)) {
    return "The two are close. Do all 32 bits of a score count, and can a tie take the place of a larger "
           "score?";
  }
  return "Is every score looked at? All k of the largest may lie in one tile, or belong to one thread.";
}

void expect_largest(std::span<const float> scores, const Array<int>& indices) {
  const std::vector<bool> chosen = positions_in(indices, static_cast<int>(scores.size()));
  if (chosen.empty() || indices.size() == 0) return;
  const int worst = std::ranges::min(indices.values(), {}, [&](int index) { return scores[index]; });
  const std::size_t last = std::ranges::max(indices.values());
  for (std::size_t i = 0; i < scores.size(); ++i) {
    if (chosen[i] || scores[i] <= scores[worst]) continue;
    expect_result(false, "a larger score was left out",
                  text("scores[", worst, "] is ", detail::show(scores[worst]), " and was chosen, but scores[",
                       i, "] is ", detail::show(scores[i]), " and was not."),
                  why_left_out(scores[i], scores[worst], i > last && i >= 4096));
    return;
  }
}

void check_scores(const Scores& one) {
  describe_case(text(one), 4ULL * one.n);  // a search may take several passes
  if (one.k == 0 || one.k == one.n) mark_trivial();
  const auto scores = device_input("scores", draw(one));
  const auto indices = device_output<int>("indices", one.k);
  const auto workspace = workspace_of(workspace_bytes(16, one.n));

  const auto run = run_answer({.extra_elements = kFixedCost},
                              [&] { top_k(scores, one.n, one.k, indices, workspace.data()); });

  expect_largest(scores.given(), indices);
  const std::uint64_t bytes = sizeof(float) * one.n;
  const bool has_budgets = one.n >= 200'000 && one.n <= 300'000;
  if (one.k > 0 && one.k < one.n) expect_own_work(run, bytes, has_budgets);
  if (!has_budgets) return;
  expect_traffic(
      run, bytes,
      {.reads = 16,
       .writes = 3,
       .most_by_one_thread = 15'000,
       .cause = "Nearly all scores lose, and need not be sorted or moved. Take few passes, and drop "
                "most of the remaining scores in each.",
       .technique = "radix select, or a tournament of tiles"});
}

class TopK : public testing::TestWithParam<Scores> {};

TEST_P(TopK, FindsTheLargest) { check_scores(GetParam()); }

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// Of 101 scores, 11 are positive, 20 are 0 and 20 are -0.
float with_zeros(float random, int i) {
  const float magnitude = 1 + std::abs(random);
  return std::array{magnitude, 0.0F, -0.0F, 0.0F, -0.0F, -magnitude}[std::min(i % 10, 5)];
}

float half_lowest(float random, int i) { return i % 2 == 0 ? random : -kInfinity; }

constexpr auto kScores = std::to_array<Scores>({
    {0, 0},
    {1, 1},
    {9, 0},
    {10, 3},
    {5, 5, "scores of which half are minus infinity", half_lowest},
    {33, 5, "negative scores", [](float random, int) { return -1 - (100 * std::abs(random)); }},
    {100, 30, "many equal scores", [](float random, int) { return std::round(3 * random); }},
    {101, 41, "scores that include 0 and -0", with_zeros},
    {257, 200, "mostly infinite scores",
     [](float random, int i) { return i % 5 == 0 ? random : std::copysign(kInfinity, random); }},
    {300, 290, "scores of which half are minus infinity", half_lowest},
    {1024, 1024},
    {2500, 1024, "scores that are nearly all minus infinity",
     [](float random, int i) { return i % 9 == 0 ? random : -kInfinity; }},
    {4097, 1},
    {5000, 777, "scores that differ only in their last bits",
     [](float random, int) { return 1 + (std::abs(random) / 2048); }},
    {9001, 1024, "rising scores", [](float, int i) { return static_cast<float>(i - 8500); }},
    {20'001, 70, "every 256th score is large",
     [](float random, int i) { return random + (i % 256 == 7 ? 9.0F : 0); }},
    {30'001, 50},
    {70'001, 1000, "scores that are all equal", [](float, int) { return 0.5F; }},
    {270'001, 100},
    {1'100'001, 8, "scores whose largest are near the end",  // beyond 4,096 blocks of 256 threads
     [](float random, int i) { return random + (i >= 1'099'000 ? 2.0F : 0); }},
});

INSTANTIATE_TEST_SUITE_P(Sizes, TopK, testing::ValuesIn(kScores));

TEST(TopKFailure, Throws) {
  SIMULATOR_ONLY();
  const auto scores = device_input("scores", random_floats(100));
  const auto indices = device_output<int>("indices", 7);
  const auto workspace = workspace_of(workspace_bytes(16, scores.size()));
  expect_reports_failures([&] { top_k(scores, 100, 7, indices, workspace.data()); });
}

const Variations variations(check_scores, {33, 5}, {20'001, 300});

TEST_LARGEST_SIZE(largest, "2^30 scores") {
  top_k(device_zeros<float>("scores", kLongArray, Need::kAllRead), kLongArray, 1024,
        device_zeros<int>("indices", 1024), device_zeros<char>("workspace", workspace_bytes(16, kLongArray)));
}

}  // namespace
}  // namespace warpup::harness
