// The instructions of a warpgroup: wgmma and setmaxnreg. Each of its four warps computes 16 rows of a
// product.
#include <string_view>

#include "sim/exec/grid.hpp"
#include "sim/exec/unset_values.hpp"
#include "sim/ops/asynchronous.hpp"
#include "sim/ops/lanewise.hpp"
#include "sim/ops/matrices.hpp"
#include "sim/ops/matrix_descriptors.hpp"
#include "sim/ops/opcodes.hpp"

namespace warpup::sim {
namespace {

constexpr unsigned kRowsOfWarp = 16;

struct WarpgroupProduct {
  Product product;         // of one warp
  SharedOperand shared_a;  // with no lines if A is in registers
  SharedOperand shared_b;
  Fragment a;
  Fragment sums;
};

// The sources of a product. The accumulators follow, and then any registers of A.
enum WgmmaSource : U8 { kDescriptorOfA, kDescriptorOfB, kKeepsSums };

std::size_t digest_of(const MatrixImage& image) {
  return std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(image.bytes.data()), image.bytes.size()});
}

// The warps come in order, so the first reads for all four.
const Transfer& read_operands(Warp& warp, const Instruction& instruction, const WarpgroupProduct& form) {
  const ProductsInFlight& first = warp.block().warps()[warp.index() / kWarpsInGroup * kWarpsInGroup].products;
  for (const unsigned operand : {kDescriptorOfA, kDescriptorOfB}) {
    const Register descriptor = instruction.sources[operand];
    require_set(warp, descriptor, kAllLanes, UnsetUse::address);
    warp.products.descriptors[operand] = warp.registers.value(descriptor, 0);
    const LaneMask others = lanes_where(
        [&](unsigned lane) { return warp.registers.value(descriptor, lane) != first.descriptors[operand]; });
    if (others != 0)
      throw Fault(warp.place(first_lane(others)), TensorFault{.reason = TensorFault::descriptors_differ});
  }
  if (&first == &warp.products) {
    const std::shared_ptr<Transfer> transfer = make_transfer(warp, Transfer::matrix_read, kAllLanes);
    transfer->signal = &warp.block().warpgroup_signal(warp.index() / kWarpsInGroup);
    form.shared_a.read(warp, first.descriptors[kDescriptorOfA], *transfer);
    form.shared_b.read(warp, first.descriptors[kDescriptorOfB], *transfer);
    start_transfer(warp, *transfer);
    warp.products.operands = transfer;
  }
  warp.async.matrix_reads.add(first.operands, kAllLanes);
  return *first.operands;
}

// A product may add to the result of another that is still in flight.
MatrixImage sums_so_far(Warp& warp, const Instruction& instruction, const Fragment& sums) {
  const Register keeps = instruction.sources[kKeepsSums];
  require_set(warp, keeps, kAllLanes, UnsetUse::branch);
  if (warp.registers[keeps][0] == 0) {
    warp.products.require_fence(warp, std::nullopt);
    return {.bytes = std::vector<U8>(sums.image_bytes), .states = {}};
  }
  for (const Register word : instruction.targets)
    warp.registers.mark_set(word, warp.registers.lanes_in_flight(word));
  MatrixImage image = gather_operand(warp, sums, instruction.targets.begin(), MatrixRole::sums);
  warp.products.require_fence(warp, digest_of(image));
  return image;
}

void start_product(Warp& warp, const Instruction& instruction, LaneMask /*lanes*/) {
  const auto& form = instruction.form_as<WarpgroupProduct>();
  const MatrixImage c = sums_so_far(warp, instruction, form.sums);
  const Transfer& operands = read_operands(warp, instruction, form);
  MatrixImage a;
  if (form.shared_a.lines != 0) {
    a = form.shared_a.rows(operands, 0, warp.index() % kWarpsInGroup * kRowsOfWarp, kRowsOfWarp);
  } else {
    a = gather_operand(warp, form.a, instruction.sources.end() - form.a.registers(), MatrixRole::a);
    warp.products.require_fence(warp, digest_of(a));
  }
  const MatrixImage d =
      run_product(warp, form.product, a, form.shared_b.columns(operands, form.shared_a.bytes()), c);
  form.sums.spread(d, warp.registers, instruction.targets.begin());
  warp.grid().non_finite().acted(warp, instruction, kAllLanes);
  warp.products.note_result(digest_of(d));
  const ByteState mark = warp.products.start(warp.site());
  for (const Register word : instruction.targets)
    warp.registers.mark_row_unset(word.row, ~warp.registers.unset_lanes(word), mark);
}

