#pragma once

#include <fmt/format.h>

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace halocline
{

/// What every Halocline library throws. The text is complete: a program prints it as it is.
class Error : public std::runtime_error
{
public:
    /// With a finished message.
    explicit Error(const std::string& message);

    /// With a message in the notation of fmt.
    template<class First, class... Rest>
    Error(fmt::format_string<First, Rest...> format, First&& first, Rest&&... rest)
        : Error(fmt::format(format, std::forward<First>(first), std::forward<Rest>(rest)...))
    {
    }
};

namespace detail
{

/// Has `observer` called with the message of each Error that is made from now on.
void observeErrors(void (*observer)(std::string_view message));

} // namespace detail

/// Words a refusal: "unknown or unsupported solver 'GAMC'; valid choices: GAMG, PCG".
std::string unknownChoice(std::string_view kind, std::string_view given,
                          std::span<const std::string> choices);

} // namespace halocline
