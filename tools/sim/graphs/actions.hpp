// What each type of node does. These check their arguments as the matching call of the runtime would.
#pragma once

#include "sim/graphs/graph.hpp"
#include "sim/runtime/rectangle.hpp"

namespace warpup::sim {

NodeAction kernel_action(Runtime& state, const LaunchRequest& request);
// `request` has the attributes that the node already had.
NodeAction kernel_action(Runtime& state, const cudaKernelNodeParams& parameters, LaunchRequest request = {});
NodeAction library_action(Work work);

NodeAction checked_copy_action(const Rectangle& to, const Rectangle& from, cudaMemcpyKind kind);
NodeAction copy_action(Runtime& state, Rectangle to, Rectangle from, cudaMemcpyKind kind);
NodeAction copy_action(Runtime& state, const cudaMemcpy3DParms& parameters);
NodeAction checked_fill_action(Runtime& state, const Rectangle& to, unsigned value, unsigned value_bytes);
NodeAction fill_action(Runtime& state, const cudaMemsetParams& parameters);

NodeAction host_action(const cudaHostNodeParams& function);
NodeAction record_action(Runtime& state, cudaEvent_t event);
NodeAction wait_action(Runtime& state, cudaEvent_t event);
NodeAction child_action(Runtime& state, cudaGraph_t graph);

// Set while a call makes a node outside a capture.
inline thread_local bool is_making_node = false;

}  // namespace warpup::sim
