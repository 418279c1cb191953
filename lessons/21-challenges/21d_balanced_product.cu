// 21d: a sparse product for very uneven rows. The design is yours.
//
// Rules, in every test:
// - Your own kernels do the work. Thrust or CUB may do a step, but call neither cuSPARSE nor cuBLAS.
// - At most 64 KiB are copied to the host. No pinned or managed allocation is larger than that.
// - Check each launch before the next, and throw a std::exception if CUDA fails.
//
// Budgets for global memory. The lesson says how they are counted. Each entry is an item, and so is each row.
// They apply to two matrices of 200,000 to 300,000 items: one has a huge row, and the other is nearly empty.
// - Take the busiest thread of each launch. Together they make at most one access for every 50 items.
// - There are at most 24 loads for each item.
// - There is at most one atomic for every 4 entries, and two more for each row.
// - On the first matrix, some launch has 8 blocks or more, and your own kernels read at least as much as
//   those of Thrust and CUB.

#include "csr_matrix.hpp"
#include "cuda_check.hpp"

// TODO: your kernels.

// Sets y = A x. There are from 0 to 2^29 rows, and a row may be empty or hold all the entries. A row's
// columns may be in any order, and it may be added up in any order, in a double. Rows may differ greatly in
// magnitude, but all numbers are finite. y starts as garbage, and A and x must not change.
//
// `workspace` has 16 * (rows + nonzeros) + 2^20 bytes, which start as garbage. All arrays are separate device
// memory, aligned to 256 bytes. The function may return before its kernels end.
void multiply_balanced(CsrMatrix a, const double* x, double* y, void* workspace) {
  // TODO: your launches.
}
