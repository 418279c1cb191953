// Tensor-core products whose operands are all in the registers of one warp.
#include "sim/ops/matrices.hpp"

#include "sim/exec/grid.hpp"
#include "sim/exec/unset_values.hpp"
#include "sim/ops/opcodes.hpp"

namespace warpup::sim {
namespace {

struct RegisterProduct {
  Product product;
  Fragment a;
  Fragment b;
  Fragment c;
  Fragment d;
};

// The sources are the words of A, B and C.
void multiply_fragments(Warp& warp, const Instruction& instruction, LaneMask /*lanes*/) {
  const auto& form = instruction.form_as<RegisterProduct>();
  const Register* words = instruction.sources.begin();
  const MatrixImage a = gather_operand(warp, form.a, words, MatrixRole::a);
  words += form.a.registers();
  const MatrixImage b = gather_operand(warp, form.b, words, MatrixRole::b);
  words += form.b.registers();
  const MatrixImage c = gather_operand(warp, form.c, words, MatrixRole::sums);
  form.d.spread(run_product(warp, form.product, a, b, c), warp.registers, instruction.targets.begin());
}

void decode_matrix_product(Decoder& decoder) {
  require_all(decoder, {"sync", "aligned", "row", "col"});
  const Product product{.unit = Product::mma,
                        .shape = take_shape(decoder),
                        .d = require_number(decoder),
                        .a = require_number(decoder),
                        .b = require_number(decoder),
                        .c = require_number(decoder),
                        .saturates = decoder.take("satfinite")};
  if (product.d == Number::f64) decoder.take("rn");
  const auto [m, n, k] = product.shape;
  emit_product(decoder, product, layout_of(m, k, run_of(product.a)),
               transposed(layout_of(n, k, run_of(product.b))), layout_of(m, n, 2));
}

constexpr auto kMatrixOpcodes = std::to_array<Opcode>({
    {"mma", decode_matrix_product},
    {"wmma", decode_wmma},
    {"ldmatrix", decode_matrix_load},
    {"stmatrix", decode_matrix_store},
    {"movmatrix", decode_matrix_transpose},
});

}  // namespace

void emit_product(Decoder& decoder, const Product& product, const Layout& a, const Layout& b,
                  const Layout& sums) {
  const auto [m, n, k] = product.shape;
  const auto form =
      std::make_shared<RegisterProduct>(RegisterProduct{.product = product,
                                                        .a = {a, bytes_of(product.a), {k, 1}},
                                                        .b = {b, bytes_of(product.b), {n, 1}},
                                                        .c = {sums, bytes_of(product.c), {n, 1}},
                                                        .d = {sums, bytes_of(product.d), {n, 1}}});
  const unsigned bits = register_bits(product.d);
  Operands sources;
  for (std::size_t operand = 1; const Fragment* fragment : {&form->a, &form->b, &form->c}) {
    // A wmma fragment of halves may go on with copies of its elements.
    const Operands words = source_words(decoder, operand++, bits);
    if (words.size() < fragment->registers()) Decoder::refuse();
    for (std::size_t word = 0; word < fragment->registers(); ++word) sources.add(words[word]);
  }
  const Operands targets = target_words(decoder, 0, bits);
  if (targets.size() != form->d.registers() || product.d < Number::f16) Decoder::refuse();
  Instruction& instruction = emit_warp_wide(decoder, multiply_fragments, form);
  instruction.sources = sources;
  instruction.targets = targets;
}

MatrixImage gather_operand(Warp& warp, const Fragment& fragment, const Register* words, MatrixRole role) {
  MatrixImage image = fragment.gather(warp.registers, words);
  Origins& origins = warp.grid().machine().origins;
  ByteState named = kSet;
  std::size_t count = 0;
  for (ByteState& state : image.states) {
    if (Origins::is_in_flight(state)) warp.products.report_use(warp, 0, state);
    if (state == kSet || Origins::is_computed(state) || !origins[state].is_variable()) continue;
    if (count++ == 0)
      named = origins.add({.kind = Origin::fragment,
                           .place = warp.place(0),
                           .buffer = {},
                           .element = static_cast<unsigned>(role)});
    state = named;
  }
  // The debug-build pass may well end before a long sum is stored.
  if (role == MatrixRole::sums && count == image.bytes.size()) report_unset(warp, 0, UnsetUse::sum, named);
  return image;
}

MatrixImage run_product(Warp& warp, const Product& product, const MatrixImage& a, const MatrixImage& b,
                        const MatrixImage& c) {
  const auto [m, n, k] = product.shape;
  const TensorWork work{.multiply_adds = m * n * k,
                        .factor_bytes = bytes_of(product.a),
                        .is_warpgroup = product.unit == Product::wgmma};
  for (Observer* observer : warp.grid().observers()) observer->multiplied(warp, work);
  MatrixImage d = product_of(product, a, b, c);
  if (product.d == Number::f16 && d.states.empty() && !is_finite(product.d, d) && is_finite(product.a, a) &&
      is_finite(product.b, b) && is_finite(product.c, c))
    warp.grid().non_finite().note_half_overflow(warp);
  return d;
}

std::span<const Opcode> matrix_opcodes() { return kMatrixOpcodes; }

}  // namespace warpup::sim
