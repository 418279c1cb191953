// What the calls of arrays, textures, memory pools, graphs and streams return, legal and illegal. It is
// compiled with --default-stream per-thread, and leaves its handles for the process's exit to free.
#include <thread>

#include "newer/support.cuh"

#define SHOW_VALUE(...) std::printf("%s = %lld\n", #__VA_ARGS__, static_cast<long long>((__VA_ARGS__)))

namespace {

__global__ void add(int* value) { ++*value; }
__global__ void read_surface(cudaSurfaceObject_t surface, int x, int* value) {
  *value = surf2Dread<int>(surface, x, 0);
}

const cudaChannelFormatDesc kFloat{32, 0, 0, 0, cudaChannelFormatKindFloat};
const cudaChannelFormatDesc kInt{32, 0, 0, 0, cudaChannelFormatKindSigned};
char host[4096];

cudaError_t make_array(cudaChannelFormatDesc format, cudaExtent extent, unsigned flags = 0) {
  cudaArray_t array = nullptr;
  return cudaMalloc3DArray(&array, &format, extent, flags);
}

cudaError_t copy(const cudaMemcpy3DParms& parameters) { return cudaMemcpy3D(&parameters); }

void record_arrays() {
  SHOW_ERROR(make_array({32, 32, 32, 0, cudaChannelFormatKindFloat}, {4, 4, 0}));
  SHOW_ERROR(make_array({64, 0, 0, 0, cudaChannelFormatKindFloat}, {4, 4, 0}));
  SHOW_ERROR(make_array({8, 0, 0, 0, cudaChannelFormatKindFloat}, {4, 4, 0}));
  SHOW_ERROR(make_array({8, 16, 0, 0, cudaChannelFormatKindSigned}, {4, 4, 0}));
  SHOW_ERROR(make_array(cudaCreateChannelDesc<double>(), {4, 4, 0}));
  SHOW_ERROR(make_array(kFloat, {0, 4, 0}));
  SHOW_ERROR(make_array(kFloat, {4, 0, 4}));
  SHOW_ERROR(make_array(kFloat, {4, 4, 0}, cudaArrayLayered));
  SHOW_ERROR(make_array(kFloat, {4, 5, 6}, cudaArrayCubemap));
  SHOW_ERROR(make_array(kFloat, {4, 4, 12}, cudaArrayCubemap));
  SHOW_ERROR(make_array(kFloat, {4, 4, 4}, cudaArrayTextureGather));
  SHOW_ERROR(make_array(kFloat, {131072, 0, 0}));
  SHOW_ERROR(make_array(kFloat, {131073, 0, 0}));
  SHOW_ERROR(make_array(kFloat, {1, 65537, 0}));
  SHOW_ERROR(make_array(kFloat, {1, 1, 2049}, cudaArrayLayered));
  SHOW_ERROR(make_array(kFloat, {32769, 1, 1}));
  SHOW_ERROR(cudaFreeArray(nullptr));
  cudaArray_t array = nullptr;
  cudaMallocArray(&array, &kFloat, 4, 4);
  const cudaMemcpyKind up = cudaMemcpyHostToDevice;
  SHOW_ERROR(cudaMemcpy2DToArray(array, 0, 0, host, 16, 16, 4, up));
  SHOW_ERROR(cudaMemcpy2DToArray(array, 0, 0, host, 20, 20, 2, up));
  SHOW_ERROR(cudaMemcpy2DToArray(array, 4, 0, host, 16, 16, 2, up));
  SHOW_ERROR(cudaMemcpy2DToArray(array, 0, 1, host, 16, 16, 4, up));
  SHOW_ERROR(cudaMemcpy2DToArray(array, 0, 0, host, 4, 16, 4, up));
  SHOW_ERROR(cudaMemcpy2DToArray(array, 0, 0, host, 16, 6, 4, up));
  SHOW_ERROR(cudaMemcpy2DToArray(array, 2, 0, host, 16, 4, 4, up));
  SHOW_ERROR(cudaMemcpy2DToArray(array, 0, 0, host, 16, 16, 4, cudaMemcpyDeviceToHost));
  SHOW_ERROR(cudaMemcpy2DToArray(nullptr, 0, 0, host, 16, 16, 4, up));
  const cudaPitchedPtr rows{host, 16, 4, 4};
  SHOW_ERROR(copy({.srcPtr = rows, .dstArray = array, .extent = {4, 4, 1}, .kind = up}));
  SHOW_ERROR(copy({.srcPtr = rows, .dstArray = array, .extent = {4, 4, 0}, .kind = up}));
  SHOW_ERROR(copy({.srcPtr = rows, .dstArray = array, .extent = {16, 4, 1}, .kind = up}));
  SHOW_ERROR(copy({.srcPtr = rows, .dstArray = array, .extent = {4, 4, 2}, .kind = up}));
  SHOW_ERROR(copy({.srcPtr = {host, 4, 4, 4}, .dstArray = array, .extent = {4, 4, 1}, .kind = up}));
  SHOW_ERROR(copy({.srcPtr = rows, .dstArray = array, .dstPtr = rows, .extent = {4, 4, 1}, .kind = up}));
  SHOW_ERROR(copy({.srcPtr = rows, .extent = {4, 4, 1}, .kind = up}));
  cudaPitchedPtr box{};
  cudaMalloc3D(&box, {16, 4, 4});
  SHOW_ERROR(copy({.srcPtr = {host, 16, 4, 2}, .dstPtr = box, .extent = {16, 4, 2}, .kind = up}));
  SHOW_ERROR(copy({.srcPtr = {host, 16, 4, 0}, .dstPtr = box, .extent = {16, 4, 1}, .kind = up}));
  SHOW_ERROR(copy({.srcPtr = {host, 0, 0, 0}, .dstPtr = box, .extent = {16, 1, 1}, .kind = up}));
  SHOW_ERROR(copy({.srcPos = {4, 0, 0}, .srcPtr = rows, .dstPtr = box, .extent = {16, 4, 2}, .kind = up}));
  SHOW_ERROR(copy({.srcPos = {0, 1, 0}, .srcPtr = rows, .dstPtr = box, .extent = {16, 4, 2}, .kind = up}));
  SHOW_ERROR(copy({.srcPtr = rows, .dstPtr = box, .extent = {16, 4, 5}, .kind = up}));
  SHOW_ERROR(cudaMemset3D(box, 0, {16, 4, 5}));
  SHOW_ERROR(cudaMemset3D(box, 0, {16, 5, 2}));
  SHOW_ERROR(cudaMemset3D(box, 0, {513, 4, 2}));
}

cudaResourceDesc linear(void* memory, std::size_t bytes, cudaChannelFormatDesc format = kFloat) {
  cudaResourceDesc resource{.resType = cudaResourceTypeLinear};
  resource.res.linear = {memory, format, bytes};
  return resource;
}

cudaResourceDesc pitched(void* memory, std::size_t width, std::size_t height, std::size_t pitch) {
  cudaResourceDesc resource{.resType = cudaResourceTypePitch2D};
  resource.res.pitch2D = {memory, kFloat, width, height, pitch};
  return resource;
}

cudaResourceDesc new_array(cudaChannelFormatDesc format, unsigned flags = 0) {
  cudaResourceDesc resource{.resType = cudaResourceTypeArray};
  cudaMallocArray(&resource.res.array.array, &format, 4, 4, flags);
  return resource;
}

cudaError_t make_texture(const cudaResourceDesc& resource, const cudaTextureDesc& how = {}) {
  cudaTextureObject_t texture = 0;
  return cudaCreateTextureObject(&texture, &resource, &how, nullptr);
}

cudaError_t make_surface(const cudaResourceDesc& resource) {
  cudaSurfaceObject_t surface = 0;
  return cudaCreateSurfaceObject(&surface, &resource);
}

void record_textures() {
  char* device = nullptr;
  cudaMalloc(&device, 4096);
  SHOW_ERROR(make_texture(linear(device, 4096)));
  SHOW_ERROR(make_texture(linear(device, 8192)));
  SHOW_ERROR(make_texture(linear(device, 0)));
  SHOW_ERROR(make_texture(linear(device, 6)));
  SHOW_ERROR(make_texture(linear(device + 4, 64)));
  SHOW_ERROR(make_texture(linear(device + 32, 64)));
  SHOW_ERROR(make_texture(linear(device + 512, 64)));
  SHOW_ERROR(make_texture(linear(nullptr, 64)));
  SHOW_ERROR(make_texture(linear(device, 64, {})));
  SHOW_ERROR(make_texture(pitched(device, 8, 8, 32)));
  SHOW_ERROR(make_texture(pitched(device, 9, 8, 36)));
  SHOW_ERROR(make_texture(pitched(device, 9, 8, 32)));
  SHOW_ERROR(make_texture(pitched(device, 8, 200, 32)));
  SHOW_ERROR(make_texture(pitched(device + 32, 8, 8, 32)));
  SHOW_ERROR(make_texture({.resType = cudaResourceTypeArray}));
  SHOW_ERROR(make_texture(new_array(kInt), {.filterMode = cudaFilterModeLinear}));
  SHOW_ERROR(make_texture(new_array(kInt), {.readMode = cudaReadModeNormalizedFloat}));
  SHOW_ERROR(make_texture(new_array(kFloat), {.readMode = cudaReadModeNormalizedFloat}));
  SHOW_ERROR(make_surface(new_array(kFloat)));
  SHOW_ERROR(make_surface(linear(device, 64)));
  SHOW_ERROR(cudaDestroyTextureObject(0));
  SHOW_ERROR(cudaDestroySurfaceObject(0));
}

std::uint64_t attribute(cudaMemPool_t pool, cudaMemPoolAttr which) {
  std::uint64_t value = 0;
  cudaMemPoolGetAttribute(pool, which, &value);
  return value;
}

void show_pool(const char* when, cudaMemPool_t pool) {
  std::printf("%s:", when);
  for (int which = cudaMemPoolReuseFollowEventDependencies; which <= cudaMemPoolAttrUsedMemHigh; ++which)
    std::printf(" %llu", static_cast<Bits>(attribute(pool, static_cast<cudaMemPoolAttr>(which))));
  std::puts("");
}

void record_pools() {
  cudaMemPool_t usual = nullptr;
  cudaMemPool_t pool = nullptr;
  void* small = nullptr;
  void* large = nullptr;
  SHOW_ERROR(cudaDeviceGetDefaultMemPool(&usual, 99));
  SHOW_ERROR(cudaDeviceGetDefaultMemPool(&usual, 0));
  show_pool("at first", usual);
  cudaMallocAsync(&small, 1000, nullptr);
  show_pool("with 1000 bytes", usual);
  cudaMallocAsync(&large, 40 << 20, nullptr);
  show_pool("and 40 MB", usual);
  cudaFreeAsync(large, nullptr);
  show_pool("with those freed", usual);
  cudaStreamSynchronize(nullptr);
  show_pool("after a wait", usual);
  std::uint64_t value = UINT64_MAX;
  SHOW_ERROR(cudaMemPoolSetAttribute(usual, cudaMemPoolAttrReleaseThreshold, &value));
  SHOW_ERROR(cudaMemPoolSetAttribute(usual, cudaMemPoolAttrUsedMemHigh, &value));
  SHOW_ERROR(cudaMemPoolSetAttribute(usual, cudaMemPoolAttrUsedMemCurrent, &value));
  value = 0;
  SHOW_ERROR(cudaMemPoolSetAttribute(usual, cudaMemPoolAttrUsedMemHigh, &value));
  SHOW_ERROR(cudaMemPoolSetAttribute(usual, cudaMemPoolAttrReservedMemHigh, &value));
  show_pool("with the peaks reset", usual);
  SHOW_ERROR(cudaFreeAsync(small, nullptr));
  cudaDeviceSynchronize();
  show_pool("empty, with a threshold", usual);
  SHOW_ERROR(cudaMemPoolTrimTo(usual, 0));
  show_pool("trimmed", usual);
  SHOW_ERROR(cudaMemPoolDestroy(usual));
  cudaMemPoolProps properties{};
  SHOW_ERROR(cudaMemPoolCreate(&pool, &properties));
  properties = {.allocType = cudaMemAllocationTypePinned, .location = {cudaMemLocationTypeDevice, 0}};
  properties.maxSize = 32 << 20;
  SHOW_ERROR(cudaMemPoolCreate(&pool, &properties));
  SHOW_ERROR(cudaMallocFromPoolAsync(&large, 40 << 20, pool, nullptr));
  SHOW_ERROR(cudaMallocFromPoolAsync(&small, 100, nullptr, nullptr));
  SHOW_ERROR(cudaDeviceSetMemPool(0, pool));
  SHOW_ERROR(cudaMallocAsync(&small, 100, nullptr));
  show_pool("a pool of its own", pool);
  SHOW_ERROR(cudaMemPoolDestroy(pool));
  cudaDeviceGetMemPool(&pool, 0);
  SHOW_VALUE(pool == usual);
  SHOW_ERROR(cudaFreeAsync(small, nullptr));
}

cudaGraphNode_t add_fill(cudaGraph_t graph, const cudaMemsetParams& fill) {
  cudaGraphNode_t node = nullptr;
  SHOW_ERROR(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &fill));
  return node;
}

