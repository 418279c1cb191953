// The part of the driver API that programs use beside the runtime, mostly to make tensor maps.
#include <cuda.h>

#include <cstring>

#include "sim/runtime/tensor_map_rules.hpp"

using namespace warpup::sim;

namespace {

CUresult driver_api(const char* name, const std::function<void(Runtime&)>& body) {
  return static_cast<CUresult>(guarded_call(name, body));
}

struct DriverError {
  CUresult code;
  const char* name;
  const char* message;
};

// Those that the functions here return.
constexpr auto kDriverErrors = std::to_array<DriverError>({
    {CUDA_SUCCESS, "CUDA_SUCCESS", "no error"},
    {CUDA_ERROR_INVALID_VALUE, "CUDA_ERROR_INVALID_VALUE", "invalid argument"},
    {CUDA_ERROR_NO_DEVICE, "CUDA_ERROR_NO_DEVICE", "no CUDA-capable device is detected"},
    {CUDA_ERROR_INVALID_DEVICE, "CUDA_ERROR_INVALID_DEVICE", "invalid device ordinal"},
});

CUresult describe(CUresult code, const char* DriverError::* part, const char** words) {
  const auto* error = std::ranges::find(kDriverErrors, code, &DriverError::code);
  if (error == kDriverErrors.end()) give_up(text("the simulator does not know the driver's error ", code));
  if (words == nullptr) return CUDA_ERROR_INVALID_VALUE;
  *words = error->*part;
  return CUDA_SUCCESS;
}

void* driver_function(const std::string& name) {
#define WARPUP_ENTRY(function)                      \
  {                                                 \
    #function, reinterpret_cast<void*>(&(function)) \
  }
  const std::map<std::string, void*> functions = {WARPUP_ENTRY(cuInit),
                                                  WARPUP_ENTRY(cuDriverGetVersion),
                                                  WARPUP_ENTRY(cuDeviceGet),
                                                  WARPUP_ENTRY(cuDeviceGetCount),
                                                  WARPUP_ENTRY(cuDeviceGetAttribute),
                                                  WARPUP_ENTRY(cuGetErrorName),
                                                  WARPUP_ENTRY(cuGetErrorString),
                                                  WARPUP_ENTRY(cuTensorMapEncodeTiled),
                                                  WARPUP_ENTRY(cuTensorMapReplaceAddress)};
#undef WARPUP_ENTRY
  const auto found = functions.find(name);
  if (found == functions.end()) throw Unsupported("the simulator does not support " + name);
  return found->second;
}

void store_tensor_map(Runtime& state, CUtensorMap* place, TensorMap map) {
  static_assert(sizeof map <= sizeof *place);
  map.encoded = state.call();
  std::memset(place, 0, sizeof *place);
  std::memcpy(place, &map, sizeof map);
}

}  // namespace

extern "C" {

cudaError_t cudaGetDriverEntryPointByVersion(const char* symbol, void** function, unsigned /*version*/,
                                             unsigned long long /*flags*/,
                                             cudaDriverEntryPointQueryResult* status) {
  return api("cudaGetDriverEntryPoint", [&](Runtime& /*state*/) {
    pointee(function) = driver_function(&pointee(symbol));
    if (status != nullptr) *status = cudaDriverEntryPointSuccess;
  });
}

cudaError_t cudaGetDriverEntryPoint(const char* symbol, void** function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult* status) {
  return cudaGetDriverEntryPointByVersion(symbol, function, CUDA_VERSION, flags, status);
}

CUresult cuInit(unsigned flags) {
  return driver_api("cuInit", [&](Runtime& state) {
    require(flags == 0);
    require(state.devices.count() > 0, CUDA_ERROR_NO_DEVICE);
  });
}

CUresult cuDriverGetVersion(int* version) {
  return driver_api("cuDriverGetVersion",
                    [&](Runtime& state) { pointee(version) = state.settings.driver_version; });
}

CUresult cuDeviceGetCount(int* count) {
  return driver_api("cuDeviceGetCount", [&](Runtime& state) { pointee(count) = state.devices.count(); });
}

CUresult cuDeviceGet(CUdevice* device, int number) {
  return driver_api("cuDeviceGet", [&](Runtime& state) {
    require(number >= 0 && number < state.devices.count(), CUDA_ERROR_INVALID_DEVICE);
    pointee(device) = number;
  });
}

// The runtime's attributes have the driver's numbers.
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return driver_api("cuDeviceGetAttribute", [&](Runtime& state) {
    const auto known =
        device_attribute(state.devices.numbered(device), static_cast<cudaDeviceAttr>(attribute));
    if (!known)
      throw Unsupported(
          text("the simulator does not support attribute ", attribute, " of cuDeviceGetAttribute"));
    pointee(value) = *known;
  });
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  return describe(error, &DriverError::name, name);
}

CUresult cuGetErrorString(CUresult error, const char** message) {
  return describe(error, &DriverError::message, message);
}

CUresult cuTensorMapEncodeTiled(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank, void* address,
                                const cuuint64_t* sizes, const cuuint64_t* strides, const cuuint32_t* box,
                                const cuuint32_t* steps, CUtensorMapInterleave interleave,
                                CUtensorMapSwizzle swizzle, CUtensorMapL2promotion /*promotion*/,
                                CUtensorMapFloatOOBfill fill) {
  return driver_api("cuTensorMapEncodeTiled", [&](Runtime& state) {
    store_tensor_map(state, &pointee(map),
                     encode_tensor_map(state, {type, rank, address, sizes, strides, box, steps, interleave,
                                               swizzle, fill}));
  });
}

CUresult cuTensorMapReplaceAddress(CUtensorMap* map, void* address) {
  return driver_api("cuTensorMapReplaceAddress", [&](Runtime& state) {
    TensorMap changed;
    std::memcpy(static_cast<void*>(&changed), &pointee(map), sizeof changed);
    changed.address = checked_tensor_address(state, address);
    store_tensor_map(state, map, changed);
  });
}
}
