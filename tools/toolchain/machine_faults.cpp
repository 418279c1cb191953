#include "toolchain/machine_faults.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <stdexcept>
#include <system_error>

#include "sandbox/shortage.hpp"
#include "toolchain/text.hpp"

namespace warpup::toolchain {
namespace {

// Some steps end well although they could not write all of their output. The disk is then still full.
constexpr std::uint64_t kRoomAfterSuccess = 256 << 10;
// A step that fails may remove its output, and so free this much.
constexpr std::uint64_t kRoomAfterFailure = 32 << 20;
constexpr std::uint64_t kCompilerMemory = 2ULL << 30;

// A line that starts with a space quotes the source. The compilers run in the C locale.
bool names_system_error(std::string_view line) {
  return !line.starts_with(' ') &&
         std::ranges::any_of(
             std::array{ENOSPC, EDQUOT, EIO, EMFILE, ENFILE, EROFS, ENOMEM, EAGAIN},
             [&](int error) { return mentions(line, std::generic_category().message(error)); });
}

bool tells_of_shortage(std::string_view line) {
  constexpr std::array kWords{"Cannot fork", "out of memory", "memory exhausted", "what():  std::bad_alloc",
                              "Killed"};
  return names_system_error(line) ||
         (!line.starts_with(' ') &&
          std::ranges::any_of(kWords, [&](const char* words) { return mentions(line, words); }));
}

// "a.cu(3): error: " is nvcc's front end. The other two are the preprocessor.
bool is_rejecting_line(std::string_view line) {
  const bool lacks_header = mentions(line, ": fatal error: ") && !mentions(line, "opening ") &&
                            line.ends_with(": No such file or directory");
  return (mentions(line, "): error") && !names_system_error(line)) || mentions(line, ": error: #error") ||
         lacks_header;
}

}  // namespace

bool is_rejection(const sandbox::Outcome& compile) {
  const std::vector<std::string_view> lines = lines_of(compile.errors);
  // Later errors may only follow from the first.
  const auto first = std::ranges::find_if(lines, [](std::string_view line) {
    return !line.starts_with(' ') && (mentions(line, " error: ") || mentions(line, ": error "));
  });
  return first != lines.end() && is_rejecting_line(*first);
}

void require_sound_machine(const sandbox::Outcome& compile,
                           const std::vector<std::filesystem::path>& folders) {
  if (!compile.succeeded() && (is_rejection(compile) || compile.ending == sandbox::Ending::kOutOfTime))
    return;
  for (const std::filesystem::path& folder : folders)
    sandbox::require_room(folder, compile.succeeded() ? kRoomAfterSuccess : kRoomAfterFailure);
  if (compile.succeeded()) return;
  sandbox::require_memory(kCompilerMemory);
  const std::vector<std::string_view> lines = lines_of(compile.errors);
  const auto shortage = std::ranges::find_if(lines, tells_of_shortage);
  if (shortage != lines.end() || compile.status == 128 + SIGKILL) {
    throw std::runtime_error("the compiler was stopped; is the machine out of memory or disk space?\n" +
                             std::string(shortage == lines.end() ? "" : *shortage));
  }
}

}  // namespace warpup::toolchain
