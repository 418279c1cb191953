// Cases that every exercise needs, for the bugs that one plain call on a small input cannot show. Declare
// them at namespace scope. They run after all other cases, and only if those are right.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>

#include "harness/case.hpp"
#include "sim/control.hpp"

namespace warpup::harness {

using Check = std::function<void()>;

// Repeats check(small) and check(large), which each call run_answer() and check its results, in three ways:
// several times in one process, with the blocks in a scrambled order, and with no kernel run at all. Budgets
// do not count here. `large` should take several blocks of any likely size.
//
// `result` names an array of which the GPU has to compute every element, at any size. Leave it out where the
// host may do a share, as in the last steps of a reduction.
class Variations {
 public:
  template <class Parameter, class Result>
  Variations(Result (*check)(Parameter), std::decay_t<Parameter> small, std::decay_t<Parameter> large,
             const char* result = nullptr) noexcept {
    add([=] { check(small); }, [=] { check(large); }, result);
  }

 private:
  static void add(const Check& small, const Check& large, const char* result);
};

// What an `int n` allows, and the limit of the exercises that state one.
inline constexpr int kLargestInt = std::numeric_limits<int>::max();
inline constexpr int kLongArray = 1 << 30;
// A float rounds this down, so a grid whose size is computed in one is a block short.
inline constexpr int kBeyondFloat = (1 << 29) + 1;

// A case at a size that is too large to run, as a sampled launch (sim/exec/sample.hpp). That finds illegal
// launches, indices that overflow and grids that are too small, but checks no result. The body runs in the
// child, on the arrays below.
//
//   TEST_LARGEST_SIZE(largest, "2^31 - 1 elements") {
//     negate(device_zeros<float>("in", kLargestInt, Need::kAllRead), kLargestInt);
//   }
#define TEST_LARGEST_SIZE(name, label)                           \
  void name();                                                   \
  const ::warpup::harness::LargestSize name##_case(label, name); \
  void name()

class LargestSize {
 public:
  LargestSize(const char* label, void (*call)()) noexcept;
};

using sim::Need;

void* reserve_on_device(const char* name, std::uint64_t bytes, Need need);
void* reserve_on_host(std::uint64_t bytes, Need need);

// Arrays of zeros, of any length.
template <class T>
T* device_zeros(const char* name, std::uint64_t count, Need need = Need::kNothing) {
  return static_cast<T*>(reserve_on_device(name, count * sizeof(T), need));
}

// Here only kAllWritten has an effect.
template <class T>
T* host_zeros(std::uint64_t count, Need need = Need::kNothing) {
  return static_cast<T*>(reserve_on_host(count * sizeof(T), need));
}

// For a largest size at which a right answer may download a count and then skip a launch. If the answer
// downloads anything, the Needs are not checked.
void allow_steering_by_downloads();

// At a largest size, finds a capped grid even on an array that the test cannot name. It calls at half the
// size, and then at the whole. The work of every large kernel in a right answer has to grow with the size.
void call_at_growing_sizes(int size, const std::function<void(int)>& call);

// For the harness: makes GoogleTest's tests of all that have been declared.
void register_variations();

}  // namespace warpup::harness
