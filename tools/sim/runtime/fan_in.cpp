#include "sim/runtime/fan_in.hpp"

#include <algorithm>
#include <limits>
#include <ranges>

namespace warpup::sim {
namespace {

bool lets_blocks_communicate(const Kernel& kernel) {
  return std::ranges::any_of(kernel.program.functions | std::views::values, [](const Function& function) {
    return std::ranges::any_of(function.code, [](const Instruction& instruction) {
      return instruction.ordering != Ordering::plain && instruction.space != ptx::Space::shared;
    });
  });
}

}  // namespace

void FanIn::note_launch(const Kernel& kernel, const LaunchShape& shape, const Sample& sample,
                        const std::set<const Buffer*>& handed) {
  double words = 0;
  bool reads_results = false;
  // A block may skip a store because the input is all zeros.
  std::set<const Buffer*> written = handed;
  written.erase(input_);
  for (const auto& [buffer, traffic] : sample.busiest) {
    if (buffer == nullptr) continue;
    if (traffic.stored > 0) written.insert(buffer);
    if (traffic.words_loaded == 0 || !of_buffer_.contains(buffer)) continue;
    words += static_cast<double>(traffic.words_loaded) * of_buffer_.at(buffer);
    reads_results |= buffer != input_;
  }
  const bool is_typical = sample.blocks_ended && (sample.is_whole || words > 0);
  if (!is_typical || lets_blocks_communicate(kernel)) note_unknown_work();
  if (words == 0) return;
  for (const Buffer* buffer : written) raise(buffer, words);
  if (reads_results && (top_level_.call == kNoCall || volume(shape.grid) <= volume(top_level_.grid)))
    top_level_ = shape;
}

void FanIn::note_copy(const Buffer* to, const Buffer* from, std::uint64_t bytes) {
  const auto source = of_buffer_.find(from);
  if (source == of_buffer_.end()) return;
  if (to != nullptr) {
    raise(to, source->second);
  } else {
    most_ += source->second * static_cast<double>(bytes) / sizeof(std::uint32_t);
  }
}

void FanIn::note_unknown_work() { most_ = std::numeric_limits<double>::infinity(); }

void FanIn::raise(const Buffer* buffer, double words) {
  // Nobody counts the loads from these.
  if (is_host_visible(buffer->memory) || !is_global(buffer->memory)) note_unknown_work();
  of_buffer_[buffer] = std::max(of_buffer_[buffer], words);
  most_ = std::max(most_, words);
}

}  // namespace warpup::sim
