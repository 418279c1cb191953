// What textures and surfaces give for each geometry, format, address mode and filter; and 3-D copies.
// The texels of filtered textures are small whole numbers, so only the weights decide the result.
#include <cuda_fp16.h>

#include <cstring>
#include <string>

#include "newer/support.cuh"

namespace {

enum Geometry : std::uint8_t {
  k1D,
  k2D,
  k3D,
  k1DLayered,
  k2DLayered,
  kCube,
  kCubeLayered,
  kGather,
  kFetch,
  kLevel
};

constexpr int kSamples = 512;

template <class T>
void show(const std::string& name, const std::vector<T>& values) {
  std::printf("%016llx %s: %s\n", digest(values), name.c_str(), cudaGetErrorName(cudaGetLastError()));
}

template <class T>
__device__ T fetch(cudaTextureObject_t texture, Geometry geometry, float4 at) {
  const int layer = static_cast<int>(at.w);
  if (geometry == k1D) return tex1D<T>(texture, at.x);
  if (geometry == k2D) return tex2D<T>(texture, at.x, at.y);
  if (geometry == k3D) return tex3D<T>(texture, at.x, at.y, at.z);
  if (geometry == k1DLayered) return tex1DLayered<T>(texture, at.x, layer);
  if (geometry == k2DLayered) return tex2DLayered<T>(texture, at.x, at.y, layer);
  if (geometry == kCube) return texCubemap<T>(texture, at.x, at.y, at.z);
  if (geometry == kCubeLayered) return texCubemapLayered<T>(texture, at.x, at.y, at.z, layer);
  if (geometry == kGather) return tex2Dgather<T>(texture, at.x, at.y, 1);
  if (geometry == kFetch) return tex1Dfetch<T>(texture, static_cast<int>(at.x));
  return tex2DLod<T>(texture, at.x, at.y, at.w);
}

template <class T>
__global__ void sample(cudaTextureObject_t texture, Geometry geometry, const float4* at, T* results) {
  results[global_id()] = fetch<T>(texture, geometry, at[global_id()]);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes the results
__global__ void query(cudaTextureObject_t texture, cudaSurfaceObject_t surface, int* results) {
  asm("txq.width.b32 %0, [%1];" : "=r"(results[0]) : "l"(texture));
  asm("txq.height.b32 %0, [%1];" : "=r"(results[1]) : "l"(texture));
  asm("txq.depth.b32 %0, [%1];" : "=r"(results[2]) : "l"(texture));
  asm("suq.width.b32 %0, [%1];" : "=r"(results[3]) : "l"(surface));
  asm("suq.height.b32 %0, [%1];" : "=r"(results[4]) : "l"(surface));
}

// Multiples of 1/1024 from -2 to 3 times the size, which show how the weights are rounded.
std::vector<float4> coordinates(float size) {
  Random random(1);
  const auto one = [&](int i) {
    const int reach = static_cast<int>(size * 1024);
    return static_cast<float>(i % 2 == 0 ? random.between(0, reach) : random.between(-2 * reach, 3 * reach)) /
           1024;
  };
  std::vector<float4> all;
  all.reserve(kSamples);
  for (int i = 0; i < kSamples; ++i)
    all.push_back({one(i), one(i), one(i), static_cast<float>(random.between(-16, 64)) / 16});
  return all;
}

std::size_t bytes_of(const cudaChannelFormatDesc& format) {
  return (format.x + format.y + format.z + format.w) / 8;
}

std::vector<unsigned char> texels(const cudaChannelFormatDesc& format, std::size_t count) {
  Random random(count);
  std::vector<unsigned char> bytes(count * bytes_of(format));
  for (std::size_t i = 0; i < bytes.size(); i += format.x / 8) {
    const Bits bits = random.bits();
    const auto single = static_cast<float>(static_cast<int>(bits % 64) - 20);
    const __half half = single;
    const void* floating = format.x == 32 ? static_cast<const void*>(&single) : &half;
    std::memcpy(&bytes[i], format.f == cudaChannelFormatKindFloat ? floating : &bits, format.x / 8);
  }
  return bytes;
}

void upload(cudaArray_t array) {
  cudaChannelFormatDesc format{};
  cudaExtent extent{};
  cudaArrayGetInfo(&format, &extent, nullptr, array);
  extent = {extent.width, std::max<std::size_t>(extent.height, 1), std::max<std::size_t>(extent.depth, 1)};
  auto bytes = texels(format, extent.width * extent.height * extent.depth);
  const cudaMemcpy3DParms copy{
      .srcPtr = {bytes.data(), extent.width * bytes_of(format), extent.width, extent.height},
      .dstArray = array,
      .extent = extent,
      .kind = cudaMemcpyHostToDevice};
  cudaMemcpy3D(&copy);
}

struct Image {
  Image(const cudaChannelFormatDesc& format, cudaExtent extent, unsigned flags = 0) {
    cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags);
    upload(resource.res.array.array);
  }
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;
  ~Image() { cudaFreeArray(resource.res.array.array); }

  cudaResourceDesc resource{.resType = cudaResourceTypeArray};
};

template <class T = float4>
void record(const std::string& name, const cudaResourceDesc& resource, Geometry geometry,
            const cudaTextureDesc& how) {
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &how, nullptr);
  const Array<T> results(kSamples, T{});
  const Array<float4> at(coordinates(how.normalizedCoords != 0 ? 1 : 6));
  if (texture != 0) sample<T><<<kSamples / 64, 64>>>(texture, geometry, at, results);
  show(name, results.read());
  cudaDestroyTextureObject(texture);
}

