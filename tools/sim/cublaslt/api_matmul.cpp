// cuBLASLt: D = epilogue(alpha op(A) op(B) + beta C), and the search for an algorithm.
#include <cstring>
#include <limits>

#include "sim/cublaslt/epilogue.hpp"

using namespace warpup::sim;

namespace {

// What the heuristic writes into an algorithm.
constexpr std::uint64_t kOnlyAlgorithm = 0x416c676f;

void require_found(const cublasLtMatmulAlgo_t& algorithm) {
  if (algorithm.data[0] == kOnlyAlgorithm) return;
  refuse_blas("algorithm", "It has not come from cublasLtMatmulAlgoGetHeuristic.",
              "Check that the search has found one. cublasLtMatmul also takes a null pointer.",
              CUBLAS_STATUS_NOT_SUPPORTED);
}

struct Placed {
  LtLayout layout;
  const void* data;
};

// Matrix `number` of the batch. A row-major matrix is the transpose of a column-major one.
Factor factor_of(std::string_view name, const Placed& placed, cublasOperation_t op, int number) {
  const LtLayout& layout = placed.layout;
  const NumberType& type = number_type(layout.type);
  const bool is_by_rows = layout.order == CUBLASLT_ORDER_ROW;
  const bool conjugates = letter(op) == 'C' && type.is_complex();
  if ((layout.order != CUBLASLT_ORDER_COL && (!is_by_rows || conjugates)) || layout.leading < 0 ||
      std::max(layout.rows, layout.columns) > std::numeric_limits<int>::max())
    throw Unsupported(text("the simulator does not support the layout of ", name, " in ", api_call.name));
  if (is_by_rows) op = op == CUBLAS_OP_N ? CUBLAS_OP_T : CUBLAS_OP_N;
  const auto rows = static_cast<int>(is_by_rows ? layout.columns : layout.rows);
  const auto columns = static_cast<int>(is_by_rows ? layout.rows : layout.columns);
  return {checked_matrix(name, advanced(placed.data, type, number * layout.batch_stride), type, rows, columns,
                         layout.leading),
          op};
}

std::string shape_of(const Factor& factor) { return text(factor.op_rows(), " by ", factor.op_columns()); }

// One product of a batch, with its arguments checked.
struct Matmul {
  Matmul(const LtOperation& operation, const std::array<Placed, 4>& all, int number)
      : a(factor_of("A", all[0], operation.op_a, number)),
        b(factor_of("B", all[1], operation.op_b, number)),
        c(factor_of("C", all[2], CUBLAS_OP_N, number)),
        d(factor_of("D", all[3], CUBLAS_OP_N, number)),
        arithmetic(checked_arithmetic(operation)),
        epilogue(operation, d, number) {
    for (const Placed& one : all) {
      if (one.layout.batch_count == all[3].layout.batch_count) continue;
      refuse_blas(
          "batch count",
          text("One layout has ", one.layout.batch_count, ", and D's has ", all[3].layout.batch_count, '.'),
          "Set it in all four layouts. A batch offset of 0 uses one matrix for the whole batch.");
    }
  }

  [[nodiscard]] Arithmetic checked_arithmetic(const LtOperation& operation) const {
    if (operation.op_c != CUBLAS_OP_N || operation.pointer_mode > CUBLASLT_POINTER_MODE_DEVICE ||
        d.type->code == CUDA_R_8I)
      throw Unsupported(
          "the simulator does not support cuBLASLt with a transposed C, a vector for alpha, or a D of "
          "int8_t");
    if (a.op_columns() != b.op_rows() || d.op_rows() != a.op_rows() || d.op_columns() != b.op_columns() ||
        shape_of(c) != shape_of(d)) {
      refuse_blas("set of sizes",
                  text("op(A) is ", shape_of(a), ", op(B) is ", shape_of(b), ", C is ", shape_of(c),
                       " and D is ", shape_of(d), '.'),
                  "A layout gives the rows and columns of the matrix as it is stored, before any transpose.");
    }
    if (c.type != d.type || c.operation != d.operation)
      refuse_blas("layout of C", "Its type or its order differs from D's.", "One layout can serve for both.");
    const Arithmetic found = arithmetic_for(a, b, *d.type, operation.compute, CUBLAS_STATUS_INVALID_VALUE);
    if (found.scalars->code != operation.scale_type) {
      refuse_blas("scale type",
                  text("With this compute type, alpha and beta have the type ", found.scalars->name, '.'),
                  "The scale type follows the compute type, not the type of the matrices.");
    }
    return found;
  }

