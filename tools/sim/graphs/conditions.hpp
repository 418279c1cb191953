// Conditional nodes. Which work follows one depends on a kernel, so the launch runs the work up to it.
#pragma once

#include "sim/graphs/graph.hpp"

namespace warpup::sim {

#if CUDART_VERSION >= 13000
// Sets the parameters' `phGraph_out`.
NodeAction conditional_action(Runtime& state, cudaConditionalNodeParams& parameters);
#endif

// Gives the conditions their values for a launch that begins after `start`.
void reset_conditions(Runtime& state, const Graph& graph, const Knowledge& start);

// The graph that the node runs once `after` has ended, or null.
const Graph* choose_body(Runtime& state, const NodeAction& node, const Knowledge& after);

}  // namespace warpup::sim
