// Graphs, their nodes, and the executables that are made from them.
#pragma once

#include <bit>
#include <map>
#include <memory>
#include <variant>
#include <vector>

#include "sim/runtime/host_arrays.hpp"
#include "sim/runtime/launch.hpp"

// CUDA 13 gave edge data to several calls. These add its parameter, and a statement that uses it.
#if CUDART_VERSION >= 13000
#define WARPUP_EDGE_DATA(...) __VA_ARGS__,
#define WARPUP_WITH_EDGE_DATA(statement) statement
#else
#define WARPUP_EDGE_DATA(...)
#define WARPUP_WITH_EDGE_DATA(statement)
#endif

namespace warpup::sim {

struct Graph;
using Nodes = std::vector<cudaGraphNode_t>;

// A launch with its own copy of the arguments.
struct KernelNode {
  LaunchRequest request;
  std::vector<std::vector<std::uint8_t>> bytes;
  std::vector<void*> arguments;
};

// Decides which of a conditional node's graphs runs, and how often.
struct Condition {
  enum Kind : std::uint8_t { branch, loop, choice };  // if, while and switch
  Kind kind = branch;
  const Buffer* value = nullptr;  // its address is the handle that kernels get
};

// What a node does. An update replaces this, and keeps the rest of the node.
struct NodeAction {
  cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  // What the program can ask for. A library call has nothing, and a free node has its pointer.
  std::variant<std::monostate, std::shared_ptr<KernelNode>, cudaMemcpy3DParms, cudaMemsetParams,
               cudaHostNodeParams, cudaEvent_t, cudaMemAllocNodeParams, void*, Condition>
      parameters;
  std::function<void(Runtime&, StreamId)> issue;  // none for an empty node, or one that has graphs
  std::vector<std::shared_ptr<Graph>> graphs;     // a child graph, or the bodies of a conditional node

  std::string name = api_call.name;  // of the call that made it, or of its kernel
  CallId call = runtime().call();

  // What must still exist at each launch.
  std::vector<std::uint64_t> operands;
  std::vector<HostLifetime> host_memory;
};

struct Node {
  NodeAction action;
  Nodes dependencies;
  cudaGraphNode_t original = nullptr;  // of which it is a clone
  bool is_enabled = true;
  std::map<int, cudaKernelNodeAttrValue> attributes;
};

struct Graph {
  cudaGraph_t handle = nullptr;
  std::map<cudaGraphNode_t, Node> nodes;                  // in the order in which they were added
  std::map<Buffer*, std::optional<unsigned>> conditions;  // and the value that each launch gives them

  // Each node after its dependencies. Nodes on or behind a cycle are left out.
  [[nodiscard]] Nodes sorted() const;
  // Those on which nothing depends.
  [[nodiscard]] Nodes leaves() const;
  // Memory nodes and conditional nodes allow no clone, and only one executable graph at a time.
  [[nodiscard]] bool can_be_copied() const;
  // Looks in child graphs too. Null if there is no such node.
  Node* find(cudaGraphNode_t node);
};

struct Executable {
  Graph graph;  // a copy, in which the nodes keep their handles
  unsigned long long flags = 0;
  Knowledge last_launch;                 // for which the next one waits
  std::optional<Finding> failed_update;  // a suspect, if it is launched all the same
};

// Handles are numbers that are never used again. A bad one is a finding and an ApiError.
class Graphs {
 public:
  // Never destroyed, because the program's static destructors still use it.
  static Graphs& all();

  std::shared_ptr<Graph> create();
  std::shared_ptr<Graph> clone(const Graph& original);
  void destroy(const Graph& graph);
  cudaGraphNode_t add(Graph& graph, Nodes dependencies, NodeAction action);

  cudaGraphExec_t instantiate(const Graph& graph, unsigned long long flags);
  void destroy(cudaGraphExec_t executable) { executables_.erase(executable); }
  [[nodiscard]] bool is_instantiated(const Graph& graph) const;

  std::shared_ptr<Graph> graph(Runtime& state, cudaGraph_t handle);
  Graph& owner_of(Runtime& state, cudaGraphNode_t handle);
  Node& node(Runtime& state, cudaGraphNode_t handle) { return owner_of(state, handle).nodes.at(handle); }
  Executable& executable(Runtime& state, cudaGraphExec_t handle);
  Node& node_in(Runtime& state, cudaGraphExec_t executable, cudaGraphNode_t handle);

  // A call that should have given a handle has failed, so that a missing one is no second finding.
  bool has_failed = false;

 private:
  template <class Handle>
  Handle new_handle() {
    return std::bit_cast<Handle>(++last_handle_);
  }
  [[noreturn]] void refuse_missing(Runtime& state, std::string_view what, std::string_view origin) const;

  std::uintptr_t last_handle_ = std::uintptr_t{1} << 24;
  std::map<cudaGraph_t, std::shared_ptr<Graph>> graphs_;
  std::map<cudaGraphExec_t, Executable> executables_;
};

// A copy that shares no child graph with the original, and has the same handles.
Graph snapshot(const Graph& graph);

// The nodes that a call lists as dependencies, which must be different nodes of the graph.
Nodes dependencies_in(Runtime& state, const Graph& graph, const cudaGraphNode_t* nodes, std::size_t count);

#if CUDART_VERSION >= 13000
void require_plain_edges(const cudaGraphEdgeData* edges, std::size_t count);
#endif

}  // namespace warpup::sim