  void issue(LibraryCall& call, const void* alpha, const void* beta) {
    const LibraryScalar scale = call.scalar("alpha", alpha, *arithmetic.scalars);
    const LibraryScalar keep = call.scalar("beta", beta, *arithmetic.scalars);
    if (!epilogue.bias.is_written) a.factor = b.factor = scale;
    const bool is_in_place = c.memory.address == d.memory.address && c.leading == d.leading;
    d = is_in_place ? as_updated(d, keep) : as_result(d);
    c.factor = keep;
    call.on({&a, &b, &d, &epilogue.bias, &epilogue.auxiliary});
    if (is_in_place) {
      c = d;
    } else {
      call.on({&c});
    }
    call.run([all = *this, scale, keep] { all.compute(scale, *keep); });
  }

  void compute(const LibraryScalar& alpha, Number beta) const {
    const Product product(alpha, a, b, arithmetic.has_tf32_inputs);
    d.assign([&](int stored_row, int stored_column) {
      const auto [row, column] = d.operation == CUBLAS_OP_N ? std::pair(stored_row, stored_column)
                                                            : std::pair(stored_column, stored_row);
      return epilogue.apply(product.at(row, column) + c.scaled_at(beta, stored_row, stored_column), row,
                            column);
    });
    epilogue.store_bias_gradient(a, b);
  }

  Factor a, b, c, d;
  Arithmetic arithmetic;
  Epilogue epilogue;
};

// C's layout may be left out, and is then D's.
std::array<Placed, 4> placed(Runtime& state, std::array<cublasLtMatrixLayout_t, 4> layouts,
                             const std::array<const void*, 4>& data = {}) {
  if (layouts[2] == nullptr) layouts[2] = layouts[3];
  std::array<Placed, 4> all{};
  for (std::size_t i = 0; i < all.size(); ++i)
    all.at(i) = {lt_descriptor<LtLayout>(state, layouts.at(i)), data.at(i)};
  return all;
}

}  // namespace

extern "C" {

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t results[], int* count) {
  return lt_api("cublasLtMatmulAlgoGetHeuristic", handle, [&](Runtime& state) {
    pointee(count, CUBLAS_STATUS_INVALID_VALUE) = 0;
    lt_descriptor<LtPreference>(state, preference);
    require_at_least("requestedAlgoCount", wanted, 1);
    const Matmul checked(lt_descriptor<LtOperation>(state, operation), placed(state, {a, b, c, d}), 0);
    pointee(results, CUBLAS_STATUS_INVALID_VALUE) = {.algo = {{kOnlyAlgorithm}}, .wavesCount = 1};
    *count = 1;
  });
}

// The only algorithm has the default, which is 0, for each of its settings.
cublasStatus_t cublasLtMatmulAlgoConfigGetAttribute(const cublasLtMatmulAlgo_t* algorithm,
                                                    cublasLtMatmulAlgoConfigAttributes_t setting, void* value,
                                                    size_t bytes, size_t* written) {
  return lt_api("cublasLtMatmulAlgoConfigGetAttribute", [&](Runtime&) {
    require_found(pointee(algorithm, CUBLAS_STATUS_INVALID_VALUE));
    const std::size_t size = setting < CUBLASLT_ALGO_CONFIG_INNER_SHAPE_ID ? 4 : 2;
    if (written != nullptr) *written = size;
    if (bytes == 0 && written != nullptr) return;
    require(bytes == size, CUBLAS_STATUS_INVALID_VALUE);
    std::memset(&pointee(static_cast<char*>(value), CUBLAS_STATUS_INVALID_VALUE), 0, size);
  });
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor, const void* alpha,
                              const void* a, cublasLtMatrixLayout_t a_layout, const void* b,
                              cublasLtMatrixLayout_t b_layout, const void* beta, const void* c,
                              cublasLtMatrixLayout_t c_layout, void* d, cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t* algorithm, void* workspace, size_t workspace_bytes,
                              cudaStream_t stream) {
  return lt_api("cublasLtMatmul", handle, [&](Runtime& state) {
    const LtOperation& operation = lt_descriptor<LtOperation>(state, descriptor);
    const auto all = placed(state, {a_layout, b_layout, c_layout, d_layout}, {a, b, c, d});
    if (workspace == nullptr && workspace_bytes > 0) {
      refuse_blas("workspace", text("It is a null pointer, and its size is given as ", workspace_bytes, '.'),
                  "Allocate it with cudaMalloc, or pass a size of 0.");
    }
    if (algorithm != nullptr) require_found(*algorithm);
    LibraryCall call(state, {stream, operation.pointer_mode == CUBLASLT_POINTER_MODE_DEVICE}, kBlasStatuses);
    if (LibraryOperand memory = workspace_operand(workspace, workspace_bytes); workspace_bytes > 0)
      locate_operand(state, memory);
    call.batch(all[3].layout.batch_count, [&](int i) {
      Matmul matmul(operation, all, i);
      matmul.epilogue.check_pointers(operation);
      matmul.issue(call, alpha, beta);
    });
  });
}
}
