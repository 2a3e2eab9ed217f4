// The slots of the communicator table.

#include <Pstream/scopes.hpp>
#include <Pstream/shared/Board.hpp>
#include <Pstream/shared/RollCall.hpp>
#include <Pstream/transport/transfers.hpp>

#include <algorithm>

namespace halocline::detail
{
namespace
{

struct Slot
{
    std::shared_ptr<Comm> comm;
    std::uint32_t generation = 0;
    Location freed;
};

struct Table
{
    Table()
    {
        for (const Communicator handle :
             {UPstream::worldComm, UPstream::selfComm, intraHostComm, interHostComm})
        {
            const std::shared_ptr<Comm> comm = makeLocalComm(1);
            comm->parent = handle == UPstream::worldComm ? Communicator() : UPstream::worldComm;
            comm->owned = true;
            put(comm, handle);
        }
    }

    void put(const std::shared_ptr<Comm>& comm, Communicator handle)
    {
        comm->handle = handle;
        slots[handle.index()].comm = comm;
        entries[handle.index()].store(comm.get(), std::memory_order_release);
    }

    /// What every call reads, without the lock.
    static inline std::array<std::atomic<Comm*>, tableSlots> entries;

    std::mutex mutex;
    std::map<int, Slot> slots;
    std::vector<int> freeSlots;
    int nextSlot = 2;

