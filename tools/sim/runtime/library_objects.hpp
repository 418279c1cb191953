// The handles and descriptors that libraries give out.
#pragma once

#include <bit>
#include <map>
#include <utility>

#include "sim/runtime/runtime.hpp"

namespace warpup::sim {

// The objects of one kind. To the program each is a number that is never used again, so a destroyed one
// is always told from a live one.
template <class T>
class LibraryObjects {
 public:
  // Never destroyed, because the program's static destructors still use them.
  static LibraryObjects& all() {
    static auto* const objects = new LibraryObjects;
    return *objects;
  }

  template <class Handle>
  Handle create(Runtime& state, T object) {
    const std::uint64_t id = state.streams.timeline.tick();
    entries_.emplace(id, Entry{.object = std::move(object), .created = state.call()});
    ++state.live_library_objects[{state.call(), &T::kKind}];
    return std::bit_cast<Handle>(id);
  }

  [[nodiscard]] bool has_made(const void* handle) const {
    return entries_.contains(std::bit_cast<std::uint64_t>(handle));
  }

  // One that does not exist is a finding, and ends the call.
  T& find(Runtime& state, const void* handle) { return entry(state, handle).object; }

  void destroy(Runtime& state, const void* handle) {
    Entry& found = entry(state, handle);
    found.destroyed = state.call();
    // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): this only frees what it holds
    found.object = {};
    std::uint64_t& live = state.live_library_objects[{found.created, &T::kKind}];
    live -= std::min<std::uint64_t>(live, 1);
  }

 private:
  struct Entry {
    T object;
    CallId created = kNoCall;
    std::optional<CallId> destroyed;
  };

  Entry& entry(Runtime& state, const void* handle) {
    const LibraryObjectKind& kind = T::kKind;
    const auto found = entries_.find(std::bit_cast<std::uint64_t>(handle));
    if (found == entries_.end()) {
      state.refuse(
          kind.status_if_missing, FindingKind::bad_call,
          {.title = text(api_call.name, " got a ", kind.name, " that does not exist"),
           .detail = "It was never created.",
           .cause = text("One comes from ", kind.creator, ". Was that called, and did it succeed?")});
    }
    if (const std::optional<CallId> destroyed = found->second.destroyed) {
      const Places& places = state.machine.places;
      state.refuse(kind.status_if_missing, FindingKind::bad_call,
                   {.title = text(api_call.name, " got a ", kind.name, " that has been destroyed"),
                    .detail = text("It had been given to ", kind.destroyer, '.'),
                    .cause = "Look for an owner that was a temporary, was copied, or has gone out of scope.",
                    .locations = {places.of_call(*destroyed, "destroyed"),
                                  places.of_call(found->second.created, "created")}});
    }
    return found->second;
  }

  std::map<std::uint64_t, Entry> entries_;
};

}  // namespace warpup::sim
