// The checker's count of what each rank has started, and its watch over buffers in flight.

#include <Pstream/diagnosis/parts.hpp>

namespace halocline::detail::diagnosis
{
namespace
{

struct Traffic
{
    std::uint64_t sends = 0;
    std::uint64_t receives = 0;
    int unfinished = 0;

    /// Its communicator or plan is gone, so its counts go with its last message.
    bool forgotten = false;
};

struct Books
{
    std::mutex mutex;
    std::map<std::uint64_t, std::uint64_t> collectives;
    std::map<Lane, Traffic> lanes;

    /// The buffers that MPI may write to, by their first byte. They never overlap.
    std::map<std::uintptr_t, Operation> written;
};

Books& books()
{
    static Books& instance = *new Books;
    return instance;
}

std::uintptr_t startOf(const Operation& operation)
{
    return reinterpret_cast<std::uintptr_t>(operation.data);
}

bool hasUserBuffer(const Operation& operation)
{
    return operation.data != nullptr && operation.bytes != 0;
}

std::uint64_t checksumOf(const Operation& operation)
{
    return std::hash<std::string_view>()({static_cast<const char*>(operation.data), operation.bytes});
}

void requireNoOverlap(const Books& state, const Operation& operation)
{
    const auto after = state.written.lower_bound(startOf(operation) + operation.bytes);
    if (after == state.written.begin())
    {
        return;
    }
    if (const Operation& other = std::prev(after)->second; startOf(other) + other.bytes > startOf(operation))
    {
        refuse(operation.call, "the buffer overlaps that of {} at {}, which is still receiving",
               other.call.name, detail::describe(other.call.where));
    }
}

Lane laneOf(const Operation& operation)
{
    return {operation.commId, operation.basePeer, operation.tag};
}

/// A message outlives its communicator, and while it travels its lane must show that it has been started.
void eraseIfOver(Books& state, std::map<Lane, Traffic>::iterator lane)
{
    if (lane->second.forgotten && lane->second.unfinished == 0)
    {
        state.lanes.erase(lane);
    }
}

template<class Predicate>
void forgetLanes(const Predicate& gone)
{
    Books& state = books();
    for (auto next = state.lanes.begin(); next != state.lanes.end();)
    {
        if (const auto lane = next++; gone(std::get<0>(lane->first), std::get<2>(lane->first)))
        {
            lane->second.forgotten = true;
            eraseIfOver(state, lane);
        }
    }
}

} // namespace

Ledger copyLedger()
{
    const std::lock_guard lock(books().mutex);
    Ledger ledger{{}, {}, books().collectives};
    for (const auto& [lane, traffic] : books().lanes)
    {
        ledger.sends.emplace(lane, traffic.sends);
        ledger.receives.emplace(lane, traffic.receives);
    }
    return ledger;
}

void countCollective(const Comm& comm)
{
    const std::lock_guard lock(books().mutex);
    ++books().collectives[comm.id];
}

void checkStart(Operation& operation)
{
    Books& state = books();
    const std::lock_guard lock(state.mutex);
    const bool sends = operation.role == Operation::Role::send;
    if (hasUserBuffer(operation))
    {
        requireNoOverlap(state, operation);
        if (sends)
        {
            operation.checksum = checksumOf(operation);
        }
        else
        {
            state.written.emplace(startOf(operation), operation);
        }
    }
    if (operation.role == Operation::Role::collective)
    {
        operation.ordinal = state.collectives[operation.commId];
    }
    else
    {
        Traffic& traffic = state.lanes[laneOf(operation)];
        operation.ordinal = ++(sends ? traffic.sends : traffic.receives);
        ++traffic.unfinished;
    }
}

void checkFinish(const Operation& operation, bool cancelled)
{
    Books& state = books();
    const std::lock_guard lock(state.mutex);
    if (const auto lane = state.lanes.find(laneOf(operation)); lane != state.lanes.end())
    {
        --lane->second.unfinished;
        lane->second.receives -= cancelled && operation.role != Operation::Role::send ? 1 : 0;
        eraseIfOver(state, lane);
    }
    if (operation.role == Operation::Role::send)
    {
        if (hasUserBuffer(operation) && operation.checksum != checksumOf(operation))
        {
            refuse(operation.call, "the buffer of {} was changed while it was in flight",
                   describe(operation));
        }
        return;
    }
    if (hasUserBuffer(operation))
    {
        state.written.erase(startOf(operation));
    }
}

void forget(const Comm& comm)
{
    if (session().settings.check)
    {
        const std::lock_guard lock(books().mutex);
        books().collectives.erase(comm.id);
        forgetLanes([&](std::uint64_t id, int /*tag*/) { return id == comm.id; });
    }
}

void forget(const Comm& comm, int tag)
{
    if (session().settings.check)
    {
        const std::lock_guard lock(books().mutex);
        forgetLanes([&](std::uint64_t id, int laneTag) { return id == comm.id && laneTag == tag; });
    }
}

} // namespace halocline::detail::diagnosis