void record_graphs() {
  const Array<int> value(4, 0);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamCaptureStatus status{};
  SHOW_ERROR(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal));
  add<<<1, 1>>>(value);
  SHOW_ERROR(cudaStreamIsCapturing(cudaStreamPerThread, &status));
  SHOW_VALUE(status);
  SHOW_ERROR(cudaStreamIsCapturing(cudaStreamLegacy, &status));
  std::thread([&] { SHOW_ERROR(cudaStreamIsCapturing(nullptr, &status)); }).join();
  SHOW_VALUE(status);
  SHOW_ERROR(cudaStreamEndCapture(nullptr, &graph));
  SHOW_ERROR(cudaGraphInstantiate(&executable, graph));
  SHOW_ERROR(cudaGraphUpload(executable, nullptr));
  SHOW_ERROR(cudaGraphLaunch(executable, nullptr));
  SHOW_VALUE(value.read()[0]);

#define DURING(...)                                             \
  cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal); \
  SHOW_ERROR(__VA_ARGS__);                                      \
  SHOW_ERROR(cudaStreamEndCapture(nullptr, &graph))
  void* fresh = nullptr;
  cudaArray_t array = nullptr;
  std::size_t bytes = 0;
  cudaStream_t other = nullptr;
  cudaStreamCreate(&other);
  DURING(cudaMemcpy(host, value, 4, cudaMemcpyDefault));
  DURING(cudaMemset(value, 0, 4));
  DURING(cudaMemcpyAsync(host, host + 4, 4, cudaMemcpyHostToHost));
  DURING(cudaMemcpyAsync(host, value, 1 << 30, cudaMemcpyDefault));
  DURING(cudaMallocPitch(&fresh, &bytes, 4, 4));
  DURING(cudaMallocArray(&array, &kFloat, 4));
  DURING(cudaHostRegister(host, 64, 0));
  DURING(cudaFree(nullptr));
  DURING(cudaMemGetInfo(&bytes, &bytes));
  DURING(make_texture(linear(value, 16)));
  DURING(cudaStreamQuery(other));
  DURING(cudaGraphLaunch(executable, other));
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);
  DURING(cudaStreamWaitEvent(nullptr, event));
  DURING(cudaEventQuery(event));
  DURING(cudaEventRecord(event, other));
  cudaGraph_t spare = nullptr;
  cudaGraphExecUpdateResultInfo update{};
  cudaGraphCreate(&spare, 0);
  DURING(cudaGraphExecUpdate(executable, spare, &update));
  DURING(cudaGraphDestroy(spare));
  DURING(cudaMemsetAsync(value, 0, 0));
  DURING(cudaGraphExecDestroy(executable));
  DURING(cudaStreamDestroy(other));
