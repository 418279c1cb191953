#include "sim/runtime/library_call.hpp"

#include <utility>

#include "sim/exec/sample.hpp"
#include "sim/runtime/coverage.hpp"

namespace warpup::sim {
namespace {

void check_overlap(Runtime& state, const LibraryOperand& result, const LibraryOperand& operand,
                   bool in_place) {
  const bool is_same =
      result.memory.address == operand.memory.address && result.memory.pitch == operand.memory.pitch;
  if (&result == &operand || !result.is_written || (in_place && is_same) ||
      !overlap(result.memory, operand.memory))
    return;
  state.report(
      FindingKind::race,
      {.title = text("race in ", api_call.name, ": ", result.name, " overlaps ", operand.name),
       .detail = text("Some threads write ", result.name, " while others still read the same memory as ",
                      operand.name, '.'),
       .cause = "The result needs a buffer of its own. Swap the two pointers afterwards to go on from it."});
}

void check_operands(Runtime& state, const std::vector<LibraryOperand>& operands, bool in_place) {
  for (const LibraryOperand& one : operands) {
    const Rectangle& memory = one.memory;
    note_access(state, memory, one.is_written, false);
    for (const LibraryOperand& other : operands) check_overlap(state, one, other, in_place);
    for (std::uint64_t row = 0; one.is_read && row < memory.rows; ++row)
      expect_set(state, one, row * memory.pitch, memory.width);
  }
}

}  // namespace

LibraryOperand LibraryCall::scalar_operand(std::string_view name, const void* pointer, unsigned bytes) {
  return {.name = name,
          .memory = Rectangle::at(pointer, bytes),
          .element_bytes = bytes,
          .advice_if_too_large = "Does the scalar have the type that the call computes in?"};
}

void LibraryCall::wait() {
  if (state_.settings.kernels == Kernels::sampled) end_sampled_run();
  try {
    state_.streams.wait_for_stream(state_.stream(handle_.stream));
  } catch (const ApiError&) {
    throw ApiError(statuses_.execution_failed);
  }
}

void expect_set(Runtime& state, const LibraryOperand& operand, std::uint64_t offset, std::uint64_t bytes) {
  if (operand.memory.buffer == nullptr || operand.memory.buffer->all_set) return;
  state.unset_check.used_by_library(*operand.memory.buffer, operand.memory.offset() + offset, bytes,
                                    operand.element_bytes, api_call.name + operand.why_read, state.call());
}

LibraryCall& LibraryCall::on(std::initializer_list<LibraryOperand*> operands) try {
  for (LibraryOperand* operand : operands) {
    if (operand->memory.is_empty()) continue;
    locate(state_, operand->memory,
           {.operand = text("operand ", operand->name),
            .kind_if_too_large = FindingKind::out_of_bounds,
            .advice_if_too_large = operand->advice_if_too_large,
            .must_be_on_device = true});
    operands_.push_back(*operand);
  }
  return *this;
} catch (const ApiError&) {
  state_.streams.fault = cudaErrorIllegalAddress;
  return *this;
}

void LibraryCall::run(std::function<void()> compute, bool in_place) try {
  Work work{.description = {.name = api_call.name}};
  for (const LibraryOperand& operand : operands_) add_footprints(work, operand.memory, operand.is_written);
  work.run = [&state = state_, operands = std::exchange(operands_, {}), compute = std::move(compute),
              in_place] {
    if (state.settings.kernels == Kernels::sampled) {
      forget_contents(state.machine.memory);
      coverage().note_library_call();
    }
    if (state.settings.kernels != Kernels::all) return;
    check_operands(state, operands, in_place);
    compute();
    for (const LibraryOperand& operand : operands) {
      if (operand.is_written) mark_set(operand.memory);
    }
  };
  state_.streams.enqueue(state_.stream(handle_.stream), std::move(work));
} catch (const ApiError&) {
  state_.streams.fault = cudaErrorIllegalAddress;
}

}  // namespace warpup::sim
