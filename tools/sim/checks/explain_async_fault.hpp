#pragma once

#include "sim/checks/explain_fault.hpp"

namespace warpup::sim {

Explanation explain_async_fault(const AsyncFault& fault, const ThreadPlace& place);
void add_async_locations(Finding& finding, const AsyncFault& fault, const Places& places);

}  // namespace warpup::sim
