#include "toolchain/program_link.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sandbox/files.hpp"
#include "toolchain/compile.hpp"
#include "toolchain/config.hpp"
#include "toolchain/diagnostics.hpp"
#include "toolchain/link.hpp"
#include "toolchain/symbols.hpp"
#include "toolchain/text.hpp"

namespace warpup::toolchain {
namespace {

namespace fs = std::filesystem;

std::string how_to_define(const std::string& symbol) {
  if (symbol.starts_with("omp_") || symbol.starts_with("GOMP_"))
    return "It is part of OpenMP: add -Xcompiler -fopenmp.";
  if (const std::string library = cuda_library_of(symbol); !library.empty())
    return fmt::format("It is part of a CUDA library: add -l{}.", library);
  return "Name every file of the program on the command line, and every library with -lNAME.";
}

sim::Report failure(const std::string& messages) {
  sim::Finding finding{.kind = sim::FindingKind::compile_error, .title = "it does not link"};
  if (const Words undefined = undefined_symbols(messages); !undefined.empty()) {
    finding.title += fmt::format(": no file defines `{}`", demangled(undefined.front()));
    finding.cause = how_to_define(undefined.front());
  } else if (mentions(messages, "ultiple definition")) {
    finding.detail = demangled(messages);
  } else if (const std::size_t at = messages.find("cannot find -l"); at != std::string::npos) {
    return {.error = "the linker " + messages.substr(at, messages.find_first_of(":\n", at) - at) +
                     "; install that library, or name its folder with -LFOLDER"};
  } else {
    return {.error = "cannot link: " + messages};
  }
  return {.findings = {finding}};
}

// Functions that say that they are not supported, should the program ever call them.
void write_refusals(const Words& functions, const fs::path& file) {
  std::string text = "extern \"C\" {\nvoid __cudaRefuse(const char*);\n";
  for (const std::string& name : functions)
    text += fmt::format("void {0}() {{ __cudaRefuse(\"{0}\"); }}\n", name);
  sandbox::write_file(file, text + "}\n");
}

}  // namespace

sim::Report link_objects(Words objects, const BuildLine& line, const Target& target, Backend backend,
                         const fs::path& executable) {
  const bool is_simulated = backend == Backend::kSimulator;
  Words libraries = joined(line.link_flags, library_flags(line.libraries, backend));
  if (line.is_relocatable) {
    const std::string linked = executable.string() + "-device.o";
    const sandbox::Outcome outcome = sandbox::run_command(
        joined(Words{kNvcc, "-ccbin", kHostCompiler, "-dlink", "-arch=" + target.arch(), "-Xcompiler=-fPIC",
                     "-o", linked, is_simulated ? "-cudadevrt=none" : "-cudadevrt=static"},
               objects));
    if (is_simulated && std::ranges::any_of(undefined_symbols(outcome.errors), is_cuda_symbol))
      return {.error = kNoLaunchesFromKernels};
    if (!outcome.succeeded()) return failure(outcome.errors);
    objects.push_back(linked);
    libraries = joined(libraries, library_flags({"cudadevrt"}, backend));
  }

  sandbox::Outcome outcome = link_program(joined(objects, libraries), backend, executable);
  Words lacking = undefined_symbols(outcome.errors);
  std::erase_if(lacking,
                [](const std::string& symbol) { return !is_cuda_symbol(symbol) || mentions(symbol, "("); });
  if (is_simulated && !lacking.empty()) {
    write_refusals(lacking, objects.emplace_back(executable.string() + "-refusals.cpp"));
    outcome = link_program(joined(objects, libraries), backend, executable);
  }
  return outcome.succeeded() ? sim::Report{} : failure(outcome.errors);
}

}  // namespace warpup::toolchain
