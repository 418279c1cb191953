#include "toolchain/arch_branches.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <ranges>
#include <set>

#include "toolchain/text.hpp"

namespace warpup::toolchain {
namespace {

constexpr std::array kConditions{"__CUDA_ARCH", "NV_IF_", "NV_DISPATCH_TARGET", "nv::target"};

// Parts of the names of headers whose copies are asynchronous only on newer GPUs.
constexpr std::array kHeaders{"pipeline", "barrier", "memcpy_async", "cuda/ptx"};

bool mentions_any(std::string_view text, const auto& parts) {
  return std::ranges::any_of(parts, [&](const char* part) { return mentions(text, part); });
}

// Every number that could stand for a target, as 800 and the 80 of NV_PROVIDES_SM_80 do. A condition can take
// it from anywhere, through a macro or a constant.
std::set<int> capabilities_in(std::string_view source) {
  std::set<int> capabilities;
  for (const char* at = source.begin(); at != source.end();) {
    if (std::isdigit(static_cast<unsigned char>(*at)) == 0) {
      ++at;
      continue;
    }
    int number = 0;
    at = std::from_chars(at, source.end(), number).ptr;
    capabilities.insert(number >= 100 ? number / 10 : number);
  }
  return capabilities;
}

}  // namespace

bool includes_asynchronous_copies(std::string_view source) {
  return std::ranges::any_of(lines_of(source), [](std::string_view line) {
    line = line.substr(0, line.find("//"));
    return mentions(line, "include") && (mentions(line, "cuda") || mentions(line, "cooperative_groups")) &&
           mentions_any(line, kHeaders);
  });
}

std::vector<Target> targets_with_other_code(std::string_view source, const Target& own) {
  const bool has_conditions = mentions_any(source, kConditions);
  if (!has_conditions && !includes_asynchronous_copies(source)) return {};

  const std::set<int> named = has_conditions ? capabilities_in(source) : std::set<int>{};
  const bool names_specific = mentions_any(source, std::array{"_FEAT", "_SPECIFIC"});
  std::vector<Target> targets;
  for (const Target& target : all_targets() | std::views::reverse) {
    if (!target.is_newer_than(own) || (target.is_specific && !names_specific)) continue;
    const auto tells_apart = [&](int capability) {
      return target.capability <= capability && capability <= targets.back().capability;
    };
    if (targets.empty() || targets.back().is_specific || std::ranges::any_of(named, tells_apart))
      targets.push_back(target);
  }
  return targets;
}

}  // namespace warpup::toolchain
