#pragma once

#include "sim/checks/explain_fault.hpp"

namespace warpup::sim {

Explanation explain_tensor_fault(const TensorFault& fault, const ThreadPlace& place);

// For an access by wmma, wgmma, ldmatrix or stmatrix that is misaligned or out of bounds. `words` are those
// for any access.
Explanation explain_matrix_access(const MemoryFault& fault, const ThreadPlace& place, Explanation words);

}  // namespace warpup::sim
