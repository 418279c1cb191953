// Mistakes in captures and graphs.
#include <cublas_v2.h>

#include <functional>
#include <memory>
#include <utility>

#include "stream_support.cuh"

namespace {

__global__ void increase(int* data, int amount) {
  data[global_id()] += amount;  // FAULT branches_* nodes_without_an_edge kernel_node_*
}

struct Replay {
  Replay() { cudaGraphCreate(&graph, 0); }
  Replay(cudaStream_t stream, const std::function<void()>& work) {
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);  // FAULT capture_* *_during_capture
    work();
    cudaStreamEndCapture(stream, &graph);  // FAULT fork_never_joined
  }
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;
  ~Replay() {
    if (executable != nullptr) cudaGraphExecDestroy(executable);
    if (graph != nullptr) cudaGraphDestroy(graph);
  }

  cudaGraphExec_t instance() {
    if (executable == nullptr) cudaGraphInstantiate(&executable, graph);
    return executable;
  }

  void launch(cudaStream_t stream = nullptr) {
    cudaGraphLaunch(instance(), stream);  // FAULT *_after_free *_variable graph_allocation_* branches_*
  }

  cudaGraphNode_t add_increase(int* data, int amount, std::vector<cudaGraphNode_t> after = {}) const {
    void* arguments[] = {&data, &amount};
    const cudaKernelNodeParams kernel{reinterpret_cast<void*>(increase), 1, 32, 0, arguments};
    cudaGraphNode_t node = nullptr;
    cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &kernel);
    return node;
  }

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
};

void make_wait(cudaStream_t later, cudaStream_t earlier) {
  const Event event;
  cudaEventRecord(event.handle, earlier);
  cudaStreamWaitEvent(later, event.handle);  // FAULT fork_never_joined
}

SCENARIO(capture_synchronize, "bad-call",
         "cudaStreamSynchronize is called while a stream is being captured") {
  const Array<int> data(32, 0);
  const Stream stream;
  Replay replay(stream.handle, [&] {
    increase<<<1, 32, 0, stream.handle>>>(data, 1);
    if (!fixed) cudaStreamSynchronize(stream.handle);  // FAULT capture_synchronize
    increase<<<1, 32, 0, stream.handle>>>(data, 10);
  });
  expect(data.read()[0] == 0);
  for (int i = 0; i < 3; ++i) replay.launch(stream.handle);
  expect(data.read()[0] == 33);
}

SCENARIO(malloc_during_capture, "bad-call", "cudaMallocAsync") {
  const Array<int> data(32);
  const Stream stream;
  Replay replay(stream.handle, [&] {
    int* scratch = nullptr;
    if (fixed) cudaMallocAsync(&scratch, 128, stream.handle);
    if (!fixed && cudaMalloc(&scratch, 128) != cudaSuccess) return;  // FAULT malloc_during_capture
    cudaMemsetAsync(scratch, 0, 128, stream.handle);
    increase<<<1, 32, 0, stream.handle>>>(scratch, 5);
    cudaMemcpyAsync(data, scratch, 128, cudaMemcpyDefault, stream.handle);
    cudaFreeAsync(scratch, stream.handle);
  });
  replay.launch();
  replay.launch();
  expect(data.read()[31] == 5);
}

SCENARIO(cublas_stream_unset_during_capture, "bad-call", "cublasSetStream") {
  const Array<float> x(8, 1);
  const Array<float> factor(1, 2);
  const Stream stream;
  cublasHandle_t handle = nullptr;
  cublasCreate(&handle);
  if (fixed) cublasSetStream(handle, stream.handle);
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  Replay replay(stream.handle, [&] {
    cublasSscal(handle, 8, factor, x, 1);  // FAULT cublas_stream_unset_during_capture
    cublasSasum(handle, 8, x, 1, factor);
  });
  replay.launch();
  replay.launch();
  expect(x.read()[0] == 32);
  cublasDestroy(handle);
}

SCENARIO(capture_misses_a_stream, "bad-call", "is not in the graph") {
  const Array<int> data(32, 0);
  const Stream stream;
  const Stream other;
  Replay replay(stream.handle, [&] {
    increase<<<1, 32, 0, fixed ? stream.handle : other.handle>>>(data, 1);  // FAULT capture_misses_a_stream
  });
  replay.launch();
  replay.launch();
  expect(data.read()[0] == 2);
}

