#include "sim/graphs/actions.hpp"

#include "sim/runtime/copy.hpp"
#include "sim/runtime/copy_checks.hpp"
#include "sim/textures/copy_3d.hpp"

namespace warpup::sim {
namespace {

NodeAction action_of(cudaGraphNodeType type, Work work) {
  NodeAction action{.type = type, .name = work.description.name, .operands = work.operands};
  action.issue = [work = std::move(work)](Runtime& state, StreamId stream) {
    Work next = work;
    if (next.description.kind == IssuedCall::Kind::kernel) {
      if (state.settings.kernels == Kernels::none) return;
      next.reaches_host_memory = state.streams.kernels_reach_host_memory();
    }
    state.streams.enqueue(stream, std::move(next));
  };
  return action;
}

cudaPitchedPtr pitched(const Rectangle& side) {
  return {std::bit_cast<void*>(side.address), side.pitch, side.width,
          side.rows_per_slice == 0 ? side.rows : side.slice_pitch / side.pitch};
}

void refuse_empty_node(Runtime& state, const Rectangle& side) {
  if (!side.is_empty()) return;
  state.refuse(cudaErrorInvalidValue, FindingKind::bad_call,
               {.title = text(api_call.name, " got a size of 0"),
                .detail = "A node must copy or set at least one byte.",
                .cause = "The height and the depth of a single row are 1, not 0."});
}

}  // namespace

NodeAction kernel_action(Runtime& state, const LaunchRequest& request) {
  const auto& slots = kernel_for(state, request.kernel).kernel->parameter_slots();
  require(request.arguments != nullptr || slots.empty());
  NodeAction action = action_of(cudaGraphNodeTypeKernel, kernel_work(state, request));
  const auto node = std::make_shared<KernelNode>(KernelNode{.request = request});
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const auto* bytes = static_cast<const std::uint8_t*>(request.arguments[i]);
    node->arguments.push_back(node->bytes.emplace_back(bytes, bytes + slots[i].size).data());
  }
  node->request.arguments = node->arguments.data();
  action.parameters = node;
  return action;
}

NodeAction kernel_action(Runtime& state, const cudaKernelNodeParams& parameters, LaunchRequest request) {
  if (parameters.extra != nullptr)
    throw Unsupported(text("the simulator does not support the `extra` arguments of ", api_call.name));
  request.kernel = parameters.func;
  request.grid = parameters.gridDim;
  request.block = parameters.blockDim;
  request.arguments = parameters.kernelParams;
  request.shared_bytes = parameters.sharedMemBytes;
  return kernel_action(state, request);
}

NodeAction library_action(Work work) { return action_of(cudaGraphNodeTypeKernel, std::move(work)); }

NodeAction checked_copy_action(const Rectangle& to, const Rectangle& from, cudaMemcpyKind kind) {
  const std::uint64_t height = to.rows_per_slice == 0 ? to.rows : to.rows_per_slice;
  NodeAction action{
      .type = cudaGraphNodeTypeMemcpy,
      .parameters = cudaMemcpy3DParms{.srcPtr = pitched(from),
                                      .dstPtr = pitched(to),
                                      .extent = {to.width, height, to.rows / height},
                                      .kind = kind},
      .issue = [to, from](Runtime& state, StreamId stream) { enqueue_copy_node(state, stream, to, from); }};
  for (const Rectangle& side : {to, from}) {
    if (side.buffer != nullptr) {
      action.operands.push_back(side.buffer->address);
    } else {
      action.host_memory.emplace_back(side.address);
    }
  }
  return action;
}

NodeAction copy_action(Runtime& state, Rectangle to, Rectangle from, cudaMemcpyKind kind) {
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  refuse_empty_node(state, to);
  check_copy(state, to, from, kind);
  return checked_copy_action(to, from, kind);
}

NodeAction copy_action(Runtime& state, const cudaMemcpy3DParms& parameters) {
  const auto [to, from] = sides_of(state, parameters);
  NodeAction action = copy_action(state, to, from, parameters.kind);
  action.parameters = parameters;
  return action;
}

NodeAction checked_fill_action(Runtime& state, const Rectangle& to, unsigned value, unsigned value_bytes) {
  NodeAction action = action_of(cudaGraphNodeTypeMemset, fill_work(state, to, value, value_bytes));
  action.parameters = cudaMemsetParams{std::bit_cast<void*>(to.address), to.pitch, value, value_bytes,
                                       to.width / value_bytes,           to.rows};
  return action;
}

NodeAction fill_action(Runtime& state, const cudaMemsetParams& parameters) {
  const unsigned size = parameters.elementSize;
  if (size != 1 && size != 2 && size != 4) {
    state.refuse(cudaErrorInvalidValue, FindingKind::bad_call,
                 {.title = text(api_call.name, " got an elementSize of ", size),
                  .detail = "A memset node sets elements of 1, 2 or 4 bytes.",
                  .cause = "To zero a larger type, set more elements of a smaller size."});
  }
  Rectangle to = Rectangle::at(parameters.dst, parameters.width * size, parameters.height, parameters.pitch);
  refuse_empty_node(state, to);
  check_fill(state, to, size == 1 ? static_cast<int>(parameters.value) : 0);
  return checked_fill_action(state, to, parameters.value, size);
}

NodeAction host_action(const cudaHostNodeParams& function) {
  require(function.fn != nullptr);
  const auto run = [function](cudaError_t status) {
    if (status == cudaSuccess) function.fn(function.userData);
  };
  return {
      .type = cudaGraphNodeTypeHost,
      .parameters = function,
      .issue = [run](Runtime& state, StreamId stream) { state.streams.enqueue_host_function(stream, run); },
      .host_memory = {HostLifetime(std::bit_cast<std::uint64_t>(function.userData))}};
}

NodeAction record_action(Runtime& state, cudaEvent_t event) {
  state.event(event);
  return {
      .type = cudaGraphNodeTypeEventRecord,
      .parameters = event,
      .issue = [event](Runtime& same, StreamId stream) { same.streams.record(stream, same.event(event)); }};
}

NodeAction wait_action(Runtime& state, cudaEvent_t event) {
  state.event(event);
  const auto wait = [event](Runtime& same, StreamId stream) {
    const Knowledge after = same.event(event).after.value_or(Knowledge());
    same.streams.stream_waits(stream, &after);
    // An entry of its own keeps nodes that do not depend on this one out of its stream.
    same.streams.order.append(stream);
  };
  return {.type = cudaGraphNodeTypeWaitEvent, .parameters = event, .issue = wait};
}

NodeAction child_action(Runtime& state, cudaGraph_t graph) {
  const std::shared_ptr<Graph> child = Graphs::all().graph(state, graph);
  require(child->can_be_copied(), cudaErrorNotSupported);
  return {.type = cudaGraphNodeTypeGraph, .graphs = {Graphs::all().clone(*child)}};
}

}  // namespace warpup::sim
