// The runtime API: allocating and freeing.
#include <bit>

#include "sim/runtime/allocations.hpp"
#include "sim/runtime/capture.hpp"

using namespace warpup::sim;

namespace {

Buffer* buffer_at(Runtime& state, const void* pointer) {
  return state.machine.memory.find(std::bit_cast<std::uint64_t>(pointer));
}

// Returns the pitch.
std::size_t allocate_rows(Runtime& state, void** pointer, std::size_t width, std::size_t rows) {
  const std::size_t unit = state.devices.current().properties.textureAlignment;
  const std::size_t pitch = (width + unit - 1) / unit * unit;
  std::size_t bytes = 0;
  require(pitch >= width && !__builtin_mul_overflow(pitch, rows, &bytes), cudaErrorMemoryAllocation);
  allocate_now(state, pointer, bytes, Memory::device);
  if (Buffer* buffer = buffer_at(state, *pointer)) {
    buffer->may_have_gaps = true;
    buffer->pitch = pitch;
    buffer->row_bytes = width;
  }
  return pitch;
}

cudaError_t free_and_wait(const char* name, void* pointer, bool is_pinned) {
  return api(name, [&](Runtime& state) {
    forbid_unsafe_call(state);
    if (pointer == nullptr) return;
    wait_before_release(state);
    release(state, buffer_to_free(state, pointer, is_pinned));
  });
}

// Hints about where managed memory should live change no result.
cudaError_t advise(const char* name, const void* pointer, std::size_t bytes) {
  return api(name, [&](Runtime& state) {
    const Buffer* buffer = buffer_at(state, pointer);
    require(buffer != nullptr && buffer->memory == Memory::managed &&
            buffer->holds(std::bit_cast<std::uint64_t>(pointer), bytes));
  });
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
  return api("cudaMalloc", [&](Runtime& state) { allocate_now(state, pointer, bytes, Memory::device); });
}

cudaError_t cudaMallocPitch(void** pointer, std::size_t* pitch, std::size_t width, std::size_t height) {
  return api("cudaMallocPitch", [&](Runtime& state) {
    std::size_t& result = pointee(pitch);
    result = allocate_rows(state, pointer, width, height);
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* box, cudaExtent extent) {
  return api("cudaMalloc3D", [&](Runtime& state) {
    std::size_t rows = 0;
    require(!__builtin_mul_overflow(extent.height, extent.depth, &rows), cudaErrorMemoryAllocation);
    pointee(box) = {.xsize = extent.width, .ysize = extent.height};
    box->pitch = allocate_rows(state, &box->ptr, extent.width, rows);
  });
}

cudaError_t cudaMallocManaged(void** pointer, std::size_t bytes, unsigned /*flags*/) {
  return api("cudaMallocManaged",
             [&](Runtime& state) { allocate_now(state, pointer, bytes, Memory::managed); });
}

cudaError_t cudaMallocHost(void** pointer, std::size_t bytes) {
  return api("cudaMallocHost", [&](Runtime& state) { allocate_now(state, pointer, bytes, Memory::pinned); });
}

cudaError_t cudaHostAlloc(void** pointer, std::size_t bytes, unsigned /*flags*/) {
  return api("cudaHostAlloc", [&](Runtime& state) { allocate_now(state, pointer, bytes, Memory::pinned); });
}

cudaError_t cudaFree(void* pointer) { return free_and_wait("cudaFree", pointer, false); }
cudaError_t cudaFreeHost(void* pointer) { return free_and_wait("cudaFreeHost", pointer, true); }

cudaError_t cudaHostRegister(void* pointer, std::size_t bytes, unsigned /*flags*/) {
  return api("cudaHostRegister", [&](Runtime& state) {
    forbid_unsafe_call(state);
    require(bytes != 0 && is_host_address(std::bit_cast<std::uint64_t>(pointer)));
    require(buffer_at(state, pointer) == nullptr, cudaErrorHostMemoryAlreadyRegistered);
    state.machine.memory.adopt({.memory = Memory::registered, .size = bytes, .allocated = state.call()},
                               pointer);
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return api("cudaHostUnregister", [&](Runtime& state) {
    forbid_unsafe_call(state);
    Buffer& buffer = pointee(buffer_at(state, pointer), cudaErrorHostMemoryNotRegistered);
    require(buffer.memory == Memory::registered && buffer.bytes == pointer, cudaErrorHostMemoryNotRegistered);
    wait_before_release(state);
    release(state, buffer);
  });
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned /*flags*/) {
  return api("cudaHostGetDevicePointer", [&](Runtime& state) {
    const Buffer* buffer = buffer_at(state, on_host);
    require(buffer != nullptr && is_host_visible(buffer->memory));
    pointee(on_device) = on_host;
  });
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return api("cudaMemGetInfo", [&](Runtime& state) {
    if (total != nullptr) *total = state.devices.current().properties.totalGlobalMem;
    if (free != nullptr) *free = state.memory.free_bytes();
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return api("cudaPointerGetAttributes", [&](Runtime& state) {
    const Buffer* buffer = buffer_at(state, pointer);
    void* same = const_cast<void*>(pointer);
    pointee(attributes) = {};
    attributes->device = buffer != nullptr ? buffer->device : cudaInvalidDeviceId;
    attributes->hostPointer = buffer == nullptr || is_host_visible(buffer->memory) ? same : nullptr;
    if (buffer == nullptr) return;
    attributes->devicePointer = same;
    attributes->type = buffer->memory == Memory::managed ? cudaMemoryTypeManaged : cudaMemoryTypeDevice;
    if (is_host_memory(buffer->memory)) attributes->type = cudaMemoryTypeHost;
  });
}

// The host can use managed memory beside any stream on these devices, so this too is only a hint.
cudaError_t cudaStreamAttachMemAsync(cudaStream_t /*stream*/, void* pointer, std::size_t bytes,
                                     unsigned /*flags*/) {
  return advise("cudaStreamAttachMemAsync", pointer, bytes);
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void* pointer, std::size_t bytes, cudaMemLocation /*location*/,
                                 unsigned /*flags*/, cudaStream_t /*stream*/) {
  return advise("cudaMemPrefetchAsync", pointer, bytes);
}

cudaError_t cudaMemAdvise(const void* pointer, std::size_t bytes, cudaMemoryAdvise /*advice*/,
                          cudaMemLocation /*location*/) {
  return advise("cudaMemAdvise", pointer, bytes);
}
#else
cudaError_t cudaMemPrefetchAsync(const void* pointer, std::size_t bytes, int /*device*/,
                                 cudaStream_t /*stream*/) {
  return advise("cudaMemPrefetchAsync", pointer, bytes);
}

cudaError_t cudaMemAdvise(const void* pointer, std::size_t bytes, cudaMemoryAdvise /*advice*/,
                          int /*device*/) {
  return advise("cudaMemAdvise", pointer, bytes);
}
#endif
}
