// cuRAND: generators and their settings.
#include <dlfcn.h>

#include "sim/curand/generator.hpp"

namespace warpup::sim {

void* toolkit_curand_symbol(const char* name) {
  // Its calls of its own functions must not come to the simulator's.
  static void* const library = dlopen(WARPUP_CURAND_LIBRARY, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
  void* symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol == nullptr) give_up(text("the simulator cannot load ", name, " from ", WARPUP_CURAND_LIBRARY));
  return symbol;
}

curandStatus_t random_api(const char* name, curandGenerator_t generator,
                          const std::function<void(Runtime&, RandomGenerator&)>& body) {
  return static_cast<curandStatus_t>(guarded_call(name, [&](Runtime& state) {
    body(state, LibraryObjects<RandomGenerator>::all().find(state, generator));
  }));
}

void refuse_random(curandStatus_t status, std::string_view what, const std::string& detail,
                   std::string_view cause) {
  runtime().refuse(status, FindingKind::bad_call,
                   {.title = text(api_call.name, " got ", what),
                    .detail = detail + " The call did nothing.",
                    .cause = std::string(cause)});
}

}  // namespace warpup::sim

using namespace warpup::sim;

namespace {

HostGenerator host_generator(curandRngType_t type) {
  curandGenerator_t generator = nullptr;
  if (const curandStatus_t status = WARPUP_TOOLKIT(curandCreateGeneratorHost)(&generator, type);
      status != CURAND_STATUS_SUCCESS) {
    refuse_random(status, "an illegal type", text("It is ", static_cast<int>(type), '.'),
                  "Pass CURAND_RNG_PSEUDO_DEFAULT or another curandRngType_t.");
  }
  return {generator, WARPUP_TOOLKIT(curandDestroyGenerator)};
}

curandStatus_t create_generator(const char* name, curandGenerator_t* handle, curandRngType_t type,
                                bool is_for_host) {
  return static_cast<curandStatus_t>(guarded_call(name, [&](Runtime& state) {
    curandGenerator_t& result = pointee(handle, CURAND_STATUS_NOT_INITIALIZED);
    require(is_for_host || state.devices.start_up_error() == cudaSuccess,
            CURAND_STATUS_INITIALIZATION_FAILED);
    const RandomGenerator generator{
        .type = type == CURAND_RNG_PSEUDO_DEFAULT ? CURAND_RNG_PSEUDO_XORWOW : type,
        .is_for_host = is_for_host,
        .source = host_generator(type),
        .trial = host_generator(type)};
    result = LibraryObjects<RandomGenerator>::all().create<curandGenerator_t>(state, generator);
  }));
}

// On a GPU, MTGP32 ignores a new seed once it has made numbers, which the one for the host does not.
bool keeps_its_state(const RandomGenerator& generator) {
  return generator.has_generated && generator.type == CURAND_RNG_PSEUDO_MTGP32 && !generator.is_for_host;
}

void add_setting(RandomGenerator& generator, const GeneratorSetting& setting) {
  generator.is_modelled &= !keeps_its_state(generator);
  generator.new_settings.push_back(setting);
}

void change(RandomGenerator& generator, std::string_view rule, const GeneratorSetting& setting) {
  if (const curandStatus_t status = setting(generator.trial.get()); status != CURAND_STATUS_SUCCESS) {
    refuse_random(status, "a setting that does not suit its generator",
                  status == CURAND_STATUS_TYPE_ERROR ? "This type of generator has no such setting."
                                                     : "The value is out of range.",
                  rule);
  }
  add_setting(generator, setting);
}

}  // namespace

