// The state behind the CUDA runtime API, and the frame that every call runs in.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <map>
#include <mutex>
#include <set>

#include "sim/checks/peer_check.hpp"
#include "sim/checks/pitch_check.hpp"
#include "sim/checks/unset_check.hpp"
#include "sim/runtime/device_memory.hpp"
#include "sim/runtime/events.hpp"
#include "sim/runtime/recorder.hpp"
#include "sim/runtime/registry.hpp"
#include "sim/runtime/settings.hpp"
#include "sim/runtime/streams.hpp"
#include "sim/text.hpp"

namespace warpup::sim {

// A kind of handle or descriptor.
struct LibraryObjectKind {
  std::string_view name;
  std::string_view creator;
  std::string_view destroyer;
  int status_if_missing = 0;
  bool one_may_stay = false;  // one that lasts as long as the process is how it is meant to be used
};

// The latest cudaDeviceReset, and the last handles that had been given out by then.
struct LastReset {
  CallId call = kNoCall;
  StreamId last_stream = 0;
  std::uintptr_t last_event = 0;
  std::set<CallId> all_calls;
};

// The owners of devices, memory, streams and modules. None of them knows this struct: a call checks its
// arguments here, where it can report a finding, and then asks them.
struct Runtime {
  Runtime();

  std::recursive_mutex mutex;
  Recorder recorder;
  Settings settings;
  Machine machine;
  FindingLog log;
  UnsetCheck unset_check{machine, log};
  PitchCheck pitch_check{log};
  PeerCheck peer_check{log};

  Devices devices{settings.devices, settings.driver_version};
  DeviceMemory memory{machine.memory, devices};
  Streams streams;
  Events events;
  Registry registry{machine, settings};

  std::map<std::pair<CallId, const LibraryObjectKind*>, std::uint64_t> live_library_objects;

  LastReset last_reset;
  bool is_running_kernel = false;

  // The real runtime starts with the first call, and shuts down in an atexit handler that it then registers.
  enum class Life : std::uint8_t { not_started, running, shut_down };
  Life life = Life::not_started;
  void start();

  CallId call() { return api_call.id(machine.places); }

  // What a handle stands for. A bad handle is a finding.
  StreamId stream(cudaStream_t handle);
  Event& event(cudaEvent_t handle);

  // For a finding about something that this cudaDeviceReset has destroyed.
  void blame_reset(Finding& finding, CallId reset) const;

  // Logs a mistake in the running call, after those of the work before it.
  void report(FindingKind kind, Finding finding, const BufferLabel* buffer = nullptr);
  void log_at_call(FindingKind kind, Finding finding, const BufferLabel* buffer);
  [[noreturn]] void refuse(int error, FindingKind kind, Finding finding, const BufferLabel* buffer = nullptr);
};

// Never destroyed, because the program's static destructors still use it.
Runtime& runtime();

extern thread_local cudaError_t last_error;

// What a call needs before its body may run.
enum class Needs : std::uint8_t { nothing, device, context };

// Counts the call, fails it if a test says so, and returns the code of any ApiError.
int guarded_call(const char* name, const std::function<void(Runtime&)>& body);

// The same for the runtime API, which also remembers its last error.
cudaError_t api(const char* name, const std::function<void(Runtime&)>& body, Needs needs = Needs::context);

// Ends a sampled run, since what the host does next would depend on results that were never computed.
[[noreturn]] void end_sampled_run();

// Completes the report with the reason and ends the process.
[[noreturn]] void give_up(const std::string& reason);

}  // namespace warpup::sim
