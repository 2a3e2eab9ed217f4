// Making communicators.

#include <Pstream/native.hpp>
#include <Pstream/shared/Board.hpp>
#include <Pstream/shared/RollCall.hpp>
#include <Pstream/transport/Collective.hpp>

#include <numeric>

namespace halocline
{
namespace detail
{
namespace
{

/// Marks an id that only this process knows.
constexpr std::uint64_t privateId = std::uint64_t{1} << 63;

std::uint64_t nextSerial()
{
    static std::atomic<std::uint64_t> serial = 0;
    return ++serial;
}

std::vector<int> translateGroup(const Call& call, MPI_Group from, int size, MPI_Group to)
{
    std::vector<int> ranks(size);
    std::vector<int> translated(size);
    std::iota(ranks.begin(), ranks.end(), 0);
    if (size > 0)
    {
        mpi(call, MPI_Group_translate_ranks, from, size, ranks.data(), to, translated.data());
    }
    std::ranges::replace(translated, MPI_UNDEFINED, -1);
    return translated;
}

Communicator enterChild(const Call& call, const Comm& parent, const std::shared_ptr<Comm>& child,
                        Communicator slot = {})
{
    child->parent = parent.handle;
    child->procID = translateRanks(call, *child, parent);
    return enterComm(call, child, slot);
}

std::shared_ptr<Comm> subset(const Call& call, Comm& parent, const std::vector<int>& ranks)
{
    if (parent.group == MPI_GROUP_NULL || ranks.empty())
    {
        return makeLocalComm(static_cast<int>(ranks.size()));
    }
    MPI_Group group = MPI_GROUP_NULL;
    mpi(call, MPI_Group_incl, parent.group, static_cast<int>(ranks.size()), ranks.data(), &group);
    MPI_Comm handle = MPI_COMM_NULL;
    if (parent.member())
    {
        blockingOnly(call, parent, MPI_Comm_create, parent.mpi, group, &handle);
    }
    return makeComm(call, handle, group);
}

std::vector<int> firstRanks(int size)
{
    std::vector<int> ranks(size);
    std::iota(ranks.begin(), ranks.end(), 0);
    return ranks;
}

/// Processes that were started apart may differ in what makes their collectives match.
void requireEqualSettings(const Call& call, MPI_Comm comm)
{
    const Session& state = session();
    const auto mine = static_cast<std::int64_t>(4 * state.settings.chunkBytes +
                                                (state.settings.check ? 2 : 0) + (state.polling ? 1 : 0));
    std::array extremes{mine, -mine};
    mpi(call, MPI_Allreduce, MPI_IN_PLACE, extremes.data(), 2, MPI_INT64_T, MPI_MAX, comm);
    if (extremes[0] != -extremes[1])
    {
        refuse(call, "the processes differ in HALOCLINE_CHECK, HALOCLINE_CHUNK_BYTES or thread level");
    }
}

void requireIntracommunicator(const Call& call, MPI_Comm comm)
{
    if (comm == MPI_COMM_NULL)
    {
        refuse(call, "the communicator is MPI_COMM_NULL");
    }
    int inter = 0;
    mpi(call, MPI_Comm_test_inter, comm, &inter);
    if (inter != 0)
    {
        refuse(call, "an intercommunicator must be merged first");
    }
}

} // namespace

std::vector<int> translateRanks(const Call& call, const Comm& from, const Comm& to)
{
    if (from.group != MPI_GROUP_NULL && to.group != MPI_GROUP_NULL)
    {
        return translateGroup(call, from.group, from.size, to.group);
    }
    // One side is this process alone, or nobody.
    std::vector<int> ranks(from.size, -1);
    if (from.member())
    {
        ranks[from.rank] = to.rank;
    }
    return ranks;
}

std::shared_ptr<Comm> makeLocalComm(int size)
{
    auto comm = std::make_shared<Comm>();
    comm->size = size;
    comm->rank = size - 1;
    comm->id = privateId | nextSerial();
    comm->baseRanks.assign(size, session().baseRank);
    comm->procID.assign(size, 0);
    return comm;
}

std::shared_ptr<Comm> makeComm(const Call& call, MPI_Comm handle, MPI_Group group)
{
    auto comm = std::make_shared<Comm>();
    comm->mpi = handle;
    comm->group = group;
    comm->handle = call.comm;
    comm->id = privateId | nextSerial();
    if (group == MPI_GROUP_NULL)
    {
        mpi(call, MPI_Comm_group, handle, &comm->group);
    }
    mpi(call, MPI_Group_size, comm->group, &comm->size);
    const Session& state = session();
    comm->baseRanks =
        translateGroup(call, comm->group, comm->size, state.base ? state.base->group : comm->group);
    comm->procID = firstRanks(comm->size);
    if (handle == MPI_COMM_NULL)
    {
        return comm;
    }
    mpi(call, MPI_Comm_set_errhandler, handle, MPI_ERRORS_RETURN);
    mpi(call, MPI_Comm_rank, handle, &comm->rank);
    if (comm->size > 1 && comm->withinBase())
    {
        std::uint64_t id = (static_cast<std::uint64_t>(state.baseRank) << 36) | nextSerial();
        collective(call, *comm, MPI_Bcast, MPI_Ibcast, &id, 1, MPI_UINT64_T, 0, handle);
        comm->id = id;
        comm->board = Board::make(call, *comm);
        comm->rollCall = state.settings.check ? RollCall::make(call, *comm) : nullptr;
    }
    return comm;
}

void installWorld(const Call& call, const std::shared_ptr<Comm>& world)
{
    enterComm(call, world, UPstream::worldComm);
    MPI_Comm handle = MPI_COMM_NULL;
    mpi(call, MPI_Comm_dup, MPI_COMM_SELF, &handle);
    enterChild(call, *world, makeComm(call, handle), UPstream::selfComm);

    blockingOnly(call, *world, MPI_Comm_split_type, world->mpi, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL,
                 &handle);
    const std::shared_ptr<Comm> intraHost = makeComm(call, handle);
    enterChild(call, *world, intraHost, intraHostComm);

    std::vector<int> ranksOnHost(world->size);
    collective(call, *world, MPI_Allgather, MPI_Iallgather, &intraHost->rank, 1, MPI_INT, ranksOnHost.data(),
               1, MPI_INT, world->mpi);
    std::vector<int> leaders = firstRanks(world->size);
    std::erase_if(leaders, [&](int rank) { return ranksOnHost[rank] != 0; });
    enterChild(call, *world, subset(call, *world, leaders), interHostComm);
}

} // namespace detail

Communicator UPstream::allocateCommunicator(Communicator parent, const std::vector<int>& ranks,
                                            Location where)
{
    const detail::Call call{"allocateCommunicator", parent, where};
    std::vector<bool> listed(detail::sizeOf(call));
    for (const int rank : ranks)
    {
        detail::requireRank(call, detail::lookUp(call), rank);
        if (listed[rank])
        {
            detail::refuse(call, "rank {} is listed twice", rank);
        }
        listed[rank] = true;
    }
    const detail::Collective scope(call, {.ranks = &ranks});
    return detail::enterChild(call, scope.comm, detail::subset(call, scope.comm, ranks));
}

Communicator UPstream::splitCommunicator(Communicator parent, int colour, int key, Location where)
{
    const detail::Call call{"splitCommunicator", parent, where};
    const detail::Collective scope(call, {});
    detail::Comm& comm = scope.comm;
    if (comm.mpi == MPI_COMM_NULL)
    {
        return detail::enterChild(call, comm, detail::makeLocalComm(comm.member() && colour >= 0 ? 1 : 0));
    }
    MPI_Comm handle = MPI_COMM_NULL;
    blockingOnly(call, comm, MPI_Comm_split, comm.mpi, colour < 0 ? MPI_UNDEFINED : colour, key, &handle);
    return detail::enterChild(call, comm,
                              handle == MPI_COMM_NULL ? detail::makeLocalComm(0) : makeComm(call, handle));
}

Communicator UPstream::splitCommunicator(Communicator parent, int colour, Location where)
{
    return splitCommunicator(parent, colour, 0, where);
}

Communicator UPstream::dupCommunicator(Communicator parent, Location where)
{
    const detail::Call call{"dupCommunicator", parent, where};
    const detail::Collective scope(call, {});
    return detail::enterChild(call, scope.comm,
                              detail::subset(call, scope.comm, detail::firstRanks(scope.comm.size)));
}

void UPstream::freeCommunicator(Communicator comm, Location where)
{
    const detail::Call call{"freeCommunicator", comm, where};
    removeComm(call, lookUp(call));
}

UPstream::communicator::communicator(Communicator comm, Location where) : comm_(comm)
{
    detail::Comm& entry = detail::lookUp({"communicator", comm, where});
    entry.owned = true;
    rank_ = entry.rank;
    size_ = entry.size;
}

void UPstream::communicator::reset() noexcept
{
    detail::Comm* entry = detail::findComm(std::exchange(comm_, {}));
    rank_ = -1;
    size_ = 0;
    if (entry == nullptr || entry->closed)
    {
        return;
    }
    try
    {
        // MPI calls freeing collective, so a rank that is unwinding leaves it to shutdown.
        if (std::uncaught_exceptions() == 0 || entry->size <= 1)
        {
            removeComm({"~communicator", entry->handle, entry->made}, *entry);
        }
    }
    catch (const std::exception& error)
    {
        fail(error.what());
    }
}

Communicator native::wrap(MPI_Comm comm, Ownership ownership, Location where)
{
    const detail::Call call{"native::wrap", {}, where};
    if (!UPstream::parRun())
    {
        detail::refuse(call, "UPstream::init has not been called");
    }
    detail::requireIntracommunicator(call, comm);
    if (ownership == Ownership::owned && (comm == MPI_COMM_WORLD || comm == MPI_COMM_SELF))
    {
        detail::refuse(call, "a predefined communicator can only be borrowed");
    }
    detail::requireEqualSettings(call, comm);
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    if (ownership == Ownership::borrowed)
    {
        mpi(call, MPI_Comm_get_errhandler, comm, &handler);
    }
    const std::shared_ptr<detail::Comm> entry = makeComm(call, comm);
    entry->borrowedHandler = handler;
    return enterComm(call, entry);
}

MPI_Comm native::handle(Communicator comm, Location where)
{
    return detail::lookUp({"native::handle", comm, where}).mpi;
}

MPI_Group native::group(Communicator comm, Location where)
{
    const detail::Comm& entry = detail::lookUp({"native::group", comm, where});
    return entry.size == 0 ? MPI_GROUP_EMPTY : entry.group;
}

void native::setWorld(MPI_Comm comm, UPstream::threadLevels level, Location where)
{
    const detail::Call call{"native::setWorld", UPstream::worldComm, where};
    int initialised = 0;
    mpi(call, MPI_Initialized, &initialised);
    if (initialised != 0 && !UPstream::mpiFinalised())
    {
        detail::requireIntracommunicator(call, comm);
    }
    if (!UPstream::parRun())
    {
        startSession(comm, level, call);
        return;
    }
    detail::requireEqualSettings(call, comm);
    MPI_Comm duplicate = MPI_COMM_NULL;
    mpi(call, MPI_Comm_dup, comm, &duplicate);
    installWorld(call, makeComm(call, duplicate));
}

} // namespace halocline
