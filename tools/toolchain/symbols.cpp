#include "toolchain/symbols.hpp"

#include <cxxabi.h>
#include <elf.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <memory>
#include <string_view>

#include "sandbox/files.hpp"

namespace warpup::toolchain {
namespace {

std::string demangled_name(const std::string& name) {
  const std::unique_ptr<char, void (*)(void*)> readable(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return readable ? readable.get() : name;
}

template <class T>
T read_at(const std::string& file, std::size_t offset) {
  T value{};
  file.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
  return value;
}

}  // namespace

std::string without(std::string name, std::string_view part) {
  for (std::size_t at = name.find(part); at != std::string::npos; at = name.find(part))
    name.erase(at, part.size());
  return name;
}

std::string demangled(std::string text) {
  const auto in_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  for (std::size_t at = text.find("_Z"); at != std::string::npos; at = text.find("_Z", at + 1)) {
    if (at > 0 && in_name(text[at - 1])) continue;
    std::size_t end = at;
    while (in_name(text[end])) ++end;
    text.replace(at, end - at, demangled_name(text.substr(at, end - at)));
  }
  return text;
}

std::string demangled_type(const std::type_info& type) { return demangled_name(type.name()); }

std::map<std::string, std::uintptr_t> functions_in(const std::string& library) {
  const std::string file = sandbox::read_file(library);
  const auto header = read_at<Elf64_Ehdr>(file, 0);
  const auto section = [&](std::size_t i) {
    return read_at<Elf64_Shdr>(file, header.e_shoff + (i * sizeof(Elf64_Shdr)));
  };
  std::map<std::string, std::uintptr_t> functions;
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    const Elf64_Shdr table = section(i);
    if (table.sh_type != SHT_SYMTAB) continue;
    for (std::size_t at = 0; at < table.sh_size; at += sizeof(Elf64_Sym)) {
      const auto symbol = read_at<Elf64_Sym>(file, table.sh_offset + at);
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
      const std::string name = &file.at(section(table.sh_link).sh_offset + symbol.st_name);
      const std::string readable = demangled(name);
      functions[without(without(readable, "[abi:cxx11]"), "(anonymous namespace)::")] = symbol.st_value;
    }
  }
  return functions;
}

std::string with_parameters(const std::string& name, const std::type_info& signature) {
  const std::string type = without(demangled_type(signature), "(anonymous namespace)::");
  return name + type.substr(type.find('('));
}

// The start of a library's functions, and its name. Those that Warpup does not support are here too, since
// they are to be named as such. The first that fits counts.
constexpr auto kCudaLibraries = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"cublasLt", "cublasLt"},
    {"cublas", "cublas"},
    {"cudnn", "cudnn"},
    {"cufft", "cufft"},
    {"curand", "curand"},
    {"cusolver", "cusolver"},
    {"cusparse", "cusparse"},
    {"nccl", "nccl"},
    {"npps", "npps"},
    {"nppi", "nppi"},
    {"npp", "nppc"},
    {"nvjpeg", "nvjpeg"},
    {"nvml", "nvidia-ml"},
    {"nvrtc", "nvrtc"},
    {"cuda", "cudart"},
    {"__cuda", "cudart"},
    {"cu", "cuda"},
});

bool is_cuda_library(const std::string& name) {
  return std::ranges::any_of(kCudaLibraries,
                             [&](const auto& library) { return name.starts_with(library.second); });
}

std::string cuda_library_of(const std::string& symbol) {
  for (const auto& [start, library] : kCudaLibraries) {
    if (symbol.starts_with(start) && std::isupper(static_cast<unsigned char>(symbol[start.size()])) != 0)
      return std::string(library);
  }
  return "";
}

bool is_cuda_symbol(const std::string& name) { return !cuda_library_of(name).empty(); }

}  // namespace warpup::toolchain
