// Naming the place of a call, and remembering it.

#include <Pstream/diagnosis/activities.hpp>
#include <Pstream/diagnosis/stack.hpp>

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <tuple>
#include <unordered_map>

namespace halocline::detail::diagnosis
{
namespace
{

struct KnownPlaces
{
    std::recursive_mutex mutex;
    std::map<const void*, std::string> byAddress;
    std::unordered_map<const char*, std::uint64_t> fileHashes;

    /// By the file, the line, and hashes of the call path and the activity.
    std::map<std::tuple<const char*, unsigned, std::uint64_t, std::size_t>, const CallPlace*> byOrigin;
    std::set<CallPlace> places;
};

KnownPlaces& knownPlaces()
{
    static KnownPlaces& instance = *new KnownPlaces;
    return instance;
}

} // namespace

std::uint64_t hashOfUsersFile(Location where)
{
    KnownPlaces& known = knownPlaces();
    const std::lock_guard lock(known.mutex);
    const auto [entry, isNew] = known.fileHashes.try_emplace(where.file_name());
    if (isNew && !isLibraryFile(where.file_name()))
    {
        entry->second = std::hash<std::string_view>()(where.file_name()) | 1;
    }
    return entry->second;
}

std::string usersLine(const Stack& stack)
{
    KnownPlaces& known = knownPlaces();
    const std::lock_guard lock(known.mutex);
    for (const void* address : std::span(stack.frames).first(stack.size))
    {
        const auto [entry, isNew] = known.byAddress.try_emplace(address);
        if (isNew)
        {
            entry->second = usersLineAt(address);
        }
        if (!entry->second.empty())
        {
            return entry->second;
        }
    }
    return {};
}

CallPlace placeOfCall(Location where, const Stack& stack, std::string_view activity)
{
    const std::string users = isLibraryFile(where.file_name()) ? usersLine(stack) : "";
    const std::string line = users.empty() ? fmt::format("{}:{}", where.file_name(), where.line()) : users;
    if (!activity.empty())
    {
        return {line, fmt::format("{} ({})", line, activity)};
    }
    return {line, users.empty() ? line
                                : fmt::format("{} (through {}:{})", users,
                                              std::filesystem::path(where.file_name()).filename().string(),
                                              where.line())};
}

const CallPlace& placeOfCall(Location where)
{
    KnownPlaces& known = knownPlaces();
    const std::lock_guard lock(known.mutex);
    // Recursion has paths without end.
    if (constexpr std::size_t mostOrigins = 16384; known.byOrigin.size() > mostOrigins)
    {
        known.byOrigin.clear();
    }
    const auto findPlace = [&](bool traced)
    {
        const CallPlace*& place =
            known.byOrigin[{where.file_name(), where.line(), traced ? hashOfCallPath() : 0,
                            std::hash<std::string_view>()(activityName())}];
        if (place == nullptr)
        {
            place =
                &*known.places.insert(placeOfCall(where, traced ? Stack::here() : Stack(), activityName()))
                      .first;
        }
        return place;
    };
    if (hashOfUsersFile(where) != 0)
    {
        return *findPlace(false);
    }
    // A solve makes thousands of calls from one line of the user's, so it is traced once.
    static constinit thread_local std::pair<std::uint64_t, const CallPlace*> ofActivity{0, nullptr};
    if (activityNumber() == 0 || ofActivity.first != activityNumber())
    {
        // An activity of the user's own spans many lines.
        const bool ours =
            activityNumber() != 0 && usersLine({{const_cast<void*>(activityOrigin())}, 1}).empty();
        ofActivity = {ours ? activityNumber() : 0, findPlace(true)};
    }
    return *ofActivity.second;
}

} // namespace halocline::detail::diagnosis
