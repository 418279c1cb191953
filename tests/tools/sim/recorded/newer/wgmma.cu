// -arch=sm_90a
// Runs each form of wgmma in wgmma.inc. The host lays out shared memory by descriptors.cuh and the registers
// by fragments.cuh, and predicts every result by dot_product.cuh, so a match proves all three.
#include <cstring>

#include "descriptors.cuh"
#include "dot_product.cuh"
#include "fragments.cuh"

namespace {

constexpr int kThreads = 128;
constexpr int kOperandBytes = 20 * 1024;
constexpr int kSums = 64;

#define FIRST_32                                                                                           \
  "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27," \
  "%28,%29,%30,%31"
#define D32 "{" FIRST_32 "}"
#define D64                                                                                               \
  "{" FIRST_32                                                                                            \
  ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56," \
  "%57,%58,%59,%60,%61,%62,%63}"
#define FOUR(i) "+r"(d[i]), "+r"(d[(i) + 1]), "+r"(d[(i) + 2]), "+r"(d[(i) + 3])
#define SIXTEEN(i) FOUR(i), FOUR((i) + 4), FOUR((i) + 8), FOUR((i) + 12)

// `image` is what shared memory holds: A, and then B.
__global__ void run(int form, const char* image, Bits a, Bits b, const Bits* a_registers, Bits* sums) {
  alignas(kSwizzlePeriod) __shared__ char memory[2 * kOperandBytes];
  for (int i = global_id(); i < 2 * kOperandBytes; i += kThreads) memory[i] = image[i];
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  a += shared_address(memory) >> 4;
  b += shared_address(memory + kOperandBytes) >> 4;
  unsigned held[4];
  unsigned d[kSums];
  for (int i = 0; i < 4; ++i) held[i] = a_registers[global_id() * 4 + i];
  for (int i = 0; i < kSums; ++i) d[i] = sums[global_id() * kSums + i];
  constexpr int kFirst = __COUNTER__ + 1;
  switch (form + kFirst) {
#define WGMMA(n, k, type_a, type_b, type_d, model, variant, name, operands)                  \
  case __COUNTER__:                                                                          \
    asm volatile("wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned." name " " operands \
                 "; wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"       \
                 : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48)                         \
                 : "l"(a), "l"(b), "r"(held[0]), "r"(held[1]), "r"(held[2]), "r"(held[3])    \
                 : "memory");                                                                \
    break;
#include "wgmma.inc"
#undef WGMMA
    default:
      break;
  }
  for (int i = 0; i < kSums; ++i) sums[global_id() * kSums + i] = d[i];
}

enum Variant : std::uint8_t { kPlain, kTransposed, kNegatedA, kFromZero, kRegisterA };
constexpr const char* kVariantNames[] = {"", " transposed", " with -A", " with scale-d 0",
                                         " with A in registers"};

struct Form {
  Shape shape;
  Operands types;
  DotProduct model;
  Variant variant;
  const char* name;
};

constexpr Form kForms[] = {
#define WGMMA(n, k, type_a, type_b, type_d, model, variant, name, operands) \
  {{64, n, k}, {type_a, type_b, type_d}, model, variant, "wgmma." name},
#include "wgmma.inc"
};

std::vector<char> shared_image(const Form& form, const Problem& problem, const Descriptor& layout) {
  std::vector<char> image(2 * kOperandBytes);
  const int size = form.types.a.width / 8;
  for (int k = 0; k < form.shape.k; ++k) {
    for (int mn = 0; mn < form.shape.n; ++mn) {
      const int address = layout.address(mn, k, size, form.variant == kTransposed);
      const Bits a = mn < form.shape.m && form.variant != kRegisterA ? problem.a(mn, k) : 0;
      const Bits b = problem.b(k, mn);
      expect(address < kOperandBytes);
      std::memcpy(&image[address], &a, size);
      std::memcpy(&image[kOperandBytes + address], &b, size);
    }
  }
  return image;
}

std::vector<Bits> registers(const Matrix& matrix, const Format& format, Layout layout, int count) {
  std::vector<Bits> all(kThreads * count);
  for (int thread = 0; thread < kThreads; ++thread)
    pack(matrix, format, layout, thread, kThreads, &all[thread * count]);
  return all;
}

Matrix predict(const Form& form, Problem problem) {
  if (form.variant == kFromZero) problem.c = {form.shape.m, form.shape.n};
  if (form.variant == kNegatedA) {
    for (Bits& cell : problem.a.cells) cell ^= form.types.a.sign();
  }
  return multiply(problem, form.types, form.model);
}

void record(int index, const Descriptor& layout, int trials) {
  const Form& form = kForms[index];
  std::vector<Bits> gpu;
  std::vector<Bits> model;
  for (int trial = 0; trial < trials; ++trial) {
    const Problem problem = make_problem(form.shape, form.types, trial);
    const Array<char> image(shared_image(form, problem, layout));
    const Array<Bits> a(registers(problem.a, form.types.a, place_in_a, 4));
    const Array<Bits> sums(registers(problem.c, form.types.c, place_in_c, kSums));
    run<<<1, kThreads>>>(index, image, layout.bits(), layout.bits(), a, sums);
    finish();
    for (const Bits bits : sums.read()) gpu.push_back(bits);
    for (const Bits bits : registers(predict(form, problem), form.types.c, place_in_c, kSums))
      model.push_back(bits);
  }
  char name[128];
  std::snprintf(name, sizeof name, "%s%s, descriptor %016llx", form.name, kVariantNames[form.variant],
                layout.bits());
  compare(name, gpu, model);
}

constexpr int kPlainForm = 0;
constexpr int kTransposedForm = 1;

// The last ones step along k inside a swizzled tile, and start in the middle of the swizzle's pattern.
constexpr Descriptor kPlainLayouts[] = {
    {16, 128, 256},     {16, 2048, 128},     {16, 144, 400, 48},     {32, 0, 256},        {32, 4096, 512},
    {64, 0, 512},       {64, 16, 1024},      {128, 0, 1024},         {64, 0, 512, 32},    {128, 0, 1024, 32},
    {128, 0, 1024, 96}, {128, 0, 1024, 384}, {128, 0, 1024, 384, 3}, {64, 0, 512, 128, 1}};
constexpr Descriptor kTransposedLayouts[] = {{16, 128, 256},    {16, 2048, 128},  {32, 256, 2048},
                                             {32, 512, 256},    {64, 512, 2048},  {64, 1024, 512},
                                             {128, 1024, 2048}, {128, 4096, 1024}};

}  // namespace

int main() {
  require_hopper();
  for (const Descriptor& layout : kPlainLayouts) record(kPlainForm, layout, 2);
  for (const Descriptor& layout : kTransposedLayouts) record(kTransposedForm, layout, 2);
  for (int index = 0; index < std::ssize(kForms); ++index) record(index, {32, 512, 256}, 2 * kFamilies);
  return any_model_differs ? 1 : 0;
}
