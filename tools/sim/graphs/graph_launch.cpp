#include "sim/graphs/graph_launch.hpp"

#include "sim/checks/wording.hpp"
#include "sim/graphs/conditions.hpp"
#include "sim/graphs/graph_memory.hpp"

namespace warpup::sim {
namespace {

// Shared by all graphs.
std::vector<StreamId>& branch_streams() {
  static auto* const streams = new std::vector<StreamId>;
  return *streams;
}

class GraphIssuer {
 public:
  GraphIssuer(Runtime& state, StreamId stream)
      : state_(state), order_(state.streams.order), stream_(stream) {}

  // Returns what has ended once all of the graph has.
  Knowledge issue(const Graph& graph, const Knowledge& start) {
    std::map<cudaGraphNode_t, Knowledge> ends;
    Knowledge all = start;
    for (cudaGraphNode_t id : graph.sorted()) {
      const Node& node = graph.nodes.at(id);
      Knowledge after = start;
      for (cudaGraphNode_t earlier : node.dependencies) merge(after, ends.at(earlier));
      merge(all, ends[id] = node.is_enabled ? issue(node.action, after) : after);
    }
    return all;
  }

 private:
  Knowledge issue(const NodeAction& action, const Knowledge& after) {
    if (const auto* condition = std::get_if<Condition>(&action.parameters)) {
      Knowledge end = after;
      while (const Graph* body = choose_body(state_, action, end)) {
        end = issue(*body, end);
        if (condition->kind != Condition::loop) break;
      }
      return end;
    }
    if (!action.graphs.empty()) return issue(*action.graphs.front(), after);
    if (!action.issue || state_.streams.fault != cudaSuccess || !has_its_memory(action)) return after;
    const StreamId stream = stream_for(after);
    order_.stream_waits(stream, after);
    const ApiCall launch = api_call;
    api_call.name = action.name.c_str();
    api_call.known_id = action.call;
    action.issue(state_, stream);
    api_call = launch;
    return order_.work_in(stream);
  }

  // A stream in which the node would wait for nothing more than it has to.
  StreamId stream_for(const Knowledge& after) {
    const auto is_free = [&](StreamId stream) {
      const Ticket last = order_.last_in(stream);
      return covers(after, stream, last) || order_.host_knows(stream, last);
    };
    if (is_free(stream_)) return stream_;
    std::vector<StreamId>& branches = branch_streams();
    std::erase_if(branches, [&](StreamId stream) { return !order_.exists(stream); });
    const auto found = std::ranges::find_if(branches, is_free);
    return found != branches.end() ? *found : branches.emplace_back(order_.create_stream(false));
  }

  bool has_its_memory(const NodeAction& action) {
    for (const std::uint64_t address : action.operands) {
      if (state_.machine.memory.find(address) == nullptr) return report_freed(action, address);
    }
    const auto gone = std::ranges::find_if(action.host_memory, &HostLifetime::has_ended);
    if (gone == action.host_memory.end()) return true;
    return report(
        action,
        {.title = gone->is_on_heap() ? "a graph uses host memory after it was freed"
                                     : "a graph uses a local variable of a function that has returned",
         .cause =
             "A node keeps the address of host memory, not its value, and uses it at each launch. Keep the "
             "memory for as long as the graph, or pass the value as a kernel's argument."});
  }

  bool report_freed(const NodeAction& action, std::uint64_t address) {
    const Buffer* buffer = state_.machine.memory.nearest(address);
    return report(
        action,
        {.title = buffer != nullptr ? text("a graph uses ", buffer_name(*buffer), " after it was freed")
                                    : "a graph uses host memory after cudaHostUnregister",
         .cause = "A graph keeps the addresses that its nodes were given. Keep the memory for as long as the "
                  "graph is launched, or update the graph with the new address."},
        buffer);
  }

  bool report(const NodeAction& action, Finding finding, const Buffer* buffer = nullptr) {
    finding.detail = text("The node from ", action.name, " still has its address.");
    finding.locations = {state_.machine.places.of_call(action.call, "added to the graph")};
    state_.report(FindingKind::use_after_free, std::move(finding), buffer);
    state_.streams.fault = cudaErrorIllegalAddress;
    return false;
  }

  Runtime& state_;
  StreamOrder& order_;
  StreamId stream_;
};

}  // namespace

void launch_graph(Runtime& state, Executable& executable, StreamId stream) {
  static std::uint64_t launches = 0;
  prepare_graph_memory(state, executable);
  StreamOrder& order = state.streams.order;
  api_call.graph = {.number = ++launches, .call = state.call()};
  order.stream_waits(stream, executable.last_launch);
  const Knowledge start = order.ahead_in(stream);
  state.streams.note_call(IssuedCall::Kind::bookkeeping, stream, start);
  reset_conditions(state, executable.graph, start);
  order.stream_waits(stream, GraphIssuer(state, stream).issue(executable.graph, start));
  // An entry of its own, so that the stream outlives its branches even if it is destroyed now.
  executable.last_launch = order.append(stream);
}

}  // namespace warpup::sim
