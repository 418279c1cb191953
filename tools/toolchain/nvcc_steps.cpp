#include "toolchain/nvcc_steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "toolchain/text.hpp"

namespace warpup::toolchain {
namespace {

// Both front ends build the names of static kernels from this. nvcc has the first write it for the second.
std::string module_id(const std::filesystem::path& source) {
  std::string name = source.filename();
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return fmt::format("_00000000_{}_{}_00000000", name.size(), name);
}

// A letter for each known step, and ? for any other.
char letter_of(std::string_view line) {
  const bool has_id = mentions(line, "--module_id_file_name \"");
  if (mentions(line, " -E -x c++ ")) return 'E';
  if (line.starts_with("cudafe++ ") && has_id) return 'F';
  if ((line.starts_with("cicc ") || line.starts_with("\"$CICC_PATH/cicc\" ")) && has_id) return 'C';
  if (line.starts_with("ptxas ")) return 'P';
  if (line.starts_with("fatbinary ")) return 'B';
  if (mentions(line, " -c -x c++ ")) return 'H';
  return mentions(line, " -shared ") ? 'L' : '?';
}

// The letters of the steps for the host, for the device and after both, in a shared object and in PTX alone.
using Shape = std::array<std::string, 3>;
bool is_known(const Shape& shape) {
  return shape == Shape{"EF", "ECPB", "HL"} || shape == Shape{"", "EC", ""};
}

}  // namespace

std::optional<NvccSteps> steps_of(std::string_view dry_run, const std::filesystem::path& source) {
  constexpr std::string_view kMark = "#$ ";
  constexpr std::string_view kIdOption = "--module_id_file_name \"";
  NvccSteps steps;
  Shape shape;
  for (std::string_view line : lines_of(dry_run)) {
    if (!line.starts_with(kMark)) continue;
    line.remove_prefix(kMark.size());
    const std::size_t name_end = line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
    if (line.substr(std::min(name_end, line.size())).starts_with('=')) {
      steps.environment[std::string(line.substr(0, name_end))] = line.substr(name_end + 1);
      continue;
    }
    if (line.starts_with("rm ")) continue;  // of a temporary file that need not exist

    const bool for_host = mentions(line, ".cpp4.ii\"");
    const bool is_last = !steps.rest.empty() || mentions(line, " -c -x c++ ");
    std::string& script = is_last ? steps.rest : *(for_host ? &steps.host : &steps.device);
    shape[is_last ? 2 : static_cast<std::size_t>(!for_host)] += letter_of(line);
    const char* side = for_host ? "host" : "device";
    std::string command = replace_all(std::string(line), " --gen_module_id_file ", " ");
    if (const std::size_t at = command.find(kIdOption); at != std::string::npos) {
      const std::size_t path = at + kIdOption.size();
      const std::string id_file = fmt::format("$TMPDIR/{}.id", side);
      command.replace(path, command.find('"', path) - path, id_file);
      script += fmt::format("printf {} >\"{}\"\n", module_id(source), id_file);
    }
    if (mentions(line, " -E -x c++ ")) command += fmt::format(" -MD -MT answer -MF \"$TMPDIR/{}.d\"", side);
    script += command + '\n';
  }
  return is_known(shape) ? std::optional(steps) : std::nullopt;
}

}  // namespace warpup::toolchain
