// How many words of an input one result can depend on, in a sampled run. A block learns of other blocks only
// through what earlier launches stored, unless it uses atomics or flags. So a reduction or a scan with too
// few levels falls short of the input's length, even though each element is read.
#pragma once

#include <map>
#include <set>

#include "sim/exec/sample.hpp"

namespace warpup::sim {

class FanIn {
 public:
  explicit FanIn(const Buffer& input) : input_(&input), of_buffer_{{&input, 1}} {}

  // `handed` are the buffers that its arguments point into.
  void note_launch(const Kernel& kernel, const LaunchShape& shape, const Sample& sample,
                   const std::set<const Buffer*>& handed);
  // `to` is null for the host, which may combine all that it gets.
  void note_copy(const Buffer* to, const Buffer* from, std::uint64_t bytes);
  void note_unknown_work();

  // Over all results so far; infinite if there is no telling.
  [[nodiscard]] double most() const { return most_; }

  // The last launch of the fewest blocks that read an earlier one's results, or kNoCall.
  [[nodiscard]] CallId top_level() const { return top_level_.call; }

 private:
  void raise(const Buffer* buffer, double words);

  const Buffer* input_;
  std::map<const Buffer*, double> of_buffer_;  // for any one of its words
  double most_ = 0;
  LaunchShape top_level_;
};

}  // namespace warpup::sim
