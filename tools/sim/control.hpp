// How a test or a tool steers the simulator, libwarpup_sim.so. The library stands in for libcudart,
// libcublas and libcusparse: link against it, or dlopen it with RTLD_GLOBAL before the code that uses it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace warpup::sim {

// Environment variables, read when the library loads.

// Where to write the report (report/report_file.hpp). It is completed at exit(), after the program's
// static destructors, and at a fatal signal, which adds a finding of kind "crash" and then kills as usual.
inline constexpr const char* kReportVariable = "WARPUP_SIM_REPORT";

// Where to write samples of the launches' accesses (report/trace.hpp). Without it none are taken.
inline constexpr const char* kTraceVariable = "WARPUP_SIM_TRACE";

// Files of unoptimised PTX (nvcc -G -ptx) from the program's sources, one path a line. Each launch of
// one of the program's own kernels is first run in that build, to find what the optimiser hides.
inline constexpr const char* kUnoptimisedPtxVariable = "WARPUP_SIM_UNOPTIMISED_PTX";

// The devices, separated by ';'. Each is a profile (t4, a100, rtx3090, rtx4090, h100, h200) and overrides:
// "t4;h100,name=Made up,major=9,minor=1,memory=1073741824,multiprocessors=7,threads_per_block=512,
// threads_per_multiprocessor=1536,shared_per_block=32768,clock_khz=1000000".
// "none" is a driver without a device, and "no-driver" no driver at all. The default is "t4".
// A profile's own name starts with "Simulated".
inline constexpr const char* kDevicesVariable = "WARPUP_SIM_DEVICES";

// The CUDA version that the driver supports, as in 12040. The default is the runtime's version.
inline constexpr const char* kDriverVersionVariable = "WARPUP_SIM_DRIVER_VERSION";

// "cudaMalloc:2:2" makes the second recorded call of cudaMalloc do nothing and return error 2.
// The name is the one in the source; <<<>>> is "cudaLaunchKernel". Library calls can fail too.
inline constexpr const char* kFailCallVariable = "WARPUP_SIM_FAIL_CALL";

// The most warp instructions that the program may run, in all. Past it the launch is stopped with a
// finding of kind "endless-loop". The default is no limit.
inline constexpr const char* kInstructionLimitVariable = "WARPUP_SIM_INSTRUCTION_LIMIT";

// The most threads on which the blocks of a launch run (runtime/parallel_launch.hpp). No result, finding or
// counter depends on it. The default is 1, and 0 runs every launch in order without an attempt.
inline constexpr const char* kThreadsVariable = "WARPUP_SIM_THREADS";

// "1" shows the progress of a long run, if standard error is the terminal.
inline constexpr const char* kProgressVariable = "WARPUP_SIM_PROGRESS";

// "scrambled" takes the liberties with the program's own kernels that CUDA allows and a GPU seldom takes.
// Blocks start last first, as many as fit, and take turns at unequal speeds; a block's last warp goes first.
// An atomic or volatile store may reach other blocks late, unless a fence follows it, and such a load may be
// stale, unless an acquire or a fence precedes it. Lanes that have diverged are not in each other's
// __activemask() until they have waited for each other. The default is "in-order".
// "stalled" is in order too, but the first warp that polls global memory then stands still for as long as any
// other block can go on. Launch::held_up tells whether one had to wait for it.
inline constexpr const char* kBlockOrderVariable = "WARPUP_SIM_BLOCK_ORDER";

// "declared", the default: a shared array has only its declared alignment. "packed": it has what it would
// have if the kernel's arrays lay end to end in any order, which is all that a program for today's compiler
// needs.
inline constexpr const char* kAlignmentVariable = "WARPUP_SIM_ALIGNMENT";

// How much of the kernels and the library calls runs. The default is "all".
// "sampled" is for sizes that are too large to run (exec/sample.hpp). Large buffers get no memory of their
// own, each launch has its shape checked and a few of its blocks run, and the program is ended with status 0
// where it first copies a result to the host. Only bad launches and bad addresses are found.
// "estimated" is for a bench's sizes. Only the blocks that an estimate samples run, with no checks, so all
// results are wrong. Device memory starts as zeros, the host can write to it, and large copies are only
// timed. "none" checks the shape of each launch and runs nothing.
inline constexpr const char* kKernelsVariable = "WARPUP_SIM_KERNELS";

// "1" gives each launch and each copy in the report an estimated time on the device in use.
inline constexpr const char* kEstimateVariable = "WARPUP_SIM_ESTIMATE";

// Files with what `ptxas -v` printed for the program's sources, one path a line.
inline constexpr const char* kResourcesVariable = "WARPUP_SIM_RESOURCES";

// The exit status of a program that the simulator had to give up on; Report::error says why.
inline constexpr int kGaveUpStatus = 86;

// What every right program does with an array.
enum class Need : std::uint8_t {
  kNothing,
  kAllRead,
  kAllCombined,  // also, one result depends on all of its 32-bit words, as in a reduction or a scan
  kAllWritten,
};

struct WorkEstimate {
  double milliseconds = 0;  // 0 if there is no estimate
  const char* limit = "";   // of the part that takes longest, in words
  const char* doubt = "";   // why it is rough, or why there is none
  // The card, and its ceilings.
  const char* card = "";
  double bytes_per_second = 0;
  double flops_per_second = 0;
};

struct Controls {
  // Findings call the allocation that holds `device_pointer` by this name.
  void (*name_buffer)(const void* device_pointer, const char* name);

  // The bytes keep their values but count as never written, so using them is a finding. Copying them
  // back to the host is none: the caller can tell from its poison what was left unwritten.
  void (*mark_unset)(const void* device_pointer, std::size_t bytes);

  // A copy that starts in this host array and runs past its end is a finding.
  void (*note_host_array)(const void* host_pointer, std::size_t bytes);

  // Launches, copies and calls enter the report only while recording is on, as it is at the start.
  // Findings always do.
  void (*set_recording)(bool on);

  // In a sampled run, falling short of the need is a finding of kind "wrong-result". For a host array,
  // kernels have to write as much as is downloaded into it.
  void (*expect_covered)(const void* array, std::size_t bytes, Need need);

  // Checks those arrays, unless the code under test has thrown. With a device array the program goes on after
  // its first download, without the data. It is then ended here, or at its next launch or download.
  void (*finish_sample)(bool has_returned);

  // Ends a sampled run at its first download, with no check of those arrays. That is for code whose host
  // may skip a launch because of what it reads.
  void (*end_at_download)();

  // In a sampled run, call this before a huge size, and again before twice that. If a kernel without a loop
  // gets the same large number of threads for both, finish_sample() reports it.
  void (*begin_size)();

  // In an estimated run: waits for all the work that was issued since the last call, and times it.
  WorkEstimate (*take_estimate)();

  // From here to the next take_estimate(), launches run whole while a budget of instructions lasts. If
  // anything then needs a result that is beyond it, there is no estimate.
  void (*compute_results)();
};

}  // namespace warpup::sim

// Only the first caller gets the controls, and all others null. A test takes them before it loads an answer.
extern "C" const warpup::sim::Controls* warpup_sim_take_controls();
