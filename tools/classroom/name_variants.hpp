// Whether two words may be the same person's name.
#pragma once

#include <string>

namespace warpup::classroom {

// For folded words: an initial, a short form, a nickname or another spelling.
bool may_stand_for(const std::string& one, const std::string& other);

}  // namespace warpup::classroom
