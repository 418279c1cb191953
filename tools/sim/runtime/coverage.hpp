// Whether the launches of a sampled run can have covered the arrays that a test names. No result is known
// there, but a grid whose threads cannot move as many bytes as an array has must leave some of it out.
#pragma once

#include <span>
#include <vector>

#include "sim/exec/sample.hpp"
#include "sim/runtime/rectangle.hpp"

namespace warpup::sim {

class Coverage {
 public:
  // See Controls::expect_covered.
  void expect(Runtime& state, const void* array, std::uint64_t bytes, bool is_written);

  // `sample` is empty for a library's kernel, which does not run.
  void note_launch(const Kernel& kernel, const LaunchShape& shape,
                   std::span<const std::vector<std::uint8_t>> arguments, const Sample& sample);
  void note_copy(const Rectangle& side, bool is_written);
  void note_library_call();

  // Ends the run, unless there are device arrays to check. Then the host goes on without the data, which
  // shows whether it has any more work for the device.
  void skip_download(Runtime& state, const Rectangle& to, const Rectangle& from);

  // From then on, nothing that the host does is evidence of a bug.
  [[nodiscard]] bool lacks_results() const { return lacks_results_; }

  // For when all work has run.
  void check_device_arrays(Runtime& state) const;

 private:
  struct Array {
    std::uint64_t address = 0;
    std::uint64_t bytes = 0;
    const Buffer* buffer = nullptr;  // null on the host, where a kernel's stores to any buffer may end up
    bool is_written = false;
    double reached = 0;  // bytes, at most; infinite if there is no telling
    double reached_by_main_launch = 0;
    LaunchShape main_launch;

    [[nodiscard]] bool is_among(std::span<const std::vector<std::uint8_t>> arguments) const;
  };

  static void check(Runtime& state, const Array& array, std::uint64_t bytes);

  std::vector<Array> arrays_;
  bool lacks_results_ = false;
};

Coverage& coverage();

}  // namespace warpup::sim
