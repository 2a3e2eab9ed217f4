#pragma once

// What every transfer passes through, blocking or not. Calls would cost more than these steps do.

#include <Pstream/transport/ByteCount.hpp>
#include <Pstream/transport/transfers.hpp>

namespace halocline::detail
{

[[noreturn]] void refuseTransfer(const Operation& operation, int code);
[[noreturn]] void refuseLocalWait(const Call& call, const Operation& operation);

[[gnu::always_inline]] inline void beginTransfer(Transfer& transfer, const Route& route, Operation::Role role,
                                                 const void* data, std::size_t bytes, Buffer whose)
{
    requireBuffer(route.call, data, bytes);
    transfer.operation = {
        route.call, route.comm, role, route.peer, route.tag, whose == Buffer::users ? data : nullptr, bytes};
    if (monitor::observing()) [[unlikely]]
    {
        monitor::started(transfer.operation);
    }
}

[[gnu::always_inline]] inline void endTransfer(Transfer& transfer, int code = MPI_SUCCESS,
                                               bool cancelled = false)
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

[[gnu::always_inline]] inline void completeTransfer(Transfer& transfer, int code, MPI_Status& status)
{
    if (code == MPI_SUCCESS && transfer.operation.role == Operation::Role::receive && !transfer.listed)
    {
        transfer.received = bytesIn(transfer.operation.call, status);
    }
    endTransfer(transfer, code);
    if (transfer.extra && transfer.extra->conclude) [[unlikely]]
    {
        transfer.extra->conclude(transfer.owned);
    }
}

} // namespace halocline::detail
