#pragma once

#include <optional>

#include "sim/runtime/rectangle.hpp"

namespace warpup::sim {

// The two rectangles have the same width and rows. With no stream, the copy is a synchronous one.
void copy(Runtime& state, Rectangle to, Rectangle from, cudaMemcpyKind kind,
          std::optional<cudaStream_t> stream);

void fill(Runtime& state, Rectangle to, int value, std::optional<cudaStream_t> stream);

// The same for a node of a graph, whose rectangles have been checked. It never makes the host wait, and uses
// pageable memory in place. A fill repeats the lowest `value_bytes` of its value.
void enqueue_copy_node(Runtime& state, StreamId stream, const Rectangle& to, const Rectangle& from);
Work fill_work(Runtime& state, const Rectangle& to, unsigned value, unsigned value_bytes,
               bool host_waits = false);

// A __device__ or __constant__ variable, and a part of one. Anything else is a finding and an ApiError.
Buffer& variable_for(Runtime& state, const void* symbol);
Rectangle part_of(Runtime& state, const void* symbol, std::size_t offset, std::size_t bytes);

}  // namespace warpup::sim
