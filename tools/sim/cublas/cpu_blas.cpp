#include "sim/cublas/cpu_blas.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <tuple>

namespace warpup::sim {
namespace {

// From a private handle: the program may define the same name itself, and call cuBLAS from it.
void* cpu_blas_symbol(const std::string& name) {
  static void* const library = [] {
    // One thread, so that results repeat, and because a confined program may start no more.
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    return dlopen(WARPUP_BLAS_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  }();
  void* symbol = library != nullptr ? dlsym(library, name.c_str()) : nullptr;
  if (symbol == nullptr)
    throw Unsupported(text("the simulator cannot load ", name, " from ", WARPUP_BLAS_LIBRARY));
  return symbol;
}

struct AddressOfArgument {
  const void* operator()(const int& number) const { return &number; }
  const void* operator()(const char& letter) const { return &letter; }
  const void* operator()(void* address) const { return address; }
  const void* operator()(const LibraryScalar& scalar) const { return scalar.data(); }
  const void* operator()(const Dense& operand) const { return operand.data<void>(); }
};

char letter_of(const NumberType& type) {
  if (type.is_complex()) return type.code == CUDA_C_32F ? 'c' : 'z';
  return type.code == CUDA_R_32F ? 's' : 'd';
}

}  // namespace

void cpu_blas(const NumberType& type, std::string_view routine, const std::vector<BlasArgument>& arguments) {
  // After its own arguments a routine takes the length of each letter, and it ignores the rest.
  std::array<std::uintptr_t, 16> words{};
  words.fill(1);
  std::ranges::transform(arguments, words.begin(), [](const BlasArgument& argument) {
    return std::bit_cast<std::uintptr_t>(std::visit(AddressOfArgument(), argument));
  });
  void* symbol = cpu_blas_symbol(letter_of(type) + std::string(routine) + '_');
  std::apply([&](auto... word) { reinterpret_cast<void (*)(decltype(word)...)>(symbol)(word...); }, words);
}

}  // namespace warpup::sim
