#include "sim/graphs/node_calls.hpp"

namespace warpup::sim {
namespace {

NodeAction make_action(Runtime& state, const MakeAction& make) {
  is_making_node = true;
  try {
    NodeAction action = make(state);
    is_making_node = false;
    return action;
  } catch (const ApiError&) {
    is_making_node = false;
    throw;
  }
}

}  // namespace

Node& NodeRef::find(Runtime& state, cudaGraphNodeType type) const {
  Node& node =
      executable ? Graphs::all().node_in(state, *executable, handle) : Graphs::all().node(state, handle);
  if (node.action.type == type) return node;
  state.refuse(cudaErrorInvalidValue, FindingKind::bad_call,
               {.title = text(api_call.name, " got a node of another type"),
                .detail = text("The node is from ", node.action.name, '.'),
                .cause = "Ask cudaGraphNodeGetType which of a graph's nodes is the one to change.",
                .locations = {state.machine.places.of_call(node.action.call, "added to the graph")}});
}

cudaError_t add_node(const char* name, const NewNode& node, const MakeAction& make) {
  return api(name, [&](Runtime& state) {
    try {
      Graph& graph = *Graphs::all().graph(state, node.graph);
      cudaGraphNode_t& handle = pointee(node.handle);
      Nodes dependencies = dependencies_in(state, graph, node.dependencies, node.count);
      handle = Graphs::all().add(graph, std::move(dependencies), make_action(state, make));
    } catch (const ApiError&) {
      Graphs::all().has_failed |= !state.log.findings().empty();
      throw;
    }
  });
}

cudaError_t set_node(const char* name, const NodeRef& node, const MakeAction& make) {
  return api(name, [&](Runtime& state) {
    NodeAction action = make_action(state, make);
    node.find(state, action.type).action = std::move(action);
  });
}

}  // namespace warpup::sim