#undef DURING
  SHOW_ERROR(cudaEventRecordWithFlags(event, nullptr, cudaEventRecordExternal));
  SHOW_ERROR(cudaStreamWaitEvent(nullptr, event, cudaEventWaitExternal));

  cudaGraphCreate(&graph, 0);
  add_fill(graph, {.dst = value, .value = 1, .elementSize = 3, .width = 1, .height = 1});
  add_fill(graph, {.dst = value, .value = 1, .elementSize = 4, .width = 1, .height = 0});
  add_fill(graph, {.dst = value, .value = 1, .elementSize = 4, .width = 0, .height = 1});
  add_fill(graph, {.dst = value, .value = 300, .elementSize = 1, .width = 1, .height = 1});
  cudaGraphCreate(&graph, 0);
  cudaGraphNode_t fill =
      add_fill(graph, {.dst = value, .value = 300, .elementSize = 2, .width = 8, .height = 1});
  cudaGraphNode_t node = nullptr;
  SHOW_ERROR(cudaGraphAddMemcpyNode1D(&node, graph, &fill, 1, host, value, 0, cudaMemcpyDefault));
  const cudaGraphNode_t twice[] = {fill, fill};
  SHOW_ERROR(cudaGraphAddEmptyNode(&node, graph, twice, 2));
  SHOW_ERROR(cudaGraphAddEmptyNode(&node, graph, &fill, 1));
  cudaKernelNodeParams kernel{};
  SHOW_ERROR(cudaGraphKernelNodeGetParams(fill, &kernel));
  SHOW_ERROR(cudaGraphAddMemFreeNode(&node, graph, nullptr, 0, value));
  SHOW_ERROR(cudaGraphInstantiate(&executable, graph));
  SHOW_ERROR(cudaGraphNodeSetEnabled(executable, node, 0));
  SHOW_ERROR(cudaGraphLaunch(executable, nullptr));
  SHOW_VALUE(value.read()[3]);

  cudaMemAllocNodeParams allocation{
      .poolProps = {.allocType = cudaMemAllocationTypePinned, .location = {cudaMemLocationTypeDevice, 0}},
      .bytesize = 1000};
  cudaGraph_t parent = nullptr;
  cudaGraphCreate(&graph, 0);
  cudaGraphCreate(&parent, 0);
  SHOW_ERROR(cudaGraphAddMemAllocNode(&fill, graph, nullptr, 0, &allocation));
  SHOW_ERROR(cudaGraphAddMemFreeNode(&node, graph, nullptr, 0, allocation.dptr));
  SHOW_ERROR(cudaGraphAddMemFreeNode(&node, graph, &fill, 1, allocation.dptr));
  SHOW_ERROR(cudaGraphAddMemFreeNode(&node, graph, &fill, 1, allocation.dptr));
  SHOW_ERROR(cudaGraphDestroyNode(node));
  // NOLINTNEXTLINE(readability-suspicious-call-argument)
  SHOW_ERROR(cudaGraphAddChildGraphNode(&node, parent, nullptr, 0, graph));
  cudaGraphInstantiate(&executable, graph);
  cudaGraphLaunch(executable, nullptr);
  cudaDeviceSynchronize();
  for (int trimmed = 0; trimmed < 2; ++trimmed) {
    for (int which = 0; which < 4; ++which) {
      cudaDeviceGetGraphMemAttribute(0, static_cast<cudaGraphMemAttributeType>(which), &bytes);
      std::printf("%zu ", bytes);
    }
    SHOW_ERROR(cudaDeviceGraphMemTrim(0));
  }
}

