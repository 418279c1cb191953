#include "toolchain/lean.hpp"

#include <algorithm>
#include <array>

#include "sandbox/files.hpp"
#include "toolchain/places.hpp"
#include "toolchain/text.hpp"

namespace warpup::toolchain {
namespace {

namespace fs = std::filesystem;

// Whether it names more of the standard library than types such as std::size_t.
bool uses_standard_library(std::string_view line) {
  line = line.substr(0, line.find("//"));
  if (mentions(line, "using namespace")) return true;
  for (std::size_t at = line.find("std::"); at != std::string_view::npos; at = line.find("std::", at + 1)) {
    const std::string_view rest = line.substr(at + 5);
    if (!rest.substr(0, rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_")).ends_with("_t"))
      return true;
  }
  return false;
}

}  // namespace

bool looks_like_cpp20(std::string_view text) {
  constexpr std::array kSigns{"std::ranges", "std::views", "<span>",    "<numbers>", "<bit>",
                              "<concepts>",  "std::ssize", "consteval", "<=>"};
  for (const std::string_view line : lines_of(text)) {
    const std::string_view code = line.substr(0, line.find("//"));
    if (std::ranges::any_of(kSigns, [&](const char* sign) { return mentions(code, sign); })) return true;
  }
  return std::ranges::any_of(fs::directory_iterator(common_include_dir()), [&](const fs::path& header) {
    return mentions(text, "#include \"" + header.filename().string()) &&
           looks_like_cpp20(sandbox::read_file(header));
  });
}

std::optional<Words> lean_flags(Words flags, std::string_view answer) {
  // These read far more than can be left out, and are slow to fail.
  for (const char* library : {"<thrust/", "<cub/"}) {
    if (mentions(answer, library)) return std::nullopt;
  }
  // The answer must not be able to tell.
  for (const char* macro :
       {"__CUDACC_EXTENDED_LAMBDA__", "WARPUP_FEWEST_HEADERS", "_GLIBCXX_", "__cplusplus", "__cpp_"}) {
    if (mentions(answer, macro)) return std::nullopt;
  }
  // For extended lambdas nvcc reads <functional> into every file.
  std::erase(flags, "--extended-lambda");
  if (std::ranges::none_of(lines_of(answer), uses_standard_library)) {
    // nvcc also reads <cmath>, most of which is Bessel functions and their kin, behind this include guard.
    flags.emplace_back("-D_GLIBCXX_BITS_SPECFUN_H");
    flags.emplace_back("-DWARPUP_FEWEST_HEADERS");  // see lessons/common/throw_if_failed.hpp
  }
  // The standard headers of C++17 take half the time.
  if (!looks_like_cpp20(answer)) std::ranges::replace(flags, std::string("-std=c++20"), "-std=c++17");
  return flags;
}

}  // namespace warpup::toolchain
