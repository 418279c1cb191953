// -arch=sm_90
// The tensor-core instructions of one warp: mma.sync, wmma, and the loads and stores of their fragments.
#include "matrix_moves.cuh"
#include "mma.cuh"
#include "wmma.cuh"

int main() {
  require_hopper();
  mma::record();
  wmma::record();
  matrix_moves::record();
  return any_model_differs ? 1 : 0;
}
