// Allocation nodes and free nodes. An allocation keeps its address from one launch to the next, and counts as
// freed whenever no launch has given it memory.
#pragma once

#include "sim/graphs/graph.hpp"

namespace warpup::sim {

// Sets the parameters' `dptr`.
NodeAction allocation_action(Runtime& state, cudaMemAllocNodeParams& parameters);
NodeAction release_action(Runtime& state, const Graph& graph, void* pointer);

bool is_graph_memory(const Buffer& buffer);

// Refuses a launch that would allocate or free a buffer twice.
void prepare_graph_memory(Runtime& state, const Executable& executable);

}  // namespace warpup::sim
