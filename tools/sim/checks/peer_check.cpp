#include "sim/checks/peer_check.hpp"

#include "sim/checks/wording.hpp"
#include "sim/exec/grid.hpp"
#include "sim/text.hpp"

namespace warpup::sim {

void PeerCheck::accessed(const Warp& warp, const Access& access) {
  const Buffer& buffer = *access.buffer;
  if (buffer.memory != Memory::device || buffer.device == device ||
      enabled.contains({device, buffer.device}) || pooled.contains(&buffer))
    return;
  const ThreadPlace place = warp.place(first_lane(access.lanes));
  log_.add({.kind = FindingKind::bad_launch, .place = 1, .call = place.launch}, 1, [&] {
    const Places& places = warp.grid().machine().places;
    Finding finding{
        .title = text("a kernel on device ", device, " uses ", buffer_name(buffer), ", which is on device ",
                      buffer.device),
        .detail = "Peer access is not enabled, so on a GPU this is an illegal address.",
        .cause =
            "Memory and kernels go to the device that is current. Call cudaSetDevice before the launch, copy "
            "with cudaMemcpyPeer, or call cudaDeviceEnablePeerAccess.",
        .locations = {places.of_call(place.launch, "launched"), places.of(place, "used")}};
    add_buffer_locations(finding, buffer, places);
    return finding;
  });
}

}  // namespace warpup::sim
