#include <core/Error.hpp>

#include <fmt/ranges.h>

#include <atomic>

namespace halocline
{
namespace
{

constinit std::atomic<void (*)(std::string_view)> errorObserver = nullptr;

} // namespace

Error::Error(const std::string& message) : std::runtime_error(message)
{
    if (const auto observer = errorObserver.load())
    {
        observer(message);
    }
}

void detail::observeErrors(void (*observer)(std::string_view))
{
    errorObserver = observer;
}

std::string unknownChoice(std::string_view kind, std::string_view given, std::span<const std::string> choices)
{
    return fmt::format("unknown or unsupported {} '{}'; valid choices: {}", kind, given,
                       fmt::join(choices, ", "));
}

} // namespace halocline
