// cuRAND's host API. Whole and uniform numbers are compared bit for bit.
#pragma once

#include <curand.h>

#include "support.cuh"

inline void show_bits(const char* what, int status, int words) {
  std::vector<unsigned> values(status == 0 ? words : 0);
  cudaMemcpy(values.data(), c, values.size() * sizeof(unsigned), cudaMemcpyDeviceToHost);
  std::printf("  %s: status %d, %016llx\n", what, status, digest(values));
}

inline void show_numbers(const char* what, int status, cudaDataType type, int count) {
  c.type = type;
  std::printf("  %s: status %d, %.1f\n", what, status, checksum(get(c, count)));
}

inline void show_generator(curandRngType_t type) {
  std::printf("generator %d\n", type);
  curandGenerator_t g = nullptr;
  expect(curandCreateGenerator(&g, type) == CURAND_STATUS_SUCCESS);
  const bool is_quasi = type >= CURAND_RNG_QUASI_DEFAULT, has_64_bits = type >= CURAND_RNG_QUASI_SOBOL64;
  const bool is_slow_to_seed = type == CURAND_RNG_PSEUDO_MRG32K3A;  // on a CPU
  if (!is_slow_to_seed) show_bits("no seed", curandGenerateUniform(g, c, 100), 100);
  is_quasi ? curandSetQuasiRandomGeneratorDimensions(g, 3) : curandSetPseudoRandomGeneratorSeed(g, 1234);
  show_bits("uniform", curandGenerateUniform(g, c, 9003), 9003);
  if (has_64_bits) show_bits("bits", curandGenerateLongLong(g, c, 33), 66);
  if (!has_64_bits) show_bits("bits", curandGenerate(g, c, 33), 33);
  show_bits("uniform double", curandGenerateUniformDouble(g, c, 4503), 9006);
  show_numbers("normal", curandGenerateNormal(g, c, 600, 1, 2), CUDA_R_32F, 600);
  show_numbers("normal double", curandGenerateNormalDouble(g, c, 600, 1, 2), CUDA_R_64F, 600);
  show_numbers("log-normal", curandGenerateLogNormal(g, c, 600, 1, 0.5f), CUDA_R_32F, 600);
  show_numbers("log-normal double", curandGenerateLogNormalDouble(g, c, 600, 1, 0.5), CUDA_R_64F, 600);
  show_bits("Poisson", curandGeneratePoisson(g, c, 300, 10), 300);
  show_bits("uniform again", curandGenerateUniform(g, c, 30), 30);
  if (type != CURAND_RNG_PSEUDO_MTGP32 && !is_slow_to_seed) {
    curandSetGeneratorOffset(g, 70001);
    show_bits("offset", curandGenerateUniform(g, c, 300), 300);
  }
  if (!is_quasi && !is_slow_to_seed) {
    curandSetPseudoRandomGeneratorSeed(g, 1234);
    show_bits("same seed", curandGenerateUniform(g, c, 300), 300);
  }
  if (!is_quasi && !is_slow_to_seed && type != CURAND_RNG_PSEUDO_MTGP32) {
    curandSetGeneratorOrdering(g, CURAND_ORDERING_PSEUDO_LEGACY);
    show_bits("legacy order", curandGenerateUniform(g, c, 9000), 9000);
    curandGenerateSeeds(g);
    show_bits("after curandGenerateSeeds", curandGenerateUniform(g, c, 300), 300);
  }
  curandDestroyGenerator(g);
}

// MT19937 is left out, since it takes a CPU six seconds to seed.
inline void show_random() {
  for (const curandRngType_t type :
       {CURAND_RNG_PSEUDO_DEFAULT, CURAND_RNG_PSEUDO_PHILOX4_32_10, CURAND_RNG_PSEUDO_MRG32K3A,
        CURAND_RNG_PSEUDO_MTGP32, CURAND_RNG_QUASI_SOBOL32, CURAND_RNG_QUASI_SCRAMBLED_SOBOL32,
        CURAND_RNG_QUASI_SOBOL64, CURAND_RNG_QUASI_SCRAMBLED_SOBOL64})
    show_generator(type);
  curandGenerator_t g = nullptr;
  curandCreateGeneratorHost(&g, CURAND_RNG_PSEUDO_XORWOW);
  curandSetPseudoRandomGeneratorSeed(g, 1234);
  std::vector<float> values(100);
  curandGenerateUniform(g, values.data(), values.size());
  std::printf("on the host: %016llx\n", digest(values));
  curandDestroyGenerator(g);
}
