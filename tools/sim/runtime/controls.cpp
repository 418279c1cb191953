// The functions of control.hpp's Controls.
#include <atomic>

#include "sim/control.hpp"
#include "sim/runtime/coverage.hpp"
#include "sim/runtime/estimates.hpp"
#include "sim/runtime/host_heap.hpp"
#include "sim/runtime/runtime.hpp"

namespace warpup::sim {
namespace {

void name_buffer(const void* device_pointer, const char* name) {
  guarded_call("", [&](Runtime& state) {
    if (Buffer* buffer = state.machine.memory.find(std::bit_cast<std::uint64_t>(device_pointer)))
      buffer->name = name;
  });
}

void mark_unset(const void* device_pointer, std::size_t bytes) {
  guarded_call("", [&](Runtime& state) {
    state.streams.run_what_can_run();
    const auto address = std::bit_cast<std::uint64_t>(device_pointer);
    Buffer* buffer = state.machine.memory.find(address);
    if (buffer == nullptr || !buffer->holds(address, bytes)) return;
    buffer->set_states(address - buffer->address, bytes, kNeverWritten);
    buffer->may_have_gaps = true;
  });
}

// Work is recorded or not as of its issue.
void set_recording(bool on) {
  guarded_call("", [&](Runtime& state) {
    state.streams.run_what_can_run();
    state.recorder.is_on = on;
  });
}

void expect_covered(const void* array, std::size_t bytes, Need need) {
  guarded_call("", [&](Runtime& state) { coverage().expect(state, array, bytes, need); });
}

void finish_sample(bool has_returned) {
  guarded_call("", [&](Runtime& state) {
    state.streams.drain();
    if (has_returned) coverage().check_arrays(state);
    if (coverage().lacks_results()) end_sampled_run();
    if (has_returned) coverage().growth.check(state);
  });
}

void end_at_download() {
  guarded_call("", [](Runtime& /*state*/) { coverage().ends_at_download = true; });
}

void begin_size() {
  guarded_call("", [&](Runtime& state) {
    state.streams.drain();
    coverage().growth.begin_size();
  });
}

WorkEstimate estimate_since_last() {
  WorkEstimate estimate;
  guarded_call("", [&](Runtime& state) { estimate = take_estimate(state); });
  return estimate;
}

constexpr Controls kControls{.name_buffer = name_buffer,
                             .mark_unset = mark_unset,
                             .note_host_array = note_host_array,
                             .set_recording = set_recording,
                             .expect_covered = expect_covered,
                             .finish_sample = finish_sample,
                             .end_at_download = end_at_download,
                             .begin_size = begin_size,
                             .take_estimate = estimate_since_last,
                             .compute_results = compute_results};

}  // namespace
}  // namespace warpup::sim

extern "C" const warpup::sim::Controls* warpup_sim_take_controls() {
  static std::atomic<const warpup::sim::Controls*> controls = &warpup::sim::kControls;
  // As on a GPU, where a test starts the runtime before the answer can make a static object.
  warpup::sim::runtime().start();
  return controls.exchange(nullptr);
}
