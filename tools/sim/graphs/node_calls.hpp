// The frames of the calls that add a node, and that set or get its parameters.
#pragma once

#include "sim/graphs/actions.hpp"

namespace warpup::sim {

using MakeAction = std::function<NodeAction(Runtime&)>;

// The first four arguments of each cudaGraphAdd...Node.
struct NewNode {
  cudaGraphNode_t* handle;
  cudaGraph_t graph;
  const cudaGraphNode_t* dependencies;
  std::size_t count;
};

// A node of a graph, or its copy in an executable graph.
struct NodeRef {
  cudaGraphNode_t handle;
  std::optional<cudaGraphExec_t> executable;

  // A node of another type is a finding and an ApiError.
  Node& find(Runtime& state, cudaGraphNodeType type) const;
};

cudaError_t add_node(const char* name, const NewNode& node, const MakeAction& make);
cudaError_t set_node(const char* name, const NodeRef& node, const MakeAction& make);

template <class T>
const T& parameters_of(const Node& node) {
  const T* parameters = std::get_if<T>(&node.action.parameters);
  if (parameters == nullptr)
    throw Unsupported(
        text("the simulator does not support ", api_call.name, " on the node of a library call"));
  return *parameters;
}

template <class T>
cudaError_t get_node(const char* name, cudaGraphNode_t node, cudaGraphNodeType type, T* parameters) {
  return api(
      name, [&](Runtime& state) { pointee(parameters) = parameters_of<T>(NodeRef{node}.find(state, type)); });
}

}  // namespace warpup::sim
