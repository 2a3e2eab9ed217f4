#include <core/Error.hpp>

#include <fmt/ranges.h>

namespace halocline
{

std::string unknownChoice(std::string_view kind, std::string_view given, std::span<const std::string> choices)
{
    return fmt::format("unknown or unsupported {} '{}'; valid choices: {}", kind, given,
                       fmt::join(choices, ", "));
}

} // namespace halocline
