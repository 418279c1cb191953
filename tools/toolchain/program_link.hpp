// Links a user's program, and says why if that fails.
#pragma once

#include <filesystem>

#include "sim/report/report.hpp"
#include "toolchain/backend.hpp"
#include "toolchain/build_line.hpp"
#include "toolchain/nvcc.hpp"

namespace warpup::toolchain {

// Returns an empty report if all went well. It leaves more files beside the executable.
sim::Report link_objects(Words objects, const BuildLine& line, const Target& target, Backend backend,
                         const std::filesystem::path& executable);

}  // namespace warpup::toolchain