    /// Former occupants of the fixed slots, on which exchange plans may still run.
    std::vector<std::shared_ptr<Comm>> replaced;
};

[[gnu::noinline]] Table& table()
{
    static Table& instance = *new Table;
    return instance;
}

bool isFixed(Communicator handle)
{
    return handle.index() < 2 || handle.index() >= intraHostComm.index();
}

[[noreturn, gnu::noinline]] void refuseHandle(const Call& call)
{
    const std::lock_guard lock(table().mutex);
    const auto slot = table().slots.find(call.comm.index());
    if (slot == table().slots.end() || slot->second.generation <= call.comm.generation())
    {
        refuse(call, "the handle (index {}) names no communicator", call.comm.index());
    }
    const bool last = slot->second.generation == call.comm.generation() + 1;
    refuse(call, "{} has been freed{}{}", describe(call.comm),
           last ? " at " + describe(slot->second.freed) : "",
           slot->second.comm ? ", and its slot now holds another" : "");
}

void closeComm(const Call& call, Comm& comm)
{
    comm.closed = true;
    comm.board.reset();
    comm.rollCall.reset();
    diagnosis::forget(comm);
    if (comm.borrowed())
    {
        mpi(call, MPI_Comm_set_errhandler, comm.mpi, comm.borrowedHandler);
        mpi(call, MPI_Errhandler_free, &comm.borrowedHandler);
    }
    else if (comm.mpi != MPI_COMM_NULL)
    {
        mpi(call, MPI_Comm_free, &comm.mpi);
    }
    comm.mpi = MPI_COMM_NULL;
    if (comm.group != MPI_GROUP_NULL && comm.group != MPI_GROUP_EMPTY)
    {
        mpi(call, MPI_Group_free, &comm.group);
    }
    comm.group = MPI_GROUP_NULL;
}

} // namespace

Comm::Comm() = default;
Comm::~Comm() = default;

bool Comm::withinBase() const
{
    return std::ranges::find(baseRanks, -1) == baseRanks.end();
}

Comm* findComm(Communicator handle)
{
    if (handle.index() < 0 || handle.index() >= tableSlots)
    {
        return nullptr;
    }
    Comm* comm = Table::entries[handle.index()].load(std::memory_order_acquire);
    if (comm == nullptr) [[unlikely]]
    {
        // The first call makes the table.
        comm = table().entries[handle.index()].load(std::memory_order_acquire);
    }
    // In a WorldScope the world's entry is another's.
    return comm != nullptr && (comm->handle == handle || handle == UPstream::worldComm) ? comm : nullptr;
}

Comm& lookUp(const Call& call)
{
    Comm* comm = findComm(call.comm);
    if (comm == nullptr) [[unlikely]]
    {
        refuseHandle(call);
    }
    return *comm;
}

Comm& openComm(const Call& call)
{
    Comm& comm = lookUp(call);
    if (comm.closed) [[unlikely]]
    {
        refuse(call, "Pstream has been shut down");
    }
    return comm;
}

std::string describe(Communicator handle)
{
    switch (handle.index())
    {
    case UPstream::worldComm.index():
        return "worldComm";
    case UPstream::selfComm.index():
        return "selfComm";
    case intraHostComm.index():
        return "commIntraHost";
    case interHostComm.index():
        return "commInterHost";
    default:
        return fmt::format("communicator {}", handle.index());
    }
}

void refuseRank(const Call& call, const Comm& comm, int rank)
{
    refuse(call, "rank {} is out of range: {} has {} ranks", rank, describe(comm.handle), comm.size);
}

void requireRank(const Call& call, const Comm& comm, int rank)
{
    if (rank < 0 || rank >= comm.size) [[unlikely]]
    {
        refuseRank(call, comm, rank);
    }
}

int rankIn(const Call& call)
{
    return lookUp(call).rank;
}

int sizeOf(const Call& call)
{
    return lookUp(call).size;
}

void requireSlotPerRank(const Call& call, std::size_t slots)
{
    if (const Comm& comm = lookUp(call); comm.member() && std::cmp_not_equal(slots, comm.size))
    {
        refuse(call, "the list has {} entries, but {} has {} ranks", slots, describe(comm.handle), comm.size);
    }
}

Communicator enterComm(const Call& call, const std::shared_ptr<Comm>& comm, Communicator slot)
{
    Table& all = table();
    const std::lock_guard lock(all.mutex);
    if (slot != Communicator())
    {
        comm->owned = true;
        if (const std::shared_ptr<Comm>& old = all.slots[slot.index()].comm; !old->closed)
        {
            all.replaced.push_back(old);
        }
        for (const auto& [index, other] : all.slots)
        {
            if (other.comm && other.comm->parent == slot)
            {
                other.comm->parent = {};
            }
        }
    }
    else if (!all.freeSlots.empty())
    {
        slot = Communicator(all.freeSlots.back(), all.slots[all.freeSlots.back()].generation);
        all.freeSlots.pop_back();
    }
    else if (all.nextSlot < intraHostComm.index())
    {
        slot = Communicator(all.nextSlot++, 0);
    }
    else
    {
        refuse(call, "all {} slots of the communicator table are in use", tableSlots);
    }
    comm->made = call.where;
    all.put(comm, slot);
    return slot;
}

void removeComm(const Call& call, Comm& comm)
{
    if (isFixed(comm.handle) || findComm(UPstream::worldComm) == &comm)
    {
        refuse(call, "{} cannot be freed", describe(comm.handle));
    }
    discardUnreceived(call, comm);
    closeComm(call, comm);
    const int index = comm.handle.index();
    const std::lock_guard lock(table().mutex);
    table().entries[index].store(nullptr, std::memory_order_release);
    Slot& slot = table().slots[index];
    slot = {nullptr, slot.generation + 1, call.where};
    table().freeSlots.push_back(index);
}

std::vector<std::shared_ptr<Comm>> openComms()
{
    const std::lock_guard lock(table().mutex);
    std::vector<std::shared_ptr<Comm>> comms = table().replaced;
    for (const auto& [index, slot] : table().slots)
    {
        if (slot.comm && !slot.comm->closed)
        {
            comms.push_back(slot.comm);
        }
    }
    return comms;
}

void closeAllComms(const Call& call)
{
    // A program may exit inside a WorldScope.
    Table::entries[0].store(table().slots[0].comm.get(), std::memory_order_release);
    for (const std::shared_ptr<Comm>& comm : openComms())
    {
        if (isFixed(comm->handle))
        {
            closeComm(call, *comm);
        }
        else
        {
            removeComm(call, *comm);
        }
    }
    table().replaced.clear();
}

} // namespace halocline::detail

halocline::WorldScope::WorldScope(Communicator comm, Location where)
{
    if (comm == UPstream::worldComm)
    {
        return;
    }
    const detail::Call call{"WorldScope", comm, where};
    detail::Comm& entry = detail::lookUp(call);
    if (!entry.member())
    {
        detail::refuse(call, "this rank is no member of {}", detail::describe(comm));
    }
    held_ = entry.shared_from_this();
    former_ = detail::Table::entries[0].exchange(&entry, std::memory_order_acq_rel);
}

halocline::WorldScope::~WorldScope()
{
    if (held_)
    {
        detail::Table::entries[0].store(static_cast<detail::Comm*>(former_), std::memory_order_release);
    }
}
