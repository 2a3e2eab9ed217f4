#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace halocline::detail
{

class Pattern;

/// Null for text without special characters. Throws Error for an expression that is malformed or too large.
/// "(?i)" in front ignores case, and "(?!)" inverts the match.
std::shared_ptr<const Pattern> compilePattern(const std::string& text);

bool fits(const Pattern& pattern, std::string_view name);

} // namespace halocline::detail