cudaGraph_t capture(void (*work)(int*), int* value) {
  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal);
  work(value);
  cudaStreamEndCapture(nullptr, &graph);
  return graph;
}

void record_replays() {
  const Array<int> value(1, 0);
  cudaGraphExec_t executable = nullptr;
  host[0] = 1;
  cudaGraphInstantiate(&executable,
                       capture([](int* to) { cudaMemcpyAsync(to, host, 1, cudaMemcpyDefault); }, value));
  for (host[0] = 2; host[0] < 4; ++host[0]) {
    cudaGraphLaunch(executable, nullptr);
    SHOW_VALUE(value.read()[0]);
  }

  const auto with_scratch = [](int* to) {
    int* scratch = nullptr;
    cudaMallocAsync(&scratch, 4, nullptr);
    cudaMemsetAsync(scratch, host[0], 4);
    cudaMemcpyAsync(to, scratch, 1, cudaMemcpyDefault);
    cudaFreeAsync(scratch, nullptr);
  };
  cudaGraphInstantiate(&executable, capture(with_scratch, value));
  host[0] = 9;
  cudaGraphExecUpdateResultInfo update{};
  SHOW_ERROR(cudaGraphExecUpdate(executable, capture(with_scratch, value), &update));
  cudaGraphLaunch(executable, nullptr);
  SHOW_VALUE(value.read()[0]);

  const auto with_idle_fork = [](int* to) {
    cudaStream_t side = nullptr;
    cudaEvent_t event = nullptr;
    cudaStreamCreate(&side);
    cudaEventCreate(&event);
    add<<<1, 1>>>(to);
    cudaEventRecord(event);
    cudaStreamWaitEvent(side, event);
    add<<<1, 1>>>(to);
    cudaEventRecord(event, side);
    cudaStreamWaitEvent(nullptr, event);
    add<<<1, 1>>>(to);
  };
  cudaGraphInstantiate(&executable, capture(with_idle_fork, value));
  const auto chain = [](int* to) {
    for (int i = 0; i < 3; ++i) add<<<1, 1>>>(to);
  };
  SHOW_ERROR(cudaGraphExecUpdate(executable, capture(chain, value), &update));
}

