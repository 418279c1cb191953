// Accesses that go on after their instruction: cp.async, TMA's copies, st.async and the reads of wgmma.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sim/exec/reduction.hpp"
#include "sim/exec/signal.hpp"
#include "sim/ir/lanes.hpp"

namespace warpup::sim {

class Warp;
struct Mbarrier;

// Adjacent bytes of global or shared memory, and the lane on whose behalf they are accessed.
struct Span {
  Buffer* buffer = nullptr;
  std::uint64_t offset = 0;
  std::uint32_t bytes = 0;
  unsigned lane = 0;
};

// A transfer takes its data when it starts, and is in flight until a wait covers it. Only then does it write.
struct Transfer {
  enum Kind : std::uint8_t { copy, bulk_load, bulk_store, remote_store, matrix_read };

  // The latest wait for a group that came after the start, and why it did not cover the transfer.
  struct MissedWait {
    enum Reason : std::uint8_t { none, uncommitted, too_recent, only_reads };
    Reason reason = none;
    SiteId site = kNoSite;
    unsigned groups_left = 0;  // its argument
  };

  Kind kind = copy;
  ThreadPlace place;          // of lane 0
  unsigned slot = 0;          // of its block
  std::uint64_t serial = 0;   // rises through the launch
  std::vector<Span> sources;  // in global memory, which is read at once
  std::vector<Span> reads;    // in shared memory
  std::vector<Span> writes;
  std::vector<std::uint8_t> bytes;  // for `writes`, one after another
  std::vector<ByteState> states;
  Reduction reduction;
  bool bypasses_l1 = false;
  bool is_echo = false;  // a multicast is one transfer for each block, and this is not the first
  LaneMask reading = 0;  // lanes whose part is in flight
  LaneMask writing = 0;
  Signal* signal = nullptr;  // tells threads other than its own that it has finished
  const Mbarrier* mbarrier = nullptr;
  std::uint64_t waits_before = 0;  // of its warp, for groups of its kind
  MissedWait missed;

  [[nodiscard]] bool uses_async_proxy() const { return kind != copy; }

  // These add to `bytes`.
  void take(Warp& warp, const Span& from);
  void fill(std::uint32_t count, std::uint16_t pattern);
};

struct TransferPart {
  std::shared_ptr<Transfer> transfer;
  LaneMask lanes = 0;
};

// What one wait covered. Where a part has no lanes, an earlier wait had finished it.
struct TransferWait {
  struct Part {
    const Transfer* transfer = nullptr;
    LaneMask reads = 0;
    LaneMask writes = 0;
  };

  LaneMask lanes = 0;
  SiteId site = kNoSite;
  Signal* through = nullptr;  // null if the lanes wait for groups of their own
  bool only_reads = false;
  std::vector<Part> parts;
};

std::shared_ptr<Transfer> make_transfer(Warp& warp, Transfer::Kind kind, LaneMask lanes);
void start_transfer(Warp& warp, Transfer& transfer);
void finish_transfers(Warp& warp, std::span<const TransferPart> parts, TransferWait wait);

// The transfers of one kind that the lanes of a warp have started, in the groups that each has committed.
class TransferGroups {
 public:
  void add(std::shared_ptr<Transfer> transfer, LaneMask lanes);
  void commit(LaneMask lanes);

  // Finishes all but the lanes' newest `groups_left` groups.
  void wait(Warp& warp, LaneMask lanes, unsigned groups_left, bool only_reads = false);
  void finish_all(Warp& warp);

  [[nodiscard]] std::vector<TransferPart> started_by(LaneMask lanes) const;
  [[nodiscard]] std::uint64_t waits() const { return waits_; }

 private:
  struct Entry {
    TransferPart part;
    PerLane<std::uint32_t> group;
  };

  std::vector<Entry> entries_;
  PerLane<std::uint32_t> committed_{};
  std::uint64_t waits_ = 0;
};

// What a warp has under way.
struct AsyncWork {
  // The latest test of an mbarrier that said no.
  struct FailedWait {
    LaneMask lanes = 0;
    const Mbarrier* mbarrier = nullptr;
    SiteId site = kNoSite;
  };

  TransferGroups copies;
  TransferGroups bulk_stores;
  TransferGroups matrix_reads;
  std::shared_ptr<Transfer> next_copy;  // between the two instructions of a cp.async
  FailedWait failed_wait;
  LaneMask polling = 0;             // lanes that have failed such a test in this lap of their loop
  LaneMask at_cluster_barrier = 0;  // lanes that have arrived in its current phase
  LaneMask owe_cluster_wait = 0;
};

}  // namespace warpup::sim
