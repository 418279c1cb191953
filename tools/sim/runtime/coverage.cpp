#include "sim/runtime/coverage.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "sim/checks/wording.hpp"
#include "sim/ptx/parser.hpp"

namespace warpup::sim {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();
constexpr double kMargin = 2;  // for the blocks that were not sampled

// Whether all of its accesses to global memory are loads, stores and atomics in its own body.
bool has_only_simple_accesses(const Kernel& kernel) {
  constexpr auto kSimple = std::to_array<std::string_view>({"ld", "ldu", "st", "atom", "red", "ldmatrix"});
  const auto is_simple = [&](const ptx::BodyItem& item) {
    const auto* statement = std::get_if<ptx::Statement>(&item);
    return statement == nullptr ||
           std::ranges::count(statement->operands, ptx::Operand::address, &ptx::Operand::kind) == 0 ||
           std::ranges::count(kSimple, statement->opcode.substr(0, statement->opcode.find('.'))) > 0;
  };
  return kernel.program.functions.size() == 1 && !kernel.program.calls_through_pointers &&
         std::ranges::all_of(ptx::parse_body(kernel.syntax().body), is_simple);
}

bool may_load_pointer(const Kernel& kernel) {
  const auto loads_64_bits = [](const ptx::BodyItem& item) {
    const auto* statement = std::get_if<ptx::Statement>(&item);
    if (statement == nullptr) return false;
    const std::string_view opcode = statement->opcode;
    return (opcode.starts_with("ld") || opcode.starts_with("atom")) && !opcode.starts_with("ld.param") &&
           opcode.ends_with("64") && !opcode.ends_with("f64");
  };
  return !has_only_simple_accesses(kernel) ||
         std::ranges::any_of(ptx::parse_body(kernel.syntax().body), loads_64_bits);
}

// The most that one thread can move to or from global memory, whatever its data.
double bytes_in_code(const Kernel& kernel, bool is_written) {
  if (!has_only_simple_accesses(kernel)) return kUnbounded;
  const std::vector<Instruction>& code = kernel.entry().code;
  double bytes = 0;
  std::size_t loop_start = code.size();
  for (std::size_t i = code.size(); i-- > 0;) {
    const Instruction& instruction = code[i];
    if (instruction.step == Step::jump) {
      loop_start = std::min<std::size_t>(loop_start, instruction.next[0]);
      if (instruction.guard) loop_start = std::min<std::size_t>(loop_start, instruction.next[1]);
    }
    const bool may_be_global = instruction.address && (instruction.space == ptx::Space::global ||
                                                       instruction.space == ptx::Space::generic);
    if (!may_be_global || (instruction.sources.size() > 0) != is_written) continue;
    const bool is_poll = !is_written && instruction.ordering != Ordering::plain;
    if (loop_start <= i && !is_poll) return kUnbounded;
    bytes += instruction.bytes();
  }
  return bytes;
}

double bytes_per_block(const Kernel& kernel, const LaunchShape& shape, bool is_written, double seen,
                       bool blocks_ended) {
  if (kernel.is_library()) return kUnbounded;
  const double possible = bytes_in_code(kernel, is_written) * static_cast<double>(volume(shape.block));
  if (std::isfinite(possible) && seen <= possible) return possible;
  return blocks_ended && seen > 0 ? kMargin * seen : kUnbounded;
}

std::set<const Buffer*> buffers_in(AddressSpace& memory,
                                   std::span<const std::vector<std::uint8_t>> arguments) {
  std::set<const Buffer*> buffers;
  for (const std::vector<std::uint8_t>& argument : arguments) {
    for (std::uint64_t word = 0, at = 0; at + sizeof word <= argument.size(); at += sizeof word) {
      std::memcpy(&word, &argument[at], sizeof word);
      if (const Buffer* buffer = memory.nearest(word)) buffers.insert(buffer);
    }
  }
  return buffers;
}

}  // namespace

Coverage& coverage() {
  static auto& instance = *new Coverage;
  return instance;
}

void Coverage::expect(Runtime& state, const void* array, std::uint64_t bytes, Need need) {
  state.streams.run_what_can_run();  // such as the test's own cudaMemset
  const auto address = std::bit_cast<std::uint64_t>(array);
  arrays_.push_back({.address = address,
                     .bytes = bytes,
                     .buffer = state.machine.memory.find(address),
                     .is_written = need == Need::kAllWritten});
  if (need == Need::kAllCombined) arrays_.back().fan_in.emplace(*arrays_.back().buffer);
}

void Coverage::note_launch(Runtime& state, const Kernel& kernel, const LaunchShape& shape,
                           std::span<const std::vector<std::uint8_t>> arguments, const Sample& sample) {
  if (growth.has_begun() && !kernel.is_library() &&
      std::isfinite(bytes_in_code(kernel, false) + bytes_in_code(kernel, true)))
    growth.note_launch(kernel, shape);
  if (arrays_.empty()) return;
  const std::set<const Buffer*> handed = buffers_in(state.machine.memory, arguments);
  // A kernel may load a pointer to an array, after the sample has stopped.
  const bool may_find_any = !sample.blocks_ended && !kernel.is_library() && may_load_pointer(kernel);
  for (Array& array : arrays_) {
    if (array.fan_in) array.fan_in->note_launch(kernel, shape, sample, handed);
    const auto traffic = sample.busiest.find(array.buffer);
    const bool is_touched = traffic != sample.busiest.end();
    if (array.buffer != nullptr && !is_touched && !may_find_any && !handed.contains(array.buffer)) continue;
    const Traffic seen = is_touched ? traffic->second : Traffic{};
    const auto moved = static_cast<double>(array.is_written ? seen.stored : seen.loaded);
    const double bytes = static_cast<double>(volume(shape.grid)) *
                         bytes_per_block(kernel, shape, array.is_written, moved, sample.blocks_ended);
    array.reached += bytes;
    if (bytes > array.reached_by_main_launch) {
      array.reached_by_main_launch = bytes;
      array.main_launch = shape;
    }
  }
}

