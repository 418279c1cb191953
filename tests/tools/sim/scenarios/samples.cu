// Mistakes that beginners have reported, each a whole program in samples/. Defining FIXED makes one
// right. They are built as one file because nvcc is slow to start.
#include <cstring>

#include "scenario.cuh"

namespace wrong {
#include "samples.inc"
}  // namespace wrong

#define FIXED
namespace right {
#include "samples.inc"
}  // namespace right

#define SAMPLE(name, kind)                                                                                   \
  const bool name##_is_listed =                                                                              \
      add_scenario({#name, kind, "", "samples/" #name ".inc", [](bool fixed) {                               \
                      expect(fixed ? right::name##_sample::main() == 0 : wrong::name##_sample::main() >= 0); \
                    }})

SAMPLE(add_index, "bad-launch");
SAMPLE(apply_weights, "use-after-free");
SAMPLE(count_even, "uninitialized");
SAMPLE(find_largest, "device-pointer-on-host");
SAMPLE(halve, "bad-copy");
SAMPLE(histogram, "race");
SAMPLE(negate, "host-pointer-on-device");
SAMPLE(reverse_repeatedly, "leak");
SAMPLE(shuffle_sum, "bad-warp-mask");
SAMPLE(subtract_first, "barrier-divergence");
SAMPLE(swap_pairs, "out-of-bounds");
SAMPLE(tree_sum, "race");
SAMPLE(two_streams, "stream-race");
SAMPLE(unpack_records, "misaligned");
SAMPLE(vector_add, "out-of-bounds");
