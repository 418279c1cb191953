// Names as the linker knows them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <typeinfo>

namespace warpup::toolchain {

// Beside a compiled answer, the output of gcc's -fstack-usage. Unlike symbols, it shows return types.
inline constexpr const char* kSignaturesFile = "signatures";

// Beside a compiled answer, what `ptxas -v` printed. See sim::kResourcesVariable.
inline constexpr const char* kResourcesFile = "resources";

// The text, with each mangled name in it as the source would spell it.
std::string demangled(std::string text);
std::string demangled_type(const std::type_info& type);

std::string without(std::string name, std::string_view part);

// Each function's offset, by its demangled name. dlsym would miss static functions, and CUDA 13's kernels.
std::map<std::string, std::uintptr_t> functions_in(const std::string& library);

// "scale(float*, int)", as functions_in() has it, given the function's type.
std::string with_parameters(const std::string& name, const std::type_info& signature);

// Whether -lNAME names one of NVIDIA's, such as cudart or cublasLt.
bool is_cuda_library(const std::string& name);

// Whether an undefined symbol belongs to a CUDA library, rather than to a program that forgot to define it.
bool is_cuda_symbol(const std::string& name);

// The NAME of the -lNAME that has this function, or an empty string.
std::string cuda_library_of(const std::string& symbol);

}  // namespace warpup::toolchain