void Coverage::note_copy(const Rectangle& to, const Rectangle& from) {
  const std::uint64_t bytes = to.width * to.rows;
  for (Array& array : arrays_) {
    if (array.fan_in) array.fan_in->note_copy(to.is_on_device() ? to.buffer : nullptr, from.buffer, bytes);
    if ((array.is_written ? to : from).address - array.address >= array.bytes) continue;
    array.reached += static_cast<double>(bytes);
    array.is_downloaded = true;
  }
}

void Coverage::note_library_call(std::span<const LibraryStep> steps, bool follows_pointers) {
  for (Array& array : arrays_) {
    const auto covers = [&](const LibraryOperand& operand) {
      return operand.memory.buffer == array.buffer && (operand.is_written || !array.is_written);
    };
    const auto has_cover = [&](const LibraryStep& step) {
      return std::ranges::any_of(step.operands, covers);
    };
    if (array.buffer == nullptr || follows_pointers || std::ranges::any_of(steps, has_cover))
      array.reached = kUnbounded;
    array.is_downloaded = true;
    if (array.fan_in) array.fan_in->note_unknown_work();
  }
}

void Coverage::skip_download(Runtime& state, const Rectangle& to, const Rectangle& from) {
  if (ends_at_download) end_sampled_run();
  const bool is_up_to_date = state.streams.run_what_can_run(state.streams.order.everything());
  constexpr int kMostDownloads = 4096;
  bool has_device_array = false;
  for (Array& array : arrays_) {
    has_device_array |= array.buffer != nullptr;
    if (to.address - array.address >= array.bytes) continue;
    array.bytes_downloaded += to.width * to.rows;
    array.lowest_download = std::min(array.lowest_download, to.address);
    array.downloads_end = std::max(array.downloads_end, to.address + to.extent());
    array.is_downloaded = true;
    // The same bytes may come twice.
    if (is_up_to_date && array.reached > 0)
      check(state, array, std::min(array.bytes_downloaded, array.downloads_end - array.lowest_download));
    lacks_results_ = true;
    if (++downloads_ > kMostDownloads) end_sampled_run();
    return;
  }
  if (!has_device_array || std::exchange(lacks_results_, true)) end_sampled_run();
  note_copy(to, from);
}

void Coverage::check_arrays(Runtime& state) const {
  for (const Array& array : arrays_) {
    if (array.buffer != nullptr) check(state, array, array.bytes);
    if (array.buffer == nullptr && !array.is_downloaded) check(state, {.is_written = true}, array.bytes);
    if (array.bytes_downloaded > 0)
      check(state, {.is_written = true, .reached = static_cast<double>(array.bytes_downloaded)}, array.bytes);
    if (array.fan_in) check_fan_in(state, array, *array.fan_in);
  }
}

void Coverage::check_fan_in(Runtime& state, const Array& array, const FanIn& fan_in) {
  const std::uint64_t words = array.bytes / sizeof(std::uint32_t);
  if (fan_in.top_level() == kNoCall || kMargin * fan_in.most() >= static_cast<double>(words)) return;
  state.log.add({.kind = FindingKind::wrong_result}, 1, [&] {
    return Finding{
        .title = text("no result depends on all of ", buffer_name(*array.buffer)),
        .detail = text("Through these launches, one result depends on at most about ",
                       static_cast<std::uint64_t>(fan_in.most()), " of its ", words, " elements."),
        .cause =
            "There are more partial results than this launch combines. Let its threads loop over them, or "
            "add levels until one block can hold them all. If the input is taken in chunks, each must "
            "continue from the result of the one before.",
        .locations = {state.machine.places.of_call(fan_in.top_level(), "launched")}};
  });
}

void Coverage::check(Runtime& state, const Array& array, std::uint64_t bytes) {
  if (array.reached >= static_cast<double>(bytes)) return;
  const std::string name = array.buffer != nullptr ? buffer_name(*array.buffer) : "the result";
  const LaunchShape& launch = array.main_launch;
  Finding finding{
      .title = text("part of ", name, " is never ", array.is_written ? "written" : "read"),
      .detail = array.buffer != nullptr ? "No kernel or copy accesses it." : "Nothing is copied back.",
      .cause = "Look for a limit on the size, or a size that overflows 32 bits. Compute it in std::size_t."};
  if (array.buffer == nullptr && array.reached > 0)
    finding.detail = text("Only ", static_cast<std::uint64_t>(array.reached), " of its ", bytes,
                          " bytes are copied back.");
  if (launch.call != kNoCall) {
    finding.detail =
        text("With ", volume(launch.grid), " blocks of ", volume(launch.block), " threads, the answer ",
             array.is_written ? "writes" : "reads", " fewer than ", bytes, " of its bytes.");
    finding.cause =
        "The grid is too small for what each thread does. Is its size capped, or computed in a float, which "
        "is exact only up to 2^24? Launch enough blocks, or give the kernel a grid-stride loop.";
    finding.locations = {state.machine.places.of_call(launch.call, "launched")};
  }
  state.log.add({.kind = FindingKind::wrong_result}, 1, [&] { return finding; });
}

}  // namespace warpup::sim
