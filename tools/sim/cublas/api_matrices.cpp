// cuBLAS: the rest of level 3, for symmetric, Hermitian, triangular and diagonal matrices, and sums.
#include "sim/cublas/product.hpp"

using namespace warpup::sim;

namespace {

enum class Mirror : std::uint8_t { symmetric, hermitian };

// The square matrix that multiplies an m by n one from this side.
Dense side_triangle(const BlasCall& call, cublasSideMode_t side, cublasFillMode_t half, int m, int n,
                    const void* a, int lda, cublasDiagType_t diagonal = CUBLAS_DIAG_NON_UNIT) {
  const int size = letter(side) == 'L' ? m : n;
  require_sizes(m, n);
  return triangle(call.matrix("A", a, size, size, lda), half, diagonal);
}

template <Mirror kMirror>
void symm(const BlasCall& call, cublasSideMode_t side, cublasFillMode_t half, int m, int n, const void* alpha,
          const void* a, int lda, const void* b, int ldb, const void* beta, void* c, int ldc) {
  const LibraryScalar keep = call.scalar("beta", beta);
  call.forward(kMirror == Mirror::hermitian ? "hemm" : "symm",
               {letter(side), letter(half), m, n, call.scalar("alpha", alpha),
                side_triangle(call, side, half, m, n, a, lda), lda, call.matrix("B", b, m, n, ldb), ldb, keep,
                as_updated(call.matrix("C", c, m, n, ldc), keep), ldc});
}

// Either of cuBLAS's transposes means the one that suits the routine.
cublasOperation_t mirrored(Mirror mirror, bool transposes) {
  if (!transposes) return CUBLAS_OP_N;
  return mirror == Mirror::hermitian ? CUBLAS_OP_C : CUBLAS_OP_T;
}

// Half of C = alpha op(A) op(B)' + beta C.
void update_half(const BlasCall& call, Mirror mirror, cublasFillMode_t half, cublasOperation_t op, int n,
                 int k, const LibraryScalar& alpha, const void* a, int lda, const void* b, int ldb,
                 const void* beta, void* c, int ldc) {
  require_at_least("n", n, 0);
  require_at_least("k", k, 0);
  const bool transposes = letter(op) != 'N';
  const bool is_hermitian = mirror == Mirror::hermitian;
  const LibraryScalar keep = call.frame.scalar("beta", beta, is_hermitian ? call.real_type() : call.type);
  Factor as = scaled_by(alpha, checked_factor("A", mirrored(mirror, transposes), a, call.type, n, k, lda));
  Factor bs = scaled_by(alpha, checked_factor("B", mirrored(mirror, !transposes), b, call.type, k, n, ldb));
  Dense cs = as_updated(triangle(call.matrix("C", c, n, n, ldc), half), keep);
  call.frame.on({&as, &bs, &cs}).run([=] {
    const Product product(alpha, as, bs);
    for (int column = 0; column < n; ++column) {
      const auto [first, end] =
          half == CUBLAS_FILL_MODE_LOWER ? std::pair(column, n) : std::pair(0, column + 1);
      for (int row = first; row < end; ++row) {
        const Number sum = product.at(row, column) + cs.scaled_at(*keep, row, column);
        cs.set(row, column, is_hermitian && row == column ? sum.real() : sum);
      }
    }
  });
}

template <Mirror kMirror>
void syrkx(const BlasCall& call, cublasFillMode_t half, cublasOperation_t op, int n, int k, const void* alpha,
           const void* a, int lda, const void* b, int ldb, const void* beta, void* c, int ldc) {
  update_half(call, kMirror, half, op, n, k, call.scalar("alpha", alpha), a, lda, b, ldb, beta, c, ldc);
}

template <Mirror kMirror>
void syrk(const BlasCall& call, cublasFillMode_t half, cublasOperation_t op, int n, int k, const void* alpha,
          const void* a, int lda, const void* beta, void* c, int ldc) {
  const NumberType& of_alpha = kMirror == Mirror::hermitian ? call.real_type() : call.type;
  update_half(call, kMirror, half, op, n, k, call.frame.scalar("alpha", alpha, of_alpha), a, lda, a, lda,
              beta, c, ldc);
}

template <Mirror kMirror>
void syrk_ex(const BlasCall& call, cublasFillMode_t half, cublasOperation_t op, int n, int k,
             const void* alpha, const void* a, cudaDataType of_a, int lda, const void* beta, void* c,
             cudaDataType of_c, int ldc) {
  if (of_a != CUDA_C_32F || of_c != CUDA_C_32F)
    throw Unsupported(text("the simulator supports ", api_call.name, " only for CUDA_C_32F"));
  syrk<kMirror>(call, half, op, n, k, alpha, a, lda, beta, c, ldc);
}

template <Mirror kMirror>
void syr2k(const BlasCall& call, cublasFillMode_t half, cublasOperation_t op, int n, int k, const void* alpha,
           const void* a, int lda, const void* b, int ldb, const void* beta, void* c, int ldc) {
  require_at_least("n", n, 0);
  require_at_least("k", k, 0);
  constexpr bool kIsHermitian = kMirror == Mirror::hermitian;
  const LibraryScalar keep = call.frame.scalar("beta", beta, kIsHermitian ? call.real_type() : call.type);
  const Dense as = checked_factor("A", op, a, call.type, n, k, lda);
  const Dense bs = checked_factor("B", op, b, call.type, n, k, ldb);
  call.forward(
      kIsHermitian ? "her2k" : "syr2k",
      {letter(half), letter(mirrored(kMirror, op != CUBLAS_OP_N)), n, k, call.scalar("alpha", alpha), as, lda,
       bs, ldb, keep, as_updated(triangle(call.matrix("C", c, n, n, ldc), half), keep), ldc});
}

// Unlike BLAS's, it leaves B alone unless C is B.
void trmm(const BlasCall& call, cublasSideMode_t side, cublasFillMode_t half, cublasOperation_t op,
          cublasDiagType_t diagonal, int m, int n, const void* alpha, const void* a, int lda, const void* b,
          int ldb, void* c, int ldc) {
  const char transpose = letter(op);
  Dense as = side_triangle(call, side, half, m, n, a, lda, diagonal);
  Dense bs = call.matrix("B", b, m, n, ldb);
  Dense cs = as_result(call.matrix("C", c, m, n, ldc));
  if (m == 0 || n == 0) return;
  const LibraryScalar scale = call.scalar("alpha", alpha);
  call.frame.on({&as, &bs, &cs})
      .run(
          [=] {
            cs.assign([&](int row, int column) { return bs.at(row, column); });
            cpu_blas(
                *cs.type, "trmm",
                {letter(side), letter(half), transpose, letter(diagonal), m, n, scale, as, lda, cs, ldc});
          },
          b == c);
}

void trsm(const BlasCall& call, cublasSideMode_t side, cublasFillMode_t half, cublasOperation_t op,
          cublasDiagType_t diagonal, int m, int n, const void* alpha, const void* a, int lda, void* b,
          int ldb) {
  call.forward("trsm", {letter(side), letter(half), letter(op), letter(diagonal), m, n,
                        call.scalar("alpha", alpha), side_triangle(call, side, half, m, n, a, lda, diagonal),
                        lda, as_updated(call.matrix("B", b, m, n, ldb)), ldb});
}

void trsm_batched(const BlasCall& call, cublasSideMode_t side, cublasFillMode_t half, cublasOperation_t op,
                  cublasDiagType_t diagonal, int m, int n, const void* alpha, const void* a, int lda,
                  const void* b, int ldb, int count) {
  call.batch(count, {{"Aarray", a}, {"Barray", b}}, [=](const BlasCall& one, int, std::span<void* const> at) {
    trsm(one, side, half, op, diagonal, m, n, alpha, at[0], lda, at[1], ldb);
  });
}

void geam(const BlasCall& call, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n,
          const void* alpha, const void* a, int lda, const void* beta, const void* b, int ldb, void* c,
          int ldc) {
  require_sizes(m, n);
  const LibraryScalar of_a = call.scalar("alpha", alpha);
  const LibraryScalar of_b = call.scalar("beta", beta);
  Factor as = scaled_by(of_a, checked_factor("A", op_a, a, call.type, m, n, lda));
  Factor bs = scaled_by(of_b, checked_factor("B", op_b, b, call.type, m, n, ldb));
  Dense cs = as_result(call.matrix("C", c, m, n, ldc));
  const bool may_be_in_place = (c != a || op_a == CUBLAS_OP_N) && (c != b || op_b == CUBLAS_OP_N);
  call.frame.on({&as, &bs, &cs})
      .run(
          [=] {
            cs.assign([&, first = *of_a, second = *of_b](int row, int column) {
              return (first == 0.0 ? 0.0 : times(first, as.op_at(row, column))) +
                     (second == 0.0 ? 0.0 : times(second, bs.op_at(row, column)));
            });
          },
          may_be_in_place);
}

void dgmm(const BlasCall& call, cublasSideMode_t side, int m, int n, const void* a, int lda, const void* x,
          int incx, void* c, int ldc) {
  const bool is_left = letter(side) == 'L';
  require_sizes(m, n);
  Dense as = call.matrix("A", a, m, n, lda);
  Dense xs = vector("x", x, call.type, is_left ? m : n, incx);
  Dense cs = as_result(call.matrix("C", c, m, n, ldc));
  if (m == 0 || n == 0) return;
  call.frame.on({&as, &xs, &cs})
      .run(
          [=] {
            cs.assign(
                [&](int row, int column) { return times(as.at(row, column), xs[is_left ? row : column]); });
          },
          true);
}

}  // namespace

