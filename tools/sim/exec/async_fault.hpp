// What stops a launch at an mbarrier, a bulk copy or a cluster. checks/explain_async_fault.cpp has the words.
#pragma once

#include <vector>

#include "sim/exec/buffer.hpp"

namespace warpup::sim {

// A phase ends when no arrival is pending and the bytes that have arrived are those expected.
struct MbarrierCounts {
  std::int64_t expected = 0;
  std::int64_t pending = 0;
  std::int64_t bytes_expected = 0;
  std::int64_t bytes_arrived = 0;
  std::uint64_t unseen_phases = 0;  // that ended while no thread had yet seen the one before end
  SiteId initialised = kNoSite;
  SiteId expects_bytes = kNoSite;
};

struct AsyncFault {
  enum Reason : std::uint8_t {
    stuck_mbarrier,
    too_many_arrivals,  // `number` at once
    bad_count,          // `number`
    uninitialised_mbarrier,
    invalidated_mbarrier,
    overwritten_mbarrier,
    stuck_cluster_barrier,  // `number` threads have not arrived
    no_such_block,          // in a cluster of `number`
    not_shared,
    not_global,
    bad_source_size,  // `number`, in a copy of `bytes`
    bad_bulk_size,    // `bytes`
    copy_too_large,   // `bytes`
    box_too_large,    // `bytes`
    misaligned_box,   // `number` bytes past a multiple of 128
    tensor_too_large,
    not_a_tensor_map,
    tensor_map_in_local,
    wrong_rank,         // the map has `number` dimensions, and the copy `bytes`
    misaligned_corner,  // at element `number`, of `bytes` each
    negative_corner,
  };

  Reason reason = stuck_mbarrier;
  BufferLabel buffer;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  std::int64_t number = 0;
  std::uint64_t phase = 0;
  MbarrierCounts counts;
  SiteId repeated_wait = kNoSite;  // see Mbarriers
  SiteId abandoned_wait = kNoSite;
  CallId encoded = kNoCall;    // the tensor map
  bool uses_pipeline = false;  // the kernel has a cuda::pipeline, whose mbarriers its author never sees
  std::vector<SiteId> others;  // where other threads wait
};

}  // namespace warpup::sim
