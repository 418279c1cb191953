#include "sim/runtime/library_numbers.hpp"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <cstring>

#include "sim/text.hpp"

namespace warpup::sim {
namespace {

template <class T>
Number load_number(const void* from) {
  T value{};
  std::memcpy(static_cast<void*>(&value), from, sizeof value);
  if constexpr (sizeof(T) == 2) {
    return static_cast<float>(value);
  } else {
    return Number(value);
  }
}

template <class T>
void store_number(void* to, Number number) {
  T value{};
  if constexpr (std::is_integral_v<T>) {
    value = static_cast<T>(static_cast<std::int64_t>(number.real()));  // sums of ints wrap around
  } else if constexpr (requires { value.imag(); }) {
    value = T(number);
  } else {
    value = T(number.real());
  }
  std::memcpy(to, &value, sizeof value);
}

template <class T>
constexpr NumberType number_type_of(cudaDataType code, std::string_view name) {
  return {code, name, sizeof(T), load_number<T>, store_number<T>};
}

constexpr std::array kNumberTypes{
    number_type_of<float>(CUDA_R_32F, "float"),
    number_type_of<double>(CUDA_R_64F, "double"),
    number_type_of<std::complex<float>>(CUDA_C_32F, "cuComplex"),
    number_type_of<std::complex<double>>(CUDA_C_64F, "cuDoubleComplex"),
    number_type_of<__half>(CUDA_R_16F, "__half"),
    number_type_of<__nv_bfloat16>(CUDA_R_16BF, "__nv_bfloat16"),
    number_type_of<std::int8_t>(CUDA_R_8I, "int8_t"),
    number_type_of<std::int32_t>(CUDA_R_32I, "int"),
};

}  // namespace

const NumberType& number_type(cudaDataType code) {
  const auto* found = std::ranges::find(kNumberTypes, code, &NumberType::code);
  if (found == kNumberTypes.end())
    throw Unsupported(
        text("the simulator's libraries do not support the cudaDataType ", static_cast<int>(code)));
  return *found;
}

}  // namespace warpup::sim