SCENARIO(fork_never_joined, "bad-call", "never joined") {
  const Array<int> data(64, 0);
  const Stream stream;
  const Stream side;
  Replay replay(stream.handle, [&] {
    make_wait(side.handle, stream.handle);
    increase<<<1, 32, 0, side.handle>>>(data, 1);  // FAULT fork_never_joined
    increase<<<1, 32, 0, stream.handle>>>(data + 32, 1);
    if (fixed) make_wait(stream.handle, side.handle);
  });
  replay.launch();
  replay.launch();
  expect(data.read() == std::vector<int>(64, 2));
}

SCENARIO(branches_share_data, "stream-race", "two nodes of a graph") {
  const Array<int> data(32, 0);
  const Stream stream;
  const Stream side;
  Replay replay(stream.handle, [&] {
    make_wait(side.handle, stream.handle);
    cudaMemsetAsync(data, 0, 128, side.handle);  // FAULT branches_share_data
    if (fixed) make_wait(stream.handle, side.handle);
    increase<<<1, 32, 0, stream.handle>>>(data, 1);
    make_wait(stream.handle, side.handle);
  });
  replay.launch(stream.handle);
}

SCENARIO(nodes_without_an_edge, "stream-race", "no edge orders them") {
  const Array<int> data(32, 0);
  Replay child;
  child.add_increase(data, 1);
  Replay replay;
  cudaGraphNode_t first = nullptr;
  cudaGraphNode_t empty = nullptr;
  cudaGraphAddChildGraphNode(&first, replay.graph, nullptr, 0, child.graph);
  cudaGraphAddEmptyNode(&empty, replay.graph, &first, fixed ? 1 : 0);
  replay.add_increase(data, 2, {empty});
  replay.launch();
  expect(data.read()[0] == 3);
}

SCENARIO(graph_beside_a_stream, "stream-race", "in a graph") {
  const Array<int> data(32, 0);
  const Stream stream;
  const Stream other;
  Replay replay;
  replay.add_increase(data, 1);
  replay.launch(stream.handle);
  cudaMemsetAsync(data, 0, 128, fixed ? stream.handle : other.handle);  // FAULT graph_beside_a_stream
}

SCENARIO(copy_node_after_free, "use-after-free", "a graph uses") {
  const Array<int> data(32);
  auto source = std::make_unique<Array<int>>(32, 1);
  const Stream stream;
  Replay replay(stream.handle, [&] {
    cudaMemcpyAsync(data, *source, 128, cudaMemcpyDefault, stream.handle);  // FAULT copy_node_after_free
  });
  if (!fixed) source.reset();
  replay.launch();
}

SCENARIO(kernel_node_outlives_its_buffer, "use-after-free", "A graph keeps") {
  auto data = std::make_unique<Array<int>>(32, 1);
  Replay replay;
  replay.add_increase(*data, 1);
  if (!fixed) data.reset();
  replay.launch();
}

[[gnu::noinline]] void upload_value(int* to, const int* kept, cudaStream_t stream) {
  const int value = 7;
  cudaMemcpyAsync(to, kept != nullptr ? kept : &value, 4, cudaMemcpyDefault,
                  stream);  // FAULT node_of_a_local_*
}

SCENARIO(node_of_a_local_variable, "use-after-free", "a function that has returned") {
  const Array<int> data(1);
  const Stream stream;
  int kept = 0;
  Replay replay(stream.handle, [&] { upload_value(data, fixed ? &kept : nullptr, stream.handle); });
  kept = 8;
  replay.launch();
  expect(data.read()[0] == 8);
}

SCENARIO(host_node_after_free, "use-after-free", "host memory after it was freed") {
  auto calls = std::make_unique<std::vector<int>>(100);
  const Stream stream;
  const auto count = [](void* data) { ++*static_cast<int*>(data); };
  Replay replay(stream.handle, [&] {
    cudaLaunchHostFunc(stream.handle, count, calls->data());  // FAULT host_node_after_free
  });
  replay.instance();
  if (!fixed) calls.reset();
  replay.launch();
  replay.launch();
  cudaDeviceSynchronize();
  expect(fixed && calls->front() == 2);
}

SCENARIO(graph_allocation_not_freed, "bad-call", "launched again") {
  int* result = nullptr;
  const Stream stream;
  Replay replay(stream.handle, [&] { cudaMallocAsync(&result, 128, stream.handle); });
  replay.launch();
  if (fixed) cudaFreeAsync(result, nullptr);
  replay.launch();
  cudaFree(result);
}

SCENARIO(timing_by_captured_events, "bad-call", "recorded during a capture") {
  const Stream stream;
  const Event end;
  Replay replay(stream.handle, [&] {
    cudaEventRecordWithFlags(end.handle, stream.handle,
                             fixed ? cudaEventRecordExternal : 0);  // FAULT timing_*
  });
  replay.launch();
  cudaEventSynchronize(end.handle);  // FAULT timing_by_captured_events
}

