// The runtime API: devices, versions and errors.
#include <cstdio>
#include <utility>

#include "sim/runtime/allocations.hpp"
#include "sim/runtime/capture.hpp"

using namespace warpup::sim;

namespace {

cudaError_t only_accept(const char* name) {
  return api(name, [](Runtime& /*state*/) {});
}

unsigned device_flags = cudaDeviceMapHost | cudaDeviceLmemResizeToMax;
cudaFuncCache cache_preference = cudaFuncCachePreferNone;

std::size_t& limit_of(Runtime& state, cudaLimit limit) {
  static std::size_t printf_bytes = std::size_t{1} << 20;
  static std::size_t persisting_bytes = 0;
  static std::size_t fetch_bytes = 64;
  if (limit == cudaLimitPersistingL2CacheSize) return persisting_bytes;
  if (limit == cudaLimitMaxL2FetchGranularity) return fetch_bytes;
  if (limit == cudaLimitMallocHeapSize) return state.machine.heap_bytes;
  if (limit == cudaLimitStackSize) return state.machine.stack_bytes;
  if (limit == cudaLimitPrintfFifoSize) return printf_bytes;
  throw Unsupported(text("the simulator does not support limit ", limit, " of ", api_call.name));
}

std::size_t rounded_stack_size(std::size_t bytes) {
  constexpr std::size_t kUnit = 16;
  constexpr std::size_t kLocalMemoryBytes = std::size_t{512} << 10;
  require(bytes < kLocalMemoryBytes);
  return (bytes + kUnit - 1) / kUnit * kUnit;
}

}  // namespace

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  return api(
      "cudaGetDeviceCount", [&](Runtime& state) { pointee(count) = state.devices.count(); }, Needs::device);
}

cudaError_t cudaGetDevice(int* device) {
  return api(
      "cudaGetDevice", [&](Runtime& /*state*/) { pointee(device) = Devices::current_number(); },
      Needs::device);
}

cudaError_t cudaSetDevice(int device) {
  return api("cudaSetDevice", [&](Runtime& state) { state.devices.choose(device); }, Needs::device);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return api(
      "cudaGetDeviceProperties",
      [&](Runtime& state) { pointee(properties) = state.devices.numbered(device).properties; },
      Needs::device);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return api(
      "cudaDeviceGetAttribute",
      [&](Runtime& state) {
        const std::optional<int> known = device_attribute(state.devices.numbered(device), attribute);
        if (!known)
          throw Unsupported(
              text("the simulator does not support attribute ", attribute, " of cudaDeviceGetAttribute"));
        pointee(value) = *known;
      },
      Needs::device);
}

cudaError_t cudaInitDevice(int device, unsigned /*device_flags*/, unsigned /*flags*/) {
  return api("cudaInitDevice", [&](Runtime& state) { state.devices.check(device); }, Needs::device);
}

// The first device with the compute capability that is asked for, or else the first of all.
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  return api(
      "cudaChooseDevice",
      [&](Runtime& state) {
        pointee(device) = 0;
        for (int number = state.devices.count(); number-- > 0;) {
          const cudaDeviceProp& own = state.devices.numbered(number).properties;
          if (std::pair(own.major, own.minor) >= std::pair(pointee(wanted).major, wanted->minor))
            *device = number;
        }
      },
      Needs::device);
}

cudaError_t cudaDeviceGetPCIBusId(char* id, int room, int device) {
  return api(
      "cudaDeviceGetPCIBusId",
      [&](Runtime& state) {
        const cudaDeviceProp& own = state.devices.numbered(device).properties;
        require(id != nullptr && room > 0);
        std::snprintf(id, static_cast<std::size_t>(room), "%04X:%02X:%02X.0", own.pciDomainID, own.pciBusID,
                      own.pciDeviceID);
      },
      Needs::device);
}

cudaError_t cudaDriverGetVersion(int* version) {
  return api(
      "cudaDriverGetVersion", [&](Runtime& state) { pointee(version) = state.settings.driver_version; },
      Needs::nothing);
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  return api(
      "cudaRuntimeGetVersion", [&](Runtime& /*state*/) { pointee(version) = CUDART_VERSION; },
      Needs::nothing);
}

cudaError_t cudaDeviceSynchronize() {
  return api("cudaDeviceSynchronize", [](Runtime& state) {
    forbid_device_wait(state);
    state.streams.wait_for(state.streams.order.everything());
  });
}

cudaError_t cudaDeviceReset() {
  return api(
      "cudaDeviceReset",
      [](Runtime& state) {
        state.streams.drain();
        state.streams.flush_kernel_output();
        for (Buffer* buffer : state.memory.live_buffers()) release(state, *buffer);
        state.registry.reset_variables();
        state.machine.stack_bytes = kDefaultStackBytes;
        state.last_reset.all_calls.insert(state.last_reset.call = state.call());
        // All devices share their streams and events here, and those of the others must live on.
        if (state.devices.count() == 1) {
          state.last_reset.last_stream = state.streams.order.destroy_all_streams();
          state.last_reset.last_event = state.events.last_handle;
          state.events.live.clear();
        }
        state.live_library_objects.clear();
        // Not even a reset makes the device usable again.
        if (state.streams.fault != cudaSuccess)
          state.streams.sticky_error = state.streams.fault = cudaErrorDevicesUnavailable;
      },
      Needs::device);
}

cudaError_t cudaDeviceGetLimit(std::size_t* value, cudaLimit limit) {
  return api("cudaDeviceGetLimit", [&](Runtime& state) { pointee(value) = limit_of(state, limit); });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, std::size_t value) {
  return api("cudaDeviceSetLimit", [&](Runtime& state) {
    state.streams.run_what_can_run();

    limit_of(state, limit) = limit == cudaLimitStackSize ? rounded_stack_size(value) : value;
  });
}

// These tune a real device, and change no result.
cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return api("cudaSetDeviceFlags", [&](Runtime& /*state*/) { device_flags = flags | cudaDeviceMapHost; });
}
cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return api("cudaGetDeviceFlags", [&](Runtime& /*state*/) { pointee(flags) = device_flags; });
}
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return api("cudaDeviceSetCacheConfig", [&](Runtime& /*state*/) { cache_preference = preference; });
}
cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return api("cudaDeviceGetCacheConfig", [&](Runtime& /*state*/) { pointee(preference) = cache_preference; });
}
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
  return api("cudaDeviceGetSharedMemConfig",
             [&](Runtime& /*state*/) { pointee(banks) = cudaSharedMemBankSizeFourByte; });
}
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*banks*/) {
  return only_accept("cudaDeviceSetSharedMemConfig");
}
cudaError_t cudaCtxResetPersistingL2Cache() { return only_accept("cudaCtxResetPersistingL2Cache"); }
cudaError_t cudaProfilerStart() { return only_accept("cudaProfilerStart"); }
cudaError_t cudaProfilerStop() { return only_accept("cudaProfilerStop"); }

cudaError_t cudaPeekAtLastError() {
  const cudaError_t missing = runtime().devices.start_up_error();
  return last_error != cudaSuccess ? last_error : missing;
}

cudaError_t cudaGetLastError() {
  const cudaError_t error = cudaPeekAtLastError();
  last_error = cudaSuccess;
  return error;
}
}
