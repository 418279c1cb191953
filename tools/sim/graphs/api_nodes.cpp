// The runtime API: all nodes but copies and fills.
#include "sim/graphs/conditions.hpp"
#include "sim/graphs/graph_memory.hpp"
#include "sim/graphs/node_calls.hpp"

using namespace warpup::sim;

namespace {

const LaunchRequest& request_of(const Node& node) {
  return parameters_of<std::shared_ptr<KernelNode>>(node)->request;
}

// New parameters leave the node's attributes as they are.
MakeAction new_launch(const NodeRef& node, const cudaKernelNodeParams* parameters) {
  return [=](Runtime& state) {
    return kernel_action(state, pointee(parameters), request_of(node.find(state, cudaGraphNodeTypeKernel)));
  };
}

MakeAction call_of(const cudaHostNodeParams* function) {
  return [=](Runtime& /*state*/) { return host_action(pointee(function)); };
}

MakeAction record_of(cudaEvent_t event) {
  return [=](Runtime& state) { return record_action(state, event); };
}

MakeAction wait_for(cudaEvent_t event) {
  return [=](Runtime& state) { return wait_action(state, event); };
}

#if CUDART_VERSION >= 13000
NodeAction any_action(Runtime& state, const Graph& graph, cudaGraphNodeParams& node) {
  switch (node.type) {
    case cudaGraphNodeTypeKernel:
      return kernel_action(state, cudaKernelNodeParams{node.kernel.func, node.kernel.gridDim,
                                                       node.kernel.blockDim, node.kernel.sharedMemBytes,
                                                       node.kernel.kernelParams, node.kernel.extra});
    case cudaGraphNodeTypeMemcpy:
      return copy_action(state, node.memcpy.copyParams);
    case cudaGraphNodeTypeMemset:
      return fill_action(state, {node.memset.dst, node.memset.pitch, node.memset.value,
                                 node.memset.elementSize, node.memset.width, node.memset.height});
    case cudaGraphNodeTypeHost:
      return host_action({node.host.fn, node.host.userData});
    case cudaGraphNodeTypeGraph:
      return child_action(state, node.graph.graph);
    case cudaGraphNodeTypeEmpty:
      return {};
    case cudaGraphNodeTypeWaitEvent:
      return wait_action(state, node.eventWait.event);
    case cudaGraphNodeTypeEventRecord:
      return record_action(state, node.eventRecord.event);
    case cudaGraphNodeTypeMemAlloc: {
      cudaMemAllocNodeParams allocation{.poolProps = node.alloc.poolProps, .bytesize = node.alloc.bytesize};
      NodeAction action = allocation_action(state, allocation);
      node.alloc.dptr = allocation.dptr;
      return action;
    }
    case cudaGraphNodeTypeMemFree:
      return release_action(state, graph, node.free.dptr);
    case cudaGraphNodeTypeConditional:
      return conditional_action(state, node.conditional);
    default:
      throw Unsupported("the simulator does not support semaphore nodes");
  }
}

MakeAction any_change(cudaGraphNode_t node, cudaGraphNodeParams* parameters) {
  return [=](Runtime& state) {
    const cudaGraphNodeType type = pointee(parameters).type;
    require(type != cudaGraphNodeTypeMemAlloc && type != cudaGraphNodeTypeMemFree &&
                type != cudaGraphNodeTypeConditional,
            cudaErrorNotSupported);
    return any_action(state, Graphs::all().owner_of(state, node), *parameters);
  };
}
#endif

}  // namespace

