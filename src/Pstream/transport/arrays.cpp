// Collectives on arrays. MPI counts and offsets are ints, so arrays that might exceed them, and slices
// of which only one rank knows the size, travel as point-to-point messages.

#include <Pstream/transport/Collective.hpp>

#include <algorithm>
#include <optional>

namespace halocline::detail
{
namespace
{

using Bytes = std::span<std::byte>;

/// An array cut into one slice a rank.
class Slices
{
public:
    /// Without a layout each slice has `count` elements.
    Slices(const Call& call, const Comm& comm, const Elements& array, Layout layout, std::size_t count)
        : array_(array), layout_(layout), count_(count)
    {
        const auto ranks = static_cast<std::size_t>(comm.size);
        if (layout.sizes != nullptr)
        {
            check(call, ranks);
        }
        else if (array.count != count * ranks)
        {
            refuse(call, "the array has {} elements, but {} ranks with {} each need {}", array.count, ranks,
                   count, count * ranks);
        }
    }

    Bytes operator[](int rank) const
    {
        const bool equal = layout_.sizes == nullptr;
        const std::size_t offset = equal ? rank * count_ : (*layout_.offsets)[rank];
        const std::size_t count = equal ? count_ : (*layout_.sizes)[rank];
        return {array_.data + offset * array_.width, count * array_.width};
    }

private:
    void check(const Call& call, std::size_t ranks) const
    {
        const Counts& sizes = *layout_.sizes;
        const Counts& offsets = *layout_.offsets;
        if (sizes.size() != ranks || (offsets.size() != ranks && offsets.size() != ranks + 1))
        {
            refuse(call, "there are {} sizes and {} offsets for {} ranks", sizes.size(), offsets.size(),
                   ranks);
        }
        const auto length = static_cast<std::int64_t>(array_.count);
        for (std::size_t rank = 0; rank < ranks; ++rank)
        {
            if (sizes[rank] < 0 || offsets[rank] < 0 || sizes[rank] > length - offsets[rank])
            {
                refuse(call, "the slice of rank {}, {} elements at offset {}, lies outside the array of {}",
                       rank, sizes[rank], offsets[rank], length);
            }
        }
    }

    Elements array_;
    Layout layout_;
    std::size_t count_;
};

Bytes bytesOf(const Elements& array)
{
    return {array.data, array.bytes()};
}

[[noreturn]] void refuseSlice(const Call& call, int rank, std::size_t sent, std::size_t expected)
{
    refuse(call, "rank {} sends {} bytes, but {} are expected from it", rank, sent, expected);
}

void copyOwnSlice(const Call& call, const Comm& comm, Bytes to, Bytes from)
{
    if (to.size() != from.size())
    {
        refuseSlice(call, comm.rank, from.size(), to.size());
    }
    if (to.data() != from.data() && !to.empty())
    {
        std::memmove(to.data(), from.data(), to.size());
    }
}

/// Messages that travel together, each of a size that its receiver knows.
class Batch
{
public:
    Batch(const Call& call, const Comm& comm) : call_(call), comm_(comm) {}
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    ~Batch() { std::ranges::for_each(transfers_, abandon); }

    void send(int to, Bytes bytes)
    {
        startSend(transfers_.emplace_back(), route(to), bytes.data(), bytes.size(), Buffer::users);
    }

    void receive(int from, Bytes bytes)
    {
        startReceive(transfers_.emplace_back(), route(from), bytes.data(), bytes.size(), Buffer::users);
    }

    void finish()
    {
        for (Transfer& transfer : transfers_)
        {
            wait(transfer, call_);
            const Operation& operation = transfer.operation;
            if (operation.role == Operation::Role::receive && transfer.received != operation.bytes)
            {
                refuseSlice(call_, operation.peer, transfer.received, operation.bytes);
            }
        }
    }

private:
    [[nodiscard]] Route route(int peer) const { return {call_, comm_, peer, reserved(collectiveTag)}; }

