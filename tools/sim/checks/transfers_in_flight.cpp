#include "sim/checks/transfers_in_flight.hpp"

namespace warpup::sim {

void TransfersInFlight::change(const std::vector<Span>& spans, LaneMask lanes, std::uint32_t Counts::* count,
                               int step) {
  const Buffer* buffer = nullptr;
  Counts* counts = nullptr;
  for (const Span& span : spans) {
    if (!has_lane(lanes, span.lane)) continue;
    if (counts == nullptr || span.buffer != buffer) {
      buffer = span.buffer;
      counts = counts_.try_emplace(buffer, (buffer->size / 4) + 1).first->second.data();
    }
    for (std::uint64_t word = span.offset / 4; word * 4 < span.offset + span.bytes; ++word)
      counts[word].*count += static_cast<std::uint32_t>(step);
  }
}

void TransfersInFlight::add(const Transfer& transfer, Clock now) {
  by_serial_[transfer.serial] = {&transfer, now};
  change(transfer.reads, transfer.reading, &Counts::readers, 1);
  change(transfer.writes, transfer.writing, &Counts::writers, 1);
}

void TransfersInFlight::remove(const TransferWait::Part& part) {
  const Transfer& transfer = *part.transfer;
  if (part.reads != 0) change(transfer.reads, part.reads, &Counts::readers, -1);
  if (part.writes != 0) change(transfer.writes, part.writes, &Counts::writers, -1);
  if ((transfer.reading | transfer.writing) == 0) by_serial_.erase(transfer.serial);
}

const TransfersInFlight::Counts* TransfersInFlight::counts_in(const Buffer& buffer) const {
  const auto found = by_serial_.empty() ? counts_.end() : counts_.find(&buffer);
  return found != counts_.end() ? found->second.data() : nullptr;
}

TransfersInFlight::Overlap TransfersInFlight::find(const Buffer& buffer, std::uint64_t offset,
                                                   bool as_writer) const {
  for (const auto& [serial, entry] : by_serial_) {
    const auto& [transfer, started] = entry;
    const LaneMask lanes = as_writer ? transfer->writing : transfer->reading;
    std::size_t at = 0;
    for (const Span& span : as_writer ? transfer->writes : transfer->reads) {
      if (span.buffer == &buffer && has_lane(lanes, span.lane) && span.offset / 4 <= offset / 4 &&
          offset / 4 * 4 < span.offset + span.bytes)
        return {.transfer = transfer,
                .started = started,
                .span = span,
                .bytes = as_writer ? &transfer->bytes[at] : nullptr};
      at += span.bytes;
    }
  }
  return {};
}

}  // namespace warpup::sim
