#include "sim/runtime/device_memory.hpp"

#include <algorithm>

#include "sim/runtime/api_call.hpp"

namespace warpup::sim {
namespace {

// Device memory is handed out in units of 512 bytes.
std::uint64_t bytes_taken(const Buffer& buffer) {
  constexpr std::uint64_t kUnit = 512;
  const bool counts = buffer.memory == Memory::device;
  return counts ? (buffer.size + kUnit - 1) / kUnit * kUnit : 0;
}

}  // namespace

Buffer& DeviceMemory::allocate(const BufferLabel& label, bool is_folded) try {
  const std::uint64_t room =
      label.memory == Memory::device ? free_bytes() : devices_.current().properties.totalGlobalMem;
  require(label.size <= room, cudaErrorMemoryAllocation);
  Buffer& buffer = addresses_.allocate(label, is_folded);
  buffer.device = Devices::current_number();
  bytes_in_use_[buffer.device] += bytes_taken(buffer);
  return buffer;
} catch (const std::bad_alloc&) {
  // What this machine cannot hold is too much for the simulated device too.
  throw ApiError(cudaErrorMemoryAllocation);
}

void DeviceMemory::release(Buffer& buffer, CallId by) {
  bytes_in_use_[buffer.device] -= bytes_taken(buffer);
  addresses_.release(buffer, by);
}

void DeviceMemory::allocate_again(Buffer& buffer) {
  require(buffer.size <= free_bytes(), cudaErrorMemoryAllocation);
  buffer.freed = kNoCall;
  buffer.allocate_storage();
  bytes_in_use_[buffer.device] += bytes_taken(buffer);
}

std::uint64_t DeviceMemory::free_bytes() const {
  const std::uint64_t total = devices_.current().properties.totalGlobalMem;
  const auto in_use = bytes_in_use_.find(Devices::current_number());
  return in_use == bytes_in_use_.end() ? total : total - std::min(total, in_use->second);
}

std::vector<Buffer*> DeviceMemory::live_buffers() const {
  std::vector<Buffer*> live;
  for (auto& [address, buffer] : addresses_.buffers()) {
    if (!buffer.is_freed() && buffer.allocated != kNoCall && buffer.device == Devices::current_number())
      live.push_back(&buffer);
  }
  return live;
}

}  // namespace warpup::sim
