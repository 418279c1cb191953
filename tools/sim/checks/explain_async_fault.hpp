#pragma once

#include "sim/checks/explain_fault.hpp"

namespace warpup::sim {

inline constexpr const char* kParityRule =
    "A wait for a phase that has already ended passes at once. An mbarrier starts in phase 0, and the parity "
    "to wait for flips each time that the same barrier is used again.";
inline constexpr const char* kPollRule =
    "The wait said that the phase had not ended, and the thread went on. try_wait and test_wait can return "
    "false, so they belong in a loop.";

Explanation explain_async_fault(const AsyncFault& fault, const ThreadPlace& place);
void add_async_locations(Finding& finding, const AsyncFault& fault, const Places& places);

}  // namespace warpup::sim
