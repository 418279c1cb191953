// Reads what compilers and linkers write.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "sim/report/report.hpp"

namespace warpup::toolchain {

struct Messages {
  std::string resources;    // the lines of `ptxas -v`
  std::string diagnostics;  // all others
};

Messages sorted_messages(std::string_view text);

// Those of the C++ compilers; ptxas's come later, and do not count.
std::ptrdiff_t error_count(std::string_view messages);

// The first error as a finding, at its line or, if that is in a library's header, at the line of `source`
// that led there.
sim::Finding compile_error(std::string_view messages, const std::filesystem::path& source);

std::vector<std::string> undefined_symbols(std::string_view linker_messages);

// The prerequisites in a Makefile rule, as `nvcc -MD` or `gcc -MD` writes it.
std::vector<std::filesystem::path> prerequisites(std::string_view rule);

}  // namespace warpup::toolchain
