#include "sim/runtime/library_call.hpp"

#include <cstring>
#include <utility>

#include "sim/exec/sample.hpp"
#include "sim/runtime/coverage.hpp"

namespace warpup::sim {

LibraryOperand LibraryCall::scalar_operand(std::string_view name, const void* pointer,
                                           const NumberType& type) {
  return {.name = name,
          .memory = Rectangle::at(pointer, type.bytes),
          .element_bytes = type.bytes,
          .advice_if_too_large = "Does the scalar have the type that the call computes in?"};
}

LibraryScalar LibraryCall::scalar(std::string_view name, const void* pointer, const NumberType& type) {
  const auto [entry, is_new] = scalars_.try_emplace({pointer, name}, name, type, !has_scalars_on_device());
  const LibraryScalar& value = entry->second;
  if (!is_new) return value;
  if (value.is_known) {
    std::memcpy(value.data(), on_host(name, pointer), type.bytes);
  } else if (LibraryOperand operand = scalar_operand(name, pointer, type); locate_operand(state(), operand)) {
    first_steps_.push_back(
        {{operand}, [=] { std::memcpy(value.data(), operand.data<void>(), operand.element_bytes); }});
  }
  return value;
}

void* LibraryCall::on_host(std::string_view name, const void* pointer) const {
  if (pointer == nullptr) {
    state().refuse(statuses_.invalid_value, FindingKind::bad_call,
                   {.title = text(api_call.name, " got an illegal `", name, '`'),
                    .detail = "It is a null pointer.",
                    .cause = "Pass the address of a variable, even for a 0."});
  }
  const Buffer* buffer = state().machine.memory.find(std::bit_cast<std::uint64_t>(pointer));
  if (buffer != nullptr && !is_host_visible(buffer->memory)) {
    state().refuse(statuses_.invalid_value, FindingKind::device_pointer_on_host,
                   {.title = text("the `", name, "` of ", api_call.name, " is a device pointer"),
                    .detail = "The library accesses it on the CPU, which cannot reach the GPU's memory.",
                    .cause = "Pass the address of a host variable, or set the pointer mode to the device."},
                   buffer);
  }
  return const_cast<void*>(pointer);
}

LibraryCall& LibraryCall::on(std::initializer_list<LibraryOperand*> operands) {
  if (mode_ == Mode::only_checking) return *this;
  for (LibraryOperand* operand : operands) {
    const std::optional<LibraryScalar>& factor = operand->factor;
    const bool may_be_unused = factor && !operand->is_written &&
                               (factor->is_known ? factor->is_zero() : operand->memory.address == 0);
    if (!operand->memory.is_empty() && !may_be_unused && !locate_operand(state(), *operand)) break;
    operands_.push_back(*operand);
  }
  return *this;
}

void LibraryCall::run(std::function<void()> compute, bool in_place) {
  if (mode_ == Mode::only_checking) return;
  steps_.push_back({std::exchange(operands_, {}), std::move(compute), in_place});
  if (mode_ == Mode::issuing) issue();
}

void LibraryCall::give(void* pointer, const NumberType& type, const std::function<Number()>& compute) {
  const auto value = std::make_shared<Number>();
  if (has_scalars_on_device()) {
    LibraryOperand result = as_result(scalar_operand("result", pointer, type));
    // The result is stored after all has been read, so it may lie in an operand.
    first_steps_.push_back({std::exchange(operands_, {}), [=] { *value = compute(); }});
    on({&result}).run([=, &type] { type.store(result.data<void>(), *value); });
    return;
  }
  void* const result = on_host("result", pointer);
  run([=] { *value = compute(); });
  wait();
  type.store(result, *value);
}

void LibraryCall::batch(int count, const std::function<void(int)>& each) {
  mode_ = Mode::only_checking;
  each(0);
  mode_ = Mode::gathering;
  for (int i = 0; i < count && state().streams.fault == cudaSuccess; ++i) each(i);
  mode_ = Mode::issuing;
  if (!steps_.empty()) issue();
}

void LibraryCall::batch(int count, std::initializer_list<PointerArray> arrays, const Each& each) {
  mode_ = Mode::only_checking;
  each(*this, 0, std::vector<void*>(arrays.size()));
  mode_ = Mode::issuing;
  if (count == 0) return;
  const LibraryCall checked = *this;
  for (const auto& [name, array] : arrays) {
    LibraryOperand pointers{.name = name,
                            .memory = Rectangle::at(array, static_cast<std::uint64_t>(count) * sizeof(void*)),
                            .element_bytes = sizeof(void*),
                            .advice_if_too_large = "It holds a pointer for each matrix of the batch."};
    on({&pointers});
  }
  follows_pointers_ = true;
  run([count, each, checked, operands = operands_] {
    LibraryCall call = checked;
    call.mode_ = Mode::gathering;
    for (int i = 0; i < count && call.state().streams.fault == cudaSuccess; ++i) {
      std::vector<void*> pointers;
      pointers.reserve(operands.size());
      for (const LibraryOperand& array : operands) pointers.push_back(array.data<void*>()[i]);
      each(call, i, pointers);
    }
    if (call.state().streams.fault == cudaSuccess) run_steps(call.state(), call.steps_);
  });
}

void LibraryCall::issue() try {
  const auto first = std::make_shared<const std::vector<LibraryStep>>(first_steps_);
  const auto steps = std::make_shared<const std::vector<LibraryStep>>(std::exchange(steps_, {}));
  if (state().streams.fault != cudaSuccess) return;
  Work work{.description = {.name = api_call.name},
            .reaches_host_memory = follows_pointers_ && state().streams.kernels_reach_host_memory()};
  const auto note_footprints = [&](const LibraryStep& step) {
    for (const LibraryOperand& operand : step.operands) {
      for (const Rectangle& part : operand.used()) add_footprints(work, part, operand.is_written);
    }
  };
  std::ranges::for_each(*first, note_footprints);
  std::ranges::for_each(*steps, note_footprints);
  work.run = [&state = state(), first, steps, follows_pointers = follows_pointers_] {
    if (state.settings.kernels == Kernels::sampled) {
      forget_contents(state.machine.memory);
      for (const auto& some : {first, steps}) coverage().note_library_call(*some, follows_pointers);
    }
    if (state.settings.kernels != Kernels::all) return;
    for (const LibraryStep& step : *first) run_steps(state, {&step, 1});
    run_steps(state, *steps);
  };
  state().streams.enqueue(state().stream(handle_.stream), std::move(work));
} catch (const ApiError& error) {
  // A stream that does not exist is a fault that shows later. Work that a capture refuses fails at once.
  require(error.code == cudaErrorInvalidResourceHandle, statuses_.execution_failed);
  state().streams.fault = cudaErrorIllegalAddress;
}

void LibraryCall::wait() const {
  if (state().settings.kernels == Kernels::sampled) end_sampled_run();
  try {
    state().streams.wait_for_stream(state().stream(handle_.stream));
  } catch (const ApiError&) {
    throw ApiError(statuses_.execution_failed);
  }
}

}  // namespace warpup::sim
