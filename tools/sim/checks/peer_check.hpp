// Finds a kernel that uses another device's memory without peer access.
#pragma once

#include <set>

#include "sim/checks/finding_log.hpp"
#include "sim/exec/observer.hpp"

namespace warpup::sim {

class PeerCheck : public Observer {
 public:
  explicit PeerCheck(FindingLog& log) : log_(log) {}

  void accessed(const Warp& warp, const Access& access) override;

  int device = 0;                         // of the running kernel
  std::set<std::pair<int, int>> enabled;  // each a device, and the one whose memory it may use
  std::set<const Buffer*> pooled;         // a memory pool has rules of its own, which are not checked

 private:
  FindingLog& log_;
};

}  // namespace warpup::sim