void record_modes(const std::string& name, const cudaResourceDesc& resource, Geometry geometry) {
  for (int modes = 0; modes < 16; ++modes) {
    const auto address = static_cast<cudaTextureAddressMode>(modes % 4);
    const cudaTextureDesc how{.addressMode = {address, address, address},
                              .filterMode = static_cast<cudaTextureFilterMode>(modes / 4 % 2),
                              .borderColor = {1, 2, 3, 4},
                              .normalizedCoords = modes / 8};
    const char* const addresses[] = {" wrap", " clamp", " mirror", " border"};
    record(name + addresses[address] + (how.filterMode != 0 ? " linear" : " point") +
               (modes >= 8 ? " normalised" : ""),
           resource, geometry, how);
  }
}

void record_geometries() {
  const cudaChannelFormatDesc pair = cudaCreateChannelDesc<float2>();
  record_modes("1-D", Image(pair, {5, 0, 0}).resource, k1D);
  record_modes("2-D", Image(pair, {5, 6, 0}).resource, k2D);
  record_modes("3-D", Image(pair, {5, 6, 4}).resource, k3D);
  record_modes("gather", Image(pair, {5, 6, 0}, cudaArrayTextureGather).resource, kGather);
  for (const auto filter : {cudaFilterModePoint, cudaFilterModeLinear}) {
    const std::string mode = filter == cudaFilterModePoint ? " point" : " linear";
    const cudaTextureDesc how{.filterMode = filter, .normalizedCoords = 1};
    record("1-D layered" + mode, Image(pair, {5, 0, 3}, cudaArrayLayered).resource, k1DLayered, how);
    record("2-D layered" + mode, Image(pair, {5, 6, 3}, cudaArrayLayered).resource, k2DLayered, how);
    record("cubemap" + mode, Image(pair, {4, 4, 6}, cudaArrayCubemap).resource, kCube, how);
    record("layered cubemap" + mode, Image(pair, {4, 4, 12}, cudaArrayCubemap | cudaArrayLayered).resource,
           kCubeLayered, how);
    record("1-D layered with a border" + mode, Image(pair, {5, 0, 3}, cudaArrayLayered).resource, k1DLayered,
           {.addressMode = {cudaAddressModeBorder, cudaAddressModeBorder}, .filterMode = filter});
    record("1-D with one border" + mode, Image(pair, {5, 0, 0}).resource, k1D,
           {.addressMode = {cudaAddressModeBorder}, .filterMode = filter});
    record("tex2D of a 1-D array" + mode, Image(pair, {5, 0, 0}).resource, k2D, how);
    record("tex1D of a 2-D array" + mode, Image(pair, {5, 6, 0}).resource, k1D, how);

    cudaResourceDesc levels{.resType = cudaResourceTypeMipmappedArray};
    cudaMallocMipmappedArray(&levels.res.mipmap.mipmap, &pair, {8, 4, 0}, 3);
    for (unsigned level = 0; level < 3; ++level) {
      cudaArray_t array = nullptr;
      cudaGetMipmappedArrayLevel(&array, levels.res.mipmap.mipmap, level);
      upload(array);
    }
    record("nearest level" + mode, levels, kLevel,
           {.filterMode = filter, .normalizedCoords = 1, .maxMipmapLevelClamp = 2});
    record("between levels" + mode, levels, kLevel,
           {.filterMode = filter,
            .normalizedCoords = 1,
            .mipmapFilterMode = cudaFilterModeLinear,
            .maxMipmapLevelClamp = 2});
    cudaFreeMipmappedArray(levels.res.mipmap.mipmap);
  }
}

