// What the tests of the two compactions share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <limits>
#include <numeric>
#include <ostream>
#include <utility>
#include <vector>

#include "harness/harness.hpp"
#include "scans.hpp"

namespace warpup::harness {

inline constexpr int kLargest = std::numeric_limits<int>::max();

struct Filter {
  int n = 0;
  int threshold = 0;
  int magnitude = 9;  // the largest distance from `centre`: so small that some elements equal the threshold
  int centre = 0;

  [[nodiscard]] bool is_trivial() const { return n <= 1 || threshold >= centre + magnitude; }
};

inline std::ostream& operator<<(std::ostream& out, const Filter& filter) {
  return out << "n = " << filter.n << ", threshold = " << filter.threshold
             << (filter.centre == 0 ? ""
                                    : ", and elements so close to it that a float cannot tell them apart");
}

inline constexpr Filter kCloseToThreshold{300, 1 << 30, 9, 1 << 30};

using Compaction = Function<void(const int*, int, int, int*, int*, void*)>;

inline void expect_kept(const Array<int>& in, const std::vector<int>& kept, const Array<int>& out,
                        const Array<int>& count) {
  const std::vector<int> front(out.values().begin(), out.values().begin() + std::ssize(kept));
  const auto sorted = [](std::vector<int> values) {
    std::ranges::sort(values);
    return values;
  };
  if (front != kept && sorted(front) == sorted(kept)) {
    expect_result(false, "the right elements were kept, but not in their order", "",
                  "An atomic gives out positions in the order in which threads run, and CUDA promises no "
                  "order. An element's position is the number of kept elements to its left.");
    return;
  }
  if (!kept.empty() && front != kept && std::ranges::equal(kept, out.values().subspan(1, kept.size()))) {
    expect_result(false, "each kept element is one place too far to the right", "",
                  "An inclusive scan counts the element itself. How many kept elements come before it?");
    return;
  }
  if (front == kept && !kept.empty() && std::cmp_less(count.values().front(), kept.size()) &&
      count.values().front() >= 0) {
    expect_result(false, text("*count is ", count.values().front(), ", but should be ", kept.size()),
                  "All the kept elements are in their places.",
                  "The count is the last element's position, plus 1 if it is kept. If blocks take their "
                  "tiles from a counter, that element need not belong to the last blockIdx.x.");
    return;
  }
  const Origin origin{.inputs = [&](std::size_t) { return Slices{slice(in, 0, in.size())}; }};
  if (!expect_equal("*count", count.values().front(), static_cast<int>(kept.size()), origin)) return;
  if (!expect_equal("out", front, kept, origin)) return;
  expect_result(std::ranges::equal(out.values().subspan(kept.size()), out.given().subspan(kept.size())),
                text("`out` was written beyond the ", kept.size(), " kept elements"), "",
                "Only a thread that keeps its element has a place to write to.");
}

inline Run run_filter(const Compaction& keep_above, std::size_t workspace_bytes, Filter filter,
                      const Setting& setting = {}) {
  const auto in = device_input(
      "in", random_ints(filter.n, filter.centre - filter.magnitude, filter.centre + filter.magnitude));
  const auto out = device_output<int>("out", filter.n + 1);  // so that a shift by one can be explained
  const auto count = device_output<int>("count", 1);
  const auto workspace = workspace_of(workspace_bytes);

  const Run run =
      run_answer(setting, [&] { keep_above(in, filter.n, filter.threshold, out, count, workspace.data()); });

  std::vector<int> kept;
  std::ranges::copy_if(in.given(), std::back_inserter(kept), [&](int x) { return x > filter.threshold; });
  const std::vector<sim::Location> reordered = reordered_in(run);
  const bool is_right = std::cmp_equal(count.values().front(), kept.size()) &&
                        std::ranges::equal(kept, out.values().first(kept.size()));
  if (expect_result(is_right || reordered.empty(), "kept elements are missing or in the wrong places", "",
                    kReordered, reordered)) {
    expect_kept(in, kept, out, count);
  }
  // No counter tells a compaction from the scan that it is built on.
  std::vector<unsigned> sums(in.given().begin(), in.given().end());
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  const auto as_unsigned = [](int x) { return static_cast<unsigned>(x); };
  skips_technique_if(filter.n >= 256 &&
                     std::ranges::equal(sums, out.values().first(filter.n), {}, {}, as_unsigned));
  return run;
}

}  // namespace warpup::harness
