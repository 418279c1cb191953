// Most of an answer's compile goes to headers that it does not use. A first attempt leaves them out.
// Only a compile with the full flags may reject an answer.
#pragma once

#include <optional>
#include <string_view>

#include "toolchain/nvcc.hpp"

namespace warpup::toolchain {

// Whether the text, or a header of the course that it includes, names one of the usual parts of C++20. A
// wrong guess costs only time.
bool looks_like_cpp20(std::string_view text);

// Nothing if such an attempt is not worth making.
std::optional<Words> lean_flags(Words flags, std::string_view answer);

}  // namespace warpup::toolchain
