// The runtime API: copying and filling memory, and __device__ and __constant__ variables.
#include "sim/runtime/copy.hpp"

using namespace warpup::sim;

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return api("cudaMemcpy", [&](Runtime& state) {
    copy(state, Rectangle::at(to, bytes), Rectangle::at(from, bytes), kind, std::nullopt);
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return api("cudaMemcpyAsync", [&](Runtime& state) {
    copy(state, Rectangle::at(to, bytes), Rectangle::at(from, bytes), kind, stream);
  });
}

cudaError_t cudaMemcpy2D(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                         std::size_t width, std::size_t height, cudaMemcpyKind kind) {
  return api("cudaMemcpy2D", [&](Runtime& state) {
    copy(state, Rectangle::at(to, width, height, to_pitch), Rectangle::at(from, width, height, from_pitch),
         kind, std::nullopt);
  });
}

cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                              std::size_t width, std::size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return api("cudaMemcpy2DAsync", [&](Runtime& state) {
    copy(state, Rectangle::at(to, width, height, to_pitch), Rectangle::at(from, width, height, from_pitch),
         kind, stream);
  });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, std::size_t bytes, std::size_t offset,
                               cudaMemcpyKind kind) {
  return api("cudaMemcpyToSymbol", [&](Runtime& state) {
    copy(state, part_of(state, symbol, offset, bytes), Rectangle::at(from, bytes), kind, std::nullopt);
  });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, std::size_t bytes,
                                    std::size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return api("cudaMemcpyToSymbolAsync", [&](Runtime& state) {
    copy(state, part_of(state, symbol, offset, bytes), Rectangle::at(from, bytes), kind, stream);
  });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, std::size_t bytes, std::size_t offset,
                                 cudaMemcpyKind kind) {
  return api("cudaMemcpyFromSymbol", [&](Runtime& state) {
    copy(state, Rectangle::at(to, bytes), part_of(state, symbol, offset, bytes), kind, std::nullopt);
  });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, std::size_t bytes, std::size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return api("cudaMemcpyFromSymbolAsync", [&](Runtime& state) {
    copy(state, Rectangle::at(to, bytes), part_of(state, symbol, offset, bytes), kind, stream);
  });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return api("cudaGetSymbolAddress",
             [&](Runtime& state) { *pointer = std::bit_cast<void*>(variable_for(state, symbol).address); });
}

cudaError_t cudaGetSymbolSize(std::size_t* bytes, const void* symbol) {
  return api("cudaGetSymbolSize", [&](Runtime& state) { *bytes = variable_for(state, symbol).size; });
}

cudaError_t cudaMemset(void* to, int value, std::size_t bytes) {
  return api("cudaMemset",
             [&](Runtime& state) { fill(state, Rectangle::at(to, bytes), value, std::nullopt); });
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream) {
  return api("cudaMemsetAsync",
             [&](Runtime& state) { fill(state, Rectangle::at(to, bytes), value, stream); });
}

cudaError_t cudaMemset2D(void* to, std::size_t pitch, int value, std::size_t width, std::size_t height) {
  return api("cudaMemset2D", [&](Runtime& state) {
    fill(state, Rectangle::at(to, width, height, pitch), value, std::nullopt);
  });
}

cudaError_t cudaMemset2DAsync(void* to, std::size_t pitch, int value, std::size_t width, std::size_t height,
                              cudaStream_t stream) {
  return api("cudaMemset2DAsync",
             [&](Runtime& state) { fill(state, Rectangle::at(to, width, height, pitch), value, stream); });
}
}
