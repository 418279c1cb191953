#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "sim/exec/address_space.hpp"
#include "sim/runtime/devices.hpp"

namespace warpup::sim {

// A number of bytes, and the most that it has been.
struct Watermark {
  std::uint64_t now = 0;
  std::uint64_t peak = 0;

  void set(std::uint64_t bytes) { peak = std::max(peak, now = bytes); }
  void reset_peak() { peak = now; }
};

// What a memory pool takes from the device to hold this much.
constexpr std::uint64_t in_pool_chunks(std::uint64_t bytes) {
  constexpr std::uint64_t kChunk = std::uint64_t{32} << 20;
  return (bytes + kChunk - 1) / kChunk * kChunk;
}

// The program's allocations, and how much of each device they take.
class DeviceMemory {
 public:
  DeviceMemory(AddressSpace& addresses, const Devices& devices) : addresses_(addresses), devices_(devices) {}

  // On the current device. Throws ApiError if there is no room.
  Buffer& allocate(const BufferLabel& label, bool is_folded);
  void release(Buffer& buffer, CallId by);
  // Gives a freed buffer new memory at its old address, as each launch of a graph does for an allocation
  // node.
  void allocate_again(Buffer& buffer);

  // Of the current device.
  [[nodiscard]] std::uint64_t free_bytes() const;
  [[nodiscard]] std::vector<Buffer*> live_buffers() const;

 private:
  AddressSpace& addresses_;
  const Devices& devices_;
  std::map<int, std::uint64_t> bytes_in_use_;
};

}  // namespace warpup::sim
