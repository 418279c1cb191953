// Every function that the toolkit's headers declare exists, so that a program links whatever it mentions.
// Those that no other file defines say so when they are called.
#include <string>

namespace warpup::sim {

// Declared here because runtime.hpp would bring in the real prototypes.
[[noreturn]] void give_up(const std::string& reason);

namespace {

[[noreturn]] __attribute__((noinline)) void refuse(const char* name) {
  give_up(std::string("the simulator does not support ") + name);
}

}  // namespace
}  // namespace warpup::sim

// For the functions of other libraries, which `warpup run` defines as it links.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" void __cudaRefuse(const char* name) { warpup::sim::refuse(name); }

#define WARPUP_NAME(function) \
  extern "C" __attribute__((weak)) void function() { warpup::sim::refuse(#function); }
#include "function_names.inc"
