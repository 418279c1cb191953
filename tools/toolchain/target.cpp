#include "toolchain/target.hpp"

#include <stdexcept>

#include "toolchain/config.hpp"

namespace warpup::toolchain {

std::span<const Target> all_targets() { return kTargets; }

Target default_target() { return target_named(kDefaultArch); }

Target target_for(int capability) {
  Target best = kTargets.front();
  for (const Target& target : kTargets) {
    if (target.capability <= capability && !target.is_specific) best = target;
  }
  return best;
}

Target target_named(std::string_view arch) {
  std::string choices;
  for (const Target& target : kTargets) {
    if (arch == target.arch() || arch == target.virtual_arch()) return target;
    choices += (choices.empty() ? "" : ", ") + target.arch();
  }
  throw std::invalid_argument("the architecture `" + std::string(arch) +
                              "` is not supported; choose one of " + choices);
}

}  // namespace warpup::toolchain
