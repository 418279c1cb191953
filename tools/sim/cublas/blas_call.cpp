#include "sim/cublas/blas_call.hpp"

#include <algorithm>

namespace warpup::sim {
namespace {

char letter_among(std::string_view letters, int constant, std::string_view argument, std::string_view legal) {
  if (static_cast<std::size_t>(constant) >= letters.size()) {
    refuse_blas(argument, text("It is ", constant, ", which is not ", legal, '.'),
                "CBLAS numbers its constants differently, so a cast does not convert them.");
  }
  return letters[constant];
}

}  // namespace

void refuse_blas(std::string_view argument, const std::string& detail, std::string_view cause,
                 cublasStatus_t status) {
  runtime().refuse(status, FindingKind::bad_call,
                   {.title = text(api_call.name, " got an illegal ", argument),
                    .detail = detail,
                    .cause = std::string(cause)});
}

void require_at_least(std::string_view name, std::int64_t value, std::int64_t least) {
  if (value >= least) return;
  refuse_blas(text('`', name, '`'),
              text("It is ", value, " and must be at least ", least, ", so the call did nothing."),
              name.starts_with("ld") ? kColumnMajorAdvice : "Are the arguments in the right order?");
}

void require_sizes(int m, int n) {
  require_at_least("m", m, 0);
  require_at_least("n", n, 0);
}

void require_step(std::string_view name, int step) {
  if (step == 0) require_at_least(name, step, 1);
}

char letter(cublasOperation_t operation) {
  return letter_among("NTC", operation, "transpose argument", "CUBLAS_OP_N, CUBLAS_OP_T or CUBLAS_OP_C");
}

char letter(cublasFillMode_t half) {
  return letter_among("LU", half, "fill mode", "CUBLAS_FILL_MODE_LOWER or CUBLAS_FILL_MODE_UPPER");
}

char letter(cublasSideMode_t side) {
  return letter_among("LR", side, "side", "CUBLAS_SIDE_LEFT or CUBLAS_SIDE_RIGHT");
}

char letter(cublasDiagType_t diagonal) {
  return letter_among("NU", diagonal, "kind of diagonal", "CUBLAS_DIAG_NON_UNIT or CUBLAS_DIAG_UNIT");
}

Dense checked_matrix(std::string_view name, const void* data, const NumberType& type, int rows, int columns,
                     std::int64_t leading) {
  require_at_least(std::string("ld") + static_cast<char>(std::tolower(name.front())), leading,
                   std::max(rows, 1));
  return matrix(name, data, type, rows, columns, leading);
}

Dense triangle(const Dense& square, cublasFillMode_t half, cublasDiagType_t diagonal) {
  const bool is_lower = letter(half) == 'L';
  const int skipped = letter(diagonal) == 'U' ? 1 : 0;
  return square.only([&](int column) {
    return is_lower ? std::pair(column + skipped, square.rows) : std::pair(0, column + 1 - skipped);
  });
}

const NumberType& BlasCall::real_type() const {
  if (!type.is_complex()) return type;
  return number_type(type.code == CUDA_C_32F ? CUDA_R_32F : CUDA_R_64F);
}

Dense BlasCall::vector(std::string_view name, const void* data, int count, int step) const {
  require_step("inc" + std::string(name), step);
  return sim::vector(name, data, type, count, step);
}

void BlasCall::forward(std::string_view routine, std::vector<BlasArgument> arguments) const {
  const auto is_empty = [](const BlasArgument& argument) {
    const auto* operand = std::get_if<Dense>(&argument);
    return operand != nullptr && (operand->rows == 0 || operand->columns == 0) && operand->is_written;
  };
  if (std::ranges::any_of(arguments, is_empty)) return;
  for (BlasArgument& argument : arguments) {
    if (auto* operand = std::get_if<Dense>(&argument)) frame.on({operand});
  }
  frame.run([&type = type, routine, arguments] { cpu_blas(type, routine, arguments); });
}

void BlasCall::batch(int count, std::initializer_list<LibraryCall::PointerArray> arrays,
                     const Each& each) const {
  require_at_least("batchCount", count, 0);
  frame.batch(
      count, arrays,
      [&type = type, mode = math_mode, each](LibraryCall& one, int i, std::span<void* const> pointers) {
        each({one, type, mode}, i, pointers);
      });
}

cublasStatus_t blas_api(const char* name, cublasHandle_t handle,
                        const std::function<void(Runtime&, BlasHandle&)>& body) {
  return static_cast<cublasStatus_t>(guarded_call(
      name, [&](Runtime& state) { body(state, LibraryObjects<BlasHandle>::all().find(state, handle)); }));
}

cublasStatus_t blas_api(const char* name, cublasHandle_t handle, cudaDataType type,
                        const std::function<void(const BlasCall&)>& body) {
  return blas_api(name, handle, [&](Runtime& state, BlasHandle& own) {
    LibraryCall frame(state, own, kBlasStatuses);
    body({frame, number_type(type), own.math_mode});
  });
}

}  // namespace warpup::sim
