#include "sim/graphs/graph_memory.hpp"

#include "sim/checks/wording.hpp"
#include "sim/runtime/allocations.hpp"

namespace warpup::sim {
namespace {

struct GraphMemory {
  std::map<const void*, Buffer*> buffers;
  std::map<int, Watermark> reserved;  // by device

  [[nodiscard]] std::uint64_t needed_on(int device) const {
    std::uint64_t bytes = 0;
    for (const auto& [pointer, buffer] : buffers)
      bytes += buffer->device == device && !buffer->is_freed() ? buffer->size : 0;
    return in_pool_chunks(bytes);
  }
};

GraphMemory& graph_memory() {
  static auto* const memory = new GraphMemory;
  return *memory;
}

bool frees(const Node& node, const void* pointer) {
  const auto* freed = std::get_if<void*>(&node.action.parameters);
  return freed != nullptr && *freed == pointer;
}

Watermark& reserved_on(Runtime& state, int device) {
  state.devices.check(device);
  return graph_memory().reserved[device];
}

bool is_peak(cudaGraphMemAttributeType attribute) {
  return attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh;
}

}  // namespace

NodeAction allocation_action(Runtime& state, cudaMemAllocNodeParams& parameters) {
  require(parameters.bytesize != 0 && parameters.poolProps.allocType == cudaMemAllocationTypePinned &&
          parameters.poolProps.location.type == cudaMemLocationTypeDevice);
  state.devices.check(parameters.poolProps.location.id);
  allocate(state, &parameters.dptr, parameters.bytesize, Memory::device);
  Buffer& buffer = *state.machine.memory.find(std::bit_cast<std::uint64_t>(parameters.dptr));
  graph_memory().buffers[parameters.dptr] = &buffer;
  release(state, buffer);
  buffer.device = parameters.poolProps.location.id;
  const auto issue = [&buffer](Runtime& same, StreamId stream) {
    same.memory.allocate_again(buffer);
    Watermark& reserved = graph_memory().reserved[buffer.device];
    reserved.set(std::max(reserved.now, graph_memory().needed_on(buffer.device)));
    enqueue_allocation(same, stream, buffer);
  };
  return {.type = cudaGraphNodeTypeMemAlloc, .parameters = parameters, .issue = issue};
}

NodeAction release_action(Runtime& state, const Graph& graph, void* pointer) {
  const auto found = graph_memory().buffers.find(pointer);
  if (found == graph_memory().buffers.end()) {
    state.refuse(cudaErrorInvalidValue, FindingKind::bad_free,
                 {.title = text(api_call.name, " would make a graph free memory that no graph allocated"),
                  .detail = "A graph can free only what an allocation node gave.",
                  .cause = "Free it outside the graph, or allocate it inside: cudaMallocAsync during the "
                           "capture becomes an allocation node."});
  }
  Buffer& buffer = *found->second;
  if (std::ranges::any_of(graph.nodes, [&](const auto& entry) { return frees(entry.second, pointer); })) {
    state.refuse(cudaErrorInvalidValue, FindingKind::use_after_free,
                 {.title = text("double free of ", buffer_name(buffer)),
                  .detail = "The graph already has a node that frees it.",
                  .cause = "Free each allocation once, after its last use.",
                  .locations = {state.machine.places.of_call(buffer.allocated, kAllocatedRole)}});
  }
  const auto issue = [pointer](Runtime& same, StreamId stream) {
    enqueue_release(same, stream, buffer_to_free(same, pointer, false));
  };
  return {.type = cudaGraphNodeTypeMemFree, .parameters = pointer, .issue = issue};
}

bool is_graph_memory(const Buffer& buffer) {
  return graph_memory().buffers.contains(std::bit_cast<const void*>(buffer.address));
}

void prepare_graph_memory(Runtime& state, const Executable& executable) {
  for (const auto& [id, node] : executable.graph.nodes) {
    const auto* allocation = std::get_if<cudaMemAllocNodeParams>(&node.action.parameters);
    if (allocation == nullptr) continue;
    Buffer& buffer = *graph_memory().buffers.at(allocation->dptr);
    if (buffer.is_freed()) continue;
    if ((executable.flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) == 0) {
      state.refuse(
          cudaErrorInvalidValue, FindingKind::bad_call,
          {.title = text("a graph is launched again before ", buffer_name(buffer), " has been freed"),
           .detail = "Each launch allocates it at the same address, so this launch failed.",
           .cause =
               "Free it in the graph, with cudaFreeAsync during the capture, or between the launches. Or "
               "instantiate the graph with cudaGraphInstantiateFlagAutoFreeOnLaunch."},
          &buffer);
    }
    state.streams.run_now(state.streams.order.everything());
    release(state, buffer);
  }
}

extern "C" {

cudaError_t cudaDeviceGraphMemTrim(int device) {
  return api("cudaDeviceGraphMemTrim",
             [&](Runtime& state) { reserved_on(state, device).set(graph_memory().needed_on(device)); });
}

// Memory counts as used by a graph until it is trimmed.
cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* value) {
  return api("cudaDeviceGetGraphMemAttribute", [&](Runtime& state) {
    const Watermark& reserved = reserved_on(state, device);
    pointee(static_cast<std::uint64_t*>(value)) = is_peak(attribute) ? reserved.peak : reserved.now;
  });
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* value) {
  return api("cudaDeviceSetGraphMemAttribute", [&](Runtime& state) {
    require(is_peak(attribute) && pointee(static_cast<std::uint64_t*>(value)) == 0);
    reserved_on(state, device).reset_peak();
  });
}
}

}  // namespace warpup::sim
