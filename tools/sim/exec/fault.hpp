// What stops a launch. These hold facts; checks/explain_fault.cpp puts them into words.
#pragma once

#include <exception>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sim/exec/address_trace.hpp"
#include "sim/exec/async_fault.hpp"
#include "sim/exec/buffer.hpp"
#include "sim/exec/tensor_fault.hpp"
#include "sim/exec/texture.hpp"
#include "sim/ir/lanes.hpp"

namespace warpup::sim {

enum class AccessKind : std::uint8_t { load, store, atomic };

struct MemoryFault {
  enum Reason : std::uint8_t { out_of_bounds, misaligned, freed, read_only, host_pointer, wild_pointer };
  // The address was that of a row for ldmatrix or stmatrix, or came from a descriptor of wgmma.
  enum Route : std::uint8_t { plain, matrix_row, descriptor };
  Reason reason = wild_pointer;
  AccessKind access = AccessKind::load;
  std::uint64_t address = 0;
  unsigned bytes = 0;
  unsigned lanes = 1;  // of this warp that fault here
  BufferLabel buffer;  // for the first four reasons
  std::int64_t offset = 0;
  AddressTrace trace;
  std::optional<Tile> tile = std::nullopt;  // of wmma; the address and the offset are then those of its start
  Route route = plain;
};

// A bad use of a texture object or a surface object.
struct TextureFault {
  enum Reason : std::uint8_t {
    missing,
    destroyed,
    wrong_geometry,
    integers_as_floats,
    floats_as_integers,
    misaligned,
    out_of_bounds
  };
  Reason reason = missing;
  Geometry used_as = Geometry::linear;
  std::array<std::int64_t, 3> at{};  // on a surface
  unsigned bytes = 0;
  Texture object;
};

// A thread that should have come to a barrier or a collective.
struct Absentee {
  ThreadPlace place;
  bool went_round = false;  // by the branch at that place; otherwise it waits there
};

// Threads wait at two different barriers, or at one that the others never reach.
struct BarrierFault {
  unsigned threads_here = 0;
  std::optional<Absentee> other;
};

struct WarpMaskFault {
  LaneMask mask = 0;
  LaneMask missing = 0;  // named in the mask but never arriving; 0 if the caller itself is not named
  std::optional<Absentee> other;
  bool is_warp_wide = false;  // the instruction takes no mask, and needs all 32 lanes
};

// The four warps of a warpgroup do not all reach an instruction that needs them.
struct WarpgroupFault {
  unsigned threads_here = 0;
};

struct Hang {
  enum Reason : std::uint8_t { waits_for_ever, repeats_for_ever, too_long };
  Reason reason = too_long;
  std::uint64_t blocks_not_started = 0;
};

struct StackOverflow {
  std::uint32_t depth = 0;
  std::uint32_t frame_bytes = 0;
  std::uint64_t limit = 0;
};

struct Abort {
  enum Reason : std::uint8_t { assertion, trap, bad_function_pointer, bad_free };
  Reason reason = trap;
  std::string expression;
};

// A conversion in printf's format has no argument, or one of another type.
struct BadFormat {
  struct Value {
    unsigned bytes = 0;
    bool is_floating = false;
  };
  std::string conversion;
  unsigned position = 0;  // from 1, after the format
  Value wanted;
  std::optional<Value> given;
};

struct Fault : std::exception {
  using Cause = std::variant<MemoryFault, BarrierFault, WarpMaskFault, WarpgroupFault, Hang, StackOverflow,
                             Abort, BadFormat, AsyncFault, TensorFault, TextureFault>;

  Fault(const ThreadPlace& where, Cause why) : place(where), cause(std::move(why)) {}

  ThreadPlace place;
  Cause cause;
};

}  // namespace warpup::sim