void record_streams() {
  cudaStream_t stream = nullptr;
  int number = 0;
  unsigned flags = 0;
  cudaStreamCreateWithPriority(&stream, cudaStreamDefault, -100);
  SHOW_VALUE(cudaStreamGetPriority(stream, &number), number);
  SHOW_VALUE(cudaStreamGetFlags(nullptr, &flags), flags);
  SHOW_VALUE(cudaGetDeviceFlags(&flags), flags);
  SHOW_ERROR(cudaStreamDestroy(cudaStreamPerThread));
  cudaStreamAttrValue policy{};
  policy.accessPolicyWindow = {host, 64, 2, cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
  SHOW_ERROR(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &policy));
  policy.accessPolicyWindow = {host, 64, 1, cudaAccessPropertyPersisting, cudaAccessPropertyPersisting};
  SHOW_ERROR(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &policy));
  SHOW_ERROR(cudaDeviceEnablePeerAccess(0, 0));
  SHOW_ERROR(cudaDeviceEnablePeerAccess(99, 0));
  SHOW_ERROR(cudaDeviceDisablePeerAccess(0));
  const Array<int> value(2, 0);
  SHOW_ERROR(cudaMemcpyPeer(value, 0, value + 1, 0, 4));
  SHOW_ERROR(cudaMemcpyPeer(value, 0, value + 1, 99, 4));
  for (const cudaError_t error :
       {cudaErrorStreamCaptureUnsupported, cudaErrorStreamCaptureInvalidated, cudaErrorStreamCaptureMerge,
        cudaErrorStreamCaptureUnmatched, cudaErrorStreamCaptureUnjoined, cudaErrorStreamCaptureIsolation,
        cudaErrorStreamCaptureImplicit, cudaErrorCapturedEvent, cudaErrorStreamCaptureWrongThread,
        cudaErrorGraphExecUpdateFailure, cudaErrorIllegalState, cudaErrorInvalidChannelDescriptor,
        cudaErrorInvalidFilterSetting, cudaErrorInvalidNormSetting, cudaErrorPeerAccessAlreadyEnabled,
        cudaErrorPeerAccessNotEnabled})
    std::puts(cudaGetErrorString(error));
}

void record_trap() {
  const cudaResourceDesc resource = new_array(kInt, cudaArraySurfaceLoadStore);
  cudaSurfaceObject_t surface = 0;
  cudaCreateSurfaceObject(&surface, &resource);
  read_surface<<<1, 1>>>(surface, 16, Array<int>(1));
  SHOW_ERROR(cudaDeviceSynchronize());
}

}  // namespace

int main() {
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  record_arrays();
  record_textures();
  record_pools();
  record_graphs();
  record_replays();
  record_streams();
  record_trap();
}