    const Call& call_;
    const Comm& comm_;
    std::vector<Transfer> transfers_;
};

Signature arraySignature(const Call& call, const Elements& share, const Elements& other, Layout layout)
{
    if (share.type != other.type)
    {
        refuse(call, "one array holds {} and the other {}", nameOfType(share.type), nameOfType(other.type));
    }
    const std::int64_t count = layout.sizes == nullptr ? static_cast<std::int64_t>(share.count) : -1;
    return {.type = share.type, .count = count, .bytes = share.bytes()};
}

/// Every rank comes to the same answer.
bool fitsOneCall(const Comm& comm, const Elements& share, Layout layout)
{
    return layout.sizes == nullptr && share.bytes() * comm.size <= session().settings.chunkBytes;
}

bool overlap(Bytes a, Bytes b)
{
    return std::less()(a.data(), b.data() + b.size()) && std::less()(b.data(), a.data() + a.size());
}

/// All ranks know the sizes, so the sizes alone decide which way the slices go. Offsets may differ.
void allGatherUnequal(const Call& call, const Comm& comm, const Slices& slices, std::byte* array)
{
    std::size_t total = 0;
    bool packed = true;
    std::vector<int> sizes(comm.size);
    std::vector<int> offsets(comm.size);
    for (int rank = 0; rank < comm.size; ++rank)
    {
        packed = packed && (slices[rank].empty() || slices[rank].data() == array + total);
        sizes[rank] = static_cast<int>(slices[rank].size());
        offsets[rank] = static_cast<int>(total);
        total += slices[rank].size();
    }
    if (total == 0 || total > session().settings.chunkBytes)
    {
        for (int rank = 0; rank < comm.size; ++rank)
        {
            broadcastBytes(call, comm, slices[rank].data(), slices[rank].size(), rank);
        }
        return;
    }
    ByteBuffer staging;
    if (!packed)
    {
        staging.resize(total);
        array = staging.data();
        copyBytes(array + offsets[comm.rank], slices[comm.rank].data(), sizes[comm.rank]);
    }
    collective(call, comm, MPI_Allgatherv, MPI_Iallgatherv, MPI_IN_PLACE, 0, MPI_BYTE, array, sizes.data(),
               offsets.data(), MPI_BYTE, comm.mpi);
    for (int rank = 0; rank < comm.size && !packed; ++rank)
    {
        copyBytes(slices[rank].data(), array + offsets[rank], sizes[rank]);
    }
}

} // namespace

void broadcastBytes(const Call& call, const Comm& comm, void* data, std::size_t bytes, int root)
{
    const std::size_t chunk = session().settings.chunkBytes;
    for (std::size_t done = 0; done < bytes; done += chunk)
    {
        collective(call, comm, MPI_Bcast, MPI_Ibcast, static_cast<std::byte*>(data) + done,
                   static_cast<int>(std::min(chunk, bytes - done)), MPI_BYTE, root, comm.mpi);
    }
}

void broadcast(const Call& call, Elements values, int root)
{
    const Collective scope(call, {.type = values.type,
                                  .count = static_cast<std::int64_t>(values.count),
                                  .root = root,
                                  .bytes = values.bytes()});
    if (scope.comm.member())
    {
        requireRank(call, scope.comm, root);
    }
    if (!scope.alone())
    {
        broadcastBytes(call, scope.comm, values.data, values.bytes(), root);
    }
}

void gather(const Call& call, Elements send, Elements receive, Layout layout)
{
    const Collective scope(call, arraySignature(call, send, receive, layout));
    const Comm& comm = scope.comm;
    const bool native = fitsOneCall(comm, send, layout);
    Batch batch(call, comm);
    if (comm.rank == 0)
    {
        const Slices slices(call, comm, receive, layout, send.count);
        copyOwnSlice(call, comm, slices[0], bytesOf(send));
        for (int rank = 1; rank < comm.size && !native; ++rank)
        {
            batch.receive(rank, slices[rank]);
        }
    }
    else if (comm.member() && !native)
    {
        batch.send(0, bytesOf(send));
    }
    batch.finish();
    if (native && !scope.alone() && send.count != 0)
    {
        const auto bytes = static_cast<int>(send.bytes());
        collective(call, comm, MPI_Gather, MPI_Igather, comm.rank == 0 ? MPI_IN_PLACE : send.data, bytes,
                   MPI_BYTE, receive.data, bytes, MPI_BYTE, 0, comm.mpi);
    }
}

void scatter(const Call& call, Elements send, Layout layout, Elements receive)
{
    const Collective scope(call, arraySignature(call, receive, send, layout));
    const Comm& comm = scope.comm;
    if (!comm.member())
    {
        return;
    }
    const std::optional<Slices> slices =
        comm.rank == 0 ? std::make_optional<Slices>(call, comm, send, layout, receive.count) : std::nullopt;
    if (!fitsOneCall(comm, receive, layout))
    {
        Batch batch(call, comm);
        for (int rank = 1; slices && rank < comm.size; ++rank)
        {
            batch.send(rank, (*slices)[rank]);
        }
        if (!slices)
        {
            batch.receive(0, bytesOf(receive));
        }
        batch.finish();
    }
    else if (!scope.alone() && receive.count != 0)
    {
        const auto bytes = static_cast<int>(receive.bytes());
        collective(call, comm, MPI_Scatter, MPI_Iscatter, send.data, bytes, MPI_BYTE,
                   slices ? MPI_IN_PLACE : receive.data, bytes, MPI_BYTE, 0, comm.mpi);
    }
    // Last, since the destination may overlap the slices of others.
    if (slices)
    {
        copyOwnSlice(call, comm, bytesOf(receive), (*slices)[0]);
    }
}

void allGather(const Call& call, Elements send, Elements receive, Layout layout)
{
    const Comm& comm = openComm(call);
    const bool inPlace = send.data == receive.data && send.count == receive.count;
    if (inPlace && comm.member())
    {
        send.count /= comm.size;
    }
    Signature signature = arraySignature(call, send, receive, layout);
    signature.sizes = layout.sizes;
    const Collective scope(call, signature);
    if (!comm.member())
    {
        return;
    }
    const Slices slices(call, comm, receive, layout, send.count);
    // Other ranks read a source that has not just been written much faster, so MPI gets it where it can.
    const bool direct =
        !scope.alone() && fitsOneCall(comm, send, layout) && !overlap(bytesOf(send), bytesOf(receive));
    if (!inPlace && !direct)
    {
        copyOwnSlice(call, comm, slices[comm.rank], bytesOf(send));
    }
    if (scope.alone())
    {
        return;
    }
    if (!fitsOneCall(comm, send, layout))
    {
        allGatherUnequal(call, comm, slices, receive.data);
    }
    else if (send.count != 0)
    {
        const auto bytes = static_cast<int>(send.bytes());
        collective(call, comm, MPI_Allgather, MPI_Iallgather, direct ? send.data : MPI_IN_PLACE, bytes,
                   MPI_BYTE, receive.data, bytes, MPI_BYTE, comm.mpi);
    }
}

void allToAll(const Call& call, Elements send, Layout sendLayout, Elements receive, Layout receiveLayout)
{
    const Collective scope(call, arraySignature(call, send, receive, sendLayout));
    const Comm& comm = scope.comm;
    if (!comm.member())
    {
        return;
    }
    ByteBuffer copy;
    if (overlap(bytesOf(send), bytesOf(receive)))
    {
        copy.append(send.data, send.bytes());
        send.data = copy.data();
    }
    Elements share = send;
    share.count /= comm.size;
    const Slices from(call, comm, send, sendLayout, share.count);
    const Slices to(call, comm, receive, receiveLayout, share.count);
    if (fitsOneCall(comm, share, sendLayout) && !scope.alone() && share.count != 0)
    {
        const auto bytes = static_cast<int>(share.bytes());
        collective(call, comm, MPI_Alltoall, MPI_Ialltoall, send.data, bytes, MPI_BYTE, receive.data, bytes,
                   MPI_BYTE, comm.mpi);
        return;
    }
    copyOwnSlice(call, comm, to[comm.rank], from[comm.rank]);
    Batch batch(call, comm);
    for (int step = 1; step < comm.size; ++step)
    {
        // Each rank starts at another, so that none is flooded.
        const int before = (comm.rank + comm.size - step) % comm.size;
        const int after = (comm.rank + step) % comm.size;
        batch.receive(before, to[before]);
        batch.send(after, from[after]);
    }
    batch.finish();
}

} // namespace halocline::detail