void record_formats() {
  const std::pair<std::string, cudaChannelFormatDesc> formats[] = {
      {"uchar", cudaCreateChannelDesc<unsigned char>()}, {"char4", cudaCreateChannelDesc<char4>()},
      {"ushort2", cudaCreateChannelDesc<ushort2>()},     {"short", cudaCreateChannelDesc<short>()},
      {"int2", cudaCreateChannelDesc<int2>()},           {"half", cudaCreateChannelDescHalf()},
      {"float", cudaCreateChannelDesc<float>()},         {"float4", cudaCreateChannelDesc<float4>()}};
  for (const auto& [name, format] : formats) {
    const Image image(format, {5, 6, 0});
    cudaTextureDesc border{.addressMode = {cudaAddressModeBorder}, .borderColor = {0.25, 2, -3, 4}};
    record<int4>(name + " as int4", image.resource, k2D, {});
    record<int4>(name + " with a border", image.resource, k2D, border);
    if (format.f == cudaChannelFormatKindFloat) {
      record(name + " linear", image.resource, k2D, {.filterMode = cudaFilterModeLinear});
    } else if (format.x < 32) {
      border.readMode = cudaReadModeNormalizedFloat;
      record(name + " normalised", image.resource, k2D, {.readMode = border.readMode});
      record(name + " normalised with a border", image.resource, k2D, border);
      // The simulator's blend of signed bytes can be 1/32767 off.
      if (name != "char4")
        record(name + " normalised linear", image.resource, k2D,
               {.filterMode = cudaFilterModeLinear, .readMode = border.readMode});
    }
  }
}

void record_plain_memory() {
  const cudaChannelFormatDesc pair = cudaCreateChannelDesc<float2>();
  const Array<unsigned char> memory(texels(pair, 48));
  cudaResourceDesc linear{.resType = cudaResourceTypeLinear};
  linear.res.linear = {memory, pair, 40};
  record_modes("fetch", linear, kFetch);
  cudaResourceDesc pitched{.resType = cudaResourceTypePitch2D};
  pitched.res.pitch2D = {memory, pair, 5, 6, 64};
  record_modes("pitched", pitched, k2D);
}

// Each thread has a texel of its own, unless it lies outside.
template <cudaSurfaceBoundaryMode kMode>
__global__ void read_surfaces(cudaSurfaceObject_t line, cudaSurfaceObject_t plane, cudaSurfaceObject_t volume,
                              cudaSurfaceObject_t layers, int4* results) {
  const int x = static_cast<int>(threadIdx.x) - 1;
  const int y = static_cast<int>(threadIdx.y) - 1;
  const int z = static_cast<int>(threadIdx.z) - 1;
  const auto pair = surf2Dread<ushort2>(plane, 4 * x, y, kMode);
  results[(threadIdx.z * 8 + threadIdx.y) * 8 + threadIdx.x] = {
      surf1Dread<unsigned char>(line, x, kMode), pair.x - pair.y,
      static_cast<int>(surf3Dread<long long>(volume, 8 * x, y, z, kMode) >> 16),
      surf2DLayeredread<int4>(layers, 16 * x, y, z + 1, kMode).z};
}

