// Catches one tag name with different values on different ranks. A sender tells each receiver what
// it means by a tag, so that swapped tags are caught before the wrong message is returned.

#include <Pstream/diagnosis/parts.hpp>
#include <Pstream/transport/Collective.hpp>
#include <Pstream/transport/tags.hpp>

#include <set>

namespace halocline::detail::diagnosis
{
namespace
{

/// Keeps memory flat in a program that makes up names without end.
constexpr std::size_t mostNames = 4096;

struct TagBook
{
    std::mutex mutex;
    NamedTags mine;
    std::set<std::pair<int, std::string>> told;
};

TagBook& tagBook()
{
    static TagBook& instance = *new TagBook;
    return instance;
}

} // namespace

void tagAllocated(std::string_view name, int tag, Location where)
{
    TagBook& book = tagBook();
    const std::lock_guard lock(book.mutex);
    if (const auto known = book.mine.find(std::string(name)); known != book.mine.end())
    {
        known->second.repeated = true;
    }
    else if (book.mine.size() < mostNames)
    {
        book.mine.emplace(name, NamedTag{tag, detail::describe(where)});
    }
}

NamedTags copyNamedTags()
{
    const std::lock_guard lock(tagBook().mutex);
    return tagBook().mine;
}

std::string tagConflict(const std::map<int, NamedTags>& tagsOfRank)
{
    std::map<std::string_view, std::pair<int, const NamedTag*>> firstSeen;
    for (const auto& [rank, tags] : tagsOfRank)
    {
        for (const auto& [name, tag] : tags)
        {
            if (tag.repeated)
            {
                continue;
            }
            const auto [otherRank, other] = firstSeen.try_emplace(name, rank, &tag).first->second;
            if (other->value != tag.value)
            {
                return fmt::format(
                    "tag '{}' is {} on rank {} (allocated at {}), but {} on rank {} (allocated at {}); "
                    "ranks must allocate tags in the same order",
                    name, other->value, otherRank, other->place, tag.value, rank, tag.place);
            }
        }
    }
    return {};
}

void announceTagName(const Operation& send)
{
    if (send.role != Operation::Role::send || send.tag >= reserved(0) || send.basePeer < 0 ||
        send.basePeer == session().baseRank)
    {
        return;
    }
    const std::string name = nameOfTag(send.tag);
    TagBook& book = tagBook();
    const std::lock_guard lock(book.mutex);
    const auto known = book.mine.find(name);
    if (!name.empty() && known != book.mine.end() && book.told.emplace(send.basePeer, name).second)
    {
        sendNote(send.basePeer, tagNoteTag, encode(NamedTags{*known}));
    }
}

void checkTagName(const Operation& receive)
{
    if (receive.role != Operation::Role::receive || receive.tag >= reserved(0) ||
        nameOfTag(receive.tag).empty())
    {
        return;
    }
    TagBook& book = tagBook();
    const std::lock_guard lock(book.mutex);
    std::string text;
    for (int from = receiveNote(tagNoteTag, text); from >= 0; from = receiveNote(tagNoteTag, text))
    {
        const std::string conflict =
            tagConflict({{session().baseRank, book.mine}, {from, decode<NamedTags>(text)}});
        if (!conflict.empty())
        {
            refuse(receive.call, conflict);
        }
    }
}

void compareAllTagNames(const Call& call)
{
    const Comm& base = *session().base;
    std::map<int, NamedTags> tagsOfRank;
    for (const std::string& text : gatherText(call, base, encode(copyNamedTags()), false))
    {
        tagsOfRank.emplace(static_cast<int>(tagsOfRank.size()), decode<NamedTags>(text));
    }
    if (const std::string conflict = gatherText(call, base, tagConflict(tagsOfRank), true).front();
        !conflict.empty())
    {
        throw Error(conflict);
    }
}

} // namespace halocline::detail::diagnosis
