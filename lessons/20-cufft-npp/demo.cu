// The power spectrum of every row of a dataset in an HDF5 or netCDF-4 file, which may be larger than memory.
//
//   ./warpup run lessons/20-cufft-npp/demo.cu -lcufft -lhdf5 [-- FILE DATASET]
//
// It writes spectra.h5 and spectra.bmp. With no arguments it reads machine.h5, a sample that it first makes.

#include <cufft.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cufft_support.hpp"
#include "device_buffer.hpp"
#include "level.hpp"
#include "results.hpp"
#include "signal_file.hpp"
#include "streams.hpp"

namespace {

constexpr const char* kResultFile = "spectra.h5";
constexpr const char* kPictureFile = "spectra.bmp";
constexpr int kThreads = 256;

// power = |X / n|^2
__global__ void to_power(const cufftComplex* spectra, float* power, int total, float n) {
  const int i = static_cast<int>((blockIdx.x * blockDim.x) + threadIdx.x);
  if (i >= total) return;
  const float real = spectra[i].x / n;
  const float imaginary = spectra[i].y / n;
  power[i] = (real * real) + (imaginary * imaginary);
}

struct FreePinned {
  void operator()(float* memory) const { cudaFreeHost(memory); }
};
using PinnedFloats = std::unique_ptr<float[], FreePinned>;

PinnedFloats pinned_floats(std::size_t count) {
  float* memory = nullptr;
  CUDA_CHECK(cudaMallocHost(&memory, count * sizeof(float)));
  return PinnedFloats(memory);
}

// All that one chunk of rows needs on its way through the GPU.
struct Slot {
  Slot(int batch, int n)
      : n(n),
        signals(batch * n),
        spectra(batch * ((n / 2) + 1)),
        power(spectra.size()),
        host_signals(pinned_floats(signals.size())),
        host_power(pinned_floats(power.size())) {
    std::size_t work_bytes = 0;
    CUFFT_CHECK(cufftMakePlan1d(plan.get(), n, CUFFT_R2C, batch, &work_bytes));
    CUFFT_CHECK(cufftSetStream(plan.get(), stream.get()));
  }
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;

  // After an error in the file, work may still be queued.
  ~Slot() { cudaStreamSynchronize(stream.get()); }

  // Queues the work, and does not wait for it.
  void start() const {
    const int total = static_cast<int>(power.size());
    CUDA_CHECK(cudaMemcpyAsync(signals.data(), host_signals.get(), signals.bytes(), cudaMemcpyHostToDevice,
                               stream.get()));
    CUFFT_CHECK(cufftExecR2C(plan.get(), signals.data(), spectra.data()));
    to_power<<<(total + kThreads - 1) / kThreads, kThreads, 0, stream.get()>>>(spectra.data(), power.data(),
                                                                               total, static_cast<float>(n));
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(
        cudaMemcpyAsync(host_power.get(), power.data(), power.bytes(), cudaMemcpyDeviceToHost, stream.get()));
  }

  int n;
  Stream stream;
  FftPlan plan;
  DeviceBuffer<float> signals;
  DeviceBuffer<cufftComplex> spectra;
  DeviceBuffer<float> power;
  PinnedFloats host_signals;
  PinnedFloats host_power;
  std::vector<Level> levels;
  hsize_t first = 0;  // the rows that it holds
  hsize_t rows = 0;
};

void read_chunk(const SignalFile& file, std::vector<double>& stored, Slot& slot) {
  const RowSelection part(file.dataset(), slot.first, slot.rows);
  hdf5_check(H5Dread(file.dataset(), H5T_NATIVE_DOUBLE, part.in_memory(), part.in_file(), H5P_DEFAULT,
                     stored.data()),
             "cannot read the dataset");

  slot.levels.clear();
  for (std::size_t start = 0; start < slot.rows * slot.n; start += slot.n) {
    const std::span<double> signal(&stored[start], slot.n);
    file.unpack(signal);
    slot.levels.push_back(remove_level(signal, &slot.host_signals[start]));
  }
  // A plan's batch is fixed, so a short last chunk is filled up.
  std::fill(slot.host_signals.get() + (slot.rows * slot.n), slot.host_signals.get() + slot.signals.size(),
            0.0F);
}

// "1 chunk", "4 chunks"
std::string counted(hsize_t count, const std::string& noun) {
  return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

void analyse(const SignalFile& file) {
  constexpr hsize_t kChunkSamples = 1 << 22;
  constexpr hsize_t kFewestChunks = 4;
  const int n = file.samples();
  const hsize_t bins = (n / 2) + 1;
  const hsize_t batch =
      std::max<hsize_t>(1, std::min(kChunkSamples / n, (file.signals() + kFewestChunks - 1) / kFewestChunks));

  const PowerFile result(kResultFile, file.signals(), bins);
  PowerPicture picture(file.signals(), bins);
  std::vector<double> power(batch * bins);
  std::int64_t missing = 0;
  const auto finish = [&](Slot& slot) {
    if (slot.rows == 0) return;
    CUDA_CHECK(cudaStreamSynchronize(slot.stream.get()));
    for (hsize_t row = 0; row < slot.rows; ++row) {
      restore_level(slot.levels[row], {&slot.host_power[row * bins], bins}, &power[row * bins]);
      picture.add(slot.first + row, &power[row * bins]);
      missing += slot.levels[row].missing;
    }
    result.write(slot.first, slot.rows, power.data());
  };

  std::array<Slot, 2> slots{Slot(static_cast<int>(batch), n), Slot(static_cast<int>(batch), n)};
  std::vector<double> stored(batch * n);
  hsize_t chunks = 0;
  for (hsize_t first = 0; first < file.signals(); first += batch) {
    Slot& slot = slots[chunks++ % 2];
    finish(slot);  // waits for the chunk before last, and writes its result
    slot.first = first;
    slot.rows = std::min(batch, file.signals() - first);
    read_chunk(file, stored, slot);  // meanwhile the GPU works on the other slot
    slot.start();
  }
  for (Slot& slot : slots) finish(slot);

  result.finish();
  picture.write(kPictureFile);
  std::printf("%s of %d samples, in %s. Missing samples: %s.\n", counted(file.signals(), "signal").c_str(), n,
              counted(chunks, "chunk").c_str(), std::to_string(missing).c_str());
  std::printf("Wrote /power in %s, and %s.\n", kResultFile, kPictureFile);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 1 && argc != 3)
    throw std::invalid_argument("give a file and the name of a dataset in it, or nothing for a sample");
  silence_hdf5();
  const std::string path = argc == 3 ? argv[1] : "machine.h5";
  if (argc == 1 && !std::filesystem::exists(path)) write_sample(path);
  std::error_code missing;
  for (const char* output : {kResultFile, kPictureFile}) {
    if (std::filesystem::equivalent(path, output, missing))
      throw std::invalid_argument("the result would replace " + path + ". Rename it first");
  }
  analyse(SignalFile(path, argc == 3 ? argv[2] : "/vibration"));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
