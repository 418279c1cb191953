// The call of the CUDA API that is running, and how it fails.
#pragma once

#include <cuda_runtime_api.h>

#include <exception>
#include <optional>

#include "sim/checks/timeline.hpp"

namespace warpup::sim {

// Ends a call with this error.
struct ApiError : std::exception {
  explicit ApiError(int error) : code(error) {}
  int code;
};

inline void require(bool holds, int error = cudaErrorInvalidValue) {
  if (!holds) throw ApiError(error);
}

template <class T>
T& pointee(T* pointer, int error_if_null = cudaErrorInvalidValue) {
  if (pointer == nullptr) throw ApiError(error_if_null);
  return *pointer;
}

// Each host thread has its own.
struct ApiCall {
  const char* name = nullptr;  // null between calls
  std::optional<CallId> known_id;
  GraphLaunch graph;  // while one issues a node, for which it takes on the name and the id of the node's call

  // Its stack, which costs a backtrace and so is taken only on demand.
  CallId id(Places& places) {
    if (!known_id) known_id = places.current_call();
    return *known_id;
  }
};

inline thread_local ApiCall api_call;

// Set during a call from code that was compiled with --default-stream per-thread.
inline thread_local bool null_stream_is_per_thread = false;

}  // namespace warpup::sim
