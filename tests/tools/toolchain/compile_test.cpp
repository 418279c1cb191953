#include "toolchain/compile.hpp"

#include <gtest/gtest.h>

#include "sandbox/confine.hpp"
#include "toolchain/diagnostics.hpp"
#include "toolchain/lean.hpp"

namespace warpup::toolchain {
namespace {

namespace fs = std::filesystem;

class Compile : public testing::Test {
 protected:
  [[nodiscard]] fs::path at(const std::string& name) const { return scratch_.path() / "with space" / name; }

  void write(const std::string& name, const std::string& text) const {
    fs::create_directories(at(name).parent_path());
    sandbox::write_file(at(name), text);
    fs::last_write_time(at(name), fs::file_time_type::clock::now() - std::chrono::seconds(1));
  }

  [[nodiscard]] sim::Finding error_in(const std::string& text) const {
    return compile_answer("a.cu", text, at("cache")).error.value_or(sim::Finding{});
  }

 private:
  sandbox::ScratchFolder scratch_;
};

TEST_F(Compile, CompilesAnUnchangedAnswerOnce) {
  const std::string text = "#include <cblas.h>\n__global__ void k() {}\n";
  {
    const Compiled first = compile_answer("a.cu", text, at("cache"));
    EXPECT_FALSE(first.entry->is_fresh());
    EXPECT_EQ(first.error.value_or(sim::Finding{}).detail, "");
  }
  const Compiled second = compile_answer("a.cu", text, at("cache"));
  EXPECT_TRUE(second.entry->is_fresh());
  EXPECT_TRUE(fs::exists(second.output));
  EXPECT_EQ(second.messages, "");
  EXPECT_EQ(second.resources, second.output.parent_path() / "resources");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "for _Z1kv\n    0 bytes stack frame",
                      sandbox::read_file(second.resources));
  EXPECT_NE(sandbox::read_file(second.unoptimised_ptx).find(".entry"), std::string::npos);
}

TEST_F(Compile, TakesExtendedLambdasInBothBuilds) {
  const std::string text =
      "template <class F> __global__ void call(F f) { f(); }\n"
      "void start() { call<<<1, 1>>>([] __device__ {}); }\n";
  const Compiled compiled = compile_answer("a.cu", text, at("cache"));
  ASSERT_EQ(compiled.error.value_or(sim::Finding{}).detail, "");
  EXPECT_EQ(compiled.messages, "");
  EXPECT_NE(sandbox::read_file(compiled.unoptimised_ptx).find(".entry"), std::string::npos);
}

TEST(Lean, LeavesOutTheStandardLibraryOnlyWhereItIsNotNamed) {
  const auto flags_for = [](const char* answer) { return lean_flags({"--extended-lambda"}, answer); };
  EXPECT_NE(flags_for("std::size_t n;  // throws a std::exception\n").value_or(Words{}), Words{});
  EXPECT_EQ(flags_for("std::size_t n = std::min(1, 2);\n"), Words{});
  EXPECT_EQ(flags_for("using namespace std;\n"), Words{});
  EXPECT_EQ(flags_for("#include <thrust/sort.h>\n"), std::nullopt);
  EXPECT_EQ(lean_flags({"-std=c++20"}, "std::vector<int> v;  // no std::ranges\n"), Words{"-std=c++17"});
  EXPECT_EQ(lean_flags({"-std=c++20"}, "std::ranges::sort(v);\n"), Words{"-std=c++20"});
  EXPECT_EQ(flags_for("#if __cplusplus > 201703\n"), std::nullopt);
  EXPECT_EQ(flags_for("#ifdef __CUDACC_EXTENDED_LAMBDA__\n"), std::nullopt);
}

TEST_F(Compile, AnAnswerInCpp20GetsNoWarningAboutIt) {
  const Compiled compiled = compile_answer("a.cu", "int f(auto x) { return x; }\n", at("cache"));
  EXPECT_FALSE(compiled.error);
  EXPECT_EQ(compiled.messages, "");
}

TEST_F(Compile, AnAnswerMayRelyOnWhatTheCoursesHeadersInclude) {
  EXPECT_EQ(
      error_in("#include \"cuda_check.hpp\"\nnamespace s = std;\ns::runtime_error error(s::string{});\n")
          .detail,
      "");
}

TEST_F(Compile, RemembersAnErrorToo) {
  const sim::Finding first = error_in("int x = ;\n");
  const Compiled again = compile_answer("a.cu", "int x = ;\n", at("cache"));
  EXPECT_TRUE(again.entry->is_fresh());
  EXPECT_EQ(again.error.value_or(sim::Finding{}).detail, first.detail);
}

TEST(Diagnostics, ReadTheRulesOfBothCompilers) {
  const std::vector<fs::path> files{"/my dir/a.cu", "/b.h", "/c.h"};
  EXPECT_EQ(prerequisites("a.o : /my\\ dir/a.cu \\\n    /b.h \\\n    /c.h\n"), files);
  EXPECT_EQ(prerequisites("answer: /my\\ dir/a.cu /b.h \\\n /c.h\n"), files);
}

TEST_F(Compile, NoticesChangedAndNewHeadersAndFlags) {
  const auto compiles = [&](const std::string& define) {
    return !compile_file(at("a.cpp"), {define, "-I" + at("include").string()}, at("cache")).error;
  };
  write("a.cpp", "#include \"n.h\"\nstatic_assert(kN == WANTED);\n");
  write("include/n.h", "constexpr int kN = 1;");
  EXPECT_TRUE(compiles("-DWANTED=1"));
  EXPECT_FALSE(compiles("-DWANTED=2"));
  write("include/n.h", "constexpr int kN = 2;");
  EXPECT_FALSE(compiles("-DWANTED=1"));
  EXPECT_TRUE(compiles("-DWANTED=2"));
  write("n.h", "constexpr int kN = 3;");
  EXPECT_FALSE(compiles("-DWANTED=2"));
}

TEST_F(Compile, AKernelInAHeaderGetsTheUnoptimisedBuildToo) {
  write("a.cu", "#include \"k.cuh\"\n");
  write("k.cuh", "__global__ void k() {}\n");
  EXPECT_FALSE(compile_file(at("a.cu"), {}, at("cache")).unoptimised_ptx.empty());
}

TEST_F(Compile, ADeviceFunctionAloneGetsTheUnoptimisedBuildToo) {
  EXPECT_FALSE(
      compile_answer("a.cu", "__device__ int one() { return 1; }\n", at("cache")).unoptimised_ptx.empty());
}

TEST_F(Compile, NamesTheFirstErrorAndItsLine) {
  const sim::Finding error = error_in("\nint f() { return first; }\nint g() { return second; }\n");
  EXPECT_EQ(error.title, "it does not compile: identifier \"first\" is undefined");
  EXPECT_EQ(error.locations.at(0).line, 2);
  EXPECT_EQ(error.detail.find("second"), std::string::npos);
}

TEST_F(Compile, RefusesWhatNoGpuWouldTake) {
  const sim::Finding error = error_in(
      "__global__ void k(int* p) { __shared__ int s[20000]; s[p[0]] = 1; __syncthreads(); p[1] = s[p[2]]; "
      "}\n");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "too much shared data", error.title);
  EXPECT_EQ(error.title.find("_Z"), std::string::npos);
  EXPECT_EQ(error.locations.at(0).line, 1);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "48 KiB", error.cause);
}

