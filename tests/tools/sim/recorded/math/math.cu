// The results of cuBLAS beyond cublas.cu, and of cuBLASLt, cuFFT and cuRAND's host API.
#include "fft.cuh"
#include "matmul.cuh"
#include "random.cuh"

int main() {
  // Other cards round differently, or lack some types.
  cudaDeviceProp device{};
  cudaGetDeviceProperties(&device, 0);
  if (device.major != 9) return 77;
  const Buffers buffers;
  show_blas();
  show_matmul();
  show_fft();
  show_random();
}
