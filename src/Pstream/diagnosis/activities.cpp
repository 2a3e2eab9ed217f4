#include <Pstream/Activity.hpp>
#include <Pstream/diagnosis/activities.hpp>

#include <algorithm>
#include <array>

namespace halocline
{
namespace
{

/// Cuts what does not fit, so that naming an activity never allocates.
struct ShortText
{
    std::array<char, 160> letters{};
    std::size_t size = 0;

    void add(std::string_view prefix, std::string_view text)
    {
        if (!text.empty())
        {
            size += prefix.copy(letters.data() + size, letters.size() - size);
            size += text.copy(letters.data() + size, letters.size() - size);
        }
    }

    [[nodiscard]] std::string_view view() const { return {letters.data(), size}; }
};

struct Activities
{
    int depth = 0;
    int partDepth = 0;
    std::uint64_t number = 0;
    std::array<const void*, 16> origins{};
    ShortText name;
    ShortText part;

    // Where the subject lies in the name.
    std::size_t subjectBegin = 0;
    std::size_t subjectEnd = 0;
};

constinit thread_local Activities threadActivities;

} // namespace

Activity::Activity(std::string_view operation, std::string_view subject, std::string_view part)
{
    Activities& mine = threadActivities;
    ++mine.number;
    mine.origins[mine.depth % mine.origins.size()] = __builtin_return_address(0);
    if (mine.depth++ == 0)
    {
        mine.name.add("", operation);
        mine.name.add(" of ", subject);
        mine.subjectEnd = mine.name.size;
        mine.subjectBegin = mine.subjectEnd - std::min(subject.size(), mine.subjectEnd);
        mine.name.add(" on ", part);
    }
    if (!part.empty())
    {
        mine.part.size = 0;
        mine.part.add("", part);
        mine.partDepth = mine.depth;
    }
}

Activity::~Activity()
{
    Activities& mine = threadActivities;
    ++mine.number;
    if (mine.depth == mine.partDepth)
    {
        mine.part.size = 0;
    }
    if (--mine.depth == 0)
    {
        mine.name.size = 0;
    }
}

std::string_view detail::diagnosis::activityName()
{
    return threadActivities.name.view();
}

std::string_view detail::diagnosis::activitySubject()
{
    const Activities& mine = threadActivities;
    return mine.depth == 0 ? std::string_view()
                           : mine.name.view().substr(mine.subjectBegin, mine.subjectEnd - mine.subjectBegin);
}

std::string_view detail::diagnosis::certainPart()
{
    const std::string_view part = threadActivities.part.view();
    return part.ends_with('?') ? std::string_view() : part;
}

bool detail::diagnosis::activityNamesField()
{
    return threadActivities.part.size == 0 && activityName().find(" of ") != std::string_view::npos;
}

std::uint64_t detail::diagnosis::activityNumber()
{
    return threadActivities.depth == 0 ? 0 : threadActivities.number;
}

const void* detail::diagnosis::activityOrigin()
{
    const Activities& mine = threadActivities;
    return mine.depth == 0 ? nullptr : mine.origins[(mine.depth - 1) % mine.origins.size()];
}

} // namespace halocline
