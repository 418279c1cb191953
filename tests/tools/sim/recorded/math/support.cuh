// Three device buffers of small whole numbers, in any element type, and a checksum of what a call makes of
// them.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <library_types.h>

#include <cmath>
#include <cstring>

#include "../../test_support.cuh"

constexpr int kNumbers = 8192;  // in each buffer; a complex element is two

// Passes for a pointer to any type.
struct Data {
  void* address = nullptr;
  cudaDataType type = CUDA_R_32F;

  template <class T>
  operator T*() const {
    return static_cast<T*>(address);
  }
  Data after(int bytes) const { return {static_cast<char*>(address) + bytes, type}; }
};

inline Data a, b, c, alpha, beta;

template <class Visit>
void with_number_type(cudaDataType type, Visit visit) {
  switch (type) {
    case CUDA_R_16F:
      return visit(__half());
    case CUDA_R_16BF:
      return visit(__nv_bfloat16());
    case CUDA_R_8I:
      return visit(std::int8_t());
    case CUDA_R_32I:
      return visit(int());
    case CUDA_R_64F:
    case CUDA_C_64F:
      return visit(double());
    default:
      return visit(float());
  }
}

inline void put(Data& data, cudaDataType type, const std::vector<float>& numbers) {
  data.type = type;
  with_number_type(type, [&](auto zero) {
    using T = decltype(zero);
    const std::vector<T> values(numbers.begin(), numbers.end());
    cudaMemcpy(data, values.data(), values.size() * sizeof(T), cudaMemcpyDefault);
  });
}

inline std::vector<double> get(const Data& data, int count = kNumbers) {
  std::vector<double> numbers;
  with_number_type(data.type, [&](auto zero) {
    using T = decltype(zero);
    std::vector<T> values(count);
    cudaMemcpy(values.data(), data, count * sizeof(T), cudaMemcpyDefault);
    for (const T value : values) numbers.push_back(static_cast<float>(value));
  });
  return numbers;
}

// None is 0, so that any triangle can be inverted.
inline void fill(Data& data, cudaDataType type, int seed) {
  std::vector<float> numbers(kNumbers);
  for (float& number : numbers) {
    seed = (seed * 75 + 74) % 65537;
    number = seed % 6 < 3 ? seed % 6 - 3 : seed % 6 - 2;
  }
  put(data, type, numbers);
}

inline void fill(cudaDataType input, cudaDataType output, cudaDataType scalar) {
  fill(a, input, 1);
  fill(b, input, 2);
  fill(c, output, 3);
  put(alpha, scalar, {2, 1});
  put(beta, scalar, {-3, 2});
}

inline void fill(cudaDataType type) { fill(type, type, type); }

// Each number has its own weight, so one in the wrong place shows, and a rounding error does not.
inline double checksum(const std::vector<double>& numbers) {
  double sum = 0;
  for (std::size_t i = 0; i < numbers.size(); ++i) sum += numbers[i] * std::sin(1.0 + i * i);
  return sum;
}

inline void show(const char* what, int status, int decimals = 2) {
  finish();
  std::printf("%s: status %d, %.*f %.*f\n", what, status, decimals, checksum(get(b)), decimals,
              checksum(get(c)));
}

struct Buffers {
  Buffers() {
    for (Data* data : {&a, &b, &c}) cudaMalloc(&data->address, kNumbers * sizeof(double));
    alpha.address = scalars[0];
    beta.address = scalars[1];
    fill(CUDA_R_32F);
  }
  ~Buffers() {
    for (Data* data : {&a, &b, &c}) cudaFree(data->address);
  }
  alignas(16) double scalars[2][2];
};

// The device array of pointers that a batched call takes. They are not evenly spaced.
struct Pointers {
  explicit Pointers(const Data& data) : array(std::vector<void*>{data.after(2048), data, data.after(8192)}) {}
  operator Data() const { return {static_cast<void**>(array)}; }
  Array<void*> array;
};
