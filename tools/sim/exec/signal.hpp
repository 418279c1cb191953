#pragma once

#include <cstdint>
#include <memory>

#include "sim/exec/buffer.hpp"

namespace warpup::sim {

struct SignalOrder;

// Something that threads arrive at and wait for in separate steps, such as an mbarrier. Whoever sees a phase
// end comes after everything that arrived in it.
struct Signal {
  std::uint32_t id = 0;            // unique in its cluster
  std::uint64_t phase = 0;         // how many have ended
  const Buffer* buffer = nullptr;  // where an mbarrier lies
  std::uint64_t offset = 0;
  std::shared_ptr<SignalOrder> order;  // the race check's
};

}  // namespace warpup::sim
