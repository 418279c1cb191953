// The runtime API: memcpy nodes and memset nodes.
#include "sim/graphs/node_calls.hpp"
#include "sim/runtime/copy.hpp"

using namespace warpup::sim;

namespace {

MakeAction copy_of_box(const cudaMemcpy3DParms* parameters) {
  return [=](Runtime& state) { return copy_action(state, pointee(parameters)); };
}

MakeAction copy_of_bytes(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return [=](Runtime& state) {
    return copy_action(state, Rectangle::at(to, bytes), Rectangle::at(from, bytes), kind);
  };
}

MakeAction copy_to_symbol(const void* symbol, const void* from, std::size_t bytes, std::size_t offset,
                          cudaMemcpyKind kind) {
  return [=](Runtime& state) {
    return copy_action(state, part_of(state, symbol, offset, bytes), Rectangle::at(from, bytes), kind);
  };
}

MakeAction copy_from_symbol(void* to, const void* symbol, std::size_t bytes, std::size_t offset,
                            cudaMemcpyKind kind) {
  return [=](Runtime& state) {
    return copy_action(state, Rectangle::at(to, bytes), part_of(state, symbol, offset, bytes), kind);
  };
}

MakeAction fill_with(const cudaMemsetParams* parameters) {
  return [=](Runtime& state) { return fill_action(state, pointee(parameters)); };
}

}  // namespace

extern "C" {

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* dependencies, std::size_t count,
                                   const cudaMemcpy3DParms* parameters) {
  return add_node("cudaGraphAddMemcpyNode", {node, graph, dependencies, count}, copy_of_box(parameters));
}
cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* parameters) {
  return set_node("cudaGraphMemcpyNodeSetParams", {node}, copy_of_box(parameters));
}
cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* parameters) {
  return set_node("cudaGraphExecMemcpyNodeSetParams", {node, executable}, copy_of_box(parameters));
}
cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* parameters) {
  return get_node("cudaGraphMemcpyNodeGetParams", node, cudaGraphNodeTypeMemcpy, parameters);
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* dependencies, std::size_t count, void* to,
                                     const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return add_node("cudaGraphAddMemcpyNode1D", {node, graph, dependencies, count},
                  copy_of_bytes(to, from, bytes, kind));
}
cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from,
                                           std::size_t bytes, cudaMemcpyKind kind) {
  return set_node("cudaGraphMemcpyNodeSetParams1D", {node}, copy_of_bytes(to, from, bytes, kind));
}
cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node, void* to,
                                               const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return set_node("cudaGraphExecMemcpyNodeSetParams1D", {node, executable},
                  copy_of_bytes(to, from, bytes, kind));
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                           const cudaGraphNode_t* dependencies, std::size_t count,
                                           const void* symbol, const void* from, std::size_t bytes,
                                           std::size_t offset, cudaMemcpyKind kind) {
  return add_node("cudaGraphAddMemcpyNodeToSymbol", {node, graph, dependencies, count},
                  copy_to_symbol(symbol, from, bytes, offset, kind));
}
cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const void* symbol, const void* from,
                                                 std::size_t bytes, std::size_t offset, cudaMemcpyKind kind) {
  return set_node("cudaGraphMemcpyNodeSetParamsToSymbol", {node},
                  copy_to_symbol(symbol, from, bytes, offset, kind));
}
cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                     const void* symbol, const void* from, std::size_t bytes,
                                                     std::size_t offset, cudaMemcpyKind kind) {
  return set_node("cudaGraphExecMemcpyNodeSetParamsToSymbol", {node, executable},
                  copy_to_symbol(symbol, from, bytes, offset, kind));
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                             const cudaGraphNode_t* dependencies, std::size_t count, void* to,
                                             const void* symbol, std::size_t bytes, std::size_t offset,
                                             cudaMemcpyKind kind) {
  return add_node("cudaGraphAddMemcpyNodeFromSymbol", {node, graph, dependencies, count},
                  copy_from_symbol(to, symbol, bytes, offset, kind));
}
cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void* to, const void* symbol,
                                                   std::size_t bytes, std::size_t offset,
                                                   cudaMemcpyKind kind) {
  return set_node("cudaGraphMemcpyNodeSetParamsFromSymbol", {node},
                  copy_from_symbol(to, symbol, bytes, offset, kind));
}
cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                       void* to, const void* symbol, std::size_t bytes,
                                                       std::size_t offset, cudaMemcpyKind kind) {
  return set_node("cudaGraphExecMemcpyNodeSetParamsFromSymbol", {node, executable},
                  copy_from_symbol(to, symbol, bytes, offset, kind));
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* dependencies, std::size_t count,
                                   const cudaMemsetParams* parameters) {
  return add_node("cudaGraphAddMemsetNode", {node, graph, dependencies, count}, fill_with(parameters));
}
cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* parameters) {
  return set_node("cudaGraphMemsetNodeSetParams", {node}, fill_with(parameters));
}
cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemsetParams* parameters) {
  return set_node("cudaGraphExecMemsetNodeSetParams", {node, executable}, fill_with(parameters));
}
cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* parameters) {
  return get_node("cudaGraphMemsetNodeGetParams", node, cudaGraphNodeTypeMemset, parameters);
}
}
