#include "sim/runtime/repeats.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>

#include "sim/ops/opcodes.hpp"

namespace warpup::sim {
namespace {

// A launch of fewer instructions than this, or than a digest of memory is worth, simply runs.
constexpr std::uint64_t kFewestInstructions = 10'000;
constexpr std::uint64_t kBytesPerInstruction = 64;

// An iteration changes memory every time, and should not pay for digests for ever.
constexpr int kMostTries = 3;

struct LatestLaunch {
  std::tuple<Dim, Dim, Dim, std::uint64_t, std::vector<std::vector<std::uint8_t>>> request;
  Launch record;
  std::uint64_t instructions = 0;
  int tries = 0;
  std::optional<std::size_t> unchanged_memory;  // the digest of a state that it left as it was
};

// A kernel's own parameters are in its request.
bool is_device_state(const Buffer& buffer) {
  return !buffer.is_freed() && !is_host_visible(buffer.memory) && buffer.memory != Memory::parameter;
}

std::uint64_t bytes_of_state(Machine& machine) {
  std::uint64_t bytes = 0;
  for (const auto& [address, buffer] : machine.memory.buffers())
    bytes += is_device_state(buffer) ? buffer.size : 0;
  return bytes;
}

std::size_t digest_of_state(Machine& machine) {
  const std::hash<std::string_view> hash;
  std::string parts;
  for (const auto& [address, buffer] : machine.memory.buffers()) {
    if (!is_device_state(buffer)) continue;
    const auto digest = [&](const std::uint8_t* bytes) {
      return hash({reinterpret_cast<const char*>(bytes), buffer.size});
    };
    parts += text(address, ' ', digest(buffer.bytes), ' ', buffer.all_set ? 0 : digest(buffer.states), ' ');
  }
  return hash(parts);
}

bool prints_or_allocates(const Kernel& kernel) {
  return std::ranges::any_of(kernel.program.functions, [](const auto& function) {
    return std::ranges::any_of(function.second.calls, [](const CallSite& call) {
      return call.builtin != nullptr && call.builtin != find_builtin("__assertfail");
    });
  });
}

// The check for races needs the accesses of a launch that may run beside the host or another stream.
bool runs_alone(Streams& streams) {
  const Operation& launch = streams.timeline.current();
  return !streams.kernels_reach_host_memory() && !streams.timeline.may_overlap_others() &&
         std::ranges::none_of(streams.order.everything(), [&](const auto& last) {
           return last.first != launch.stream && last.second > launch.ticket;
         });
}

}  // namespace

Launch run_unless_repeated(Runtime& state, const Kernel& kernel, const LaunchShape& shape,
                           const std::vector<std::vector<std::uint8_t>>& arguments,
                           const std::function<Launch()>& run) {
  // Never destroyed, since work still runs while the program ends.
  static auto& latest_of = *new std::map<const Kernel*, LatestLaunch>;
  LatestLaunch& latest = latest_of[&kernel];
  Machine& machine = state.machine;
  auto request = std::tuple(shape.grid, shape.block, shape.cluster, shape.dynamic_shared_bytes, arguments);
  if (request != latest.request) latest = {.request = std::move(request)};

  std::optional<std::size_t> before;
  if (latest.tries < kMostTries && latest.instructions >= kFewestInstructions && runs_alone(state.streams) &&
      bytes_of_state(machine) <= latest.instructions * kBytesPerInstruction && !prints_or_allocates(kernel)) {
    before = digest_of_state(machine);
    if (before == latest.unchanged_memory) {
      latest.tries = 0;
      return latest.record;
    }
    ++latest.tries;
  }
  const std::uint64_t start = machine.instructions_run;
  Launch record = run();
  latest.instructions = machine.instructions_run - start;
  if (before && before == digest_of_state(machine)) {
    latest.unchanged_memory = before;
    latest.record = record;
  }
  return record;
}

}  // namespace warpup::sim
