// Most of an answer's compile goes to headers that it does not use. A first attempt leaves them out.
// Only a compile with the full flags may reject an answer.
#pragma once

#include <optional>
#include <string_view>

#include "toolchain/nvcc.hpp"

namespace warpup::toolchain {

// With C++17 for C++20, unless the text seems to need that. It is nvcc's own default, and its standard
// headers take half the time.
Words in_oldest_standard(Words flags, std::string_view text);

// Nothing if such an attempt is not worth making.
std::optional<Words> lean_flags(Words flags, std::string_view answer);

}  // namespace warpup::toolchain
