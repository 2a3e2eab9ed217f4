// Questions about a communicator's ranks, all answered locally.

#include <Pstream/transport/Collective.hpp>

#include <algorithm>
#include <numeric>

namespace halocline
{
namespace detail
{
namespace
{

std::atomic<int>& simpleSumLimit()
{
    static std::atomic<int> limit = 0;
    return limit;
}

std::vector<int> rankRange(int begin, int end)
{
    std::vector<int> ranks(std::max(end - begin, 0));
    std::iota(ranks.begin(), ranks.end(), begin);
    return ranks;
}

Branch linearBranch(int rank, int size)
{
    return rank == 0 ? Branch{-1, rankRange(1, size), size} : Branch{0, {}, rank + 1};
}

/// A binomial tree, whose subtrees are runs of ranks.
Branch treeBranch(int rank, int size)
{
    const int span = rank == 0 ? size : rank & -rank;
    Branch branch{rank == 0 ? -1 : rank - span, {}, std::min(rank + span, size)};
    for (int step = 1; rank + step < branch.end; step *= 2)
    {
        branch.below.push_back(rank + step);
    }
    return branch;
}

const std::vector<UPstream::commsStruct>& schedule(std::vector<UPstream::commsStruct>& cache, int size,
                                                   Branch (*branchOf)(int, int))
{
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    for (int rank = static_cast<int>(cache.size()); rank < size; ++rank)
    {
        Branch branch = branchOf(rank, size);
        std::vector<int> others = rankRange(0, size);
        others.erase(others.begin() + rank, others.begin() + branch.end);
        cache.push_back(
            {branch.above, std::move(branch.below), rankRange(rank + 1, branch.end), std::move(others)});
    }
    return cache;
}

int translateRank(const char* name, Communicator from, int rank, Communicator to, Location where)
{
    const Call call{name, from, where};
    const Comm& source = lookUp(call);
    const Comm& target = lookUp({name, to, where});
    requireRank(call, source, rank);
    if (source.group == MPI_GROUP_NULL || target.group == MPI_GROUP_NULL)
    {
        return rank == source.rank ? target.rank : -1;
    }
    int translated = 0;
    mpi(call, MPI_Group_translate_ranks, source.group, 1, &rank, target.group, &translated);
    return translated == MPI_UNDEFINED ? -1 : translated;
}

/// The world ranks of those members of `a` that are, or are not, in `b`.
std::vector<int> selectMembers(const char* name, Communicator a, Communicator b, bool inB, Location where)
{
    const Call call{name, a, where};
    const std::vector<int> inWorld =
        translateRanks(call, lookUp(call), lookUp({name, UPstream::worldComm, where}));
    const std::vector<int> inOther = translateRanks(call, lookUp(call), lookUp({name, b, where}));
    std::vector<int> selected;
    for (std::size_t i = 0; i < inWorld.size(); ++i)
    {
        if (inWorld[i] < 0)
        {
            refuse(call, "{} has members outside the world", describe(a));
        }
        if ((inOther[i] >= 0) == inB)
        {
            selected.push_back(inWorld[i]);
        }
    }
    return selected;
}

} // namespace

Branch branchOf(const Comm& comm)
{
    return (comm.size < simpleSumLimit() ? linearBranch : treeBranch)(comm.rank, comm.size);
}

} // namespace detail

int UPstream::myProcNo(Communicator comm, Location where)
{
    return detail::lookUp({"myProcNo", comm, where}).rank;
}

int UPstream::nProcs(Communicator comm, Location where)
{
    return detail::lookUp({"nProcs", comm, where}).size;
}

bool UPstream::master(Communicator comm, Location where)
{
    return detail::lookUp({"master", comm, where}).rank == masterNo();
}

bool UPstream::usesSharedMemory(Communicator comm, Location where)
{
    return detail::lookUp({"usesSharedMemory", comm, where}).board != nullptr;
}

Communicator UPstream::parent(Communicator comm, Location where)
{
    return detail::lookUp({"parent", comm, where}).parent;
}

const std::vector<int>& UPstream::procID(Communicator comm, Location where)
{
    return detail::lookUp({"procID", comm, where}).procID;
}

int UPstream::baseProcNo(Communicator comm, int rank, Location where)
{
    return detail::translateRank("baseProcNo", comm, rank, worldComm, where);
}

int UPstream::procNo(Communicator comm, int worldRank, Location where)
{
    return procNo(comm, worldComm, worldRank, where);
}

int UPstream::procNo(Communicator comm, Communicator from, int rank, Location where)
{
    return detail::translateRank("procNo", from, rank, comm, where);
}

std::vector<int> UPstream::allProcs(Communicator comm, Location where)
{
    return detail::rankRange(0, nProcs(comm, where));
}

std::vector<int> UPstream::subProcs(Communicator comm, Location where)
{
    return detail::rankRange(1, nProcs(comm, where));
}

std::vector<int> UPstream::groupUnion(Communicator a, Communicator b, Location where)
{
    std::vector<int> ranks = detail::selectMembers("groupUnion", a, a, true, where);
    std::ranges::copy(detail::selectMembers("groupUnion", b, a, false, where), std::back_inserter(ranks));
    return ranks;
}

std::vector<int> UPstream::groupIntersection(Communicator a, Communicator b, Location where)
{
    return detail::selectMembers("groupIntersection", a, b, true, where);
}

std::vector<int> UPstream::groupDifference(Communicator a, Communicator b, Location where)
{
    return detail::selectMembers("groupDifference", a, b, false, where);
}

Communicator UPstream::commIntraHost()
{
    return detail::intraHostComm;
}

Communicator UPstream::commInterHost()
{
    return detail::interHostComm;
}

const std::vector<UPstream::commsStruct>& UPstream::linearCommunication(Communicator comm, Location where)
{
    detail::Comm& entry = detail::lookUp({"linearCommunication", comm, where});
    return detail::schedule(entry.linear, entry.size, detail::linearBranch);
}

const std::vector<UPstream::commsStruct>& UPstream::treeCommunication(Communicator comm, Location where)
{
    detail::Comm& entry = detail::lookUp({"treeCommunication", comm, where});
    return detail::schedule(entry.tree, entry.size, detail::treeBranch);
}

const std::vector<UPstream::commsStruct>& UPstream::whichCommunication(Communicator comm, Location where)
{
    return nProcs(comm, where) < nProcsSimpleSum() ? linearCommunication(comm, where)
                                                   : treeCommunication(comm, where);
}

int UPstream::nProcsSimpleSum()
{
    return detail::simpleSumLimit();
}

int UPstream::nProcsSimpleSum(int ranks)
{
    return detail::simpleSumLimit().exchange(ranks);
}

} // namespace halocline
