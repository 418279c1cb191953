#pragma once

#include "sim/graphs/graph.hpp"

namespace warpup::sim {

// Issues each node as work that waits for its dependencies and for nothing else in the graph. Branches go
// into streams that the program never sees, so the checks of streams and the schedule apply as they are.
void launch_graph(Runtime& state, Executable& executable, StreamId stream);

}  // namespace warpup::sim
