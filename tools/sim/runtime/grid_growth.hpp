// Finds a capped grid in a sampled run by comparing two sizes. That needs no knowledge of what the kernel
// has to cover, so it also works for an array that only the answer and a library see.
#pragma once

#include <map>
#include <vector>

#include "sim/runtime/runtime.hpp"

namespace warpup::sim {

class GridGrowth {
 public:
  // See Controls::begin_size.
  void begin_size() { sizes_.emplace_back(); }

  [[nodiscard]] bool has_begun() const { return !sizes_.empty(); }

  // Once it has begun, for a kernel whose threads each make a bounded number of accesses.
  void note_launch(const Kernel& kernel, const LaunchShape& shape);

  void check(Runtime& state);

 private:
  struct Launches {
    double threads = 0;  // in all of them
    LaunchShape last;
  };
  using Size = std::map<const Kernel*, Launches>;

  std::vector<Size> sizes_;
};

}  // namespace warpup::sim
