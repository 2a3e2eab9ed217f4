// Remembering, for the checker, where an Error was made: by the time it is reported, that stack is gone.

#include <Pstream/diagnosis/activities.hpp>
#include <Pstream/diagnosis/stack.hpp>

#include <fmt/format.h>

namespace halocline::detail::diagnosis
{
namespace
{

struct LatestError
{
    std::size_t hashOfMessage = 0;
    Stack stack;
    std::array<char, 161> activity{};
};

constinit thread_local LatestError latestError;

} // namespace

void noteError(std::string_view message)
{
    latestError = {std::hash<std::string_view>()(message), Stack::here(), {}};
    activityName().copy(latestError.activity.data(), latestError.activity.size() - 1);
}

std::string originOfError(std::string_view message)
{
    if (std::hash<std::string_view>()(message) != latestError.hashOfMessage)
    {
        return {};
    }
    const std::string line = usersLine(latestError.stack);
    if (line.empty() || message.find(line) != std::string_view::npos)
    {
        return {};
    }
    const std::string_view activity = latestError.activity.data();
    return activity.empty() ? fmt::format("  thrown at {}\n", line)
                            : fmt::format("  thrown at {} ({})\n", line, activity);
}

} // namespace halocline::detail::diagnosis
