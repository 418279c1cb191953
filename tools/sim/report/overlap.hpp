// Which of a program's copies and kernels a GPU is free to run at the same time. Calls are given by their
// index in the schedule.
#pragma once

#include <optional>

#include "sim/report/schedule.hpp"

namespace warpup::sim {

// The stream that the program gave the call. For a node of a graph, that is the stream of the graph's launch.
std::uint64_t stream_of(const Schedule& schedule, std::size_t call);

// Whether `call` itself waits for `work`, which was issued before it.
bool waits_for(const Schedule& schedule, std::size_t call, std::size_t work);

// What keeps two pieces of work apart.
struct Obstacle {
  enum class Kind : std::uint8_t {
    pageable_copy,
    host_wait,
    default_stream,
    same_stream,
    event_wait,
    graph_edge
  };

  Kind kind = Kind::same_stream;
  std::size_t call = 0;  // the one to blame
};

// Nothing if they are free to overlap.
std::optional<Obstacle> obstacle_between(const Schedule& schedule, std::size_t one, std::size_t other);

// Why that call has this effect, in whole sentences.
std::string explain(const Schedule& schedule, const Obstacle& obstacle);

// Puts each piece of work in the first turn, counted from 0, that comes after all that it has to wait
// for. A turn has room for one upload and one download, since copies in one direction share the link.
// Any other call gets the first turn after the work that it waits for.
std::vector<std::size_t> turns_of(const Schedule& schedule);

// The first work that may still be running after the last call, if there is any.
std::optional<std::size_t> first_unfinished(const Schedule& schedule);

}  // namespace warpup::sim
