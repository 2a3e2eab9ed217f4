#pragma once

#include <io/Dimensions.hpp>

#include <optional>
#include <string_view>

namespace halocline::detail
{

/// Reads a product of unscaled SI units, such as "m^2/s" or "kg m^-3".
std::optional<Dimensions> parseUnits(std::string_view text);

} // namespace halocline::detail
