// Code that differs from one GPU architecture to the next.
#pragma once

#include <string_view>
#include <vector>

#include "toolchain/target.hpp"

namespace warpup::toolchain {

// Whether it includes a header whose copies are asynchronous only from sm_80 on.
bool includes_asynchronous_copies(std::string_view source);

// The targets after `own` for which this source may be other code, through its own conditions or a toolkit
// header's. Of those that its conditions cannot tell apart, only the newest is listed.
std::vector<Target> targets_with_other_code(std::string_view source, const Target& own);

}  // namespace warpup::toolchain