extern "C" {

curandStatus_t curandCreateGenerator(curandGenerator_t* generator, curandRngType_t type) {
  return create_generator("curandCreateGenerator", generator, type, false);
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t* generator, curandRngType_t type) {
  return create_generator("curandCreateGeneratorHost", generator, type, true);
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  if (generator == nullptr) return CURAND_STATUS_NOT_INITIALIZED;
  return random_api("curandDestroyGenerator", generator, [&](Runtime& state, RandomGenerator&) {
    LibraryObjects<RandomGenerator>::all().destroy(state, generator);
  });
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
  return random_api("curandSetStream", generator,
                    [&](Runtime&, RandomGenerator& own) { own.stream = stream; });
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator, unsigned long long seed) {
  return random_api("curandSetPseudoRandomGeneratorSeed", generator, [&](Runtime&, RandomGenerator& own) {
    if (keeps_its_state(own)) return;
    change(own, "A quasirandom generator has no seed. An offset starts its sequence elsewhere.",
           [=](curandGenerator_t real) {
             return WARPUP_TOOLKIT(curandSetPseudoRandomGeneratorSeed)(real, seed);
           });
  });
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
  return random_api("curandSetGeneratorOffset", generator, [&](Runtime&, RandomGenerator& own) {
    change(own, "MTGP32 and MT19937 cannot skip ahead. Philox can.",
           [=](curandGenerator_t real) { return WARPUP_TOOLKIT(curandSetGeneratorOffset)(real, offset); });
  });
}

curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t order) {
  return random_api("curandSetGeneratorOrdering", generator, [&](Runtime&, RandomGenerator& own) {
    // These orders are whichever suits the GPU, and a generator for the host does not take them.
    const bool is_free = order == (own.type == CURAND_RNG_PSEUDO_MT19937 ? CURAND_ORDERING_PSEUDO_BEST
                                                                         : CURAND_ORDERING_PSEUDO_DYNAMIC);
    if (is_free && !own.is_for_host) order = CURAND_ORDERING_PSEUDO_DEFAULT;
    change(own,
           "CURAND_ORDERING_PSEUDO_DEFAULT suits every pseudorandom generator, and "
           "CURAND_ORDERING_QUASI_DEFAULT the others.",
           [=](curandGenerator_t real) { return WARPUP_TOOLKIT(curandSetGeneratorOrdering)(real, order); });
  });
}

curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator, unsigned dimensions) {
  return random_api(
      "curandSetQuasiRandomGeneratorDimensions", generator, [&](Runtime&, RandomGenerator& own) {
        change(own, "Only a quasirandom generator has dimensions, from 1 to 20,000.",
               [=](curandGenerator_t real) {
                 return WARPUP_TOOLKIT(curandSetQuasiRandomGeneratorDimensions)(real, dimensions);
               });
        own.dimensions = dimensions;
      });
}

curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
  return random_api("curandGenerateSeeds", generator, [&](Runtime&, RandomGenerator& own) {
    add_setting(own, WARPUP_TOOLKIT(curandGenerateSeeds));
  });
}

// These need no device.

curandStatus_t curandGetVersion(int* version) { return WARPUP_TOOLKIT(curandGetVersion)(version); }

curandStatus_t curandGetProperty(libraryPropertyType type, int* value) {
  return WARPUP_TOOLKIT(curandGetProperty)(type, value);
}

curandStatus_t curandGetDirectionVectors32(curandDirectionVectors32_t* vectors[],
                                           curandDirectionVectorSet_t set) {
  return WARPUP_TOOLKIT(curandGetDirectionVectors32)(vectors, set);
}

curandStatus_t curandGetDirectionVectors64(curandDirectionVectors64_t* vectors[],
                                           curandDirectionVectorSet_t set) {
  return WARPUP_TOOLKIT(curandGetDirectionVectors64)(vectors, set);
}

curandStatus_t curandGetScrambleConstants32(unsigned** constants) {
  return WARPUP_TOOLKIT(curandGetScrambleConstants32)(constants);
}

curandStatus_t curandGetScrambleConstants64(unsigned long long** constants) {
  return WARPUP_TOOLKIT(curandGetScrambleConstants64)(constants);
}
}
