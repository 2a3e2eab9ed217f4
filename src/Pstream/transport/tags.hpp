#pragma once

#include <string>
#include <vector>

namespace halocline::detail
{

/// Empty for a tag that is not allocated.
std::string nameOfTag(int tag);

/// Describes each tag that is allocated and that no scope will free.
std::vector<std::string> leakedTags();

} // namespace halocline::detail
