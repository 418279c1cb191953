// Each scenario (scenarios/scenario.cuh) gives its one finding at its marked lines, and none once it is
// fixed.
#include <fnmatch.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "programs.hpp"
#include "sandbox/files.hpp"
#include "sim/control.hpp"

namespace warpup::sim_test {
namespace {

struct Scenario {
  std::string name;
  std::string kind;
  std::string words;
  std::filesystem::path file;

  [[nodiscard]] Environment device() const {
    return file.parent_path().filename() == "hopper" ? with_hopper() : Environment();
  }
};

std::ostream& operator<<(std::ostream& out, const Scenario& scenario) { return out << scenario.name; }

std::vector<Scenario> scenarios(bool only_mistakes) {
  std::vector<Scenario> all;
  for (const std::string& line : split(on_simulator("scenarios").outcome.output, '\n')) {
    const std::vector<std::string> fields = split(line, '\t');
    if (only_mistakes && fields.at(1).empty()) continue;
    all.push_back({fields.at(0), fields.at(1), fields.at(2), source_path("scenarios") / fields.at(3)});
  }
  return all;
}

// Where each marked statement starts. A mark with no name is for the file's only scenario.
std::vector<int> marked_lines(const Scenario& scenario) {
  std::vector<int> lines;
  int number = 0;
  int statement_start = 0;
  bool continues = false;
  for (const std::string& line : split(sandbox::read_file(scenario.file), '\n')) {
    ++number;
    if (!continues) statement_start = number;
    continues = line.ends_with(',') || line.ends_with('=') || line.ends_with('(');
    const std::size_t mark = line.find("// FAULT");
    if (mark == std::string::npos) continue;
    const std::vector<std::string> words = split(line.substr(mark), ' ');
    const auto matches = [&](const std::string& pattern) {
      return fnmatch(pattern.c_str(), scenario.name.c_str(), 0) == 0;
    };
    if (words.size() == 2 || std::ranges::any_of(words, matches)) lines.push_back(statement_start);
  }
  return lines;
}

class Mistake : public testing::TestWithParam<Scenario> {};
class Fixed : public testing::TestWithParam<Scenario> {};

TEST_P(Mistake, IsFoundAtItsLines) {
  const Scenario& scenario = GetParam();
  const sim::Report report = on_simulator("scenarios", {scenario.name}, scenario.device()).report;
  const std::string description = describe(report);
  SCOPED_TRACE(description);
  ASSERT_EQ(report.findings.size(), 1);
  const sim::Finding& finding = report.findings[0];
  EXPECT_EQ(name_of(finding.kind), scenario.kind);
  EXPECT_EQ(describe(on_simulator("scenarios", {scenario.name}, scenario.device()).report), description);
  if (!WARPUP_HAS_HOST_LINES) return;

  EXPECT_NE(description.find(scenario.words), std::string::npos) << scenario.words;
  const std::vector<int> lines = marked_lines(scenario);
  EXPECT_FALSE(lines.empty());
  for (const int line : lines) {
    const auto is_there = [&](const sim::Location& location) {
      return location.line == line && std::filesystem::equivalent(location.file, scenario.file);
    };
    EXPECT_TRUE(std::ranges::any_of(finding.locations, is_there)) << "line " << line;
  }
}

TEST_P(Fixed, IsCleanOnSimulator) {
  const auto [outcome, report] = on_simulator("scenarios", {GetParam().name, "fixed"}, GetParam().device());
  EXPECT_TRUE(outcome.succeeded()) << outcome.output;
  EXPECT_EQ(describe(report), "");
}

TEST_P(Fixed, RunsOnGpu) {
  if (GetParam().name.starts_with("managed"))
    GTEST_SKIP() << "managed memory is not safe on every shared GPU";
  const sandbox::Outcome outcome = on_gpu("scenarios", {GetParam().name, "fixed"});
  if (outcome.status == kNeedsHopper) GTEST_SKIP() << "needs a Hopper GPU";
  EXPECT_TRUE(outcome.succeeded()) << outcome.output;
}

TEST(TimingLoop, RunsOnlyItsFirstLaunchesAndReportsAll) {
  // That is enough for about 20 of the launches.
  const sim::Report report =
      on_simulator("scenarios", {"timing_loop", "fixed"}, {{sim::kInstructionLimitVariable, "1000000"}})
          .report;
  EXPECT_EQ(describe(report), "");
  ASSERT_EQ(report.launches.size(), 206);
  EXPECT_EQ(report.launches[99].counters.global_load_sectors,
            report.launches[0].counters.global_load_sectors);
}

INSTANTIATE_TEST_SUITE_P(, Mistake, testing::ValuesIn(scenarios(true)), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, Fixed, testing::ValuesIn(scenarios(false)), testing::PrintToStringParamName());

}  // namespace
}  // namespace warpup::sim_test
