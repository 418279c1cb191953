// cuBLAS: level 1. These are plain loops, which also serve the mixed types of the Ex calls.
#include <cmath>

#include "sim/cublas/blas_call.hpp"

using namespace warpup::sim;

namespace {

// Not the CPU BLAS: some versions turn 0 * NaN into 0, which cuBLAS does not.
void scale_with(const BlasCall& call, int n, const LibraryScalar& alpha, void* x, int incx) {
  Dense xs = as_updated(vector("x", x, call.type, n, incx));
  xs.why_read = " (which multiplies even by 0, and so clears nothing)";
  call.frame.on({&xs}).run([=] { xs.assign([&](int, int i) { return times(*alpha, xs[i]); }); });
}

void scale(const BlasCall& call, int n, const void* alpha, void* x, int incx) {
  if (n > 0 && incx > 0) scale_with(call, n, call.scalar("alpha", alpha), x, incx);
}

void scale_by_real(const BlasCall& call, int n, const void* alpha, void* x, int incx) {
  if (n > 0 && incx > 0) scale_with(call, n, call.frame.scalar("alpha", alpha, call.real_type()), x, incx);
}

void add_with(const BlasCall& call, int n, const LibraryScalar& alpha, const void* x, int incx, void* y,
              int incy) {
  Dense xs = vector("x", x, call.type, n, incx);
  Dense ys = as_updated(vector("y", y, call.type, n, incy));
  ys.why_read = " (which adds to what is there)";
  call.frame.on({&xs, &ys})
      .run(
          [=] { ys.assign([&, factor = *alpha](int, int i) { return xs.scaled_at(factor, 0, i) + ys[i]; }); },
          true);
}

void add_scaled(const BlasCall& call, int n, const void* alpha, const void* x, int incx, void* y, int incy) {
  if (n > 0) add_with(call, n, call.scalar("alpha", alpha), x, incx, y, incy);
}

void copy_vector(const BlasCall& call, int n, const void* x, int incx, void* y, int incy) {
  if (n <= 0) return;
  Dense xs = vector("x", x, call.type, n, incx);
  Dense ys = as_result(vector("y", y, call.type, n, incy));
  call.frame.on({&xs, &ys}).run([=] { cpu_blas(*xs.type, "copy", {n, xs, incx, ys, incy}); }, true);
}

// Sets each pair to (h11 x + h12 y, h21 x + h22 y), with the four from `matrix`.
void transform_pairs(const BlasCall& call, int n, void* x, int incx, void* y, int incy,
                     const std::function<std::array<Number, 4>()>& matrix) {
  Dense xs = as_updated(vector("x", x, call.type, n, incx));
  Dense ys = as_updated(vector("y", y, call.type, n, incy));
  call.frame.on({&xs, &ys})
      .run(
          [=] {
            const auto [h11, h12, h21, h22] = matrix();
            for (int i = 0; i < n; ++i) {
              const Number first = xs.scaled_at(h11, 0, i) + ys.scaled_at(h12, 0, i);
              ys.set(0, i, xs.scaled_at(h21, 0, i) + ys.scaled_at(h22, 0, i));
              xs.set(0, i, first);
            }
          },
          true);
}

void swap_vectors(const BlasCall& call, int n, void* x, int incx, void* y, int incy) {
  if (n <= 0) return;
  Dense xs = as_updated(vector("x", x, call.type, n, incx));
  Dense ys = as_updated(vector("y", y, call.type, n, incy));
  call.frame.on({&xs, &ys}).run([=] { cpu_blas(*xs.type, "swap", {n, xs, incx, ys, incy}); }, true);
}

void rotate(const BlasCall& call, int n, void* x, int incx, void* y, int incy, const void* c, const void* s) {
  if (n <= 0) return;
  const LibraryScalar cosine = call.frame.scalar("c", c, call.real_type());
  const LibraryScalar sine = call.frame.scalar("s", s, call.real_type());
  transform_pairs(call, n, x, incx, y, incy, [=] { return std::array{*cosine, *sine, -*sine, *cosine}; });
}

void rotate_modified(const BlasCall& call, int n, void* x, int incx, void* y, int incy, const void* param) {
  if (n <= 0) return;
  std::vector<LibraryScalar> h;
  h.reserve(5);
  for (int i = 0; i < 5; ++i) h.push_back(call.scalar("param", advanced(param, call.type, i)));
  // The first is a flag that says which of the others are implied.
  transform_pairs(call, n, x, incx, y, incy, [=]() -> std::array<Number, 4> {
    if (*h[0] == -2.0) return {1, 0, 0, 1};
    if (*h[0] == 0.0) return {1, *h[3], *h[2], 1};
    if (*h[0] == 1.0) return {*h[1], 1, -1, *h[4]};
    return {*h[1], *h[3], *h[2], *h[4]};
  });
}

// For a routine whose arguments are all scalars, which lie where the pointer mode says.
void forward_scalars(const BlasCall& call, std::string_view routine, const std::vector<Dense>& scalars) {
  std::vector<BlasArgument> arguments(scalars.begin(), scalars.end());
  if (call.frame.has_scalars_on_device()) {
    call.forward(routine, arguments);
    return;
  }
  std::ranges::transform(scalars, arguments.begin(), [&](const Dense& scalar) {
    return call.frame.on_host(scalar.name, scalar.memory.bytes());
  });
  cpu_blas(call.type, routine, arguments);
}

void make_rotation(const BlasCall& call, void* a, void* b, void* c, void* s) {
  forward_scalars(call, "rotg",
                  {as_updated(vector("a", a, call.type, 1)), as_updated(vector("b", b, call.type, 1)),
                   as_result(vector("c", c, call.type, 1)), as_result(vector("s", s, call.type, 1))});
}

void make_modified_rotation(const BlasCall& call, void* d1, void* d2, void* x1, const void* y1, void* param) {
  forward_scalars(call, "rotmg",
                  {as_updated(vector("d1", d1, call.type, 1)), as_updated(vector("d2", d2, call.type, 1)),
                   as_updated(vector("x1", x1, call.type, 1)), vector("y1", y1, call.type, 1),
                   as_result(vector("param", param, call.type, 5))});
}

template <bool kConjugates>
void dot(const BlasCall& call, int n, const void* x, int incx, const void* y, int incy, void* result) {
  Dense xs = vector("x", x, call.type, n, incx);
  Dense ys = vector("y", y, call.type, n, incy);
  call.frame.on({&xs, &ys}).give(result, call.type, [=] {
    Number sum = 0;
    for (int i = 0; i < n; ++i) sum += times(kConjugates ? std::conj(xs[i]) : xs[i], ys[i]);
    return sum;
  });
}

// A step that is not positive leaves no elements.
void measure(const BlasCall& call, int n, const void* x, int incx, void* result, const NumberType& type,
             Number (*of)(const Dense&)) {
  Dense xs = vector("x", x, call.type, incx > 0 ? n : 0, incx);
  call.frame.on({&xs}).give(result, type, [=] { return of(xs); });
}

double magnitude(Number value) { return std::abs(value.real()) + std::abs(value.imag()); }

void length(const BlasCall& call, int n, const void* x, int incx, void* result) {
  measure(call, n, x, incx, result, call.real_type(), [](const Dense& xs) -> Number {
    long double sum = 0;  // which the square of no double overflows
    for (int i = 0; i < xs.columns; ++i) sum += std::norm(std::complex<long double>(xs[i]));
    return static_cast<double>(std::sqrt(sum));
  });
}

void sum_magnitudes(const BlasCall& call, int n, const void* x, int incx, void* result) {
  measure(call, n, x, incx, result, call.real_type(), [](const Dense& xs) -> Number {
    double sum = 0;
    for (int i = 0; i < xs.columns; ++i) sum += magnitude(xs[i]);
    return sum;
  });
}

// cuBLAS counts from 1.
template <class Beats>
void find_first(const BlasCall& call, int n, const void* x, int incx, void* result) {
  measure(call, n, x, incx, result, number_type(CUDA_R_32I), [](const Dense& xs) -> Number {
    int best = 0;
    for (int i = 1; i < xs.columns; ++i) best = Beats()(magnitude(xs[i]), magnitude(xs[best])) ? i : best;
    return xs.columns > 0 ? best + 1 : 0;
  });
}

// The call in the vectors' type. It computes in that type, or in float if they have 16 bits.
BlasCall in_type(const BlasCall& call, std::initializer_list<cudaDataType> of_vectors,
                 std::initializer_list<cudaDataType> of_arithmetic) {
  const NumberType& type = number_type(*of_vectors.begin());
  const cudaDataType wide = type.bytes == 2 ? CUDA_R_32F : type.code;
  if (type.code == CUDA_R_8I || type.code == CUDA_R_32I ||
      std::ranges::any_of(of_vectors, [&](cudaDataType one) { return one != type.code; }) ||
      std::ranges::any_of(of_arithmetic, [&](cudaDataType one) { return one != wide; }))
    throw Unsupported(text("the simulator does not support ", api_call.name, " with this mix of types"));
  return {call.frame, type};
}

void scale_ex(const BlasCall& call, int n, const void* alpha, cudaDataType of_alpha, void* x,
              cudaDataType of_x, int incx, cudaDataType of_sums) {
  const BlasCall typed = in_type(call, {of_x}, {of_alpha, of_sums});
  if (n > 0 && incx > 0)
    scale_with(typed, n, call.frame.scalar("alpha", alpha, number_type(of_alpha)), x, incx);
}

void add_scaled_ex(const BlasCall& call, int n, const void* alpha, cudaDataType of_alpha, const void* x,
                   cudaDataType of_x, int incx, void* y, cudaDataType of_y, int incy, cudaDataType of_sums) {
  const BlasCall typed = in_type(call, {of_x, of_y}, {of_alpha, of_sums});
  if (n > 0) add_with(typed, n, call.frame.scalar("alpha", alpha, number_type(of_alpha)), x, incx, y, incy);
}

template <bool kConjugates>
void dot_ex(const BlasCall& call, int n, const void* x, cudaDataType of_x, int incx, const void* y,
            cudaDataType of_y, int incy, void* result, cudaDataType of_result, cudaDataType of_sums) {
  dot<kConjugates>(in_type(call, {of_x, of_y, of_result}, {of_sums}), n, x, incx, y, incy, result);
}

void length_ex(const BlasCall& call, int n, const void* x, cudaDataType of_x, int incx, void* result,
               cudaDataType of_result, cudaDataType of_sums) {
  length(in_type(call, {of_x, of_result}, {of_sums}), n, x, incx, result);
}

void rotate_ex(const BlasCall& call, int n, void* x, cudaDataType of_x, int incx, void* y, cudaDataType of_y,
               int incy, const void* c, const void* s, cudaDataType of_c, cudaDataType of_sums) {
  const BlasCall typed = in_type(call, {of_x, of_y, of_c}, {of_sums});
  if (typed.type.is_complex())
    throw Unsupported("the simulator does not support cublasRotEx with a complex sine");
  rotate(typed, n, x, incx, y, incy, c, s);
}

}  // namespace

