// The program's events, and its questions whether work has ended.
#pragma once

#include <sys/resource.h>

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "sim/checks/stream_order.hpp"
#include "sim/ir/places.hpp"

namespace warpup::sim {

// The queries of one stream or event. A GPU may take any time over its work, so many are told "not ready",
// and a program that takes a few queries for a wait is found out. A loop that polls gets its answer.
class Poll {
 public:
  // Returns whether the query is to succeed. `work` is what it asks about.
  bool ask(const Knowledge& work, const StreamOrder& order) {
    constexpr unsigned kMostRefusals = 100;
    constexpr unsigned kRefusalsPerSleep = 33;
    constexpr unsigned kMostAdditions = 64;
    // How long the whole program may sleep between queries, before a sleep counts for many of them. A loop
    // that sleeps would otherwise run out of time.
    static double patience = 0.5;  // seconds
    if (order.host_knows(work)) return true;
    if (order.host_knows(asked_)) additions_ = 0;
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    const bool has_slept = std::exchange(sleeps_, usage.ru_nvcsw) != usage.ru_nvcsw;
    const auto now = std::chrono::steady_clock::now();
    const std::chrono::duration<double> pause = now - std::exchange(asked_at_, now);
    if (work != std::exchange(asked_, work)) {
      refusals_ = 1;
      return ++additions_ > kMostAdditions;
    }
    if (has_slept) patience -= pause.count();
    refusals_ += has_slept && patience < 0 ? kRefusalsPerSleep : 1;
    return refusals_ > kMostRefusals;
  }

 private:
  Knowledge asked_;
  std::chrono::steady_clock::time_point asked_at_;
  unsigned refusals_ = 0;
  unsigned additions_ = 0;  // of work, between queries
  std::int64_t sleeps_ = 0;
};

struct CapturedRecord;

struct Event {
  using Time = std::chrono::steady_clock::time_point;

  CallId created = kNoCall;
  bool keeps_time = true;
  std::optional<Knowledge> after;  // once it has been recorded
  std::shared_ptr<Time> reached;   // set when the stream gets there
  std::shared_ptr<const CapturedRecord>
      captured;  // in place of `after`, if it was last recorded in a capture
  Poll poll;
};

struct Events {
  static constexpr std::uintptr_t kNoHandle = 1 << 20;

  std::map<std::uintptr_t, Event> live;
  std::uintptr_t last_handle = kNoHandle;
  std::map<StreamId, Poll> stream_polls;

  // The calls of cudaEventElapsedTime that came too early, by the recording of their last event, until one is
  // in time.
  std::map<std::shared_ptr<Event::Time>, CallId> early_timings;
};

}  // namespace warpup::sim
