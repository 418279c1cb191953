// The runtime API: launches, and questions about kernels.
#include <span>

#include "sim/runtime/launch.hpp"
#include "sim/runtime/launch_limits.hpp"

using namespace warpup::sim;

namespace {

std::optional<Dim> cluster_in(const cudaLaunchConfig_t& config) {
  for (const cudaLaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) {
    const auto& extent = attribute.val.clusterDim;
    if (attribute.id == cudaLaunchAttributeClusterDimension && (extent.x | extent.y | extent.z) != 0)
      return Dim{extent.x, extent.y, extent.z};
  }
  return std::nullopt;
}

// The size that a question about occupancy is for; 0 if neither it nor the kernel gives one.
std::uint64_t cluster_size(const Registry::Entry& entry, const Device& device,
                           const cudaLaunchConfig_t& config) {
  const Dim& declared = entry.kernel->syntax().cluster;
  const Dim cluster = cluster_in(config).value_or(declared);
  require((volume(declared) == 0 || cluster == declared) && volume(cluster) <= largest_cluster(entry, device),
          cudaErrorInvalidClusterSize);
  return volume(cluster);
}

// Of a launch with clusters, on the whole device at once.
std::uint64_t resident_blocks(const Registry::Entry& entry, const Device& device,
                              const cudaLaunchConfig_t& config) {
  constexpr int kMostOnMultiprocessor = 8;
  const std::uint64_t threads = volume({config.blockDim.x, config.blockDim.y, config.blockDim.z});
  require(threads > 0);
  const int fitting =
      std::min(occupancy(entry, device, threads, config.dynamicSmemBytes), kMostOnMultiprocessor);
  return static_cast<std::uint64_t>(fitting) *
         static_cast<std::uint64_t>(device.properties.multiProcessorCount);
}

}  // namespace

extern "C" {

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
  return api("cudaLaunchKernel", [&](Runtime& state) {
    launch(state, {kernel, grid, block, arguments, shared_bytes, stream, false});
  });
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        std::size_t shared_bytes, cudaStream_t stream) {
  return api("cudaLaunchCooperativeKernel", [&](Runtime& state) {
    launch(state, {kernel, grid, block, arguments, shared_bytes, stream, true});
  });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel, void** arguments) {
  return api("cudaLaunchKernel", [&](Runtime& state) {
    LaunchRequest request{kernel,    config->gridDim,          config->blockDim,
                          arguments, config->dynamicSmemBytes, config->stream,
                          false};
    for (const cudaLaunchAttribute& attribute : std::span(config->attrs, config->numAttrs)) {
      if (attribute.id == cudaLaunchAttributeCooperative) {
        request.is_cooperative = attribute.val.cooperative != 0;
      } else if (attribute.id == cudaLaunchAttributeClusterDimension) {
        request.cluster = cluster_in(*config);
      } else if (attribute.id != cudaLaunchAttributeProgrammaticStreamSerialization &&
                 attribute.id != cudaLaunchAttributeIgnore &&
                 attribute.id != cudaLaunchAttributeClusterSchedulingPolicyPreference &&
                 attribute.id != cudaLaunchAttributePriority) {
        throw Unsupported(
            text("the simulator does not support launch attribute ", attribute.id, " of cudaLaunchKernelEx"));
      }
    }
    launch(state, request);
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  return api("cudaFuncGetAttributes", [&](Runtime& state) {
    const Registry::Entry& entry = kernel_for(state, kernel);
    const Device& device = state.devices.current();
    pointee(attributes) = {};
    attributes->sharedSizeBytes = entry.kernel->static_shared_bytes();
    attributes->localSizeBytes = entry.kernel->resources.stack_bytes;
    attributes->numRegs = static_cast<int>(entry.kernel->resources.registers);
    attributes->maxThreadsPerBlock = static_cast<int>(most_threads(*entry.kernel, device));
    attributes->maxDynamicSharedSizeBytes = static_cast<int>(most_dynamic_shared_bytes(entry, device));
    attributes->ptxVersion = entry.kernel->architecture;
    attributes->binaryVersion = (device.properties.major * 10) + device.properties.minor;
    attributes->preferredShmemCarveout = -1;
    const ptx::Function& syntax = entry.kernel->syntax();
    attributes->clusterDimMustBeSet = syntax.needs_cluster ? 1 : 0;
    attributes->requiredClusterWidth = static_cast<int>(syntax.cluster[0]);
    attributes->requiredClusterHeight = static_cast<int>(syntax.cluster[1]);
    attributes->requiredClusterDepth = static_cast<int>(syntax.cluster[2]);
    attributes->nonPortableClusterSizeAllowed = entry.allows_large_clusters ? 1 : 0;
  });
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  return api("cudaFuncSetAttribute", [&](Runtime& state) {
    Registry::Entry& entry = kernel_for(state, kernel);
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout ||
        attribute == cudaFuncAttributeClusterSchedulingPolicyPreference)
      return;
    if (attribute == cudaFuncAttributeNonPortableClusterSizeAllowed) {
      entry.allows_large_clusters = value != 0;
      return;
    }
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) {
      throw Unsupported(
          text("the simulator does not support attribute ", attribute, " of cudaFuncSetAttribute"));
    }
    const auto bytes = static_cast<std::uint64_t>(value);
    require(value >= 0 && bytes + entry.kernel->static_shared_bytes() <=
                              state.devices.current().properties.sharedMemPerBlockOptin);
    entry.dynamic_shared_limit = bytes;
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache /*preference*/) {
  return api("cudaFuncSetCacheConfig", [&](Runtime& state) { kernel_for(state, kernel); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel,
                                                                   int threads, std::size_t shared_bytes,
                                                                   unsigned /*flags*/) {
  return api("cudaOccupancyMaxActiveBlocksPerMultiprocessor", [&](Runtime& state) {
    require(threads > 0);
    pointee(blocks) = occupancy(kernel_for(state, kernel), state.devices.current(),
                                static_cast<std::uint64_t>(threads), shared_bytes);
  });
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* size, const void* kernel,
                                                 const cudaLaunchConfig_t* config) {
  return api("cudaOccupancyMaxPotentialClusterSize", [&](Runtime& state) {
    const Registry::Entry& entry = kernel_for(state, kernel);
    const Device& device = state.devices.current();
    cluster_size(entry, device, pointee(config));
    pointee(size) =
        static_cast<int>(std::min(largest_cluster(entry, device), resident_blocks(entry, device, *config)));
  });
}

// An upper bound: on a GPU, a cluster also has to fit into one group of multiprocessors.
cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* kernel,
                                           const cudaLaunchConfig_t* config) {
  return api("cudaOccupancyMaxActiveClusters", [&](Runtime& state) {
    const Registry::Entry& entry = kernel_for(state, kernel);
    const Device& device = state.devices.current();
    const std::uint64_t size = cluster_size(entry, device, pointee(config));
    pointee(clusters) = size == 0 ? 0 : static_cast<int>(resident_blocks(entry, device, *config) / size);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int threads,
                                                          std::size_t shared_bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, threads, shared_bytes,
                                                                cudaOccupancyDefault);
}
}
