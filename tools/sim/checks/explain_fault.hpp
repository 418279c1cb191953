#pragma once

#include "sim/checks/finding_log.hpp"
#include "sim/exec/fault.hpp"

namespace warpup::sim {

struct Explanation {
  FindingKind kind;
  std::string title;
  std::string detail;
  std::string cause;
  Facts facts;
};

// Logs what stopped a launch.
// `graph_launch` is the call of cudaGraphLaunch, if the kernel is a node of a graph.
void explain_fault(const Fault& fault, const Places& places, FindingLog& log, CallId graph_launch = kNoCall);

}  // namespace warpup::sim
