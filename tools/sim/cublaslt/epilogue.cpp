#include "sim/cublaslt/epilogue.hpp"

#include <cmath>
#include <numbers>

namespace warpup::sim {
namespace {

// An epilogue's number is a set of these.
constexpr int kRelu = CUBLASLT_EPILOGUE_RELU;
constexpr int kAddsBias = CUBLASLT_EPILOGUE_BIAS;
constexpr int kGelu = CUBLASLT_EPILOGUE_GELU;
constexpr int kAuxiliary = CUBLASLT_EPILOGUE_GELU_AUX ^ CUBLASLT_EPILOGUE_GELU;
constexpr int kGeluGradient = CUBLASLT_EPILOGUE_DGELU ^ kAuxiliary;
constexpr int kSumsA = CUBLASLT_EPILOGUE_BGRADA;
constexpr int kSumsB = CUBLASLT_EPILOGUE_BGRADB;
constexpr int kWritesBias = kSumsA | kSumsB;

constexpr auto kSupportedEpilogues =
    std::to_array({CUBLASLT_EPILOGUE_DEFAULT, CUBLASLT_EPILOGUE_RELU, CUBLASLT_EPILOGUE_BIAS,
                   CUBLASLT_EPILOGUE_RELU_BIAS, CUBLASLT_EPILOGUE_GELU, CUBLASLT_EPILOGUE_GELU_BIAS,
                   CUBLASLT_EPILOGUE_GELU_AUX, CUBLASLT_EPILOGUE_GELU_AUX_BIAS, CUBLASLT_EPILOGUE_DGELU,
                   CUBLASLT_EPILOGUE_BGRADA, CUBLASLT_EPILOGUE_BGRADB});

// GELU is x (1 + tanh(u)) / 2, with u = kGeluScale (x + kGeluCubic x^3).
constexpr double kGeluScale = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
constexpr double kGeluCubic = 0.044715;

double gelu_tanh(double x) { return std::tanh(kGeluScale * x * (1 + (kGeluCubic * x * x))); }

double gelu_slope(double x) {
  const double t = gelu_tanh(x);
  return (1 + t + (x * (1 - (t * t)) * kGeluScale * (1 + (3 * kGeluCubic * x * x)))) / 2;
}

void require_type_of_d(std::string_view what, std::int32_t type, const Factor& d) {
  if (type == LtOperation::kTypeOfD || type == d.type->code) return;
  refuse_blas(text("type of its ", what), text("It differs from D's, which is ", d.type->name, '.'),
              "Store it in D's type, and leave its DATA_TYPE attribute out.");
}

}  // namespace

Epilogue::Epilogue(const LtOperation& operation, const Factor& d, int number) : kind_(operation.epilogue) {
  const NumberType& type = *d.type;
  const bool is_plain = kind_ == CUBLASLT_EPILOGUE_DEFAULT;
  if (std::ranges::count(kSupportedEpilogues, operation.epilogue) == 0 ||
      (!is_plain && (type.is_complex() || type.code == CUDA_R_32I)))
    throw Unsupported(text("the simulator does not support cuBLASLt's epilogue ", kind_, " for ", type.name));
  if (has(kAddsBias | kWritesBias | kAuxiliary) && d.operation != CUBLAS_OP_N) {
    refuse_blas("epilogue", "D is row-major, and this epilogue needs a column-major D.",
                "A row-major A B is the column-major B A. Swap A and B, and describe all as column-major.",
                CUBLAS_STATUS_NOT_SUPPORTED);
  }
  if (has(kAddsBias | kWritesBias)) {
    require_type_of_d("bias", operation.bias_type, d);
    const void* start =
        operation.bias == nullptr ? nullptr : advanced(operation.bias, type, number * operation.bias_stride);
    bias = vector("bias", start, type, has(kSumsB) ? d.columns : d.rows);
    bias.advice_if_too_large = text("The bias has one ", type.name, " for each ",
                                    has(kSumsB) ? "column" : "row", " of D, which is column-major.");
    if (has(kWritesBias)) bias = as_result(bias);
  }
  if (has(kAuxiliary) && operation.auxiliary != nullptr) {
    require_type_of_d("auxiliary matrix", operation.auxiliary_type, d);
    require_at_least("ld of the auxiliary matrix", operation.auxiliary_leading, d.rows);
    auxiliary = matrix("AUX", advanced(operation.auxiliary, type, number * operation.auxiliary_stride), type,
                       d.rows, d.columns, operation.auxiliary_leading);
    if (!has(kGeluGradient)) auxiliary = as_result(auxiliary);
  }
}

void Epilogue::check_pointers(const LtOperation& operation) const {
  if (!has(kAddsBias | kWritesBias) && operation.bias != nullptr) {
    refuse_blas("bias", "The descriptor has one, and its epilogue takes none.",
                "Choose an epilogue whose name ends in _BIAS, or set the bias pointer to null.");
  }
  if (has(kRelu | kGelu) && !has(kAuxiliary) && operation.auxiliary != nullptr) {
    refuse_blas("auxiliary matrix", "The descriptor has one, and its epilogue takes none.",
                "Choose an epilogue with _AUX in its name, or set that pointer to null.",
                CUBLAS_STATUS_NOT_SUPPORTED);
  }
  if (has(kAddsBias | kWritesBias) && bias.memory.address == 0) {
    refuse_blas("bias", "The epilogue has one, and its pointer is null.",
                "Set CUBLASLT_MATMUL_DESC_BIAS_POINTER, passing the address of the pointer.");
  }
  if (has(kAuxiliary) && auxiliary.memory.address == 0) {
    refuse_blas("auxiliary matrix", "The epilogue has one, and its pointer is null.",
                "Set CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER and _AUX_LD.", CUBLAS_STATUS_NOT_SUPPORTED);
  }
}

Number Epilogue::apply(Number sum, int row, int column) const {
  if (kind_ == CUBLASLT_EPILOGUE_DEFAULT) return sum;
  double x = sum.real();
  if (has(kAddsBias)) x += bias[row].real();
  if (auxiliary.is_written) auxiliary.set(row, column, x);
  if (has(kRelu)) x = std::max(x, 0.0);
  if (has(kGelu)) x *= (1 + gelu_tanh(x)) / 2;
  if (has(kGeluGradient)) x *= gelu_slope(auxiliary.at(row, column).real());
  return x;
}

void Epilogue::store_bias_gradient(const Factor& a, const Factor& b) const {
  for (int i = 0; has(kWritesBias) && i < bias.columns; ++i) {
    Number sum = 0;
    for (int k = 0; k < a.op_columns(); ++k) sum += has(kSumsA) ? a.op_at(i, k) : b.op_at(k, i);
    bias.set(0, i, sum);
  }
}

}  // namespace warpup::sim
