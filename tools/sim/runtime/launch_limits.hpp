// Which launches a device accepts.
#pragma once

#include "sim/exec/grid.hpp"
#include "sim/runtime/runtime.hpp"

namespace warpup::sim {

std::uint64_t most_threads(const Kernel& kernel, const Device& device);
std::uint64_t most_dynamic_shared_bytes(const Registry::Entry& entry, const Device& device);

// Blocks on one multiprocessor at once.
int occupancy(const Registry::Entry& entry, const Device& device, std::uint64_t threads,
              std::uint64_t dynamic_shared_bytes);

// Reports a finding and throws ApiError if the current device would refuse the launch.
void check_shape(Runtime& state, const Registry::Entry& entry, const LaunchShape& shape, bool is_cooperative);

// The most blocks in one cluster.
std::uint64_t largest_cluster(const Registry::Entry& entry, const Device& device);

// Gives the shape the cluster that the launch or the kernel asks for, or refuses the launch likewise.
void choose_cluster(Runtime& state, const Registry::Entry& entry, std::optional<Dim> requested,
                    LaunchShape& shape);

}  // namespace warpup::sim
