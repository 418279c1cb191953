// Mistakes with CUDA arrays, textures, surfaces and 3-D copies.
#include <utility>

#include "stream_support.cuh"

namespace {

constexpr int kSide = 8;
constexpr std::size_t kRowBytes = kSide * sizeof(float);

__global__ void blur(cudaTextureObject_t texture, float* out, float offset = 0.5) {
  const auto value = tex2D<float>(texture, threadIdx.x + offset, threadIdx.y + offset);  // FAULT texture_*
  out[threadIdx.y * kSide + threadIdx.x] = value;
}

__global__ void fetch_row(cudaTextureObject_t texture, float* out) {
  out[threadIdx.x] = tex1Dfetch<float>(texture, static_cast<int>(threadIdx.x));  // FAULT linear_*
}

__global__ void paint(cudaSurfaceObject_t surface, int x_step) {
  surf2Dwrite(1.0F * threadIdx.x, surface, threadIdx.x * x_step, threadIdx.y);  // FAULT surface_*
}

struct Picture {
  explicit Picture(cudaChannelFormatDesc format = cudaCreateChannelDesc<float>()) {
    cudaMallocArray(&array, &format, kSide, kSide, cudaArraySurfaceLoadStore);  // FAULT array_never_freed
  }
  Picture(const Picture&) = delete;
  Picture& operator=(const Picture&) = delete;
  ~Picture() { cudaFreeArray(array); }

  void fill(std::size_t width = kRowBytes, std::size_t rows = kSide) const {
    const std::vector<float> ones(kSide * kSide, 1);
    cudaMemcpy2DToArray(array, 0, 0, ones.data(), kRowBytes, width, rows, cudaMemcpyHostToDevice);
  }

  cudaResourceDesc resource() const { return {.resType = cudaResourceTypeArray, .res = {.array = {array}}}; }

  cudaSurfaceObject_t surface() const {
    const cudaResourceDesc from = resource();
    cudaSurfaceObject_t handle = 0;
    cudaCreateSurfaceObject(&handle, &from);
    return handle;
  }

