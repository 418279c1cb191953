// The flags of an nvcc command line, as `run` and `profile` take them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "toolchain/target.hpp"

namespace warpup::toolchain {

struct BuildLine {
  std::optional<Target> target;
  bool is_native = false;       // for the GPU at hand, whichever that is
  bool is_relocatable = false;  // -rdc=true
  std::string note;             // for the user, if the target is not the architecture that was named
  std::vector<std::string> compile_flags;
  std::vector<std::string> link_flags;
  std::vector<std::string> libraries;  // the NAME of each -lNAME

  [[nodiscard]] bool empty() const {
    return !target && !is_native && compile_flags.empty() && link_flags.empty() && libraries.empty();
  }
};

// Takes the flags that it knows out of `words`. Throws std::invalid_argument at a missing or wrong value.
BuildLine take_build_line(std::vector<std::string>& words);

}  // namespace warpup::toolchain
