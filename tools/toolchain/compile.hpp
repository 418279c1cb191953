// Runs nvcc. What is wrong with a source is returned; what is wrong with the toolchain is thrown.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/report/report.hpp"
#include "toolchain/cache.hpp"
#include "toolchain/places.hpp"
#include "toolchain/target.hpp"

namespace warpup::toolchain {

struct Compiled {
  std::unique_ptr<CacheEntry> entry;      // keeps the files below as they are
  std::filesystem::path source;           // as the compiler and the debug information know it
  std::filesystem::path output;           // a shared object for an answer, an object file otherwise
  std::filesystem::path unoptimised_ptx;  // empty if the source has no device code of its own
  std::filesystem::path resources;        // what `ptxas -v` printed
  std::string messages;                   // the compiler's warnings
  std::optional<sim::Finding> error;
  bool launches_from_kernels = false;  // if that is the error
};

inline constexpr const char* kNoLaunchesFromKernels =
    "the simulator does not support launches from kernels (dynamic parallelism)";

// Compiles a copy of the text, called `name`, with the compiler confined.
Compiled compile_answer(const std::string& name, const std::string& text, const std::filesystem::path& cache,
                        const Target& target = default_target());

// Compiles one file of a program where it lies. `flags` are nvcc's, with absolute paths.
Compiled compile_file(const std::filesystem::path& file, const std::vector<std::string>& flags,
                      const std::filesystem::path& cache, const Target& target = default_target());

}  // namespace warpup::toolchain