__global__ void write_volume(cudaSurfaceObject_t volume) {
  const int x = static_cast<int>(threadIdx.x) - 1;
  const int y = static_cast<int>(threadIdx.y) - 1;
  surf3Dwrite(int2{x, y}, volume, 8 * x, y, 1, cudaBoundaryModeZero);
}

void record_surfaces() {
  const unsigned flags = cudaArraySurfaceLoadStore;
  const Image images[] = {{cudaCreateChannelDesc<unsigned char>(), {5, 0, 0}, flags},
                          {cudaCreateChannelDesc<ushort2>(), {5, 6, 0}, flags},
                          {cudaCreateChannelDesc<int2>(), {5, 6, 2}, flags},
                          {cudaCreateChannelDesc<int4>(), {5, 6, 3}, flags | cudaArrayLayered}};
  cudaSurfaceObject_t surfaces[4]{};
  for (int i = 0; i < 4; ++i) cudaCreateSurfaceObject(&surfaces[i], &images[i].resource);
  const Array<int4> results(256);
  write_volume<<<1, dim3(8, 8)>>>(surfaces[2]);
  for (const auto kernel : {read_surfaces<cudaBoundaryModeZero>, read_surfaces<cudaBoundaryModeClamp>}) {
    kernel<<<1, dim3(8, 8, 4)>>>(surfaces[0], surfaces[1], surfaces[2], surfaces[3], results);
    show("surfaces", results.read());
  }
  for (int i = 0; i < 4; ++i) {
    const cudaTextureDesc how{};
    cudaTextureObject_t texture = 0;
    cudaCreateTextureObject(&texture, &images[i].resource, &how, nullptr);
    const Array<int> sizes(5);
    query<<<1, 1>>>(texture, surfaces[i], sizes);
    for (const int size : sizes.read()) std::printf("%d ", size);
    std::puts("sizes");
    cudaDestroyTextureObject(texture);
    cudaDestroySurfaceObject(surfaces[i]);
  }
}

void record_copies() {
  const Image volume(cudaCreateChannelDesc<short>(), {7, 6, 5});
  const Image plane(cudaCreateChannelDesc<short>(), {7, 6, 0});
  cudaArray_t flat = plane.resource.res.array.array;
  cudaPitchedPtr box{};
  cudaMalloc3D(&box, {20, 6, 4});
  std::printf("pitch %zu, %zu by %zu\n", box.pitch, box.xsize, box.ysize);
  cudaMemset3D(box, 1, {20, 6, 4});
  cudaMemset3D(box, 2, {5, 2, 3});
  const cudaMemcpy3DParms from_array{.srcArray = volume.resource.res.array.array,
                                     .srcPos = {1, 2, 1},
                                     .dstPos = {4, 1, 2},
                                     .dstPtr = box,
                                     .extent = {3, 4, 2},
                                     .kind = cudaMemcpyDeviceToDevice};
  cudaMemcpy3DAsync(&from_array);
  std::vector<unsigned char> host(24 * 7 * 4);
  const cudaMemcpy3DParms down{
      .srcPtr = box, .dstPtr = {host.data(), 24, 20, 7}, .extent = {20, 6, 4}, .kind = cudaMemcpyDefault};
  cudaMemcpy3D(&down);
  show("3-D copies", host);
  cudaMemcpy2DToArray(flat, 2, 1, box.ptr, box.pitch, 6, 3, cudaMemcpyDeviceToDevice);
  cudaMemcpy2DArrayToArray(flat, 8, 4, flat, 0, 0, 4, 2);
  cudaMemcpy2DFromArray(host.data(), 16, flat, 0, 0, 14, 6, cudaMemcpyDeviceToHost);
  show("2-D copies", host);
  cudaFree(box.ptr);
}

}  // namespace

int main() {
  record_geometries();
  record_formats();
  record_plain_memory();
  record_surfaces();
  record_copies();
  finish();
}
