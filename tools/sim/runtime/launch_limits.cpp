#include "sim/runtime/launch_limits.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace warpup::sim {
namespace {

// CUDA 13 no longer tells a bad configuration from any other bad value.
constexpr cudaError_t kBadConfiguration =
    CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;

std::string shape_of(const Dim& extent) {
  if (extent[2] != 1) return text(extent[0], " x ", extent[1], " x ", extent[2]);
  return extent[1] != 1 ? text(extent[0], " x ", extent[1]) : text(extent[0]);
}

bool exceeds(const Dim& extent, std::span<const int, 3> limits) {
  return !std::ranges::equal(extent, limits,
                             [](std::uint32_t size, int limit) { return std::cmp_less_equal(size, limit); });
}

std::uint64_t most_threads_by_bounds(const Kernel& kernel, const Device& device) {
  const auto limit = static_cast<std::uint64_t>(device.properties.maxThreadsPerBlock);
  return kernel.syntax().max_threads == 0 ? limit : std::min(limit, kernel.syntax().max_threads);
}

[[noreturn]] void refuse_launch(Runtime& state, const Registry::Entry& entry, cudaError_t error,
                                const std::string& problem, const std::string& advice,
                                SiteId kernel = kNoSite) {
  Finding finding{
      .title = text("illegal launch of `", function_name(entry.name), '`'),
      .detail = text(problem, " The kernel did not run, and only cudaGetLastError() would say so."),
      .cause = advice};
  if (kernel != kNoSite) finding.locations.push_back(state.machine.places.of_site(kernel, "the kernel"));
  state.refuse(error, FindingKind::bad_launch, finding);
}

}  // namespace

std::uint64_t most_threads(const Kernel& kernel, const Device& device) {
  const auto warps = static_cast<std::uint64_t>(warps_that_fit(device, kernel.resources.registers));
  return std::min(most_threads_by_bounds(kernel, device), warps * kWarpSize);
}

std::uint64_t most_dynamic_shared_bytes(const Registry::Entry& entry, const Device& device) {
  const std::uint64_t limit = device.properties.sharedMemPerBlock;
  return entry.dynamic_shared_limit.value_or(limit - std::min(limit, entry.kernel->static_shared_bytes()));
}

int occupancy(const Registry::Entry& entry, const Device& device, std::uint64_t threads,
              std::uint64_t dynamic_shared_bytes) {
  const Kernel& kernel = *entry.kernel;
  if (threads > most_threads(kernel, device) ||
      dynamic_shared_bytes > most_dynamic_shared_bytes(entry, device))
    return 0;
  return blocks_per_multiprocessor(device, threads, kernel.static_shared_bytes() + dynamic_shared_bytes,
                                   kernel.resources.registers);
}