TEST_F(Compile, SaysWhichArchitectureAnAnswerNeeds) {
  const std::string text = "\n__global__ void k(int* p) { *p = __reduce_add_sync(~0U, *p); }\n";
  for (const char* pass : {"compiled", "cached"}) {
    const sim::Finding error = error_in(text);
    EXPECT_EQ(error.locations.at(0).line, 2) << pass;
    EXPECT_EQ(error.cause,
              "This code needs a newer GPU architecture, sm_80 or later. The exercise is compiled for sm_75, "
              "so use only what that has.")
        << pass;
  }
  const Compiled newer = compile_answer("a.cu", text, at("cache"), target_named("sm_80"));
  ASSERT_FALSE(newer.error);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, ".target sm_80", sandbox::read_file(newer.unoptimised_ptx));
}

TEST_F(Compile, PutsAnErrorOfPtxasAtTheLineThatLedThere) {
  write("sync.cuh",
        "__device__ inline void arrive() { asm volatile(\"barrier.cluster.arrive;\"); }\n"
        "__device__ inline void signal() { arrive(); }\n");
  write("a.cu", "#include \"sync.cuh\"\n__global__ void k(int* p) {\n  *p = 1;\n  signal();\n}\n");
  const sim::Finding error = compile_file(at("a.cu"), {}, at("cache")).error.value_or(sim::Finding{});
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "requires .target sm_90 or higher", error.title);
  EXPECT_EQ(error.locations.at(0).line, 4);
  EXPECT_TRUE(error.cause.ends_with("add -arch=sm_90.")) << error.cause;
}

TEST_F(Compile, AnAnswerCannotIncludeOtherWork) {
  if (!sandbox::can_confine()) GTEST_SKIP() << "this kernel lacks Landlock or seccomp";
  write("other.cu", "int other;\n");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "Permission denied",
                      error_in("#include \"" + at("other.cu").string() + "\"\n").title);
}

TEST_F(Compile, RefusesAPathThatNvccWouldHandToTheShell) {
  write("$HOME.cu", "");
  EXPECT_THROW(compile_file(at("$HOME.cu"), {}, at("cache")), std::runtime_error);
}

TEST_F(Compile, AnEntryThatWasNotCompletedIsNotUsed) {
  sandbox::write_file(CacheEntry(at("cache"), "key").folder() / "half", "");
  const CacheEntry again(at("cache"), "key");
  EXPECT_FALSE(again.is_fresh());
  EXPECT_FALSE(fs::exists(again.folder() / "half"));
}

TEST(Diagnostics, FollowAnErrorInALibraryToTheLineThatLedThere) {
  const sim::Finding error = compile_error(
      "/w/a.cu(1): warning #177-D: unused\n/cuda/sort.h(90): error: no operator \"<\" matches\n"
      "          detected during:\n            instantiation of \"void sort()\" at line 12 of /w/a.cu\n",
      "/w/a.cu");
  EXPECT_EQ(error.title, "it does not compile: no operator \"<\" matches");
  EXPECT_EQ(error.locations.at(0).line, 12);
}

}  // namespace
}  // namespace warpup::toolchain
