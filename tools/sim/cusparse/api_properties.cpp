// cuSPARSE: the matrix descriptor of its older API. No supported product takes one, but programs still make
// it.
#include "sim/cusparse/sparse_call.hpp"

using namespace warpup::sim;

namespace {

struct MatrixProperties {
  static constexpr LibraryObjectKind kKind{.name = "cuSPARSE cusparseMatDescr_t",
                                           .creator = "cusparseCreateMatDescr",
                                           .destroyer = "cusparseDestroyMatDescr",
                                           .status_if_missing = CUSPARSE_STATUS_INVALID_VALUE,
                                           .one_may_stay = true};

  cusparseMatrixType_t type = CUSPARSE_MATRIX_TYPE_GENERAL;
  cusparseFillMode_t half = CUSPARSE_FILL_MODE_LOWER;
  cusparseDiagType_t diagonal = CUSPARSE_DIAG_TYPE_NON_UNIT;
  cusparseIndexBase_t base = CUSPARSE_INDEX_BASE_ZERO;
};

}  // namespace

#define WARPUP_PROPERTY(Name, member)                                                  \
  cusparseStatus_t cusparseSetMat##Name(cusparseMatDescr_t matrix,                     \
                                        decltype(MatrixProperties::member) value) {    \
    return sparse_api("cusparseSetMat" #Name, [&](Runtime& state) {                    \
      LibraryObjects<MatrixProperties>::all().find(state, matrix).member = value;      \
    });                                                                                \
  }                                                                                    \
  decltype(MatrixProperties::member) cusparseGetMat##Name(cusparseMatDescr_t matrix) { \
    MatrixProperties found;                                                            \
    sparse_api("cusparseGetMat" #Name, [&](Runtime& state) {                           \
      found = LibraryObjects<MatrixProperties>::all().find(state, matrix);             \
    });                                                                                \
    return found.member;                                                               \
  }

extern "C" {

cusparseStatus_t cusparseCreateMatDescr(cusparseMatDescr_t* matrix) {
  return sparse_api("cusparseCreateMatDescr", [&](Runtime& state) {
    cusparseMatDescr_t& result = sparse_result(state, matrix);
    result = LibraryObjects<MatrixProperties>::all().create<cusparseMatDescr_t>(state, {});
  });
}

cusparseStatus_t cusparseDestroyMatDescr(cusparseMatDescr_t matrix) {
  if (matrix == nullptr) return CUSPARSE_STATUS_SUCCESS;
  return sparse_api("cusparseDestroyMatDescr",
                    [&](Runtime& state) { LibraryObjects<MatrixProperties>::all().destroy(state, matrix); });
}

WARPUP_PROPERTY(Type, type)
WARPUP_PROPERTY(FillMode, half)
WARPUP_PROPERTY(DiagType, diagonal)
WARPUP_PROPERTY(IndexBase, base)
}
