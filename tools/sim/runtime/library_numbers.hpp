// The element types that libraries name with a cudaDataType.
#pragma once

#include <library_types.h>

#include <array>
#include <complex>
#include <memory>
#include <string_view>

namespace warpup::sim {

// Holds an element of any type exactly.
using Number = std::complex<double>;

// Unlike a * b, it keeps real numbers real when one of them is infinite.
inline Number times(Number a, Number b) {
  if (a.imag() == 0 && b.imag() == 0) return a.real() * b.real();
  return {(a.real() * b.real()) - (a.imag() * b.imag()), (a.real() * b.imag()) + (a.imag() * b.real())};
}

struct NumberType {
  cudaDataType code;
  std::string_view name;  // "float"
  unsigned bytes;
  Number (*load)(const void* from);
  void (*store)(void* to, Number value);  // rounds to nearest

  [[nodiscard]] bool is_complex() const { return code == CUDA_C_32F || code == CUDA_C_64F; }
};

// Throws Unsupported for one that the simulator lacks.
const NumberType& number_type(cudaDataType code);

// alpha or beta. One in device memory gets its value each time that the work starts, in all of its copies.
class LibraryScalar {
 public:
  LibraryScalar(std::string_view its_name, const NumberType& its_type, bool known)
      : name(its_name), type(&its_type), is_known(known) {}

  [[nodiscard]] void* data() const { return value_->data(); }
  [[nodiscard]] Number operator*() const { return type->load(data()); }
  [[nodiscard]] bool is_zero() const { return **this == 0.0; }

  std::string_view name;
  const NumberType* type;
  bool is_known;  // already when the call is made

 private:
  std::shared_ptr<std::array<double, 2>> value_ = std::make_shared<std::array<double, 2>>();
};

}  // namespace warpup::sim
