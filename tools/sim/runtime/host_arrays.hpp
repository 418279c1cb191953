// How large the program's host arrays are, so that a copy past the end of one is a finding.
#pragma once

#include <cstdint>
#include <optional>
#include <thread>

namespace warpup::sim {

struct HostRoom {
  std::uint64_t bytes = 0;  // from the address to the end of its array
  bool is_exact = true;     // on the stack, only the end of the function's frame is known
};

// For an address on the heap, in a variable that has a symbol, or on the calling thread's stack.
std::optional<HostRoom> host_room_at(std::uint64_t address);

// One call of a host function.
struct StackFrame {
  std::uint64_t end = 0;
  std::uint64_t return_address = 0;

  bool operator==(const StackFrame&) const = default;
};

// Host memory that is named now and used later, as by a graph.
class HostLifetime {
 public:
  explicit HostLifetime(std::uint64_t address);

  // Whether its heap block has been freed or its function has returned. That cannot be seen if the address
  // has been given out again, or lies on another thread's stack.
  [[nodiscard]] bool has_ended() const;
  [[nodiscard]] bool is_on_heap() const { return is_on_heap_; }

 private:
  std::uint64_t address_;
  bool is_on_heap_;
  std::thread::id thread_ = std::this_thread::get_id();
  std::optional<StackFrame> frame_;
};

}  // namespace warpup::sim
