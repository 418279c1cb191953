// A timing loop launches one kernel on the same data hundreds of times. Once such a launch has left all of
// memory as it was, the next from the same state would do just the same, and need not run.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "sim/exec/grid.hpp"
#include "sim/runtime/runtime.hpp"

namespace warpup::sim {

// Calls `run` and returns its record, or returns the record of an equal launch before it.
Launch run_unless_repeated(Runtime& state, const Kernel& kernel, const LaunchShape& shape,
                           const std::vector<std::vector<std::uint8_t>>& arguments,
                           const std::function<Launch()>& run);

}  // namespace warpup::sim
