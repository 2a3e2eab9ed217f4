#include <Pstream/Migration.hpp>
#include <Pstream/exchange/copies.hpp>
#include <Pstream/exchange/items.hpp>
#include <Pstream/transport/Collective.hpp>

#include <algorithm>
#include <ranges>

namespace halocline
{
namespace
{

using detail::Consignment;

std::vector<Consignment> consignmentsOf(std::span<const Migration::Share> shares,
                                        std::span<const localIndex> order)
{
    std::vector<Consignment> all;
    std::size_t first = 0;
    for (const auto& [rank, count] : shares)
    {
        all.push_back(
            {rank, {order.empty() ? nullptr : order.data(), first, static_cast<std::size_t>(count)}});
        first += count;
    }
    return all;
}

/// Sorts by counting where the ranks lie close together, which they do unless items are few.
Array<localIndex> orderByRank(std::span<const int> ranks, int lowest, int highest)
{
    const auto list = [&](const auto& add)
    {
        for (localIndex item = 0; item < std::ssize(ranks); ++item)
        {
            if (ranks[item] >= 0)
            {
                add(ranks[item] - lowest, item);
            }
        }
    };
    if (highest - lowest <= std::ssize(ranks))
    {
        return RowList<localIndex>::collect(highest - lowest + 1, list).values;
    }
    Array<localIndex> order;
    list([&](int /*row*/, localIndex item) { order.push_back(item); });
    std::ranges::stable_sort(order, {}, [&](localIndex item) { return ranks[item]; });
    return order;
}

/// Moves blocks of bytes between ranks that know each other. Both ends are grouped by rank.
void carryBlocks(const detail::Call& call, const detail::Comm& comm, const std::byte* from,
                 std::span<const Migration::Share> going, std::byte* to,
                 std::span<const Migration::Share> coming, std::size_t itemBytes)
{
    const int tag = reserved(detail::collectiveTag);
    std::vector<detail::Transfer> transfers(coming.size() + going.size());
    auto transfer = transfers.begin();
    std::byte* own = nullptr;
    try
    {
        for (const auto& [rank, count] : coming)
        {
            if (rank == comm.rank)
            {
                own = to;
            }
            else
            {
                startReceive(*transfer, {call, comm, rank, tag}, to, count * itemBytes,
                             detail::Buffer::users);
            }
            to += count * itemBytes;
            ++transfer;
        }
        for (const auto& [rank, count] : going)
        {
            if (rank == comm.rank)
            {
                detail::copyBytes(own, from, count * itemBytes);
            }
            else
            {
                startSend(*transfer++, {call, comm, rank, tag}, from, count * itemBytes,
                          detail::Buffer::users);
            }
            from += count * itemBytes;
        }
        for (std::size_t i = 0; i < transfers.size(); ++i)
        {
            wait(transfers[i], call);
            if (i < coming.size() && coming[i].rank != comm.rank &&
                transfers[i].received != coming[i].count * itemBytes)
            {
                refuse(call, "rank {} sends items of another size than this rank's {} bytes", coming[i].rank,
                       itemBytes);
            }
        }
    }
    catch (...)
    {
        std::ranges::for_each(transfers, detail::abandon);
        throw;
    }
}

void requireItemCount(const detail::Call& call, std::size_t given, std::size_t needed)
{
    if (given != needed)
    {
        refuse(call, "the list has {} entries, but the migration needs {}", given, needed);
    }
}

} // namespace

Migration::Migration(std::span<const int> destinations, Communicator comm, Location where)
    : comm_(comm), nItems_(destinations.size())
{
    const detail::Call call{"Migration", comm, where};
    groupItems(call, destinations);
    const detail::Collective scope(call, {});
    if (!scope.comm.member())
    {
        return;
    }
    std::vector<detail::Parcel> parcels;
    parcels.reserve(going_.size());
    for (const Share& share : going_)
    {
        parcels.push_back({share.rank, std::as_bytes(std::span(&share.count, 1))});
    }
    std::map<int, detail::ByteBuffer> counts;
    deliverByConsensus(call, scope.comm, parcels,
                       [&](int rank, detail::ByteBuffer*& buffer) { buffer = &counts[rank]; });
    for (const auto& [rank, buffer] : counts)
    {
        detail::Decoder({buffer.data(), buffer.size()}, call,
                        rank)(coming_.emplace_back(Share{rank, 0}).count);
        nArrivals_ += coming_.back().count;
    }
}

void Migration::groupItems(const detail::Call& call, std::span<const int> destinations)
{
    if (!std::in_range<localIndex>(nItems_))
    {
        refuse(call, "a rank may send 2^31 - 1 items, and this one has {}", nItems_);
    }
    if (destinations.empty())
    {
        return;
    }
    const detail::Comm& comm = openComm(call);
    const bool grouped = std::ranges::is_sorted(destinations);
    const auto [lowest, highest] =
        grouped ? std::ranges::min_max_result<int>{destinations.front(), destinations.back()}
                : std::ranges::minmax(destinations);
    if (lowest < -1 || highest >= comm.size)
    {
        refuseRank(call, comm, lowest < -1 ? lowest : highest);
    }
    if (highest < 0)
    {
        return;
    }
    if (!comm.member())
    {
        refuse(call, "this rank has items to send, but is no member of {}", detail::describe(comm.handle));
    }
    if (!grouped || lowest < 0)
    {
        order_ = orderByRank(destinations, std::max(lowest, 0), highest);
    }
    const auto rankAt = [&](localIndex i) { return destinations[order_.empty() ? i : order_[i]]; };
    const auto nGoing = static_cast<localIndex>(order_.empty() ? nItems_ : order_.size());
    for (localIndex first = 0; first < nGoing; first += going_.back().count)
    {
        const int rank = rankAt(first);
        const auto rest = std::views::iota(first, nGoing);
        const auto end = std::ranges::upper_bound(rest, rank, {}, rankAt);
        going_.push_back({rank, static_cast<localIndex>(end - rest.begin())});
    }
}

std::vector<int> Migration::senders() const
{
    std::vector<int> ranks;
    ranks.reserve(nArrivals_);
    for (const auto& [rank, count] : coming_)
    {
        ranks.insert(ranks.end(), count, rank);
    }
    return ranks;
}

void Migration::carry(const detail::Call& call, detail::Elements from, detail::Elements to, std::size_t width,
                      Way way) const
{
    requireItemCount(call, from.count, nAtStart(way) * width);
    const detail::Collective scope(call, {.type = from.type, .count = static_cast<std::int64_t>(width)});
    const std::size_t itemBytes = from.width * width;
    Array<std::byte> grouped(order_.size() * itemBytes);
    if (way == Way::out)
    {
        detail::packItems(from.data, {order_.data(), 0, order_.size()}, itemBytes, grouped.data());
        carryBlocks(call, scope.comm, order_.empty() ? from.data : grouped.data(), going_, to.data, coming_,
                    itemBytes);
        return;
    }
    if (going_.empty() || (!order_.empty() && order_.size() < nItems_))
    {
        std::fill_n(to.data, to.bytes(), std::byte{0});
    }
    carryBlocks(call, scope.comm, from.data, coming_, order_.empty() ? to.data : grouped.data(), going_,
                itemBytes);
    detail::unpackItems(grouped.data(), {order_.data(), 0, order_.size()}, itemBytes, to.data);
}

void Migration::carry(const detail::Call& call, const detail::ItemStreaming& items, std::size_t width,
                      Way way) const
{
    if (width != 1)
    {
        refuse(call, "only items of a fixed size can be {} elements wide", width);
    }
    requireItemCount(call, items.sourceSize, nAtStart(way));
    const detail::Collective scope(call, {.type = items.type});
    const std::vector<Consignment> here = consignmentsOf(going_, order_);
    const std::vector<Consignment> there = consignmentsOf(coming_, {});
    carryItems(call, scope.comm, reserved(detail::collectiveTag), way == Way::out ? here : there,
               way == Way::out ? there : here, items);
}

} // namespace halocline
