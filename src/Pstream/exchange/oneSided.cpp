// Plans that only the receivers describe, and finding the owners of numbered items.

#include <Pstream/ExchangePlan.hpp>
#include <Pstream/Migration.hpp>
#include <Pstream/collectives.hpp>
#include <Pstream/exchange/PlanState.hpp>
#include <Pstream/globalIndex.hpp>
#include <Pstream/transport/Collective.hpp>

#include <algorithm>
#include <numeric>

namespace halocline
{
namespace
{

/// The numbers that one rank owns.
struct OwnedRun
{
    globalLabel first = 0;
    globalLabel end = 0;
    globalLabel rank = 0;
};

/// `runOf(number)` is asked only when a number lies outside the run of the one before.
template<class RunOf>
std::vector<RemoteIndex> ownersByRun(std::span<const globalLabel> wanted, const RunOf& runOf)
{
    std::vector<RemoteIndex> owners(wanted.size());
    OwnedRun run;
    for (std::size_t i = 0; i < wanted.size(); ++i)
    {
        if (wanted[i] < run.first || wanted[i] >= run.end)
        {
            run = runOf(wanted[i]);
        }
        owners[i] = {static_cast<int>(run.rank), static_cast<localIndex>(wanted[i] - run.first)};
    }
    return owners;
}

/// The runs that may hold the wanted numbers, in rising order. The numbers are cut into one block for each
/// rank, which learns who owns its block and tells those who ask (Baker, Falgout and Yang 2006).
std::vector<OwnedRun> askForRuns(const detail::Call& call, const OwnedRun& mine, globalLabel total,
                                 std::span<const globalLabel> wanted)
{
    const globalLabel block = (total - 1) / sizeOf(call) + 1;
    std::map<int, OwnedRun> letters;
    OwnedRun asked;
    for (const globalLabel number : wanted)
    {
        if (number < asked.first || number >= asked.end)
        {
            if (number < 0 || number >= total)
            {
                refuse(call, "number {} is out of range: there are {} items", number, total);
            }
            asked = {number / block * block, std::min(total, (number / block + 1) * block), number / block};
            letters[static_cast<int>(asked.rank)] = mine;
        }
    }
    for (globalLabel number = mine.first; number < mine.end; number = (number / block + 1) * block)
    {
        letters[static_cast<int>(number / block)] = mine;
    }
    std::vector<int> keepers;
    keepers.reserve(letters.size());
    for (const auto& letter : letters)
    {
        keepers.push_back(letter.first);
    }

    const Migration migration(keepers, call.comm, call.where);
    std::vector<OwnedRun> kept = migration.send(std::vector(keepers.size(), mine), 1, call.where);
    const globalLabel start = mine.rank * block;
    std::erase_if(kept, [&](const OwnedRun& run)
                  { return std::max(run.first, start) >= std::min(run.end, start + block); });
    std::vector<OwnedRun> runs;
    for (const auto& answer : migration.answer(std::vector(migration.nArrivals(), kept), 1, call.where))
    {
        runs.insert(runs.end(), answer.begin(), answer.end());
    }
    return runs;
}

/// Spreads any numbering evenly over the ranks, in runs so that neighbouring items share a message.
std::vector<int> keepersOf(std::span<const globalLabel> numbers, int nRanks)
{
    constexpr std::uint64_t goldenRatio = 0x9E3779B97F4A7C15;
    std::vector<int> keepers(numbers.size());
    std::ranges::transform(numbers, keepers.begin(),
                           [&](globalLabel number)
                           {
                               const std::uint64_t hash =
                                   (static_cast<std::uint64_t>(number) >> 8) * goldenRatio;
                               return static_cast<int>((hash >> 32) * nRanks >> 32);
                           });
    return keepers;
}

/// For each owner, the places of its items as `receive` and their indices there as `send`.
std::map<int, ExchangePlan::Neighbour> splitByOwner(const detail::Call& call,
                                                    std::span<const RemoteIndex> wanted, localIndex first)
{
    std::map<int, ExchangePlan::Neighbour> byRank;
    for (auto run = wanted.begin(); run != wanted.end();)
    {
        const int rank = run->rank;
        const auto end =
            std::find_if(run, wanted.end(), [rank](const RemoteIndex& item) { return item.rank != rank; });
        if (rank != -1)
        {
            requireRank(call, lookUp(call), rank);
            ExchangePlan::Neighbour& owner = byRank[rank];
            const auto known = std::ssize(owner.send);
            owner.send.resize(known + (end - run));
            owner.receive.resize(owner.send.size());
            std::transform(run, end, owner.send.begin() + known,
                           [](const RemoteIndex& item) { return item.index; });
            std::iota(owner.receive.begin() + known, owner.receive.end(),
                      first + static_cast<localIndex>(run - wanted.begin()));
        }
        run = end;
    }
    return byRank;
}

} // namespace

std::vector<RemoteIndex> findOwners(globalLabel nOwned, std::span<const globalLabel> wanted,
                                    Communicator comm, Location where)
{
    const detail::Call call{"findOwners", comm, where};
    if (nOwned < 0 || !std::in_range<localIndex>(nOwned))
    {
        refuse(call, "a rank cannot own {} items", nOwned);
    }
    if (rankIn(call) < 0)
    {
        return std::vector<RemoteIndex>(wanted.size());
    }
    const globalLabel end = scan(nOwned, sumOp<globalLabel>(), comm, where);
    const globalLabel total = returnReduce(nOwned, sumOp<globalLabel>(), comm, where);
    const std::vector<OwnedRun> runs = askForRuns(call, {end - nOwned, end, rankIn(call)}, total, wanted);
    return ownersByRun(wanted, [&](globalLabel number)
                       { return *std::ranges::upper_bound(runs, number, {}, &OwnedRun::end); });
}

std::vector<RemoteIndex> findOwners(std::span<const globalLabel> owned, std::span<const globalLabel> wanted,
                                    Communicator comm, Location where)
{
    const int rank = UPstream::myProcNo(comm, where);
    if (rank < 0)
    {
        return std::vector<RemoteIndex>(wanted.size());
    }
    struct Entry
    {
        globalLabel number;
        RemoteIndex owner;
    };
    std::vector<Entry> entries(owned.size());
    for (localIndex i = 0; i < std::ssize(owned); ++i)
    {
        entries[i] = {owned[i], {rank, i}};
    }
    const int nRanks = UPstream::nProcs(comm);
    migrate(entries, keepersOf(owned, nRanks), comm, where);
    std::ranges::stable_sort(entries, {}, &Entry::number);

    const Migration questions(keepersOf(wanted, nRanks), comm, where);
    std::vector<RemoteIndex> owners;
    for (const globalLabel number : questions.send(wanted, 1, where))
    {
        const auto found = std::ranges::lower_bound(entries, number, {}, &Entry::number);
        owners.push_back(found != entries.end() && found->number == number ? found->owner : RemoteIndex());
    }
    return questions.answer(owners, 1, where);
}

std::vector<RemoteIndex> findOwners(const globalIndex& numbering, std::span<const globalLabel> wanted,
                                    Location where)
{
    return ownersByRun(wanted,
                       [&](globalLabel number)
                       {
                           const int rank = numbering.whichProcID(number, where);
                           return OwnedRun{numbering.offsets()[rank], numbering.offsets()[rank + 1], rank};
                       });
}

ExchangePlan ExchangePlan::fetching(std::span<const RemoteIndex> wanted, localIndex first, Communicator comm,
                                    Location where)
{
    const detail::Call call{"ExchangePlan::fetching", comm, where};
    std::map<int, Neighbour> byRank = splitByOwner(call, wanted, first);
    if (const detail::Collective scope(call, {}); scope.comm.member())
    {
        // Until the owners have them, the send lists hold what is asked of each.
        std::vector<detail::Parcel> parcels;
        parcels.reserve(byRank.size());
        for (const auto& [rank, neighbour] : byRank)
        {
            parcels.push_back({rank, std::as_bytes(std::span(neighbour.send))});
        }
        std::map<int, detail::ByteBuffer> owed;
        deliverByConsensus(call, scope.comm, parcels,
                           [&](int rank, detail::ByteBuffer*& buffer) { buffer = &owed[rank]; });
        for (auto& [rank, neighbour] : byRank)
        {
            neighbour.send.clear();
        }
        for (const auto& [rank, buffer] : owed)
        {
            const std::span indices(reinterpret_cast<const localIndex*>(buffer.data()),
                                    buffer.size() / sizeof(localIndex));
            byRank[rank].send.assign(indices.begin(), indices.end());
        }
    }
    std::vector<Neighbour> neighbours;
    for (auto& [rank, neighbour] : byRank)
    {
        neighbour.rank = rank;
        neighbours.push_back(std::move(neighbour));
    }
    ExchangePlan plan;
    plan.state_ =
        std::make_shared<detail::PlanState>(call, std::move(neighbours), detail::PlanState::Lists::matched);
    return plan;
}

ExchangePlan ExchangePlan::ghosting(localIndex nOwned, std::span<const globalLabel> wanted, Communicator comm,
                                    Location where)
{
    return fetching(findOwners(nOwned, wanted, comm, where), nOwned, comm, where);
}

} // namespace halocline
