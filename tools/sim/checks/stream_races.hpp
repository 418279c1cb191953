// Races between whole operations in different streams.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "sim/checks/access_history.hpp"
#include "sim/checks/finding_log.hpp"

namespace warpup::sim {

// Bytes that work in a stream uses.
struct Footprint {
  Buffer* buffer = nullptr;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  bool writes = false;
};

class StreamRaces {
 public:
  StreamRaces(Timeline& timeline, const Places& places, FindingLog& log)
      : timeline_(timeline), places_(places), log_(log) {}

  // The current operation, a copy or a library call, accesses these bytes. One that the host waits for
  // cannot race with anything later.
  void access(const Footprint& bytes, bool host_waits);

  // The current operation's `access` conflicts with an `earlier` one of another operation.
  void check(Stamp earlier, Stamp access, const Buffer& buffer, std::uint64_t element);

  // The current operation allocates the buffer, so no other may use it without waiting for this one.
  void note_allocation(const Buffer& buffer) { allocations_[&buffer] = timeline_.now(); }
  void check_allocation(const Buffer& buffer, SiteId site);
  void forget(const Buffer& buffer) { allocations_.erase(&buffer); }

  // The current operation, a kernel, has used pinned or managed memory within these bounds.
  void note_footprint(const Footprint& footprint) { footprints_.push_back(footprint); }
  std::vector<Footprint> take_footprints() { return std::exchange(footprints_, {}); }

 private:
  void blame_order(Finding& finding, const Operation& other) const;

  Timeline& timeline_;
  const Places& places_;
  FindingLog& log_;
  std::map<const Buffer*, Clock> allocations_;
  std::vector<Footprint> footprints_;
};

}  // namespace warpup::sim
