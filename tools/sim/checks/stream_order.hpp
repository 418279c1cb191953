// The order that the program has asked for, known as soon as the work is issued.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

namespace warpup::sim {

using StreamId = std::uint64_t;

// It waits for all blocking streams, and they for it.
inline constexpr StreamId kDefaultStream = 0;

// The runtime gives lower handles a meaning.
inline constexpr StreamId kFirstStream = 16;

// Counts what has been put into streams: work, event records and host functions.
using Ticket = std::uint64_t;

// For each stream, the last of its entries that is known to have ended. A vector clock.
using Knowledge = std::map<StreamId, Ticket>;

inline bool covers(const Knowledge& knows, StreamId stream, Ticket ticket) {
  const auto entry = knows.find(stream);
  return entry != knows.end() && ticket <= entry->second;
}

inline void merge(Knowledge& knows, const Knowledge& more) {
  for (const auto& [stream, ticket] : more) knows[stream] = std::max(knows[stream], ticket);
}

inline Ticket last_of(const Knowledge& knows) {
  Ticket last = 0;
  for (const auto& [stream, ticket] : knows) last = std::max(last, ticket);
  return last;
}

class StreamOrder {
 public:
  StreamId create_stream(bool is_blocking);
  void destroy_stream(StreamId stream);
  // Returns the last stream that has been created.
  StreamId destroy_all_streams();
  [[nodiscard]] bool exists(StreamId stream) const;
  [[nodiscard]] bool is_blocking(StreamId stream) const { return streams_.at(stream).is_blocking; }

  // Gives the stream a new entry, which has last_ticket(). Returns what has ended once that entry has.
  const Knowledge& append(StreamId stream);
  [[nodiscard]] Ticket last_ticket() const { return last_ticket_; }
  [[nodiscard]] Ticket last_in(StreamId stream) const { return streams_.at(stream).last; }

  // What a new entry of the stream would wait for.
  [[nodiscard]] Knowledge ahead_in(StreamId stream) const;
  // What keeps the stream busy: an empty one is idle, whatever the default stream does.
  [[nodiscard]] Knowledge work_in(StreamId stream) const;
  [[nodiscard]] Knowledge everything() const;

  void stream_waits(StreamId stream, const Knowledge& event);

  // The simulator cannot see how host threads synchronize, so what one has waited for, all have.
  void host_waits(const Knowledge& event);
  [[nodiscard]] bool host_knows(StreamId stream, Ticket ticket) const;
  [[nodiscard]] bool host_knows(const Knowledge& event) const;

 private:
  struct Stream {
    bool is_blocking = true;
    bool is_destroyed = false;
    Knowledge knows;
    Ticket last = 0;
    Ticket waited_for = 0;  // by the host
  };

  void join(Knowledge& knows, const Knowledge& more) const;

  Ticket last_ticket_ = 0;
  StreamId next_stream_ = kFirstStream;
  // A destroyed stream stays until the host has waited for all of it.
  std::map<StreamId, Stream> streams_{{kDefaultStream, {}}};
};

}  // namespace warpup::sim
