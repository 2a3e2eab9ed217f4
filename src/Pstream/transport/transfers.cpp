#include <Pstream/transport/ByteCount.hpp>
#include <Pstream/transport/transfers.hpp>

namespace halocline::detail
{
namespace
{

using Role = Operation::Role;

[[noreturn]] void refuseTruncated(const Operation& operation)
{
    refuse(operation.call, "{} is longer than the {} bytes given for it, and was truncated",
           monitor::describe(operation), operation.bytes);
}

[[noreturn]] void refuseTransfer(const Operation& operation, int code)
{
    int kind = 0;
    mpi(operation.call, MPI_Error_class, code, &kind);
    if (kind == MPI_ERR_TRUNCATE && operation.role == Role::receive)
    {
        refuseTruncated(operation);
    }
    refuseMpi(operation.call, code);
}

[[noreturn]] void refuseLocalWait(const Call& call, const Operation& operation)
{
    refuse(call, "deadlock: the only rank waits for {}, which it has not sent", monitor::describe(operation));
}

[[gnu::always_inline]] inline void begin(Transfer& transfer, const Route& route, Role role, const void* data,
                                         std::size_t bytes, Buffer whose)
{
    requireBuffer(route.call, data, bytes);
    transfer.operation = {
        route.call, route.comm, role, route.peer, route.tag, whose == Buffer::users ? data : nullptr, bytes};
    if (monitor::observing()) [[unlikely]]
    {
        monitor::started(transfer.operation);
    }
    if (role == Role::send)
    {
        monitor::sent(transfer.operation);
    }
}

void end(Transfer& transfer, int code = MPI_SUCCESS, bool cancelled = false)
{
    transfer.live = false;
    if (monitor::observing()) [[unlikely]]
    {
        monitor::finished(transfer.operation, cancelled);
    }
    if (code != MPI_SUCCESS) [[unlikely]]
    {
        refuseTransfer(transfer.operation, code);
    }
}

void complete(Transfer& transfer, int code, MPI_Status& status)
{
    if (code == MPI_SUCCESS && transfer.operation.role == Role::receive && !transfer.listed)
    {
        transfer.received = bytesIn(transfer.operation.call, status);
    }
    end(transfer, code);
    if (transfer.extra && transfer.extra->conclude)
    {
        transfer.extra->conclude(transfer.owned);
    }
}

bool testLocal(Transfer& transfer)
{
    const LocalReceive& local = *transfer.extra->local;
    if (local.arrived)
    {
        transfer.received = local.size;
        end(transfer);
        if (local.size > local.capacity)
        {
            refuseTruncated(transfer.operation);
        }
    }
    return local.arrived;
}

bool testExtras(Transfer::Extra& extra, const Call& call)
{
    if (extra.comparison && !monitor::agreed(*extra.comparison))
    {
        return false;
    }
    int done = 1;
    if (!extra.parts.empty())
    {
        mpi(call, MPI_Testall, static_cast<int>(extra.parts.size()), extra.parts.data(), &done,
            MPI_STATUSES_IGNORE);
    }
    return done != 0;
}

bool isLocal(const Transfer& transfer)
{
    return transfer.extra && transfer.extra->local;
}

void requireRunning(const Call& call)
{
    if (!session().running) [[unlikely]]
    {
        refuse(call, "Pstream has been shut down");
    }
}

int sourceOf(const Route& route)
{
    return route.peer < 0 ? MPI_ANY_SOURCE : route.peer;
}

int receiveMatched(const Route& route, MPI_Message& message, MPI_Status& status, ByteBuffer& buffer)
{
    const Call& call = route.call;
    buffer.clear();
    buffer.resize(bytesIn(call, status));
    Transfer transfer;
    begin(transfer, {call, route.comm, status.MPI_SOURCE, route.tag}, Role::receive, buffer.data(),
          buffer.size(), Buffer::ours);
    const ByteCount size(call, buffer.size());
    mpi(call, MPI_Imrecv, buffer.data(), size.count, size.type, &message, &transfer.request);
    transfer.live = true;
    wait(transfer, call);
    return status.MPI_SOURCE;
}

} // namespace

void progressMpi(const Call& call)
{
    int found = 0;
    mpi(call, MPI_Iprobe, MPI_ANY_SOURCE, unusedTag, session().control, &found, MPI_STATUS_IGNORE);
}

Route userRoute(const Call& call, int peer, int tag, bool anySourceAllowed)
{
    const Comm& comm = openComm(call);
    if (!comm.member()) [[unlikely]]
    {
        refuse(call, "this rank is no member of {}", describe(comm.handle));
    }
    if (!anySourceAllowed || peer != UPstream::anySource)
    {
        requireRank(call, comm, peer);
    }
    if (tag < 0 || tag >= session().firstReservedTag) [[unlikely]]
    {
        refuse(call, "tag {} is out of range: tags run from 0 to {}", tag, session().firstReservedTag - 1);
    }
    return {call, comm, peer, tag};
}

void startSend(Transfer& transfer, const Route& route, const void* data, std::size_t bytes, Buffer whose,
               SendMode mode)
{
    begin(transfer, route, Role::send, data, bytes, whose);
    if (route.comm.mpi == MPI_COMM_NULL) [[unlikely]]
    {
        sendLocally(route, data, bytes);
        end(transfer);
        return;
    }
    const ByteCount size(route.call, bytes);
    const bool synchronous =
        mode == SendMode::synchronous ||
        (mode == SendMode::standard && session().settings.check && route.tag < reserved(0));
    mpi(route.call, synchronous ? MPI_Issend : MPI_Isend, data, size.count, size.type, route.peer, route.tag,
        route.comm.mpi, &transfer.request);
    transfer.live = true;
}

void startReceive(Transfer& transfer, const Route& route, void* data, std::size_t bytes, Buffer whose)
{
    begin(transfer, route, Role::receive, data, bytes, whose);
    if (route.comm.mpi == MPI_COMM_NULL) [[unlikely]]
    {
        transfer.extras().local = receiveLocally(route, data, bytes);
    }
    else
    {
        const ByteCount size(route.call, bytes);
        mpi(route.call, MPI_Irecv, data, size.count, size.type, route.peer, route.tag, route.comm.mpi,
            &transfer.request);
    }
    transfer.live = true;
}

bool test(Transfer& transfer, const Call& call)
{
    if (!transfer.live)
    {
        return true;
    }
    if (isLocal(transfer))
    {
        return testLocal(transfer);
    }
    requireRunning(call);
    if (transfer.extra && !testExtras(*transfer.extra, call))
    {
        return false;
    }
    int done = 0;
    MPI_Status status;
    const int code = tryMpi(MPI_Test, &transfer.request, &done, &status);
    if (done != 0 || code != MPI_SUCCESS)
    {
        complete(transfer, code, status);
    }
    return !transfer.live;
}

void wait(Transfer& transfer, const Call& call)
{
    if (!transfer.live)
    {
        return;
    }
    monitor::Waiting waiting(call, transfer.operation);
    if (!session().polling && !transfer.extra) [[likely]]
    {
        requireRunning(call);
        // MPI_Wait would set up a condition variable, which costs more than it saves.
        MPI_Status status;
        int code = MPI_SUCCESS;
        for (int done = 0; done == 0 && code == MPI_SUCCESS;)
        {
            code = MPI_Test(&transfer.request, &done, &status);
        }
        complete(transfer, code, status);
        return;
    }
    while (!test(transfer, call))
    {
        if (isLocal(transfer))
        {
            refuseLocalWait(call, transfer.operation);
        }
        waiting.idle();
    }
}

void cancel(Transfer& transfer, const Call& call)
{
    if (!transfer.live || transfer.operation.role != Role::receive)
    {
        wait(transfer, call);
        return;
    }
    int cancelled = 0;
    if (isLocal(transfer))
    {
        cancelled = transfer.extra->local->arrived ? 0 : 1;
        transfer.received = std::min(transfer.extra->local->size, transfer.operation.bytes);
        transfer.extra->local.reset();
    }
    else
    {
        requireRunning(call);
        MPI_Status status;
        mpi(call, MPI_Cancel, &transfer.request);
        // MPI promises that this wait is local. A message that was too long no longer matters.
        if (tryMpi(MPI_Wait, &transfer.request, &status) == MPI_SUCCESS)
        {
            mpi(call, MPI_Test_cancelled, &status, &cancelled);
            transfer.received = cancelled != 0 ? 0 : bytesIn(call, status);
        }
    }
    end(transfer, MPI_SUCCESS, cancelled != 0);
}

void abandon(Transfer& transfer) noexcept
{
    try
    {
        if (!transfer.live || (!session().running && !isLocal(transfer)))
        {
            transfer.live = false;
        }
        else if (transfer.operation.role == Role::receive)
        {
            cancel(transfer, transfer.operation.call);
        }
        else
        {
            detach(std::move(transfer));
        }
    }
    catch (const std::exception& error)
    {
        UPstream::fail(error.what());
    }
}

void send(const Route& route, const void* data, std::size_t bytes)
{
    Transfer transfer;
    if (session().polling || route.comm.mpi == MPI_COMM_NULL) [[unlikely]]
    {
        startSend(transfer, route, data, bytes, Buffer::users);
        wait(transfer, route.call);
        return;
    }
    begin(transfer, route, Role::send, data, bytes, Buffer::users);
    const ByteCount size(route.call, bytes);
    const monitor::Waiting waiting(route.call, transfer.operation);
    end(transfer, MPI_Send(data, size.count, size.type, route.peer, route.tag, route.comm.mpi));
}

std::size_t receive(const Route& route, void* data, std::size_t bytes)
{
    Transfer transfer;
    if (session().polling || route.comm.mpi == MPI_COMM_NULL) [[unlikely]]
    {
        startReceive(transfer, route, data, bytes, Buffer::users);
        wait(transfer, route.call);
        return transfer.received;
    }
    begin(transfer, route, Role::receive, data, bytes, Buffer::users);
    const ByteCount size(route.call, bytes);
    const monitor::Waiting waiting(route.call, transfer.operation);
    MPI_Status status;
    complete(transfer, MPI_Recv(data, size.count, size.type, route.peer, route.tag, route.comm.mpi, &status),
             status);
    return transfer.received;
}

std::pair<int, std::int64_t> probe(const Route& route, bool wait)
{
    const Call& call = route.call;
    const Operation operation(call, route.comm, Role::probe, route.peer, route.tag);
    if (route.comm.mpi == MPI_COMM_NULL)
    {
        const std::int64_t bytes = probeLocally(route);
        if (bytes < 0 && wait)
        {
            refuseLocalWait(call, operation);
        }
        return {bytes < 0 ? -1 : 0, std::max<std::int64_t>(bytes, 0)};
    }
    monitor::Waiting waiting(call, operation);
    for (;; waiting.idle())
    {
        int found = 0;
        MPI_Status status;
        mpi(call, MPI_Iprobe, sourceOf(route), route.tag, route.comm.mpi, &found, &status);
        if (found != 0)
        {
            return {status.MPI_SOURCE, bytesIn(call, status)};
        }
        if (!wait)
        {
            return {-1, 0};
        }
    }
}

int receiveWhole(const Route& route, ByteBuffer& buffer)
{
    const Call& call = route.call;
    if (route.comm.mpi == MPI_COMM_NULL)
    {
        buffer.resize(probe(route, true).second);
        receive({call, route.comm, 0, route.tag}, buffer.data(), buffer.size());
        return 0;
    }
    // A matched probe, so that no other thread can take the message between the probe and the receive.
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    {
        const Operation operation(call, route.comm, Role::probe, route.peer, route.tag);
        monitor::Waiting waiting(call, operation);
        int found = 0;
        if (!session().polling)
        {
            mpi(call, MPI_Mprobe, sourceOf(route), route.tag, route.comm.mpi, &message, &status);
        }
        while (session().polling && found == 0)
        {
            mpi(call, MPI_Improbe, sourceOf(route), route.tag, route.comm.mpi, &found, &message, &status);
            if (found == 0)
            {
                waiting.idle();
            }
        }
    }
    return receiveMatched(route, message, status, buffer);
}

void discardUnreceived(const Call& call, const Comm& comm)
{
    // What waits on a borrowed communicator may be the host's.
    while (comm.mpi != MPI_COMM_NULL && !comm.borrowed())
    {
        int found = 0;
        MPI_Message message = MPI_MESSAGE_NULL;
        MPI_Status status;
        mpi(call, MPI_Improbe, MPI_ANY_SOURCE, MPI_ANY_TAG, comm.mpi, &found, &message, &status);
        if (found == 0)
        {
            return;
        }
        ByteBuffer buffer;
        receiveMatched({call, comm, status.MPI_SOURCE, status.MPI_TAG}, message, status, buffer);
        monitor::unreceived(comm, status.MPI_SOURCE, status.MPI_TAG, buffer.size());
    }
}

} // namespace halocline::detail