std::int64_t immediate(const Decoder& decoder, std::size_t operand) {
  if (decoder.operand(operand).kind != ptx::Operand::integer) Decoder::refuse();
  return decoder.operand(operand).value;
}

Instruction& emit_for_warpgroup(Decoder& decoder, Action act) {
  Instruction& instruction = emit_asynchronous(decoder, act);
  instruction.step = Step::barrier;
  instruction.detail = static_cast<U32>(BarrierKind::warpgroup);
  return instruction;
}

// d, a, b, scale-d. Floats go on with the signs of A and B, and 16-bit ones with whether each operand in
// shared memory is transposed.
void decode_warpgroup_product(Decoder& decoder) {
  const auto form = std::make_shared<WarpgroupProduct>();
  Product& product = form->product;
  product = {.unit = Product::wgmma,
             .shape = take_shape(decoder),
             .d = require_number(decoder),
             .a = require_number(decoder),
             .b = require_number(decoder),
             .saturates = decoder.take("satfinite")};
  product.c = product.d;
  product.is_negated = product.d != Number::s32 && immediate(decoder, 4) != immediate(decoder, 5);
  product.shape.m /= kWarpsInGroup;
  const auto [m, n, k] = product.shape;
  const unsigned size = bytes_of(product.a);
  const bool has_a_in_registers = decoder.operand(1).kind == ptx::Operand::list;
  if (!has_a_in_registers)
    form->shared_a = {m * kWarpsInGroup, k, size, size == 2 && immediate(decoder, 6) != 0};
  form->shared_b = {n, k, size, size == 2 && immediate(decoder, decoder.operand_count() - 1) != 0};
  form->a = {layout_of(m, k, run_of(product.a)), size, {k, 1}};
  form->sums = {layout_of(m, n, 2), bytes_of(product.d), {n, 1}};

  const Operands sums = target_words(decoder, 0);
  const Operands a = has_a_in_registers ? source_words(decoder, 1) : Operands();
  if (m != kRowsOfWarp || sums.size() != form->sums.registers() ||
      (has_a_in_registers && a.size() != form->a.registers()))
    Decoder::refuse();
  Operands sources = {has_a_in_registers ? decoder.symbols().literal(0, 64) : decoder.source(1, kU64),
                      decoder.source(2, kU64), decoder.source(3, kPredicate)};
  for (const Operands* words : {&sums, &a}) {
    for (const Register word : *words) sources.add(word);
  }
  Instruction& instruction = emit_for_warpgroup(decoder, start_product);
  instruction.form = form;
  instruction.sources = sources;
  instruction.targets = sums;
}

void fence_products(Warp& warp, const Instruction& /*instruction*/, LaneMask /*lanes*/) {
  warp.products.fence();
}

void commit_products(Warp& warp, const Instruction& /*instruction*/, LaneMask lanes) {
  warp.products.commit();
  warp.async.matrix_reads.commit(lanes);
}

void wait_for_products(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  warp.products.wait(warp, instruction.detail);
  warp.async.matrix_reads.wait(warp, lanes, instruction.detail);
}

void decode_wgmma(Decoder& decoder) {
  require_all(decoder, {"sync", "aligned"});
  if (decoder.take("mma_async")) {
    decode_warpgroup_product(decoder);
    return;
  }
  constexpr auto kActions = std::to_array<Action>({fence_products, commit_products, wait_for_products});
  Instruction& instruction = emit_asynchronous(
      decoder, kActions.at(decoder.require_one_of({"fence", "commit_group", "wait_group"})));
  instruction.step = Step::warp_wide;
  if (decoder.operand_count() != 0) instruction.detail = static_cast<U32>(immediate(decoder, 0));
}

template <bool Raises>
void limit_registers(Warp& warp, const Instruction& instruction, LaneMask /*lanes*/) {
  for (Observer* observer : warp.grid().observers())
    observer->limited_registers(warp, instruction.detail, Raises);
}

void decode_register_limit(Decoder& decoder) {
  require_all(decoder, {"sync", "aligned", "u32"});
  const Action act =
      decoder.require_one_of({"inc", "dec"}) == 0 ? limit_registers<true> : limit_registers<false>;
  emit_warp_wide(decoder, act, nullptr).detail = static_cast<U32>(immediate(decoder, 0));
  decoder.linker().kernel().program.limits_registers = true;
}

constexpr auto kWarpgroupOpcodes =
    std::to_array<Opcode>({{"wgmma", decode_wgmma}, {"setmaxnreg", decode_register_limit}});

}  // namespace

std::span<const Opcode> warpgroup_opcodes() { return kWarpgroupOpcodes; }

}  // namespace warpup::sim
