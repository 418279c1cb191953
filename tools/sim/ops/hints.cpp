// Instructions that only make a GPU faster.
#include "sim/ops/opcodes.hpp"

namespace warpup::sim {
namespace {

void ignore_hint(Decoder& decoder) { decoder.ignore_starting_with(""); }

// A policy is opaque, and the instructions that take one ignore it.
void create_policy(Decoder& decoder) {
  ignore_hint(decoder);
  emit_move(decoder, decoder.target(0, kU64), decoder.symbols().literal(0, 64));
}

// A kernel here starts only when the one before it in its stream has ended.
void control_dependents(Decoder& decoder) { decoder.require_one_of({"wait", "launch_dependents"}); }

constexpr auto kHintOpcodes = std::to_array<Opcode>({
    {"prefetch", ignore_hint},
    {"prefetchu", ignore_hint},
    {"applypriority", ignore_hint},
    {"createpolicy", create_policy},
    {"griddepcontrol", control_dependents},
});

}  // namespace

std::span<const Opcode> hint_opcodes() { return kHintOpcodes; }

}  // namespace warpup::sim
