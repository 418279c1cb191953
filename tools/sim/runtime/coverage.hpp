// Whether the launches of a sampled run can have covered the arrays that a test names. No result is known
// there, but a grid whose threads cannot move as many bytes as an array has must leave some of it out.
#pragma once

#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "sim/control.hpp"
#include "sim/runtime/fan_in.hpp"
#include "sim/runtime/grid_growth.hpp"
#include "sim/runtime/library_operand.hpp"
#include "sim/runtime/rectangle.hpp"

namespace warpup::sim {

class Coverage {
 public:
  // See Controls::expect_covered.
  void expect(Runtime& state, const void* array, std::uint64_t bytes, Need need);

  // `sample` is empty for a library's kernel, which does not run.
  void note_launch(Runtime& state, const Kernel& kernel, const LaunchShape& shape,
                   std::span<const std::vector<std::uint8_t>> arguments, const Sample& sample);
  // `from` is empty for a cudaMemset.
  void note_copy(const Rectangle& to, const Rectangle& from);
  // With `follows_pointers`, the call also reaches arrays that are not among the operands of its steps.
  void note_library_call(std::span<const LibraryStep> steps, bool follows_pointers);

  // Ends the run, unless there are device arrays to check or the download goes into a named array. Then the
  // host goes on without the data, which shows whether it has any more work for the device.
  void skip_download(Runtime& state, const Rectangle& to, const Rectangle& from);

  // From then on, nothing that the host does is evidence of a bug.
  [[nodiscard]] bool lacks_results() const { return lacks_results_; }

  // For when all work has run.
  void check_arrays(Runtime& state) const;

  GridGrowth growth;
  bool ends_at_download = false;  // see Controls::end_at_download

 private:
  struct Array {
    std::uint64_t address = 0;
    std::uint64_t bytes = 0;
    const Buffer* buffer = nullptr;  // null on the host, where a kernel's stores to any buffer may end up
    bool is_written = false;
    double reached = 0;  // bytes, at most; infinite if there is no telling
    double reached_by_main_launch = 0;
    LaunchShape main_launch;
    std::optional<FanIn> fan_in;
    bool is_downloaded = false;
    std::uint64_t bytes_downloaded = 0;  // straight into an array on the host, within these bounds
    std::uint64_t lowest_download = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t downloads_end = 0;
  };

  static void check(Runtime& state, const Array& array, std::uint64_t bytes);
  static void check_fan_in(Runtime& state, const Array& array, const FanIn& fan_in);

  std::vector<Array> arrays_;
  bool lacks_results_ = false;
  int downloads_ = 0;
};

Coverage& coverage();

}  // namespace warpup::sim
