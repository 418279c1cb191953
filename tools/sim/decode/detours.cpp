#include "sim/decode/detours.hpp"

#include <algorithm>
#include <utility>

namespace warpup::sim {
namespace {

// The control flow of a function, by instruction. The index past the last one is the way out.
class Flow {
 public:
  explicit Flow(const Function& function) : function_(function), joins_(function.code.size() + 1, kUnknown) {
    find_joins();
  }

  // The first instruction that all ways on from this one lead through.
  [[nodiscard]] std::uint32_t join(std::uint32_t at) const { return std::min(joins_[at], way_out()); }

  [[nodiscard]] bool only_returns(std::uint32_t at) const {
    for (; at < way_out(); at = successors(at)[0]) {
      const Instruction& instruction = function_.code[at];
      const bool does_work = instruction.step == Step::act
                                 ? static_cast<bool>(instruction.address)
                                 : instruction.step >= Step::call && !leaves(instruction);
      if (does_work || instruction.guard || successors(at)[0] <= at) return false;
    }
    return true;
  }

  // Those on the ways from `from` that end at `until`, calls of functions with one included.
  [[nodiscard]] std::vector<std::uint32_t> meetings(std::uint32_t from, std::uint32_t until) const {
    std::vector<std::uint32_t> found;
    std::vector<bool> seen(way_out());
    for (std::vector<std::uint32_t> open = {from}; !open.empty();) {
      const std::uint32_t at = open.back();
      open.pop_back();
      if (at == until || at == way_out() || seen[at]) continue;
      seen[at] = true;
      if (is_meeting(function_, function_.code[at])) found.push_back(at);
      for (const std::uint32_t next : successors(at)) open.push_back(next);
    }
    std::ranges::sort(found);
    return found;
  }

  static bool is_meeting(const Function& function, const Instruction& instruction) {
    if (instruction.step == Step::collective) return true;
    if (instruction.step != Step::call)
      return instruction.step == Step::barrier && instruction.sources[0] && !instruction.sources[1];
    const Function* callee = function.calls[instruction.detail].callee;
    return callee != nullptr && callee->has_meeting;
  }

 private:
  static constexpr std::uint32_t kUnknown = ~std::uint32_t{0};

  static bool leaves(const Instruction& instruction) {
    return instruction.step == Step::leave || instruction.step == Step::exit;
  }

  [[nodiscard]] std::uint32_t way_out() const { return static_cast<std::uint32_t>(function_.code.size()); }

  [[nodiscard]] std::array<std::uint32_t, 2> successors(std::uint32_t at) const {
    const Instruction& instruction = function_.code[at];
    if (instruction.step == Step::jump) return instruction.next;
    if (!leaves(instruction)) return {at + 1, at + 1};
    return {way_out(), instruction.guard ? at + 1 : way_out()};
  }

  // Immediate post-dominators, by iterating until nothing changes (Cooper, Harvey and Kennedy).
  void find_joins() {
    joins_.back() = way_out();
    for (bool changed = true; changed;) {
      changed = false;
      for (std::uint32_t at = way_out(); at-- > 0;) {
        const auto [a, b] = successors(at);
        std::uint32_t join = joins_[a] != kUnknown ? a : b;
        if (joins_[join] == kUnknown) continue;
        if (joins_[a] != kUnknown && joins_[b] != kUnknown) join = first_in_common(a, b);
        changed |= std::exchange(joins_[at], join) != join;
      }
    }
  }

  [[nodiscard]] std::uint32_t first_in_common(std::uint32_t a, std::uint32_t b) const {
    if (a == b) return a;
    std::vector<bool> follows_a(joins_.size());
    for (; !follows_a[a]; a = joins_[a]) follows_a[a] = true;
    while (!follows_a[b]) b = joins_[b];
    return b;
  }

  const Function& function_;
  std::vector<std::uint32_t> joins_;
};

}  // namespace

void find_detours(Function& function) {
  function.has_meeting = std::ranges::any_of(
      function.code, [&](const Instruction& instruction) { return Flow::is_meeting(function, instruction); });
  if (!function.has_meeting || function.definition == kNoSite) return;
  const Flow flow(function);
  for (std::uint32_t at = 0; at < function.code.size(); ++at) {
    Instruction& branch = function.code[at];
    if (branch.step != Step::jump || !branch.guard || flow.only_returns(flow.join(at))) continue;
    const std::array<std::vector<std::uint32_t>, 2> met = {flow.meetings(branch.next[0], flow.join(at)),
                                                           flow.meetings(branch.next[1], flow.join(at))};
    Detour detour;
    std::ranges::set_difference(met[1], met[0], std::back_inserter(detour.missed[0]));
    std::ranges::set_difference(met[0], met[1], std::back_inserter(detour.missed[1]));
    if (met[0] == met[1]) continue;
    function.detours.push_back(std::move(detour));
    branch.detail = static_cast<std::uint32_t>(function.detours.size());
  }
}

}  // namespace warpup::sim
