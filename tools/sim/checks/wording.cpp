#include "sim/checks/wording.hpp"

#include <cctype>

#include "sim/text.hpp"

namespace warpup::sim {

std::string buffer_name(const BufferLabel& buffer) {
  std::string quoted = text('`', buffer.name, '`');
  switch (buffer.memory) {
    case Memory::shared:
    case Memory::dynamic_shared:
      return "shared memory " + quoted;
    case Memory::constant:
      return buffer.name.empty() ? "constant memory" : "constant memory " + quoted;
    case Memory::local:
      return "a local variable";
    case Memory::parameter:
      return "the kernel's parameters";
    case Memory::heap:
      return "memory from malloc in a kernel";
    default:
      break;
  }
  if (!buffer.name.empty()) return quoted;
  return buffer.allocated != kNoCall ? kUnnamedBuffer : "a constant table or string";
}

std::string coordinates(std::uint64_t index, const Dim& extent) {
  const Dim at = unflatten(index, extent);
  if (extent[2] > 1) return text('(', at[0], ", ", at[1], ", ", at[2], ')');
  return extent[1] > 1 ? text('(', at[0], ", ", at[1], ')') : text(index);
}

std::string thread_name(const ThreadPlace& place) {
  return text("thread ", coordinates(place.thread, place.block_extent), " of block ",
              coordinates(place.block, place.grid_extent));
}

std::string lane_names(LaneMask lanes) {
  std::string names = lane_count(lanes) == 1 ? "lane " : "lanes ";
  for (bool is_first = true; lanes != 0; is_first = false) {
    const unsigned from = first_lane(lanes);
    const unsigned to = from + static_cast<unsigned>(std::countr_one(lanes >> from)) - 1;
    lanes &= ~(lane_bit(to) | (lane_bit(to) - 1));
    if (!is_first) names += lanes == 0 ? " and " : ", ";
    names += from == to ? text(from) : text(from, " to ", to);
  }
  return names;
}

std::string capitalized(std::string sentence) {
  // The name of a call, such as cudaMemset, keeps its spelling.
  if (!sentence.empty() && !sentence.starts_with("cu"))
    sentence[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(sentence[0])));
  return sentence;
}

void add_buffer_locations(Finding& finding, const BufferLabel& buffer, const Places& places) {
  finding.facts.buffer = buffer.name;
  if (buffer.freed != kNoCall) finding.locations.push_back(places.of_call(buffer.freed, "freed"));
  if (buffer.allocated == kNoCall) return;
  const bool by_launch = buffer.memory == Memory::dynamic_shared || buffer.memory == Memory::heap;
  finding.locations.push_back(places.of_call(buffer.allocated, by_launch ? "launched" : kAllocatedRole));
}

}  // namespace warpup::sim