void check_shape(Runtime& state, const Registry::Entry& entry, const LaunchShape& shape,
                 bool is_cooperative) {
  const Device& device = state.devices.current();
  const cudaDeviceProp& limits = device.properties;
  const auto refuse = [&](cudaError_t error, const std::string& problem, const std::string& advice,
                          SiteId kernel = kNoSite) {
    refuse_launch(state, entry, error, problem, advice, kernel);
  };
  if (volume(shape.grid) == 0 || volume(shape.block) == 0) {
    refuse(kBadConfiguration,
           text("It asks for ", shape_of(shape.grid), " blocks of ", shape_of(shape.block), " threads."),
           "An empty launch is an error. Does the division round down, or is there no work at all?");
  }
  if (exceeds(shape.block, limits.maxThreadsDim) ||
      std::cmp_greater(volume(shape.block), limits.maxThreadsPerBlock)) {
    refuse(kBadConfiguration,
           text("It asks for blocks of ", shape_of(shape.block), " threads; the limit is ",
                limits.maxThreadsPerBlock, " in all, and ", limits.maxThreadsDim[2], " in z."),
           "More work takes more blocks, not larger ones. The order is <<<blocks, threads in each>>>.");
  }
  if (exceeds(shape.grid, limits.maxGridSize)) {
    const bool would_fit_in_x = std::cmp_less_equal(std::ranges::max(shape.grid), limits.maxGridSize[0]);
    refuse(kBadConfiguration,
           text("It asks for ", shape_of(shape.grid), " blocks; the limit is ", limits.maxGridSize[0],
                " in x, and ", limits.maxGridSize[1], " in y and z."),
           would_fit_in_x ? "Only the grid's x dimension allows that many blocks. Number the blocks in x, "
                            "whatever their shape."
                          : "Is the number of blocks negative, or does its computation overflow?");
  }
  if (const std::uint64_t most = most_threads_by_bounds(*entry.kernel, device); volume(shape.block) > most) {
    refuse(cudaErrorInvalidValue,
           text("It asks for blocks of ", shape_of(shape.block), " threads; its __launch_bounds__ allow ",
                most, '.'),
           "The launch and the kernel must agree on the largest block.");
  }
  if (const std::uint64_t most = most_threads(*entry.kernel, device); volume(shape.block) > most) {
    const std::uint32_t registers = entry.kernel->resources.registers;
    refuse(cudaErrorLaunchOutOfResources,
           text("It asks for blocks of ", shape_of(shape.block), " threads, and each thread needs ",
                registers, " registers. A block has ", limits.regsPerBlock,
                " registers, which is enough for ", most, " such threads."),
           "The block requests too many resources. Use smaller blocks, or keep fewer values in each thread. "
           "__launch_bounds__ makes the compiler fit the block, but spills the rest to local memory.",
           entry.kernel->entry().definition);
  }
  if (const std::uint64_t most = most_dynamic_shared_bytes(entry, device);
      shape.dynamic_shared_bytes > most) {
    refuse(cudaErrorInvalidValue,
           text("It asks for ", shape.dynamic_shared_bytes, " bytes of dynamic shared memory; the limit is ",
                most, '.'),
           "The third argument is what one block needs, not the whole grid.");
  }
  if (is_cooperative && volume(shape.grid) > shape.resident_blocks) {
    refuse(cudaErrorCooperativeLaunchTooLarge,
           text("It asks for ", volume(shape.grid), " blocks; ", shape.resident_blocks,
                " fit at once on this device, which has ", shape.multiprocessors, " SMs."),
           "All blocks of a cooperative launch must be resident together. GPUs differ in size, so "
           "compute the grid from the occupancy and the number of SMs.");
  }
}

std::uint64_t largest_cluster(const Registry::Entry& entry, const Device& device) {
  constexpr std::uint64_t kPortableSize = 8;
  if (device.properties.clusterLaunch == 0) return 1;
  return entry.allows_large_clusters ? 2 * kPortableSize : kPortableSize;
}

void choose_cluster(Runtime& state, const Registry::Entry& entry, std::optional<Dim> requested,
                    LaunchShape& shape) {
  const ptx::Function& kernel = entry.kernel->syntax();
  const auto refuse = [&](const std::string& problem, const std::string& advice) {
    refuse_launch(state, entry, cudaErrorInvalidClusterSize, problem, advice,
                  kernel.needs_cluster ? entry.kernel->entry().definition : kNoSite);
  };
  const bool is_declared = volume(kernel.cluster) != 0;
  if (!requested && !is_declared) {
    if (kernel.needs_cluster)
      refuse("It gives no size for its clusters.",
             "A kernel with an empty __cluster_dims__ gets one from cudaLaunchKernelEx.");
    return;
  }
  const Dim cluster = requested.value_or(kernel.cluster);
  const std::string asks = text("It asks for clusters of ", shape_of(cluster), " blocks");
  if (is_declared && cluster != kernel.cluster) {
    refuse(text(asks, "; its __cluster_dims__ are ", shape_of(kernel.cluster), '.'),
           "A size that the kernel declares cannot be changed at the launch.");
  }
  const std::uint64_t most = largest_cluster(entry, state.devices.current());
  if (volume(cluster) == 0 || volume(cluster) > most) {
    refuse(text(asks, "; a cluster has from 1 to ", most, '.'),
           most == 1
               ? "Clusters need compute capability 9.0: compile with -arch=sm_90."
               : "Set all three dimensions, with 1 for those that are not used. More than 8 blocks need "
                 "cudaFuncAttributeNonPortableClusterSizeAllowed.");
  }
  if (!std::ranges::equal(shape.grid, cluster,
                          [](std::uint32_t all, std::uint32_t one) { return all % one == 0; })) {
    refuse(text(asks, ", in a grid of ", shape_of(shape.grid), '.'),
           "The grid counts blocks, not clusters, and must be a multiple of the cluster in each dimension. "
           "Round it up.");
  }
  shape.cluster = cluster;
  shape.has_explicit_cluster = true;
}

}  // namespace warpup::sim
