// What code is compiled for, and the simulated device that runs it, whose limits then apply.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace warpup::toolchain {

struct Target {
  int capability;            // 80 for compute capability 8.0
  const char* device;        // as sim::kDevicesVariable takes it
  bool is_specific = false;  // sm_90a, whose code runs on no later GPU

  [[nodiscard]] std::string arch() const {
    return "sm_" + std::to_string(capability) + (is_specific ? "a" : "");
  }
  [[nodiscard]] std::string virtual_arch() const { return "compute" + arch().substr(2); }
  [[nodiscard]] bool is_newer_than(const Target& other) const {
    return std::pair(capability, is_specific) > std::pair(other.capability, other.is_specific);
  }
  // For nvcc: machine code, with the PTX beside it.
  [[nodiscard]] std::vector<std::string> flags() const {
    return {"-arch=" + virtual_arch(), "-code=" + arch() + ',' + virtual_arch()};
  }
};

// Oldest first.
std::span<const Target> all_targets();

Target default_target();

// The newest that any GPU of this compute capability runs, or else the oldest.
Target target_for(int capability);

// Takes sm_NN and compute_NN. Throws std::invalid_argument, with the choices, at any other.
Target target_named(std::string_view arch);

}  // namespace warpup::toolchain
