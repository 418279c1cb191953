// cuRAND's generators. The numbers come from the toolkit's own library: its generators for the host need no
// GPU, and give the same sequences as those for the device.
#pragma once

#include <curand.h>

#include "sim/runtime/library_call.hpp"
#include "sim/runtime/library_objects.hpp"

namespace warpup::sim {

void* toolkit_curand_symbol(const char* name);

// The toolkit's function of that name, where the plain name is the simulator's.
#define WARPUP_TOOLKIT(function) reinterpret_cast<decltype(&(function))>(toolkit_curand_symbol(#function))

// One of the toolkit's generators for the host. Work in a stream may keep it alive.
using HostGenerator = std::shared_ptr<curandGenerator_st>;

// A call of the toolkit on such a generator.
using GeneratorSetting = std::function<curandStatus_t(curandGenerator_t)>;

struct RandomGenerator : LibraryHandle {
  static constexpr LibraryObjectKind kKind{.name = "cuRAND generator",
                                           .creator = "curandCreateGenerator",
                                           .destroyer = "curandDestroyGenerator",
                                           .status_if_missing = CURAND_STATUS_NOT_INITIALIZED,
                                           .one_may_stay = true};

  curandRngType_t type = CURAND_RNG_PSEUDO_XORWOW;
  bool is_for_host = false;
  unsigned dimensions = 1;
  bool has_generated = false;
  bool is_modelled = true;

  // Earlier work may still have to run with the earlier settings. So a setting is tried on a generator that
  // makes no numbers, and reaches the real one with the next piece of work.
  HostGenerator source;
  HostGenerator trial;
  std::vector<GeneratorSetting> new_settings;
};

curandStatus_t random_api(const char* name, curandGenerator_t generator,
                          const std::function<void(Runtime&, RandomGenerator&)>& body);

// A finding that ends the call.
[[noreturn]] void refuse_random(curandStatus_t status, std::string_view what, const std::string& detail,
                                std::string_view cause);

}  // namespace warpup::sim
