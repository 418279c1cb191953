// Which tensor maps the driver accepts.
#pragma once

#include <cuda.h>

#include "sim/exec/tensor_map.hpp"
#include "sim/runtime/runtime.hpp"

namespace warpup::sim {

// Those of cuTensorMapEncodeTiled.
struct TensorMapArguments {
  CUtensorMapDataType type;
  cuuint32_t rank;
  const void* address;
  const cuuint64_t* sizes;
  const cuuint64_t* strides;
  const cuuint32_t* box;
  const cuuint32_t* steps;
  CUtensorMapInterleave interleave;
  CUtensorMapSwizzle swizzle;
  CUtensorMapFloatOOBfill fill;
};

// Both report a finding and throw ApiError if an argument breaks a rule.
TensorMap encode_tensor_map(Runtime& state, const TensorMapArguments& arguments);
std::uint64_t checked_tensor_address(Runtime& state, const void* address);

}  // namespace warpup::sim
