// Runs a command or a function in a child process, under limits.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sandbox/confine.hpp"

namespace warpup::sandbox {

// Zero is no limit. Time on the processor and time asleep do not depend on how busy the machine is.
struct Limits {
  int cpu_seconds = 0;             // for each process
  int asleep_seconds = 0;          // in which all of the child's threads wait
  int wall_seconds = 0;            // beside a limit on CPU time, only a backstop
  std::uint64_t memory_bytes = 0;  // for each process
  std::uint64_t file_bytes = 0;    // for each file
  std::uint64_t output_bytes = 0;  // standard output and error together
};

struct Job {
  Limits limits;
  // A confined child also loses the caller's environment, but for what is essential, and
  // all descriptors but the standard three and `kept_descriptor`.
  std::optional<Confinement> confinement;
  std::map<std::string, std::string> environment;  // added to the caller's
  int kept_descriptor = -1;
  // The child shares the caller's input, output and Ctrl-C. Only limits on single processes hold.
  bool attached = false;
  // For one attached child at a time: SIGINT, SIGTERM and SIGHUP end the child, and the caller goes on.
  bool outlasts_interruption = false;
};

enum class Ending : std::uint8_t { kExited, kSignalled, kOutOfTime, kFlooded };

struct Outcome {
  Ending ending = Ending::kExited;
  int status = 0;  // the exit status or the signal
  std::string output;
  std::string errors;

  [[nodiscard]] bool succeeded() const { return ending == Ending::kExited && status == 0; }
};

// The caller's PATH, and its settings for the loader and for CUDA.
std::map<std::string, std::string> essential_environment();

// Both throw if the child cannot be set up, reaches its backstop, or is confined and killed by someone else.
// Unless it is attached, nothing that it starts outlives it.
Outcome run_command(const std::vector<std::string>& command, const Job& job = {});

// The child is a copy of the caller, and leaves through exit(0) once `function` returns.
Outcome run_function(const std::function<void()>& function, const Job& job = {});

}  // namespace warpup::sandbox