extern "C" {

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* dependencies, std::size_t count,
                                   const cudaKernelNodeParams* parameters) {
  return add_node("cudaGraphAddKernelNode", {node, graph, dependencies, count},
                  [&](Runtime& state) { return kernel_action(state, pointee(parameters)); });
}
cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* parameters) {
  return set_node("cudaGraphKernelNodeSetParams", {node}, new_launch({node}, parameters));
}
cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* parameters) {
  return set_node("cudaGraphExecKernelNodeSetParams", {node, executable},
                  new_launch({node, executable}, parameters));
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* parameters) {
  return api("cudaGraphKernelNodeGetParams", [&](Runtime& state) {
    const NodeRef reference{node};
    const LaunchRequest& request = request_of(reference.find(state, cudaGraphNodeTypeKernel));
    pointee(parameters) = {const_cast<void*>(request.kernel),           request.grid,      request.block,
                           static_cast<unsigned>(request.shared_bytes), request.arguments, nullptr};
  });
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t handle, cudaKernelNodeAttrID attribute,
                                            const cudaKernelNodeAttrValue* value) {
  return api("cudaGraphKernelNodeSetAttribute", [&](Runtime& state) {
    Node& node = NodeRef{handle}.find(state, cudaGraphNodeTypeKernel);
    if (attribute == cudaLaunchAttributeCooperative) {
      LaunchRequest request = request_of(node);
      request.is_cooperative = pointee(value).cooperative != 0;
      node.action = kernel_action(state, request);
    } else if (attribute != cudaLaunchAttributePriority &&
               attribute != cudaLaunchAttributeAccessPolicyWindow) {
      throw Unsupported(text("the simulator does not support attribute ", attribute, " of ", api_call.name));
    }
    node.attributes[attribute] = pointee(value);
  });
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                            cudaKernelNodeAttrValue* value) {
  return api("cudaGraphKernelNodeGetAttribute", [&](Runtime& state) {
    pointee(value) = NodeRef{node}.find(state, cudaGraphNodeTypeKernel).attributes[attribute];
  });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                 const cudaGraphNode_t* dependencies, std::size_t count,
                                 const cudaHostNodeParams* parameters) {
  return add_node("cudaGraphAddHostNode", {node, graph, dependencies, count}, call_of(parameters));
}
cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* parameters) {
  return set_node("cudaGraphHostNodeSetParams", {node}, call_of(parameters));
}
cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const cudaHostNodeParams* parameters) {
  return set_node("cudaGraphExecHostNodeSetParams", {node, executable}, call_of(parameters));
}
cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* parameters) {
  return get_node("cudaGraphHostNodeGetParams", node, cudaGraphNodeTypeHost, parameters);
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                        const cudaGraphNode_t* dependencies, std::size_t count,
                                        cudaEvent_t event) {
  return add_node("cudaGraphAddEventRecordNode", {node, graph, dependencies, count}, record_of(event));
}
cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return set_node("cudaGraphEventRecordNodeSetEvent", {node}, record_of(event));
}
cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaEvent_t event) {
  return set_node("cudaGraphExecEventRecordNodeSetEvent", {node, executable}, record_of(event));
}
cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return get_node("cudaGraphEventRecordNodeGetEvent", node, cudaGraphNodeTypeEventRecord, event);
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                      const cudaGraphNode_t* dependencies, std::size_t count,
                                      cudaEvent_t event) {
  return add_node("cudaGraphAddEventWaitNode", {node, graph, dependencies, count}, wait_for(event));
}
cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return set_node("cudaGraphEventWaitNodeSetEvent", {node}, wait_for(event));
}
cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               cudaEvent_t event) {
  return set_node("cudaGraphExecEventWaitNodeSetEvent", {node, executable}, wait_for(event));
}
cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return get_node("cudaGraphEventWaitNodeGetEvent", node, cudaGraphNodeTypeWaitEvent, event);
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                  const cudaGraphNode_t* dependencies, std::size_t count) {
  return add_node("cudaGraphAddEmptyNode", {node, graph, dependencies, count},
                  [](Runtime& /*state*/) { return NodeAction(); });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                       const cudaGraphNode_t* dependencies, std::size_t count,
                                       cudaGraph_t child) {
  return add_node("cudaGraphAddChildGraphNode", {node, graph, dependencies, count},
                  [&](Runtime& state) { return child_action(state, child); });
}
cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* child) {
  return api("cudaGraphChildGraphNodeGetGraph", [&](Runtime& state) {
    pointee(child) = NodeRef{node}.find(state, cudaGraphNodeTypeGraph).action.graphs.front()->handle;
  });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* dependencies, std::size_t count,
                                     cudaMemAllocNodeParams* parameters) {
  return add_node("cudaGraphAddMemAllocNode", {node, graph, dependencies, count},
                  [&](Runtime& state) { return allocation_action(state, pointee(parameters)); });
}
cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, cudaMemAllocNodeParams* parameters) {
  return get_node("cudaGraphMemAllocNodeGetParams", node, cudaGraphNodeTypeMemAlloc, parameters);
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                    const cudaGraphNode_t* dependencies, std::size_t count, void* pointer) {
  return add_node("cudaGraphAddMemFreeNode", {node, graph, dependencies, count}, [&](Runtime& state) {
    return release_action(state, *Graphs::all().graph(state, graph), pointer);
  });
}
cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* pointer) {
  return get_node("cudaGraphMemFreeNodeGetParams", node, cudaGraphNodeTypeMemFree,
                  static_cast<void**>(pointer));
}

#if CUDART_VERSION >= 13000
cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                             const cudaGraphEdgeData* edges, std::size_t count,
                             cudaGraphNodeParams* parameters) {
  return add_node("cudaGraphAddNode", {node, graph, dependencies, count}, [&](Runtime& state) {
    require_plain_edges(edges, count);
    return any_action(state, *Graphs::all().graph(state, graph), pointee(parameters));
  });
}
cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* parameters) {
  return set_node("cudaGraphNodeSetParams", {node}, any_change(node, parameters));
}
cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                       cudaGraphNodeParams* parameters) {
  return set_node("cudaGraphExecNodeSetParams", {node, executable}, any_change(node, parameters));
}
#endif
}
