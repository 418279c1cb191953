// Finds the part of a result that an answer computes on the host.
#pragma once

#include <string>

#include "harness/variations.hpp"

namespace warpup::harness {

// Fails the case if an element of the array called `result` is right even though no kernel runs.
void expect_no_host_share(const Check& check, const std::string& result);

}  // namespace warpup::harness