  cudaArray_t array = nullptr;
};

cudaTextureObject_t texture_of(const cudaResourceDesc& resource, const cudaTextureDesc& how = {}) {
  cudaTextureObject_t handle = 0;
  cudaCreateTextureObject(&handle, &resource, &how, nullptr);  // FAULT filter_of_integers
  return handle;
}

cudaResourceDesc linear_resource(float* memory, std::size_t count) {
  return {.resType = cudaResourceTypeLinear,
          .res = {.linear = {memory, cudaCreateChannelDesc<float>(), count * sizeof(float)}}};
}

void expect_ones(cudaTextureObject_t texture, float offset = 0.5) {
  const Array<float> out(kSide * kSide);
  blur<<<1, dim3(kSide, kSide)>>>(texture, out, offset);
  expect(out.read() == std::vector<float>(kSide * kSide, 1));
}

SCENARIO(texture_partly_filled, "uninitialized", "first 8 bytes") {
  const Picture picture;
  picture.fill(fixed ? kRowBytes : kSide);
  expect_ones(texture_of(picture.resource(), {.filterMode = cudaFilterModeLinear}), 1);
}

SCENARIO(texture_outlives_its_array, "use-after-free", "after it was freed") {
  Picture picture;
  picture.fill();
  const cudaTextureObject_t texture = texture_of(picture.resource());
  if (!fixed) cudaFreeArray(std::exchange(picture.array, nullptr));  // FAULT texture_outlives_its_array
  expect_ones(texture);
}

SCENARIO(texture_destroyed, "use-after-free", "after it was destroyed") {
  const Picture picture;
  picture.fill();
  const cudaTextureObject_t texture = texture_of(picture.resource());
  if (!fixed) cudaDestroyTextureObject(texture);  // FAULT texture_destroyed
  expect_ones(texture);
}

SCENARIO(texture_never_created, "bad-call", "does not exist") {
  const Picture picture;
  picture.fill();
  expect_ones(fixed ? texture_of(picture.resource()) : 0);
}

SCENARIO(texture_of_bytes_read_as_float, "bad-call", "cudaReadModeNormalizedFloat") {
  const Picture picture(cudaCreateChannelDesc<unsigned char>());
  const std::vector<unsigned char> white(kSide * kSide, 255);
  cudaMemcpy2DToArray(picture.array, 0, 0, white.data(), kSide, kSide, kSide, cudaMemcpyDefault);
  expect_ones(texture_of(picture.resource(),
                         {.readMode = fixed ? cudaReadModeNormalizedFloat : cudaReadModeElementType}));
}

SCENARIO(filter_of_integers, "bad-call", "linear filtering of integers") {
  const Picture picture(fixed ? cudaCreateChannelDesc<float>() : cudaCreateChannelDesc<int>());
  texture_of(picture.resource(), {.filterMode = cudaFilterModeLinear});
}

SCENARIO(texture_filled_in_another_stream, "stream-race", "cudaMemcpy2DToArrayAsync writes") {
  const Picture picture;
  const Array<float> ones(kSide * kSide, 1);
  const Stream stream(fixed ? cudaStreamDefault : cudaStreamNonBlocking);
  const cudaTextureObject_t texture = texture_of(picture.resource());
  cudaDeviceSynchronize();
  cudaMemcpy2DToArrayAsync(picture.array, 0, 0, ones, kRowBytes, kRowBytes, kSide, cudaMemcpyDefault,
                           stream.handle);
  expect_ones(texture);
}

SCENARIO(linear_fetch_from_an_array, "bad-call", "takes tex2D") {
  const Picture picture;
  const Array<float> memory(kSide, 1);
  fetch_row<<<1, kSide>>>(texture_of(fixed ? linear_resource(memory, kSide) : picture.resource()),
                          Array<float>(kSide));
}

// A fetch past the texture's own size gives 0.
SCENARIO(linear_texture_larger_than_its_memory, "out-of-bounds", "element 8") {
  const Array<float> memory(kSide, 1);
  const Array<float> out(2 * kSide);
  fetch_row<<<1, 2 * kSide>>>(texture_of(linear_resource(memory, fixed ? kSide : 4 * kSide)), out);
  expect(out.read()[kSide - 1] == 1 && out.read()[kSide] == 0);
}

SCENARIO(surface_x_in_elements, "misaligned", "counts bytes") {
  const Picture picture;
  paint<<<1, dim3(kSide, kSide)>>>(picture.surface(), fixed ? sizeof(float) : 1);
}

SCENARIO(surface_past_its_rows, "out-of-bounds", "row 8") {
  const Picture picture;
  paint<<<1, dim3(kSide, fixed ? kSide : kSide + 1)>>>(picture.surface(), sizeof(float));
}

SCENARIO(surface_texel_written_twice, "race", "race on") {
  const Picture picture;
  paint<<<1, dim3(kSide, kSide)>>>(picture.surface(), fixed ? sizeof(float) : 0);
}

SCENARIO(array_never_freed, "leak", "cudaFreeArray") {
  Picture picture;
  if (!fixed) picture.array = nullptr;
}

SCENARIO(extent_of_an_array_in_bytes, "bad-copy", "counts elements") {
  const Picture picture;
  std::vector<float> ones(kSide * kSide, 1);
  const cudaMemcpy3DParms copy{.srcPtr = {ones.data(), kRowBytes, kSide, kSide},
                               .dstArray = picture.array,
                               .extent = {fixed ? kSide : kRowBytes, kSide, 1},
                               .kind = cudaMemcpyHostToDevice};
  cudaMemcpy3D(&copy);  // FAULT extent_of_an_array_in_bytes
}

SCENARIO(box_with_too_many_slices, "out-of-bounds", "cudaMemset3D goes outside") {
  cudaPitchedPtr box{};
  cudaMalloc3D(&box, {kRowBytes, 4, 2});
  cudaMemset3D(box, 0, {kRowBytes, 4, fixed ? 2U : 3U});  // FAULT box_with_too_many_slices
  cudaFree(box.ptr);
}

// At a texel's centre, its neighbours have no weight.
NO_MISTAKE(filter_beside_unset_texels) {
  const Picture picture;
  picture.fill(kRowBytes, 1);
  const Array<float> out(kSide);
  blur<<<1, kSide>>>(texture_of(picture.resource(), {.filterMode = cudaFilterModeLinear}), out);
  expect(out.read() == std::vector<float>(kSide, 1));
}

}  // namespace
