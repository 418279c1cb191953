#pragma once

#include <map>
#include <unordered_map>

#include "sim/checks/timeline.hpp"
#include "sim/exec/transfer.hpp"

namespace warpup::sim {

// Which words of memory have a transfer in flight.
class TransfersInFlight {
 public:
  struct Counts {
    std::uint32_t readers = 0;
    std::uint32_t writers = 0;
  };

  // A transfer that is in flight, and its part that overlaps some bytes.
  struct Overlap {
    const Transfer* transfer = nullptr;
    Clock started = 0;
    Span span;
    const std::uint8_t* bytes = nullptr;  // that it will write to the span; null if it reads
  };

  void add(const Transfer& transfer, Clock now);
  void remove(const TransferWait::Part& part);

  // By word; null if no transfer has used the buffer.
  [[nodiscard]] const Counts* counts_in(const Buffer& buffer) const;

  // The first of the bytes' words that a transfer writes or, for a write, reads. Null if there is none.
  [[nodiscard]] static const Counts* first_conflict(const Counts* counts, const Span& bytes, bool writes) {
    for (std::uint64_t word = bytes.offset / 4; word * 4 < bytes.offset + bytes.bytes; ++word) {
      if (counts[word].writers != 0 || (writes && counts[word].readers != 0)) return &counts[word];
    }
    return nullptr;
  }

  // The oldest that writes the byte, or else reads it.
  [[nodiscard]] Overlap find(const Buffer& buffer, std::uint64_t offset, bool as_writer) const;

 private:
  void change(const std::vector<Span>& spans, LaneMask lanes, std::uint32_t Counts::* count, int step);

  std::unordered_map<const Buffer*, ZeroedArray<Counts>> counts_;
  std::map<std::uint64_t, std::pair<const Transfer*, Clock>> by_serial_;
};

}  // namespace warpup::sim
