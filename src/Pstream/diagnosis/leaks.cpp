// The list of what was left over at shutdown.

#include <Pstream/diagnosis/parts.hpp>
#include <Pstream/transport/Collective.hpp>
#include <Pstream/warning.hpp>

namespace halocline::detail::diagnosis
{
namespace
{

/// The line of the last send on a lane. Lanes share places, so a line may be forgotten.
struct SendSite
{
    std::atomic<std::uint64_t> lane;
    std::atomic<Location> where;
};

std::uint64_t hashOfLane(std::uint64_t commId, int baseRank, int tag)
{
    return mixedHash(commId, baseRank, tag);
}

SendSite& siteOf(std::uint64_t lane)
{
    static constinit std::array<SendSite, 4096> sites;
    return sites[lane >> 52];
}

struct Stray
{
    std::uint64_t commId;
    Communicator comm;
    int from;
    int tag;
    std::size_t bytes;
};

struct Strays
{
    std::mutex mutex;
    std::vector<Stray> list;
};

Strays& strays()
{
    static Strays& instance = *new Strays;
    return instance;
}

std::string describeStray(const Stray& stray, int receiver)
{
    const std::uint64_t lane = hashOfLane(stray.commId, receiver, stray.tag);
    const SendSite& site = siteOf(lane);
    const bool known = stray.from == session().baseRank && site.lane == lane;
    return fmt::format("a message of {} bytes to rank {} {} on {}{} was never received", stray.bytes,
                       receiver, describeTag(stray.tag), detail::describe(stray.comm),
                       known ? ", last sent at " + detail::describe(site.where.load()) + "," : "");
}

} // namespace

void sent(const Operation& operation)
{
    const std::uint64_t lane = hashOfLane(operation.commId, operation.basePeer, operation.tag);
    SendSite& site = siteOf(lane);
    site.lane.store(lane, std::memory_order_relaxed);
    site.where.store(operation.call.where, std::memory_order_relaxed);
}

void unreceived(const Comm& comm, int from, int tag, std::size_t bytes)
{
    constexpr std::size_t mostStrays = 100;
    const std::lock_guard lock(strays().mutex);
    if (strays().list.size() < mostStrays)
    {
        strays().list.push_back({comm.id, comm.handle, comm.baseRanks[from], tag, bytes});
    }
}

void reportLeaks(const Call& call, std::vector<std::string> leaks)
{
    const Comm& base = *session().base;
    // Only its sender knows the line that a stray message came from.
    const std::vector<std::string> found =
        gatherText(call, base, encode(std::exchange(strays().list, {})), true);
    for (int receiver = 0; receiver < base.size; ++receiver)
    {
        for (const Stray& stray : decode<std::vector<Stray>>(found[receiver]))
        {
            if ((stray.from < 0 ? receiver : stray.from) == base.rank)
            {
                leaks.push_back(describeStray(stray, receiver));
            }
        }
    }
    std::vector<std::vector<std::string>> leaksOfRank;
    for (const std::string& text : gatherText(call, base, encode(leaks), false))
    {
        leaksOfRank.push_back(decode<std::vector<std::string>>(text));
    }
    if (const std::string lines = groupByRanks(leaksOfRank); !lines.empty())
    {
        printError(fmt::format("{}left over at shutdown:\n{}", warningPrefix, lines));
    }
}

} // namespace halocline::detail::diagnosis
