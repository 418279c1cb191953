// What each call returns while a stream is being captured, and what it does to the capture.
#pragma once

#include <functional>
#include <thread>

#include "support.cuh"

#if CUDART_VERSION < 13000
#define cudaGraphGetEdges(graph, from, to, data, count) cudaGraphGetEdges(graph, from, to, count)
#define cudaGraphAddDependencies(graph, from, to, data, count) \
  cudaGraphAddDependencies(graph, from, to, count)
#define cudaGraphRemoveDependencies(graph, from, to, data, count) \
  cudaGraphRemoveDependencies(graph, from, to, count)
#endif

namespace capture {

__global__ void add(int* value, int amount) { *value += amount; }

// Everything that a call may use, made anew for each. `stream` is the one that is captured.
struct Scene {
  cudaStream_t stream{}, other{};
  cudaEvent_t event{}, earlier{}, joined{};
  cudaGraph_t graph{};
  cudaGraphExec_t executable{};
  int *device{}, *spare{}, *pinned{}, *fresh{};
  int pageable = 0;
  float ms = 0;

  explicit Scene(unsigned flags) {
    cudaStreamCreateWithFlags(&stream, flags);
    cudaStreamCreate(&other);
    for (cudaEvent_t* one : {&event, &earlier, &joined}) cudaEventCreate(one);
    cudaMalloc(&device, 4);
    cudaMalloc(&spare, 4);
    cudaMallocHost(&pinned, 4);
    cudaGraphCreate(&graph, 0);
    cudaGraphInstantiate(&executable, graph);
    cudaEventRecord(earlier, other);
    finish();
  }

  cudaError_t launch(cudaStream_t on) const {
    add<<<1, 1, 0, on>>>(device, 1);
    return cudaGetLastError();
  }

  cudaEvent_t recorded() const {
    cudaEventRecord(event, stream);
    return event;
  }

  cudaStream_t forked() const {
    cudaStreamWaitEvent(other, recorded());
    return other;
  }

  cudaError_t join() const {
    cudaEventRecord(joined, other);
    return cudaStreamWaitEvent(stream, joined);
  }
};

using Call = std::function<cudaError_t(Scene&)>;

inline std::string short_name(cudaError_t error) {
  return error == cudaSuccess ? "ok" : cudaGetErrorName(error) + sizeof "cudaError" - 1;
}

struct Setting {
  const char* name;
  cudaStreamCaptureMode mode;
  unsigned flags = cudaStreamDefault;
  bool from_another_thread = false;
};

inline constexpr Setting kSettings[] = {
    {"global", cudaStreamCaptureModeGlobal},
    {"thread-local", cudaStreamCaptureModeThreadLocal},
    {"relaxed", cudaStreamCaptureModeRelaxed},
    {"non-blocking stream", cudaStreamCaptureModeGlobal, cudaStreamNonBlocking},
    {"global, another thread", cudaStreamCaptureModeGlobal, cudaStreamDefault, true},
    {"thread-local, another thread", cudaStreamCaptureModeThreadLocal, cudaStreamDefault, true},
};

// The call comes between two launches. The outcome is what it, the second launch and the end of the capture
// return, and the size of the graph.
inline std::string outcome(const Call& call, const Setting& setting) {
  Scene scene(setting.flags);
  expect(cudaStreamBeginCapture(scene.stream, setting.mode) == cudaSuccess);
  scene.launch(scene.stream);
  cudaError_t result{};
  if (setting.from_another_thread) {
    std::thread([&] { result = call(scene); }).join();
  } else {
    result = call(scene);
  }
  cudaGetLastError();
  std::string text = short_name(result) + ", " + short_name(scene.launch(scene.stream));
  cudaGraph_t graph = nullptr;
  text += ", " + short_name(cudaStreamEndCapture(scene.stream, &graph));
  if (graph != nullptr) {
    std::size_t nodes = 0;
    std::size_t edges = 0;
    cudaGraphGetNodes(graph, nullptr, &nodes);
    cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges);
    text += "; nodes " + std::to_string(nodes) + ", edges " + std::to_string(edges);
  }
  // A call may have started a capture of its own.
  cudaStreamEndCapture(scene.other, &graph);
  cudaGetLastError();
  return text;
}

