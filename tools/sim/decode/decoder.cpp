#include "sim/decode/decoder.hpp"

#include <algorithm>
#include <utility>

#include "sim/text.hpp"

namespace warpup::sim {
namespace {

bool ends_block(const Instruction& instruction) {
  return instruction.step == Step::jump ||
         (!instruction.guard && (instruction.step == Step::leave || instruction.step == Step::exit));
}

}  // namespace

Decoder::Decoder(Linker& linker, Module& module, Function& function, Symbols& symbols)
    : linker_(linker), module_(module), function_(function), symbols_(symbols) {}

std::span<Instruction> Decoder::decode(const ptx::Statement& statement, SiteId site, bool in_toolkit) {
  statement_ = &statement;
  pattern_ = {};
  pattern_.site = site;
  pattern_.in_toolkit = in_toolkit;
  const std::uint32_t block = current_;
  const std::size_t size = blocks_[block].size();
  try {
    decode_supported();
  } catch (const Unsupported& detail) {
    current_ = block;
    blocks_[block].resize(size);
    emit(linker_.instructions().refuse).detail = static_cast<std::uint32_t>(function_.refusals.size());
    function_.refusals.push_back(*detail.what() != '\0' ? detail.what()
                                                        : text("the instruction ", statement.opcode));
  }
  pattern_.counts_as.reset();
  return std::span(blocks_[block]).subspan(size);
}

void Decoder::decode_supported() {
  modifiers_.clear();
  for (std::string_view rest = statement_->opcode; !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find('.'));
    modifiers_.push_back(word.substr(0, word.find_first_of(" \t")));
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
  }
  pattern_.counts_as = linker_.instructions().classify(modifiers_);
  if (statement_->guard) {
    ptx::Operand guard = *statement_->guard;
    pattern_.guard_negated = std::exchange(guard.negated, false);
    pattern_.guard = source(guard, kPredicate);
  }
  const Routine routine = linker_.instructions().find_routine(modifiers_.front());
  if (routine == nullptr) refuse();
  modifiers_.erase(modifiers_.begin());
  routine(*this);
  if (!modifiers_.empty()) refuse();
}

void Decoder::refuse() { throw Unsupported(""); }

bool Decoder::take(std::string_view modifier) {
  const auto found = std::ranges::find(modifiers_, modifier);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

std::optional<std::size_t> Decoder::take_one_of(std::initializer_list<std::string_view> modifiers) {
  for (std::size_t index = 0; index < modifiers.size(); ++index) {
    if (take(std::data(modifiers)[index])) return index;
  }
  return std::nullopt;
}

std::size_t Decoder::require_one_of(std::initializer_list<std::string_view> modifiers) {
  if (const auto index = take_one_of(modifiers)) return *index;
  refuse();
}

std::optional<std::size_t> Decoder::take_first_of(std::initializer_list<std::string_view> modifiers) {
  const auto first = std::ranges::find_first_of(modifiers_, modifiers);
  if (first == modifiers_.end()) return std::nullopt;
  const auto index = static_cast<std::size_t>(std::ranges::find(modifiers, *first) - modifiers.begin());
  modifiers_.erase(first);
  return index;
}

std::string_view Decoder::take_starting_with(std::string_view prefix) {
  for (const std::string_view modifier : modifiers_) {
    if (modifier.starts_with(prefix) && take(modifier)) return modifier;
  }
  refuse();
}

void Decoder::ignore_starting_with(std::string_view prefix) {
  std::erase_if(modifiers_, [&](std::string_view modifier) { return modifier.starts_with(prefix); });
}

ptx::Type Decoder::take_type() {
  for (const std::string_view modifier : modifiers_) {
    if (const auto type = ptx::type_named(modifier); type && type->bits <= 64 && take(modifier)) return *type;
  }
  refuse();
}

ptx::Space Decoder::take_space() {
  for (const std::string_view modifier : modifiers_) {
    if (const auto space = ptx::space_named(modifier); space && take(modifier)) return *space;
  }
  return ptx::Space::generic;
}

Instruction& Decoder::emit(Step step) {
  Instruction& instruction = blocks_[current_].emplace_back(pattern_);
  instruction.step = step;
  pattern_.counts_as.reset();
  return instruction;
}

Instruction& Decoder::emit(Action act) {
  Instruction& instruction = emit(Step::act);
  instruction.act = act;
  return instruction;
}

Instruction& Decoder::emit(const Recipe& recipe, Register target, std::span<const Register> sources,
                           Taint taint) {
  if (sources.size() != recipe.arity || target.rows() * 32 < recipe.result.bits) refuse();
  Instruction& instruction = emit(Step::compute);
  instruction.compute = recipe.compute;
  instruction.taint = taint;
  if (recipe.parameters[0].kind == ptx::Type::floating) instruction.meaning.format = format_of(recipe.result);
  instruction.targets = {target};
  std::uint32_t array = kUnknownArray;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (sources[i].rows() * 32 < recipe.parameters[i].bits) refuse();
    instruction.sources.add(
        {.row = sources[i].row, .bits = std::min(sources[i].bits, recipe.parameters[i].bits)});
    const std::uint32_t from = symbols_.shared_array_in(sources[i]);
    if (from != kUnknownArray) array = array == kUnknownArray ? from : kUnknownArray;
  }
  if (array != kUnknownArray) symbols_.note_shared_array(target, array);
  return instruction;
}

Instruction& Decoder::emit(const Recipe& recipe, Register target, std::initializer_list<Register> sources,
                           Taint taint) {
  return emit(recipe, target, std::span(sources), taint);
}

Instruction& Decoder::emit(const Recipe& recipe, Taint taint) {
  if (operand_count() != recipe.arity + 1) refuse();
  std::vector<Register> sources(recipe.arity);
  for (std::size_t i = 0; i < recipe.arity; ++i) sources[i] = source(i + 1, recipe.parameters[i]);
  return emit(recipe, target(0, recipe.result), sources, taint);
}

Register Decoder::evaluate(const Recipe& recipe, std::initializer_list<Register> sources, Taint taint) {
  const Register result = symbols_.temporary(recipe.result.bits);
  emit(recipe, result, sources, taint);
  return result;
}

std::uint32_t Decoder::new_block() {
  blocks_.emplace_back();
  return static_cast<std::uint32_t>(blocks_.size() - 1);
}

std::uint32_t Decoder::block_at(const ptx::Label& label) {
  const auto known = labelled_.find(&label);
  return known != labelled_.end() ? known->second : labelled_[&label] = new_block();
}

void Decoder::start_block(std::uint32_t block) {
  if (blocks_[current_].empty() || !ends_block(blocks_[current_].back())) {
    Instruction& fall_through = emit(Step::jump);
    fall_through.guard = {};
    fall_through.next = {block, block};
  }
  current_ = block;
}

void Decoder::place_label(const ptx::Label& label) { start_block(block_at(label)); }

void Decoder::emit_jump(std::string_view label, Register condition) {
  const std::uint32_t taken = block_at(symbols_.label(label));
  const std::uint32_t following = new_block();
  Instruction& jump = emit(Step::jump);
  if (condition && jump.guard) refuse();
  if (condition) jump.guard = condition;
  jump.next = {taken, jump.guard ? following : taken};
  current_ = following;
}

std::vector<BasicBlock> Decoder::finish() {
  emit(Step::leave).guard = {};
  return std::move(blocks_);
}

}  // namespace warpup::sim
