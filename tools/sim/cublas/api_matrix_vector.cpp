// cuBLAS: level 2. A matrix is stored whole, as a band of diagonals, or as a packed triangle.
#include <algorithm>

#include "sim/cublas/blas_call.hpp"

using namespace warpup::sim;

namespace {

// Each diagonal is a row, with `above` of them over the main one.
Dense band(const BlasCall& call, const void* a, int m, int n, int below, int above, int lda) {
  require_at_least("number of diagonals", std::min(below, above), 0);
  return call.matrix("A", a, below + above + 1, n, lda).only([&](int column) {
    return std::pair(std::max(above - column, 0), above + std::min(below + 1, m - column));
  });
}

Dense half_band(const BlasCall& call, cublasFillMode_t half, const void* a, int n, int k, int lda,
                cublasDiagType_t diagonal = CUBLAS_DIAG_NON_UNIT) {
  require_sizes(n, n);
  require_at_least("k", k, 0);
  const bool is_lower = letter(half) == 'L';
  const int skipped = letter(diagonal) == 'U' ? 1 : 0;
  return call.matrix("A", a, k + 1, n, lda).only([&](int column) {
    return is_lower ? std::pair(skipped, std::min(k + 1, n - column))
                    : std::pair(std::max(k - column, 0), k + 1 - skipped);
  });
}

Dense half_of(const BlasCall& call, cublasFillMode_t half, const void* a, int n, int lda,
              cublasDiagType_t diagonal = CUBLAS_DIAG_NON_UNIT) {
  require_at_least("n", n, 0);
  return triangle(call.matrix("A", a, n, n, lda), half, diagonal);
}

Dense packed(const BlasCall& call, const void* a, int n) {
  require_at_least("n", n, 0);
  Dense operand = vector("AP", a, call.type, static_cast<int>(std::int64_t{n} * (n + 1) / 2));
  operand.advice_if_too_large = "A packed triangle of n columns has n * (n + 1) / 2 elements.";
  return operand;
}

// The real routine's name, or the Hermitian one's.
std::string_view named(const BlasCall& call, std::string_view real, std::string_view complex) {
  return call.type.is_complex() ? complex : real;
}

// Completes the arguments of y = alpha A x + beta y.
void multiply_add(const BlasCall& call, std::string_view routine, std::vector<BlasArgument> arguments,
                  const Dense& xs, const void* beta, const Dense& ys) {
  if (xs.columns == 0 || ys.columns == 0) return;
  const LibraryScalar keep = call.scalar("beta", beta);
  arguments.insert(arguments.end(), {xs, static_cast<int>(xs.leading), keep, as_updated(ys, keep),
                                     static_cast<int>(ys.leading)});
  call.forward(routine, std::move(arguments));
}

void gemv(const BlasCall& call, cublasOperation_t op, int m, int n, const void* alpha, const void* a, int lda,
          const void* x, int incx, const void* beta, void* y, int incy) {
  const bool transposes = letter(op) != 'N';
  require_sizes(m, n);
  multiply_add(
      call, "gemv", {letter(op), m, n, call.scalar("alpha", alpha), call.matrix("A", a, m, n, lda), lda},
      call.vector("x", x, transposes ? m : n, incx), beta, call.vector("y", y, transposes ? n : m, incy));
}

void gemv_strided(const BlasCall& call, cublasOperation_t op, int m, int n, const void* alpha, const void* a,
                  int lda, long long a_stride, const void* x, int incx, long long x_stride, const void* beta,
                  void* y, int incy, long long y_stride, int count) {
  require_at_least("batchCount", count, 0);
  call.frame.batch(count, [&](int i) {
    gemv(call, op, m, n, alpha, advanced(a, call.type, i * a_stride), lda,
         advanced(x, call.type, i * x_stride), incx, beta, advanced(y, call.type, i * y_stride), incy);
  });
}

void gemv_batched(const BlasCall& call, cublasOperation_t op, int m, int n, const void* alpha, const void* a,
                  int lda, const void* x, int incx, const void* beta, const void* y, int incy, int count) {
  call.batch(count, {{"Aarray", a}, {"xarray", x}, {"yarray", y}},
             [=](const BlasCall& one, int, std::span<void* const> at) {
               gemv(one, op, m, n, alpha, at[0], lda, at[1], incx, beta, at[2], incy);
             });
}

void gbmv(const BlasCall& call, cublasOperation_t op, int m, int n, int kl, int ku, const void* alpha,
          const void* a, int lda, const void* x, int incx, const void* beta, void* y, int incy) {
  const bool transposes = letter(op) != 'N';
  require_sizes(m, n);
  multiply_add(call, "gbmv",
               {letter(op), m, n, kl, ku, call.scalar("alpha", alpha), band(call, a, m, n, kl, ku, lda), lda},
               call.vector("x", x, transposes ? m : n, incx), beta,
               call.vector("y", y, transposes ? n : m, incy));
}

void symv(const BlasCall& call, cublasFillMode_t half, int n, const void* alpha, const void* a, int lda,
          const void* x, int incx, const void* beta, void* y, int incy) {
  multiply_add(call, named(call, "symv", "hemv"),
               {letter(half), n, call.scalar("alpha", alpha), half_of(call, half, a, n, lda), lda},
               call.vector("x", x, n, incx), beta, call.vector("y", y, n, incy));
}

void sbmv(const BlasCall& call, cublasFillMode_t half, int n, int k, const void* alpha, const void* a,
          int lda, const void* x, int incx, const void* beta, void* y, int incy) {
  multiply_add(call, named(call, "sbmv", "hbmv"),
               {letter(half), n, k, call.scalar("alpha", alpha), half_band(call, half, a, n, k, lda), lda},
               call.vector("x", x, n, incx), beta, call.vector("y", y, n, incy));
}

void spmv(const BlasCall& call, cublasFillMode_t half, int n, const void* alpha, const void* a, const void* x,
          int incx, const void* beta, void* y, int incy) {
  multiply_add(call, named(call, "spmv", "hpmv"),
               {letter(half), n, call.scalar("alpha", alpha), packed(call, a, n)},
               call.vector("x", x, n, incx), beta, call.vector("y", y, n, incy));
}

template <bool kConjugates>
void ger(const BlasCall& call, int m, int n, const void* alpha, const void* x, int incx, const void* y,
         int incy, void* a, int lda) {
  require_sizes(m, n);
  call.forward(named(call, "ger", kConjugates ? "gerc" : "geru"),
               {m, n, call.scalar("alpha", alpha), call.vector("x", x, m, incx), incx,
                call.vector("y", y, n, incy), incy, as_updated(call.matrix("A", a, m, n, lda)), lda});
}

void syr(const BlasCall& call, cublasFillMode_t half, int n, const void* alpha, const void* x, int incx,
         void* a, int lda) {
  call.forward(named(call, "syr", "her"),
               {letter(half), n, call.frame.scalar("alpha", alpha, call.real_type()),
                call.vector("x", x, n, incx), incx, as_updated(half_of(call, half, a, n, lda)), lda});
}

void spr(const BlasCall& call, cublasFillMode_t half, int n, const void* alpha, const void* x, int incx,
         void* a) {
  call.forward(named(call, "spr", "hpr"),
               {letter(half), n, call.frame.scalar("alpha", alpha, call.real_type()),
                call.vector("x", x, n, incx), incx, as_updated(packed(call, a, n))});
}

void syr2(const BlasCall& call, cublasFillMode_t half, int n, const void* alpha, const void* x, int incx,
          const void* y, int incy, void* a, int lda) {
  call.forward(named(call, "syr2", "her2"),
               {letter(half), n, call.scalar("alpha", alpha), call.vector("x", x, n, incx), incx,
                call.vector("y", y, n, incy), incy, as_updated(half_of(call, half, a, n, lda)), lda});
}

void spr2(const BlasCall& call, cublasFillMode_t half, int n, const void* alpha, const void* x, int incx,
          const void* y, int incy, void* a) {
  call.forward(named(call, "spr2", "hpr2"),
               {letter(half), n, call.scalar("alpha", alpha), call.vector("x", x, n, incx), incx,
                call.vector("y", y, n, incy), incy, as_updated(packed(call, a, n))});
}

// Each of these three multiplies x by a triangle, or solves for it.
template <bool kSolves>
void trmv(const BlasCall& call, cublasFillMode_t half, cublasOperation_t op, cublasDiagType_t diagonal, int n,
          const void* a, int lda, void* x, int incx) {
  call.forward(kSolves ? "trsv" : "trmv",
               {letter(half), letter(op), letter(diagonal), n, half_of(call, half, a, n, lda, diagonal), lda,
                as_updated(call.vector("x", x, n, incx)), incx});
}

template <bool kSolves>
void tbmv(const BlasCall& call, cublasFillMode_t half, cublasOperation_t op, cublasDiagType_t diagonal, int n,
          int k, const void* a, int lda, void* x, int incx) {
  call.forward(kSolves ? "tbsv" : "tbmv", {letter(half), letter(op), letter(diagonal), n, k,
                                           half_band(call, half, a, n, k, lda, diagonal), lda,
                                           as_updated(call.vector("x", x, n, incx)), incx});
}

template <bool kSolves>
void tpmv(const BlasCall& call, cublasFillMode_t half, cublasOperation_t op, cublasDiagType_t diagonal, int n,
          const void* a, void* x, int incx) {
  Dense as = packed(call, a, n);
  as.is_read = diagonal != CUBLAS_DIAG_UNIT;  // whose ones need not be stored
  call.forward(kSolves ? "tpsv" : "tpmv", {letter(half), letter(op), letter(diagonal), n, as,
                                           as_updated(call.vector("x", x, n, incx)), incx});
}

// Copies a triangle to or from its packed form, whichever is the result.
void repack(const BlasCall& call, Dense whole, Dense compact) {
  call.frame.on({&whole, &compact}).run([=] {
    auto* next = compact.data<std::uint8_t>();
    for (const Rectangle& column : whole.used()) {
      whole.is_written ? std::copy_n(next, column.width, column.bytes())
                       : std::copy_n(column.bytes(), column.width, next);
      next += column.width;
    }
  });
}

void unpack(const BlasCall& call, cublasFillMode_t half, int n, const void* from, void* a, int lda) {
  repack(call, as_result(half_of(call, half, a, n, lda)), packed(call, from, n));
}

void pack(const BlasCall& call, cublasFillMode_t half, int n, const void* a, int lda, void* to) {
  repack(call, half_of(call, half, a, n, lda), as_result(packed(call, to, n)));
}

}  // namespace

