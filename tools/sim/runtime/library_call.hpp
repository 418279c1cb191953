// The frame that a call of a library runs in: its handle's stream, its scalars and its operands. It makes
// one piece of work that reads device memory only when it runs, so a graph can run it many times.
#pragma once

#include <initializer_list>
#include <map>

#include "sim/runtime/library_operand.hpp"

namespace warpup::sim {

struct LibraryHandle {
  cudaStream_t stream = nullptr;
  bool has_scalars_on_device = false;
};

// A library's own numbers for what goes wrong in the frame.
struct LibraryStatuses {
  int invalid_value;
  int execution_failed;
};

// For a library's GetProperty. Returns whether its arguments are legal.
inline bool version_part(libraryPropertyType part, const std::array<int, 3>& version, int* value) {
  const bool is_legal = value != nullptr && static_cast<std::size_t>(part) < version.size();
  if (is_legal) *value = version.at(part);
  return is_legal;
}

class LibraryCall {
 public:
  LibraryCall(Runtime& state, const LibraryHandle& handle, LibraryStatuses statuses)
      : state_(&state), handle_(handle), statuses_(statuses) {}

  [[nodiscard]] Runtime& state() const { return *state_; }
  [[nodiscard]] bool has_scalars_on_device() const { return handle_.has_scalars_on_device; }

  // alpha or beta, from where the pointer mode says. Only the work may look at its value.
  LibraryScalar scalar(std::string_view name, const void* pointer, const NumberType& type);

  // A pointer that the library follows on the host. A null pointer or a device pointer is a finding.
  void* on_host(std::string_view name, const void* pointer) const;

  // Checks the operands and finds their buffers, for the run() or give() that follows.
  LibraryCall& on(std::initializer_list<LibraryOperand*> operands);

  // Puts `compute` into the handle's stream, so it has to capture by value. `in_place` allows a result to be
  // exactly an operand.
  void run(std::function<void()> compute, bool in_place = false);

  // Likewise, and stores what it returns where the pointer mode says.
  void give(void* pointer, const NumberType& type, const std::function<Number()>& compute);

  // Makes one piece of work of what `each` runs for 0 to count - 1.
  void batch(int count, const std::function<void(int)>& each);

  // The same for a batch whose matrices are named by arrays of pointers in device memory. `each` is called
  // now with null pointers, to check the other arguments. The work calls it again for each number, with a
  // copy of this call, so it has to capture by value.
  using Each = std::function<void(LibraryCall& call, int number, std::span<void* const> pointers)>;
  using PointerArray = std::pair<std::string_view, const void*>;
  void batch(int count, std::initializer_list<PointerArray> arrays, const Each& each);

  // An operand of one element.
  static LibraryOperand scalar_operand(std::string_view name, const void* pointer, const NumberType& type);

 private:
  enum class Mode : std::uint8_t { issuing, gathering, only_checking };

  void issue();
  void wait() const;

  Runtime* state_;
  LibraryHandle handle_;
  LibraryStatuses statuses_;
  Mode mode_ = Mode::issuing;
  bool follows_pointers_ = false;
  std::map<std::pair<const void*, std::string_view>, LibraryScalar> scalars_;
  std::vector<LibraryStep> first_steps_;  // one after another, as the loads of scalars
  std::vector<LibraryOperand> operands_;
  std::vector<LibraryStep> steps_;
};

}  // namespace warpup::sim
