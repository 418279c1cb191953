#include "harness/variations.hpp"

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <utility>

#include "harness/child.hpp"
#include "harness/entry.hpp"
#include "harness/host_share.hpp"
#include "harness/run.hpp"

namespace warpup::harness {
namespace {

using Findings = std::vector<sim::Finding>;

struct Variation {
  std::string name;
  bool needs_simulator = true;
  Check body;
};

std::vector<Variation>& variations() {
  static std::vector<Variation> all;
  return all;
}

class VariationTest : public testing::Test {
 public:
  explicit VariationTest(Variation variation) : variation_(std::move(variation)) {}

 private:
  void TestBody() override {
    if (variation_.needs_simulator && on_gpu()) GTEST_SKIP() << "needs the simulator";
    if (has_incorrect_case()) GTEST_SKIP() << "a simpler case fails";
    variation_.body();
    mark_trivial();
    note_size(std::numeric_limits<std::uint32_t>::max());  // a simpler case's finding is the one to show
  }

  Variation variation_;
};

Findings bugs_in(const Check& check) {
  Findings findings = findings_of(check);
  std::erase_if(findings, [](const sim::Finding& finding) {
    return row_of(finding.kind).part == sim::ScorePart::technique;
  });
  return findings;
}

// Runs `check` with its setting changed, and keeps the simulator's report.
Findings bugs_with(const std::function<void(Setting&)>& change, const Check& check, sim::Report& report) {
  const Interception changed([&](Setting setting, const Body& body, const Receiver& receive) {
    change(setting);
    Run run = run_in_child(setting, body, receive);
    report = run.report;
    return run;
  });
  return bugs_in(check);
}

// A variation is to blame only if the same input is right without it.
bool fails_by_itself(const Check& check) {
  const Findings findings = bugs_in(check);
  if (!findings.empty()) describe_case(last_label());
  for (const sim::Finding& finding : findings) add_finding(finding);
  return !findings.empty();
}

// Each check waits inside its run_answer() while the later ones make their arrays. The last starts the one
// child, which makes all the calls. Then each check goes on with its own results.
class CallsInARow {
 public:
  explicit CallsInARow(std::vector<Check> checks) : checks_(std::move(checks)) {}

  void run_from(std::size_t step) {
    const Interception joined([&](const Setting& setting, const Body& body, const Receiver& receive) {
      if (bodies_.size() > step) return run_in_child(setting, body, receive);
      bodies_.push_back(body);
      if (bodies_.size() < checks_.size()) {
        run_from(step + 1);
      } else {
        run_ = run_in_child(
            setting, [&] { return call_all(); }, [&](std::string_view bytes) { unpack(bytes, values_); });
      }
      receive(values_.at(step));
      return run_;
    });
    checks_[step]();
  }