WARPUP_BLAS_ALL(gemv, gemv)
WARPUP_BLAS_ALL(gemvStridedBatched, gemv_strided)
WARPUP_BLAS_ALL(gemvBatched, gemv_batched)
WARPUP_BLAS_ALL(gbmv, gbmv)
WARPUP_BLAS_REAL(symv, symv)
WARPUP_BLAS_COMPLEX(hemv, symv)
WARPUP_BLAS_REAL(sbmv, sbmv)
WARPUP_BLAS_COMPLEX(hbmv, sbmv)
WARPUP_BLAS_REAL(spmv, spmv)
WARPUP_BLAS_COMPLEX(hpmv, spmv)
WARPUP_BLAS_REAL(ger, ger<false>)
WARPUP_BLAS_COMPLEX(geru, ger<false>)
WARPUP_BLAS_COMPLEX(gerc, ger<true>)
WARPUP_BLAS_REAL(syr, syr)
WARPUP_BLAS_COMPLEX(her, syr)
WARPUP_BLAS_REAL(spr, spr)
WARPUP_BLAS_COMPLEX(hpr, spr)
WARPUP_BLAS_REAL(syr2, syr2)
WARPUP_BLAS_COMPLEX(her2, syr2)
WARPUP_BLAS_REAL(spr2, spr2)
WARPUP_BLAS_COMPLEX(hpr2, spr2)
WARPUP_BLAS_ALL(trmv, trmv<false>)
WARPUP_BLAS_ALL(trsv, trmv<true>)
WARPUP_BLAS_ALL(tbmv, tbmv<false>)
WARPUP_BLAS_ALL(tbsv, tbmv<true>)
WARPUP_BLAS_ALL(tpmv, tpmv<false>)
WARPUP_BLAS_ALL(tpsv, tpmv<true>)
WARPUP_BLAS_ALL(tpttr, unpack)
WARPUP_BLAS_ALL(trttp, pack)
