// CUDA arrays. Each is a buffer of packed rows, whose address the program never learns.
#pragma once

#include "sim/exec/texture.hpp"
#include "sim/runtime/runtime.hpp"

namespace warpup::sim {

struct CudaArray {
  Buffer* buffer = nullptr;
  cudaChannelFormatDesc description{};
  cudaExtent extent{};  // as given, with 0 for a dimension that it lacks
  unsigned flags = 0;
  TexelFormat format;
  Geometry geometry = Geometry::d1;
  Image image;
  bool is_level = false;  // of a mipmapped array, which frees it
};

// A bad argument of these is a finding and an ApiError.
TexelFormat texel_format(Runtime& state, const cudaChannelFormatDesc& description);
const CudaArray& array_for(Runtime& state, cudaArray_const_t handle);
const std::vector<cudaArray_t>& levels_of(Runtime& state, cudaMipmappedArray_const_t handle);

}  // namespace warpup::sim
