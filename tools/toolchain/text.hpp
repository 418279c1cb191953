#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpup::toolchain {

std::vector<std::string_view> lines_of(std::string_view text);

std::string replace_all(std::string text, std::string_view from, std::string_view to);

// Tells texts apart, in the same way in every version.
std::string fingerprint(std::string_view text);

inline bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace warpup::toolchain
