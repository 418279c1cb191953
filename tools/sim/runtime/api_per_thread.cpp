// With --default-stream per-thread, the toolkit's header adds _ptds or _ptsz to the name of each call that
// can use the default stream. Each is the plain call, with the null stream standing for cudaStreamPerThread.
#define CUDA_ENABLE_DEPRECATED
#include "sim/runtime/api_call.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" cudaError_t __cudaLaunchKernel(const void*, dim3, dim3, void**, std::size_t, cudaStream_t);

namespace {

template <auto Call>
struct PerThread;

template <class... Arguments, cudaError_t (*Call)(Arguments...)>
struct PerThread<Call> {
  static cudaError_t call(Arguments... arguments) {
    warpup::sim::null_stream_is_per_thread = true;
    const cudaError_t error = Call(arguments...);
    warpup::sim::null_stream_is_per_thread = false;
    return error;
  }
};

}  // namespace

// An indirect function gives a template's instance a C name, with no need to repeat its parameters.
#define WARPUP_PER_THREAD(name, suffix)                                       \
  extern "C" auto* resolve_##name##suffix() { return PerThread<name>::call; } \
  extern "C" decltype(name) name##suffix __attribute__((ifunc("resolve_" #name #suffix)));

// NOLINTBEGIN(bugprone-reserved-identifier,misc-use-internal-linkage)
WARPUP_PER_THREAD(__cudaLaunchKernel, _ptsz)

#define WARPUP_NAME(name) WARPUP_PER_THREAD(name, _ptds)
#include "ptds_names.inc"
#undef WARPUP_NAME
#define WARPUP_NAME(name) WARPUP_PER_THREAD(name, _ptsz)
#include "ptsz_names.inc"
// NOLINTEND(bugprone-reserved-identifier,misc-use-internal-linkage)
