// The results of wgmma, from its start to the wait that covers it.
// Compilers copy accumulators freely, between registers and in a debug build through local memory. So a
// result is written at once, but marked as an unset value is. The mark follows each copy, any other use of it
// is a fault, and the wait removes it wherever it has got to.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <unordered_set>

#include "sim/exec/origins.hpp"

namespace warpup::sim {

class Warp;
struct Transfer;

inline constexpr unsigned kWarpsInGroup = 4;

// One warp's.
class ProductsInFlight {
 public:
  // Returns the mark for the result.
  ByteState start(SiteId site);
  void commit() { ++committed_; }
  void wait(Warp& warp, unsigned groups_left);
  void fence();

  // Throws Fault if a product that takes registers with this digest lacks a wgmma.fence.
  void require_fence(const Warp& warp, std::optional<std::size_t> digest);
  void note_result(std::size_t digest) { fenced_values_.insert(digest); }

  [[noreturn]] void report_use(const Warp& warp, unsigned lane, ByteState mark) const;

  // In the first warp of a warpgroup, what all four read for the latest product.
  std::shared_ptr<Transfer> operands;
  std::array<std::uint64_t, 2> descriptors{};

 private:
  struct Group {
    SiteId product = kNoSite;
    SiteId missed_by = kNoSite;  // the latest wait
    bool was_committed = false;  // by then
    bool is_pending = false;
  };

  std::array<Group, Origins::kGroupsInFlight> groups_{};  // by their number, which wraps
  unsigned committed_ = 0;
  bool has_fenced_ = false;
  SiteId wait_since_fence_ = kNoSite;
  std::unordered_set<std::size_t> fenced_values_;  // what products have taken or made since the fence
};

}  // namespace warpup::sim
