#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "sim/checks/stream_order.hpp"
#include "sim/ir/places.hpp"

namespace warpup::sim {

// Rises at every event that can order two accesses.
using Clock = std::uint64_t;

// One call of cudaGraphLaunch.
struct GraphLaunch {
  std::uint64_t number = 0;  // from 1; 0 stands for none
  CallId call = kNoCall;
};

// A launch, a copy, a library call or a host function, in its place in a stream.
struct Operation {
  std::string name;  // "the kernel `add`", "cudaMemcpyAsync"
  CallId call = kNoCall;
  StreamId stream = 0;
  Ticket ticket = 0;
  Knowledge knows;              // what it has waited for, and itself
  CallId empty_wait = kNoCall;  // its stream's latest cudaStreamWaitEvent, if the event was not recorded
  GraphLaunch graph;            // of which it is a node; `call` is then the one that made the node

  // The addresses of the words in pinned or managed memory by which a kernel and the host signal each other.
  std::set<std::uint64_t> flags;
  std::set<std::uint64_t> raised_flags;  // those that it wrote
  bool fences_for_host = false;          // before it raises one

  [[nodiscard]] bool follows(const Operation& other) const {
    return covers(knows, other.stream, other.ticket);
  }
};

// The simulator runs one operation at a time, in the order of issue. This knows when each ran, so that a
// check can tell from the time of an access whether a GPU might have made it beside the current operation.
class Timeline {
 public:
  [[nodiscard]] Clock now() const { return now_; }
  Clock tick() { return ++now_; }

  void begin(std::shared_ptr<Operation> operation);
  void end();
  // Makes what follows a later run of the current operation, which cannot race with the run so far.
  void begin_again();
  [[nodiscard]] Operation& current() const { return *current_.operation; }

  // The host had waited for these before it issued any operation that is still to run.
  void retire(const Knowledge& event);

  // Everything before this time is ordered before the current operation.
  [[nodiscard]] Clock floor() const { return floor_; }
  [[nodiscard]] bool may_overlap_others() const { return floor_ < current_.start; }

  // Everything before this time is retired, so it can race with nothing that is to come.
  [[nodiscard]] Clock host_floor() const { return host_floor_; }

  // The earlier operation that ran at `time`, if it may overlap the current one. Else null.
  [[nodiscard]] const Operation* overlapping(Clock time) {
    for (const Answer& answer : answers_) {
      if (time - answer.start < answer.length) return answer.overlaps;
    }
    return find_overlapping(time);
  }

  // The operation that ran at `time`, unless it is retired.
  [[nodiscard]] const Operation* operation_at(Clock time) const;

 private:
  struct Run {
    std::shared_ptr<Operation> operation;
    Clock start = 0;
    Clock end = 0;
  };

  // A kernel asks about the same few operations for every word that it touches.
  struct Answer {
    Clock start = 0;
    Clock length = 0;
    const Operation* overlaps = nullptr;
  };

  [[nodiscard]] const Run* run_at(Clock time) const;
  const Operation* find_overlapping(Clock time);

  Clock now_ = 1;
  std::map<StreamId, std::deque<Run>> runs_;  // none is empty
  Run current_;
  Clock floor_ = 0;
  Clock host_floor_ = 0;
  std::array<Answer, 4> answers_{};
};

}  // namespace warpup::sim
