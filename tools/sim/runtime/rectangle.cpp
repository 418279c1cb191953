#include "sim/runtime/rectangle.hpp"

#include "sim/checks/wording.hpp"
#include "sim/runtime/allocations.hpp"
#include "sim/runtime/capture.hpp"
#include "sim/runtime/host_arrays.hpp"

namespace warpup::sim {
namespace {

std::string why_too_large(const Rectangle& rectangle, const Expectation& expectation) {
  if (static_cast<std::int64_t>(rectangle.extent()) >= 0) return std::string(expectation.advice_if_too_large);
  return "A size that large comes from a negative number. Did a sum or a product overflow an int, or is the "
         "order of a subtraction wrong? Compute sizes in std::size_t.";
}

void check_host_memory(Runtime& state, const Rectangle& rectangle, const Expectation& expectation) {
  const std::string subject = text("the ", expectation.operand, " of ", api_call.name);
  if (!is_host_address(rectangle.address)) {
    state.refuse(cudaErrorInvalidValue, expectation.kind_if_too_large,
                 {.title = text(subject, " is a ", rectangle.address == 0 ? "null" : "wild", " pointer"),
                  .detail = "It points to no memory, on the host or on the device.",
                  .cause = "Was the pointer ever set, and did its allocation succeed?"});
  }
  if (expectation.must_be_on_device) {
    state.refuse(cudaErrorInvalidValue, FindingKind::host_pointer_on_device,
                 {.title = text(subject, " is a host pointer"),
                  .detail = "It points to the CPU's memory, which the GPU cannot reach.",
                  .cause = "This argument must come from cudaMalloc, with the data copied there first."});
  }
  const std::optional<HostRoom> room = host_room_at(rectangle.address);
  if (room ? rectangle.extent() <= room->bytes : is_host_address(rectangle.address + rectangle.extent() - 1))
    return;
  const std::string has = room ? text("has ", room->is_exact ? "" : "at most ", room->bytes) : "is smaller";
  state.refuse(cudaErrorInvalidValue, expectation.kind_if_too_large,
               {.title = text(api_call.name, " runs past the end of host memory"),
                .detail = text("Its ", expectation.operand, " needs ", count_of(rectangle.extent(), "byte"),
                               ", and the host array ", has, '.'),
                .cause = why_too_large(rectangle, expectation)});
}

template <class Visit>
void for_each_run(const Rectangle& rectangle, bool writes, Visit visit) {
  if (rectangle.buffer == nullptr) return;
  const bool is_solid = rectangle.extent() == rectangle.rows * rectangle.width;
  for (std::uint64_t row = 0; row < (is_solid ? 1 : rectangle.rows); ++row) {
    const std::uint64_t begin = rectangle.offset(row);
    const std::uint64_t end = begin + (is_solid ? rectangle.extent() : rectangle.width);
    visit(Footprint{.buffer = rectangle.buffer, .begin = begin, .end = end, .writes = writes});
  }
}

}  // namespace

void locate(Runtime& state, Rectangle& rectangle, const Expectation& expectation) {
  Buffer* buffer = state.machine.memory.nearest(rectangle.address);
  // A program may register only a part of a host array.
  if (buffer == nullptr ||
      (buffer->memory == Memory::registered && !buffer->holds(rectangle.address, rectangle.extent()))) {
    check_host_memory(state, rectangle, expectation);
    return;
  }
  refuse_if_reset(state, *buffer);
  if (buffer->is_freed() && !is_allocated_by_graph_launch(*buffer)) {
    state.refuse(cudaErrorInvalidValue, FindingKind::use_after_free,
                 {.title = text(api_call.name, " uses ", buffer_name(*buffer), " after it was freed"),
                  .detail = text("Its ", expectation.operand, " is memory that had been freed."),
                  .cause = "The pointer has outlived its buffer. Look for an early cudaFree, or for an owner "
                           "that was a temporary or was copied."},
                 buffer);
  }
  if (!buffer->holds(rectangle.address, rectangle.extent())) {
    const auto offset = static_cast<std::int64_t>(rectangle.address - buffer->address);
    state.refuse(cudaErrorInvalidValue, expectation.kind_if_too_large,
                 {.title = text(api_call.name, " goes outside ", buffer_name(*buffer)),
                  .detail = text("Its ", expectation.operand, " needs ", count_of(rectangle.extent(), "byte"),
                                 offset != 0 ? text(" from byte ", offset, " on") : "",
                                 ", and the buffer has ", buffer->size, '.'),
                  .cause = why_too_large(rectangle, expectation)},
                 buffer);
  }
  rectangle.buffer = buffer;
}

void note_access(Runtime& state, const Rectangle& rectangle, bool writes, bool host_waits) {
  if (rectangle.buffer == nullptr) return;
  if (rectangle.pitch != rectangle.width && rectangle.pitch == rectangle.buffer->pitch)
    state.pitch_check.copied_by_rows(*rectangle.buffer);
  for_each_run(rectangle, writes,
               [&](const Footprint& bytes) { state.streams.races.access(bytes, host_waits); });
}

void add_footprints(Work& work, const Rectangle& rectangle, bool writes) {
  if (rectangle.buffer == nullptr) return;
  work.operands.push_back(rectangle.buffer->address);
  if (!is_host_visible(rectangle.buffer->memory)) return;
  for_each_run(rectangle, writes, [&](const Footprint& bytes) { work.footprints.push_back(bytes); });
}

void mark_set(const Rectangle& rectangle) {
  for (std::uint64_t row = 0; rectangle.buffer != nullptr && row < rectangle.rows; ++row) {
    rectangle.buffer->set_states(rectangle.offset(row), rectangle.width, kSet);
  }
}

bool overlap(const Rectangle& a, const Rectangle& b) {
  if (a.is_empty() || b.is_empty() || a.buffer != b.buffer) return false;
  for (std::uint64_t row_a = 0, row_b = 0; row_a < a.rows && row_b < b.rows;) {
    const std::uint64_t start_a = a.address_of(row_a);
    const std::uint64_t start_b = b.address_of(row_b);
    if (start_a + a.width <= start_b) {
      ++row_a;
    } else if (start_b + b.width <= start_a) {
      ++row_b;
    } else {
      return true;
    }
  }
  return false;
}

}  // namespace warpup::sim
