// The entry points that nvcc's generated host code calls. They differ between toolkit versions, and the
// toolkit declares them in crt/host_runtime.h and crt/device_functions.h.
#include <bit>
#include <cstring>
#include <string_view>

#include "sim/runtime/host_garbage.hpp"
#include "sim/runtime/host_heap.hpp"
#include "sim/runtime/host_threads.hpp"
#include "sim/runtime/launch.hpp"

using namespace warpup::sim;

namespace {

// What __cudaRegisterFatBinary gets (fatbinary_section.h).
struct FatBinaryWrapper {
  int magic;
  int version;
  const char* data;
  const char* const* linked;  // in version 2, the containers that nvlink has joined, and then null
};

// With --no-compress, the PTX lies in the container as text that ends in a zero byte.
std::string embedded_ptx(const char* data) {
  struct {
    std::uint32_t magic;
    std::uint16_t version;
    std::uint16_t header_bytes;
    std::uint64_t content_bytes;
  } header{};
  std::memcpy(&header, data, sizeof header);
  const std::string_view content(data + header.header_bytes, header.content_bytes);
  const std::size_t start = content.find("\n.version ");
  return start == std::string_view::npos
             ? ""
             : std::string(content.substr(start, content.find('\0', start) - start));
}

std::vector<std::string> modules_in(const FatBinaryWrapper& wrapper) {
  if (wrapper.version != 2) return {embedded_ptx(wrapper.data)};
  std::vector<std::string> modules;
  for (const char* const* data = wrapper.linked; *data != nullptr; ++data)
    modules.push_back(embedded_ptx(*data));
  return modules;
}

Registry::Source& source_of(void** handle) { return *reinterpret_cast<Registry::Source*>(handle); }

// A launch's arguments may themselves launch kernels.
thread_local std::vector<LaunchRequest> configurations;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
  Registry::Source* source = nullptr;
  guarded_call("", [&](Runtime& state) {
    // The module may have been loaded after the simulator.
    watch_host_heap();
    watch_host_threads();
    watch_host_library_calls(wrapper);
    source = &state.registry.add_sources(modules_in(*static_cast<FatBinaryWrapper*>(wrapper)));
  });
  return reinterpret_cast<void**>(source);
}

void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}
void __cudaUnregisterFatBinary(void** /*handle*/) {}
char __cudaInitModule(void** /*handle*/) { return 1; }

void __cudaRegisterFunction(void** handle, const char* stub, char* /*device_function*/, const char* name,
                            int /*thread_limit*/, uint3* /*thread*/, uint3* /*block*/, dim3* /*block_extent*/,
                            dim3* /*grid_extent*/, int* /*warp_size*/) {
  guarded_call("", [&](Runtime& state) { state.registry.add_kernel(stub, source_of(handle), name); });
}

void __cudaRegisterVar(void** handle, char* shadow, char* /*device_address*/, const char* name,
                       int /*is_extern*/, std::size_t /*size*/, int /*is_constant*/, int /*is_global*/) {
  guarded_call("", [&](Runtime& state) { state.registry.add_variable(shadow, source_of(handle), name); });
}

void __cudaRegisterManagedVar(void** handle, void** pointer, char* /*device_address*/, const char* name,
                              int /*is_extern*/, std::size_t /*size*/, int /*is_constant*/,
                              int /*is_global*/) {
  guarded_call("", [&](Runtime& state) {
    state.registry.add_variable(static_cast<void*>(pointer), source_of(handle), name);
    const Buffer* buffer = state.registry.find_variable(static_cast<void*>(pointer));
    if (buffer == nullptr) return;
    *pointer = buffer->bytes;
    state.streams.note_managed_memory();
    state.registry.add_variable(*pointer, source_of(handle), name);
  });
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream) {
  configurations.push_back({.grid = grid, .block = block, .shared_bytes = shared_bytes, .stream = stream});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes, void* stream) {
  if (configurations.empty()) return last_error = cudaErrorMissingConfiguration;
  const LaunchRequest& request = configurations.back();
  *grid = request.grid;
  *block = request.block;
  *shared_bytes = request.shared_bytes;
  *static_cast<cudaStream_t*>(stream) = request.stream;
  configurations.pop_back();
  return cudaSuccess;
}

// CUDA 13 launches through these two; CUDA 12 calls cudaLaunchKernel.
cudaError_t __cudaGetKernel(const void** kernel, const void* stub) {
  *kernel = stub;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               std::size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