SCENARIO(update_fails_unchecked, "bad-call", "the old graph is launched") {
  const Array<int> data(32, 0);
  Replay replay;
  replay.add_increase(data, 1);
  Replay changed;
  cudaGraphNode_t first = changed.add_increase(data, 5);
  if (!fixed) changed.add_increase(data, 0, {first});
  cudaGraphExecUpdateResultInfo result{};
  cudaGraphExecUpdate(replay.instance(), changed.graph, &result);  // FAULT update_fails_unchecked
  replay.launch();
  expect(data.read()[0] == 5);
}

SCENARIO(node_of_a_destroyed_graph, "bad-call", "only as long as its graph") {
  const Array<int> data(32, 0);
  const Stream stream;
  Replay replay(stream.handle, [&] { increase<<<1, 32, 0, stream.handle>>>(data, 1); });
  cudaGraphNode_t node = nullptr;
  std::size_t count = 1;
  cudaGraphGetNodes(replay.graph, &node, &count);
  cudaKernelNodeParams kernel{};
  cudaGraphKernelNodeGetParams(node, &kernel);
  int* pointer = *static_cast<int**>(kernel.kernelParams[0]);
  int amount = 9;
  void* arguments[] = {&pointer, &amount};
  kernel.kernelParams = arguments;
  replay.launch();
  if (!fixed) cudaGraphDestroy(std::exchange(replay.graph, nullptr));
  cudaGraphExecKernelNodeSetParams(replay.executable, node, &kernel);  // FAULT node_of_a_destroyed_graph
  replay.launch();
  expect(data.read()[0] == 10);
}

#if CUDART_VERSION >= 13000
__global__ void count_down(int* left, cudaGraphConditionalHandle more) {
  cudaGraphSetConditional(more, --*left > 0);
}

SCENARIO(loop_condition_never_set, "uninitialized", "cudaGraphCondAssignDefault") {
  const Array<int> data(32, 0);
  const Array<int> left(1, 5);
  const Stream stream;
  Replay replay;
  cudaGraphNodeParams loop{cudaGraphNodeTypeConditional};
  cudaGraphConditionalHandleCreate(&loop.conditional.handle, replay.graph, 1,
                                   fixed ? cudaGraphCondAssignDefault : 0);
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
  cudaGraphNode_t node = nullptr;
  cudaGraphAddNode(&node, replay.graph, nullptr, nullptr, 0, &loop);  // FAULT loop_condition_never_set
  cudaGraph_t body = loop.conditional.phGraph_out[0];
  cudaStreamBeginCaptureToGraph(stream.handle, body, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal);
  increase<<<1, 32, 0, stream.handle>>>(data, 1);
  count_down<<<1, 1, 0, stream.handle>>>(left, loop.conditional.handle);
  cudaStreamEndCapture(stream.handle, &body);
  replay.launch();
  replay.launch();
  expect(data.read()[0] == 6);
}
#endif

// CUDA orders the launches of one executable graph, whatever their streams.
NO_MISTAKE(one_graph_in_two_streams) {
  const Array<int> data(64, 0);
  const Pinned host;
  const Stream streams[2];
  Replay replay;
  const std::vector<cudaGraphNode_t> both{replay.add_increase(data, 1), replay.add_increase(data + 32, 1)};
  cudaGraphNode_t download = nullptr;
  cudaGraphAddMemcpyNode1D(&download, replay.graph, both.data(), 2, host.data, data, 256, cudaMemcpyDefault);
  for (int i = 0; i < 4; ++i) replay.launch(streams[i % 2].handle);
  cudaStreamSynchronize(streams[1].handle);
  expect(host.data[0] == 4 && host.data[63] == 4);
}

NO_MISTAKE(graphs_ordered_by_event_nodes) {
  const Array<int> data(32, 0);
  const Stream streams[2];
  const Event done;
  Replay first;
  Replay second;
  cudaGraphNode_t node = first.add_increase(data, 1);
  cudaGraphAddEventRecordNode(&node, first.graph, std::vector{node}.data(), 1, done.handle);
  cudaGraphAddEventWaitNode(&node, second.graph, nullptr, 0, done.handle);
  second.add_increase(data, 2, {node});
  Replay clone;
  cudaGraphDestroy(clone.graph);
  cudaGraphClone(&clone.graph, second.graph);
  first.launch(streams[0].handle);
  clone.launch(streams[1].handle);
  expect(data.read()[0] == 3);
}

}  // namespace