WARPUP_BLAS_ALL(scal, scale)
WARPUP_BLAS(cublasCsscal, CUDA_C_32F, scale_by_real)
WARPUP_BLAS(cublasZdscal, CUDA_C_64F, scale_by_real)
WARPUP_BLAS_ALL(axpy, add_scaled)
WARPUP_BLAS_ALL(copy, copy_vector)
WARPUP_BLAS_ALL(swap, swap_vectors)
WARPUP_BLAS_REAL(rot, rotate)
WARPUP_BLAS(cublasCsrot, CUDA_C_32F, rotate)
WARPUP_BLAS(cublasZdrot, CUDA_C_64F, rotate)
WARPUP_BLAS_REAL(rotm, rotate_modified)
WARPUP_BLAS_REAL(rotg, make_rotation)
WARPUP_BLAS_REAL(rotmg, make_modified_rotation)
WARPUP_BLAS_REAL(dot, dot<false>)
WARPUP_BLAS_COMPLEX(dotu, dot<false>)
WARPUP_BLAS_COMPLEX(dotc, dot<true>)
WARPUP_BLAS_REAL(nrm2, length)
WARPUP_BLAS(cublasScnrm2, CUDA_C_32F, length)
WARPUP_BLAS(cublasDznrm2, CUDA_C_64F, length)
WARPUP_BLAS_REAL(asum, sum_magnitudes)
WARPUP_BLAS(cublasScasum, CUDA_C_32F, sum_magnitudes)
WARPUP_BLAS(cublasDzasum, CUDA_C_64F, sum_magnitudes)
WARPUP_BLAS(cublasIsamax, CUDA_R_32F, find_first<std::greater<>>)
WARPUP_BLAS(cublasIdamax, CUDA_R_64F, find_first<std::greater<>>)
WARPUP_BLAS(cublasIcamax, CUDA_C_32F, find_first<std::greater<>>)
WARPUP_BLAS(cublasIzamax, CUDA_C_64F, find_first<std::greater<>>)
WARPUP_BLAS(cublasIsamin, CUDA_R_32F, find_first<std::less<>>)
WARPUP_BLAS(cublasIdamin, CUDA_R_64F, find_first<std::less<>>)
WARPUP_BLAS(cublasIcamin, CUDA_C_32F, find_first<std::less<>>)
WARPUP_BLAS(cublasIzamin, CUDA_C_64F, find_first<std::less<>>)

// These name their types themselves.
WARPUP_BLAS(cublasScalEx, CUDA_R_32F, scale_ex)
WARPUP_BLAS(cublasAxpyEx, CUDA_R_32F, add_scaled_ex)
WARPUP_BLAS(cublasDotEx, CUDA_R_32F, dot_ex<false>)
WARPUP_BLAS(cublasDotcEx, CUDA_R_32F, dot_ex<true>)
WARPUP_BLAS(cublasNrm2Ex, CUDA_R_32F, length_ex)
WARPUP_BLAS(cublasRotEx, CUDA_R_32F, rotate_ex)