 private:
  [[nodiscard]] std::string call_all() const {
    std::vector<std::string> values(bodies_.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = bodies_[i]();
    std::string bytes;
    pack(bytes, values);
    return bytes;
  }

  std::vector<Check> checks_;
  std::vector<Body> bodies_;
  std::vector<std::string> values_;
  Run run_;
};

void expect_independent_calls(const Check& small, const Check& large) {
  describe_case("four calls in a row: small, large, small, large");
  Findings findings = bugs_in([&] { CallsInARow({small, large, small, large}).run_from(0); });
  if (findings.empty() || fails_by_itself(small) || fails_by_itself(large)) return;
  for (sim::Finding& finding : findings) {
    finding.cause =
        "Each of these calls is right by itself. Does one depend on what an earlier call left behind? "
        "A `static`, `__device__` or `__constant__` variable keeps its value, "
        "and a buffer that is kept keeps its size.";
    add_finding(std::move(finding));
  }
}

void blame_order(sim::Finding& finding, const sim::Report& report) {
  bool has_partial_mask = false;
  for (const sim::Launch& launch : report.launches) {
    has_partial_mask |= !launch.partial_masks.empty();
    std::ranges::copy(launch.partial_masks, std::back_inserter(finding.locations));
    std::ranges::copy(launch.reordered, std::back_inserter(finding.locations));
  }
  finding.cause = has_partial_mask ? "__activemask() names only the lanes that happen to be together. "
                                     "After a branch or a loop, that may be fewer lanes than the code needs. "
                                     "Write the mask explicitly: a whole warp is 0xffffffff."
                                   : "The same input is right when blocks and warps run in order. "
                                     "CUDA promises no order: block 0 may run last. "
                                     "Do what must come first in an earlier launch, or with cudaMemset.";
}

void expect_any_order(const Check& check) {
  sim::Report report;
  // With few SMs, some blocks end before others start.
  Findings findings = bugs_with(
      [](Setting& setting) {
        setting.block_order = "scrambled";
        if (setting.devices.empty()) setting.devices = usual_device() + ",multiprocessors=2";
      },
      check, report);
  describe_case(last_label() + ", with blocks in a scrambled order");
  if (findings.empty() || fails_by_itself(check)) return;
  for (sim::Finding& finding : findings) {
    using enum FindingKind;
    if (finding.kind == wrong_result || finding.kind == bad_warp_mask || finding.kind == uninitialized)
      blame_order(finding, report);
    add_finding(std::move(finding));
  }
}

void expect_result_from_device(const Check& check) {
  describe_case("the test leaves out every kernel");
  sim::Report report;
  if (!bugs_with([](Setting& setting) { setting.kernels = "none"; }, check, report).empty()) return;
  current_case().budgeted = true;
  current_case().worker = judge::Worker::kOnlyHost;
  add_finding({.kind = FindingKind::technique,
               .title = "the result does not come from the GPU",
               .detail = "It is still right when no kernel and no library call runs.",
               .cause = "The result has to come from the GPU's work, not from a loop on the host."});
}

// Whatever else goes wrong may come of the zeros, or of the host's own limits.
bool holds_at_any_size(const sim::Finding& finding) {
  using enum FindingKind;
  return std::ranges::count(
             std::array{out_of_bounds, misaligned, bad_launch, bad_copy, bad_call, wrong_result},
             finding.kind) > 0;
}

void call_and_finish(void (*call)()) {
  try {
    call();
  } catch (...) {
    controls().finish_sample(false);
    throw;
  }
  controls().finish_sample(true);
}

void expect_sound_sample(const char* label, void (*call)()) {
  constexpr std::uint64_t kSizeForLimits = 400'000;
  describe_case(label, kSizeForLimits);
  std::optional<std::string> exception;
  Findings findings = findings_of([&] {
    exception =
        run_answer(
            {.devices = usual_device() + ",memory=1099511627776", .kernels = "sampled", .may_throw = true},
            [&] { call_and_finish(call); })
            .exception;
  });
  std::erase_if(findings, std::not_fn(holds_at_any_size));
  // Elements are left out after any launch that is refused.
  if (findings.size() > 1 && findings.back().kind == FindingKind::wrong_result) findings.pop_back();
  if (findings.empty() && exception && exception != std::bad_alloc().what()) {
    add_finding({.kind = FindingKind::exception,
                 .title = "the answer threw an exception",
                 .detail = "It says: " + *exception});
  }
  for (sim::Finding& finding : findings) {
    if (!finding.detail.empty()) finding.detail += ' ';
    finding.detail += "The exercise allows this size, and all smaller cases pass.";
    // An allocation of 2^32 bytes that is counted in 32 bits gives a null pointer.
    if (finding.cause.empty() || finding.kind == FindingKind::bad_copy ||
        finding.facts.clue == sim::Facts::Clue::null_pointer) {
      finding.cause =
          "Look for a size or an index that overflows 32 bits. Compute it in std::size_t or std::int64_t.";
    }
    add_finding(std::move(finding));
  }
}

}  // namespace

void Variations::add(const Check& small, const Check& large, const char* result) {
  variations().push_back({"CallsInARow", false, [=] { expect_independent_calls(small, large); }});
  variations().push_back({"ScrambledOrder", true, [=] { expect_any_order(large); }});
  variations().push_back({"WithoutKernels", true, [=] {
                            expect_result_from_device(large);
                            if (result == nullptr) return;
                            expect_no_host_share(small, result);
                            expect_no_host_share(large, result);
                          }});
}

LargestSize::LargestSize(const char* label, void (*call)()) noexcept {
  variations().push_back({"LargestSize", true, [=] { expect_sound_sample(label, call); }});
}

void* reserve_on_device(const char* name, std::uint64_t bytes, Need need) {
  void* array = nullptr;
  check_cuda(BACKEND(cudaMalloc)(&array, bytes));
  check_cuda(BACKEND(cudaMemset)(array, 0, bytes));
  controls().name_buffer(array, name);
  if (need != Need::kNothing) controls().expect_covered(array, bytes, need);
  return array;
}

void* reserve_on_host(std::uint64_t bytes, Need need) {
  // Pages that cannot be written cost no memory.
  void* array = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (array == MAP_FAILED) throw std::bad_alloc();
  controls().note_host_array(array, bytes);
  if (need == Need::kAllWritten) controls().expect_covered(array, bytes, need);
  return array;
}

void allow_steering_by_downloads() { controls().end_at_download(); }

void call_at_growing_sizes(int size, const std::function<void(int)>& call) {
  for (const int one : {size / 2, size}) {
    controls().begin_size();
    call(one);
  }
}

void register_variations() {
  for (int number = 0; const Variation& variation : variations()) {
    testing::RegisterTest("Variations", text(variation.name, '/', number++).c_str(), nullptr, nullptr,
                          __FILE__, __LINE__, [=] { return new VariationTest(variation); });
  }
}

}  // namespace warpup::harness
