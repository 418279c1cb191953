// The runtime API: access and copies between devices.
#include "sim/runtime/copy.hpp"

using namespace warpup::sim;

namespace {

// Data-centre cards of one model reach each other. GeForce cards have no peer access over PCIe.
bool are_peers(Runtime& state, int device, int peer) {
  const std::string_view name = state.devices.numbered(device).properties.name;
  const std::string_view other = state.devices.numbered(peer).properties.name;
  return device != peer && name == other && name.find("GeForce") == std::string_view::npos;
}

cudaError_t copy_between(const char* name, void* to, int to_device, const void* from, int from_device,
                         std::size_t bytes, std::optional<cudaStream_t> stream) {
  return api(name, [&](Runtime& state) {
    state.devices.check(to_device);
    state.devices.check(from_device);
    copy(state, Rectangle::at(to, bytes), Rectangle::at(from, bytes), cudaMemcpyDeviceToDevice, stream);
  });
}

}  // namespace

extern "C" {

cudaError_t cudaDeviceCanAccessPeer(int* can_access, int device, int peer) {
  return api(
      "cudaDeviceCanAccessPeer",
      [&](Runtime& state) { pointee(can_access) = are_peers(state, device, peer) ? 1 : 0; }, Needs::device);
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int device, int peer) {
  return api(
      "cudaDeviceGetP2PAttribute",
      [&](Runtime& state) {
        require(device != peer, cudaErrorInvalidDevice);
        const bool is_access =
            attribute == cudaDevP2PAttrAccessSupported || attribute == cudaDevP2PAttrCudaArrayAccessSupported;
        pointee(value) = are_peers(state, device, peer) && is_access ? 1 : 0;
      },
      Needs::device);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return api("cudaDeviceEnablePeerAccess", [&](Runtime& state) {
    require(are_peers(state, Devices::current_number(), peer), cudaErrorPeerAccessUnsupported);
    require(flags == 0);
    require(state.peer_check.enabled.emplace(Devices::current_number(), peer).second,
            cudaErrorPeerAccessAlreadyEnabled);
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return api("cudaDeviceDisablePeerAccess", [&](Runtime& state) {
    state.devices.check(peer);
    // Kernels that have been launched keep their access.
    state.streams.run_what_can_run();
    require(state.peer_check.enabled.erase({Devices::current_number(), peer}) != 0,
            cudaErrorPeerAccessNotEnabled);
  });
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device, std::size_t bytes) {
  return copy_between("cudaMemcpyPeer", to, to_device, from, from_device, bytes, std::nullopt);
}
cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, std::size_t bytes,
                                cudaStream_t stream) {
  return copy_between("cudaMemcpyPeerAsync", to, to_device, from, from_device, bytes, stream);
}
}