// Prints the outcome in the first setting, and in each other setting where it is different.
inline void record(const char* text, const Call& call) {
  const std::string usual = outcome(call, kSettings[0]);
  std::printf("%s: %s\n", text, usual.c_str());
  for (const Setting& setting : kSettings) {
    const std::string special = outcome(call, setting);
    if (special != usual) std::printf("  %s: %s\n", setting.name, special.c_str());
  }
}

inline void record() {
#define DURING(...) record(#__VA_ARGS__, []([[maybe_unused]] Scene& s) { return (__VA_ARGS__); })
  DURING(s.launch(s.stream));
  DURING(s.launch(s.other));
  DURING(s.launch(cudaStreamLegacy));
  DURING(s.launch(cudaStreamPerThread));
  DURING(add<<<1, 2048, 0, s.stream>>>(s.device, 1), cudaGetLastError());
  DURING(cudaStreamSynchronize(s.stream));
  DURING(cudaStreamQuery(s.stream));
  DURING(cudaStreamSynchronize(s.other));
  DURING(cudaStreamSynchronize(cudaStreamLegacy));
  DURING(cudaDeviceSynchronize());
  DURING(cudaMalloc(&s.fresh, 4));
  DURING(cudaFree(s.spare));
  DURING(cudaMallocHost(&s.fresh, 4));
  DURING(cudaFreeHost(s.pinned));
  DURING(cudaMallocAsync(&s.fresh, 4, s.stream));
  DURING(cudaMallocAsync(&s.fresh, 4, s.stream), cudaFreeAsync(s.fresh, s.stream));
  DURING(cudaFreeAsync(s.spare, s.stream));
  DURING(cudaMemcpy(s.pinned, s.device, 4, cudaMemcpyDefault));
  DURING(cudaMemset(s.device, 0, 4));
  DURING(cudaMemcpyAsync(s.pinned, s.device, 4, cudaMemcpyDefault, s.stream));
  DURING(cudaMemcpyAsync(&s.pageable, s.device, 4, cudaMemcpyDefault, s.stream));
  DURING(cudaMemcpyAsync(s.device, &s.pageable, 4, cudaMemcpyDefault, s.stream));
  DURING(cudaMemsetAsync(s.device, 0, 4, s.stream));
  DURING(cudaLaunchHostFunc(s.stream, [](void*) {}, nullptr));
  DURING(cudaStreamAddCallback(s.stream, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 0));
  DURING(cudaEventRecord(s.event, s.stream));
  DURING(cudaEventRecordWithFlags(s.event, s.stream, cudaEventRecordExternal));
  DURING(cudaEventQuery(s.recorded()));
  DURING(cudaEventSynchronize(s.recorded()));
  DURING(cudaEventElapsedTime(&s.ms, s.earlier, s.recorded()));
  DURING(cudaEventSynchronize(s.earlier));
  DURING(cudaStreamWaitEvent(s.stream, s.earlier));
  DURING(cudaStreamWaitEvent(s.stream, s.earlier, cudaEventWaitExternal));
  DURING(cudaStreamWaitEvent(cudaStreamLegacy, s.recorded()));
  DURING(cudaStreamWaitEvent(s.other, s.recorded()));
  DURING(s.launch(s.forked()));
  DURING(s.launch(s.forked()), s.launch(s.stream), s.join());
  DURING(cudaStreamEndCapture(s.forked(), &s.graph));
  DURING(cudaStreamEndCapture(s.stream, &s.graph));
  DURING(cudaStreamBeginCapture(s.stream, cudaStreamCaptureModeGlobal));
  DURING(cudaStreamBeginCapture(s.other, cudaStreamCaptureModeRelaxed), s.launch(s.other), s.join());
  DURING(cudaGraphLaunch(s.executable, s.stream));
  DURING(cudaGraphInstantiate(&s.executable, s.graph));
  DURING(cudaStreamCreate(&s.other));
  DURING(cudaEventCreate(&s.event));
#undef DURING
}

}  // namespace capture
