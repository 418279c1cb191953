// Runs the CUDA programs that Meson built beside the test.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "sandbox/process.hpp"
#include "sim/report/report.hpp"

namespace warpup::sim_test {

using Environment = std::map<std::string, std::string>;

struct Run {
  sandbox::Outcome outcome;
  sim::Report report;
};

// With the program's unoptimised builds, and host lines resolved where the tools are built.
Run on_simulator(const std::string& program, const std::vector<std::string>& arguments = {},
                 Environment environment = {});
sandbox::Outcome on_gpu(const std::string& program, const std::vector<std::string>& arguments = {});

// For the programs in recorded/newer/ and scenarios/hopper/, which end with this status on another GPU.
inline constexpr int kNeedsHopper = 77;
inline Environment with_hopper() { return {{"WARPUP_SIM_DEVICES", "h100"}}; }

std::filesystem::path source_path(const std::filesystem::path& relative);
std::vector<std::string> split(const std::string& text, char separator);

// One line for each finding, and the simulator's own error.
std::string describe(const sim::Report& report);

}  // namespace warpup::sim_test