WARPUP_BLAS_ALL(symm, symm<Mirror::symmetric>)
WARPUP_BLAS_COMPLEX(hemm, symm<Mirror::hermitian>)
WARPUP_BLAS_ALL(syrk, syrk<Mirror::symmetric>)
WARPUP_BLAS_COMPLEX(herk, syrk<Mirror::hermitian>)
WARPUP_BLAS_ALL(syrkx, syrkx<Mirror::symmetric>)
WARPUP_BLAS_COMPLEX(herkx, syrkx<Mirror::hermitian>)
WARPUP_BLAS_ALL(syr2k, syr2k<Mirror::symmetric>)
WARPUP_BLAS_COMPLEX(her2k, syr2k<Mirror::hermitian>)
WARPUP_BLAS(cublasCsyrkEx, CUDA_C_32F, syrk_ex<Mirror::symmetric>)
WARPUP_BLAS(cublasCsyrk3mEx, CUDA_C_32F, syrk_ex<Mirror::symmetric>)
WARPUP_BLAS(cublasCherkEx, CUDA_C_32F, syrk_ex<Mirror::hermitian>)
WARPUP_BLAS(cublasCherk3mEx, CUDA_C_32F, syrk_ex<Mirror::hermitian>)
WARPUP_BLAS_ALL(trmm, trmm)
WARPUP_BLAS_ALL(trsm, trsm)
WARPUP_BLAS_ALL(trsmBatched, trsm_batched)
WARPUP_BLAS_ALL(geam, geam)
WARPUP_BLAS_ALL(dgmm, dgmm)
