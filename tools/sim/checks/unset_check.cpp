#include "sim/checks/unset_check.hpp"

#include <algorithm>
#include <utility>

#include "sim/checks/wording.hpp"
#include "sim/exec/grid.hpp"
#include "sim/text.hpp"

namespace warpup::sim {
namespace {

bool is_unset(ByteState state) { return state != kSet; }

std::string how_to_set(const Origin& origin) {
  const Memory memory = origin.buffer.memory;
  if (memory == Memory::local) return "A local array or variable starts as garbage, not as zero.";
  if (memory == Memory::heap) return "Memory from malloc or new starts as garbage, not as zero.";
  if (is_shared(memory)) {
    return text(
        "Shared memory starts as garbage in every block. Does some thread write each element that is read",
        origin.written_bytes == 0 ? "?" : ", also at the edge of the data?");
  }
  const std::string garbage = "Device memory starts as garbage, not as zero. ";
  if (origin.written_bytes == 0)
    return garbage +
           "Is the cudaMemset, the copy or the kernel that should fill it missing, or does it come too late?";
  const std::string written = text("Its first ", count_of(origin.written_bytes, "byte"), " of ",
                                   origin.buffer.size, " had been written. ");
  if (origin.written_bytes * origin.element_bytes == origin.buffer.size)
    return written +
           "That is its number of elements: does a cudaMemset or a copy count elements where it should count "
           "bytes?";
  return garbage + written + "Which line should write the rest?";
}

Finding describe(const Origin& origin, const std::string& consequence) {
  const std::string who = capitalized(thread_name(origin.place));
  switch (origin.kind) {
    case Origin::memory: {
      const bool is_local = origin.buffer.memory == Memory::local;
      return {.title = text("uninitialised value from ", buffer_name(origin.buffer),
                            is_local ? "" : text(", element ", origin.element)),
              .detail = text(who, " read it before anything had written it. ", consequence),
              .cause = how_to_set(origin)};
    }
    case Origin::absent_lane:
      return {
          .title = "a shuffle reads from a lane that takes no part in it",
          .detail = text(who, " asked for the value of lane ", origin.element,
                         ", which has exited or is not in the mask. ", consequence),
          .cause =
              origin.active_mask != kNoSite
                  ? "The mask comes from __activemask(), which names only the lanes that happen to be "
                    "together. Lanes that have diverged may not have reconverged. Name the lanes that the "
                    "shuffle needs."
                  : "Such a shuffle gives garbage, not zero. Keep every lane of the warp in the shuffle, and "
                    "give those with no data a neutral value, such as 0 for a sum."};
    case Origin::fragment:
      return {
          .title =
              text("uninitialised ",
                   std::array{"fragment of A", "fragment of B", "accumulator fragment"}.at(origin.element)),
          .detail = text("A tensor-core product used it before it had been given a value. ", consequence),
          .cause = origin.element == 2 ? "An accumulator starts as garbage, not as zero. Set it before the "
                                         "first product, as with wmma::fill_fragment(c, 0.0f)."
                                       : "Is the fragment loaded, all of it, on every path that leads here?"};
    case Origin::overwritten:
      return {.title = text("use of ", buffer_name(origin.buffer), " after cuFFT has overwritten it"),
              .detail = "A transform to real numbers may leave garbage in its input. " + consequence,
              .cause = "Write the whole spectrum again before each inverse transform, or transform a copy."};
    case Origin::variable:
      return {.title = "uninitialised variable",
              .detail = text("A variable was used before it had been given a value. ", consequence),
              .cause =
                  "A variable declared as `float sum;` starts as garbage, not as zero. Is it set on every "
                  "path that leads here?"};
    default:
      return {.title = "uninitialised value", .detail = consequence};
  }
}

}  // namespace

bool looks_like_padding(std::span<const ByteState> states) {
  constexpr std::size_t kLargestStruct = 256;
  constexpr std::size_t kLongestPadding = 15;
  // Padding follows a member, and is shorter than the alignment that it leads up to.
  const auto is_one_struct = [](std::span<const ByteState> bytes) {
    std::size_t run = 0;
    for (std::size_t end = 1; end <= bytes.size(); ++end) {
      run = is_unset(bytes[end - 1]) ? run + 1 : 0;
      const bool run_ends = run != 0 && (end == bytes.size() || !is_unset(bytes[end]));
      if (run_ends && (run == end || run > kLongestPadding || end % std::bit_ceil(run + 1) != 0))
        return false;
    }
    return true;
  };
  // In a long struct, four missing bytes are more likely the last element of an array that was not written.
  constexpr std::size_t kLargestLoneStruct = 64;
  for (std::size_t size = 2; size <= std::min(states.size(), kLargestStruct); size += 2) {
    if (states.size() % size != 0 || (size == states.size() && size > kLargestLoneStruct) ||
        !is_one_struct(states.first(size)))
      continue;
    if (std::ranges::equal(states.subspan(size), states.first(states.size() - size), {}, is_unset, is_unset))
      return true;
  }
  return false;
}

void UnsetCheck::report(ByteState state, const Location& use, const std::string& consequence) {
  const Origin& origin = machine_.origins[state];
  const FindingLog::Key key{
      .kind = origin.kind == Origin::absent_lane ? FindingKind::bad_warp_mask : FindingKind::uninitialized,
      .place = state / 2U,
      .other_place = 1};
  log_.add(key, 1, [&] {
    Finding finding = describe(origin, consequence);
    const auto is_its_buffer = [&](const auto& result) { return result.second == origin.buffer.allocated; };
    if (origin.kind == Origin::memory && origin.written_bytes > 0 &&
        std::ranges::any_of(library_results_, is_its_buffer))
      finding.cause +=
          " A library call wrote to this buffer: do its sizes and its batch cover all that is read?";
    if (origin.kind == Origin::overwritten) {
      finding.locations.push_back(machine_.places.of_call(origin.call, "overwritten"));
    } else if (origin.kind != Origin::unknown) {
      finding.locations.push_back(machine_.places.of(origin.place, "read"));
    }
    if (finding.locations.empty() || use.line == 0 || finding.locations[0].line != use.line)
      finding.locations.push_back(use);
    if (origin.active_mask != kNoSite)
      finding.locations.push_back(machine_.places.of_site(origin.active_mask, "the mask is taken"));
    if (!is_shared(origin.buffer.memory)) add_buffer_locations(finding, origin.buffer, machine_.places);
    return finding;
  });
}

void UnsetCheck::used_unset(const Warp& warp, unsigned lane, UnsetUse use, ByteState origin) {
  constexpr std::array kConsequences = {"The value then decided a branch.",
                                        "The value then became part of an address.",
                                        "The value then went into an atomic update.",
                                        "The value was then stored as a result.",
                                        "The value was then printed.",
                                        "The product was then added to it."};
  // Unoptimised, a library's kernel also loads what it never uses.
  const Origin& source = machine_.origins[origin];
  const bool is_own = source.kind == Origin::variable || source.buffer.memory == Memory::local;
  if (!is_own && warp.grid().is_trial() && warp.grid().kernel().is_library()) return;
  report(origin, machine_.places.of(warp.place(lane), "used"),
         kConsequences.at(static_cast<std::size_t>(use)));
}

void UnsetCheck::copied_to_host(const Buffer& buffer, std::uint64_t offset, std::uint64_t bytes,
                                CallId call) {
  if (buffer.all_set) return;
  const std::span<const ByteState> states(buffer.states + offset, bytes);
  if (std::cmp_equal(std::ranges::count(states, kSet), bytes)) return;
  auto unset = std::ranges::find_if(states, Origins::is_computed);
  if (unset == states.end()) {
    if (looks_like_padding(states) && !library_results_.contains(buffer.address)) return;
    unset = std::ranges::find_if(states, [](ByteState state) { return state > kSet; });
  }
  if (unset != states.end()) {
    report(*unset, machine_.places.of_call(call, "copied to the host"),
           "The value then reached a result that was copied to the host.");
    return;
  }
  if (buffer.may_have_gaps) return;
  log_.add({.kind = FindingKind::uninitialized, .call = call}, 1, [&] {
    const auto first = static_cast<std::uint64_t>(std::ranges::find(states, kNeverWritten) - states.begin());
    Finding finding{
        .title = text("copy of uninitialised memory from ", buffer_name(buffer)),
        .detail =
            text("Nothing has written ", std::ranges::count(states, kNeverWritten), " of the ",
                 count_of(bytes, "byte"), " copied to the host, starting at byte ", offset + first, '.'),
        .cause = std::ranges::count(states, kSet) == 0 && offset == 0
                     ? "Did the kernel that should fill this buffer run, and was it given this buffer?"
                     : "Are there enough threads to cover all of it, and do their indices and guards reach "
                       "every element?",
        .locations = {machine_.places.of_call(call, "copied to the host")}};
    if (library_results_.contains(buffer.address)) {
      finding.cause =
          "A library writes only the elements that its arguments describe: one triangle of a symmetric "
          "result, no gaps between columns, and n / 2 + 1 values for a real FFT. Is more than that used?";
    }
    add_buffer_locations(finding, buffer, machine_.places);
    return finding;
  });
}

void UnsetCheck::used_by_library(const Buffer& buffer, std::uint64_t offset, std::uint64_t bytes,
                                 unsigned element_bytes, std::string_view name, CallId call) {
  if (buffer.all_set) return;
  const std::span<const ByteState> states(buffer.states + offset, bytes);
  const auto unset = std::ranges::find_if(states, is_unset);
  if (unset == states.end()) return;
  if (*unset != kNeverWritten) {
    report(*unset, machine_.places.of_call(call, "used"), text("The value then went into ", name, '.'));
    return;
  }
  log_.add({.kind = FindingKind::uninitialized, .call = call}, 1, [&] {
    const std::uint64_t element =
        (offset + static_cast<std::uint64_t>(unset - states.begin())) / element_bytes;
    Finding finding{
        .title = text("uninitialised value from ", buffer_name(buffer), ", element ", element),
        .detail = text(name, " read it before anything had written it."),
        .cause =
            text("Was all of this operand written, and do the sizes that the library was given describe it "
                 "as it is stored on the device? ",
                 name.starts_with("cublas") || name.starts_with("cusparse")
                     ? "Unless beta is zero, the result is an operand too."
                     : "New memory holds garbage, so padding has to be set too."),
        .locations = {machine_.places.of_call(call, "read")}};
    add_buffer_locations(finding, buffer, machine_.places);
    return finding;
  });
}

}  // namespace warpup::sim
