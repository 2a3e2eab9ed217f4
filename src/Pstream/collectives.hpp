#pragma once

#include <Pstream/detail/rows.hpp>
#include <Pstream/reduce.hpp>

namespace halocline
{

/// Collectives on any streamable type. All are collective over `comm`, and change nothing on a
/// non-member. They are matched by their order on the communicator, so the tag has no effect.
class Pstream : public UPstream
{
public:
    /// Containers take the root's size; a span must have it already.
    template<class T>
    static void broadcast(T&& value, Communicator comm = worldComm, int root = masterNo(),
                          Location where = Location::current())
    {
        static_assert(!std::is_const_v<std::remove_reference_t<T>> || detail::View<std::remove_cvref_t<T>>);
        detail::broadcastValue({"broadcast", comm, where}, value, root);
    }

    /// Collective. The same with a tag, which has no effect.
    template<class T>
    static void broadcast(T&& value, int /*tag*/, Communicator comm, Location where = Location::current())
    {
        broadcast(value, comm, masterNo(), where);
    }

    /// Reduces to the master. Other ranks may be left with partial results.
    template<class T, class Op>
    static void gather(T&& value, const Op& op, int /*tag*/ = msgType(), Communicator comm = worldComm,
                       Location where = Location::current())
    {
        detail::withOperands<Op>(value, [&](auto operands)
                                 { detail::reduceToMaster({"gather", comm, where}, operands, op); });
    }

    /// Broadcasts from the master.
    template<class T>
    static void scatter(T&& value, int /*tag*/ = msgType(), Communicator comm = worldComm,
                        Location where = Location::current())
    {
        broadcast(value, comm, masterNo(), where);
    }

    /// Each rank fills its own slot; this completes the master's list.
    template<class List>
    static void gatherList(List& slots, int /*tag*/ = msgType(), Communicator comm = worldComm,
                           Location where = Location::current())
    {
        streamSlots({"gatherList", comm, where}, slots, detail::gatherStreamed);
    }

    /// Completes every rank's list from the master's.
    template<class List>
    static void scatterList(List& slots, int /*tag*/ = msgType(), Communicator comm = worldComm,
                            Location where = Location::current())
    {
        const detail::Call call{"scatterList", comm, where};
        detail::requireSlotPerRank(call, slots.size());
        detail::broadcastValue(call, slots, masterNo());
    }

    /// Each rank fills its own slot; this completes every list.
    template<class List>
    static void allGatherList(List& slots, int /*tag*/ = msgType(), Communicator comm = worldComm,
                              Location where = Location::current())
    {
        const detail::Call call{"allGatherList", comm, where};
        if constexpr (detail::Block<List>)
        {
            detail::requireSlotPerRank(call, slots.size());
            if (const int rank = detail::rankIn(call); rank >= 0)
            {
                detail::allGather(call, detail::input(std::span(&slots[rank], 1)), detail::output(slots), {});
            }
        }
        else
        {
            streamSlots(call, slots, detail::allGatherStreamed);
        }
    }

    /// Every rank's value on the master; an empty list elsewhere.
    template<class T>
    [[nodiscard]] static std::vector<T> listGatherValues(const T& value, Communicator comm = worldComm,
                                                         Location where = Location::current())
    {
        const detail::Call call{"listGatherValues", comm, where};
        std::vector<T> all(detail::rankIn(call) == masterNo() ? detail::sizeOf(call) : 0, value);
        detail::stream<T>(
            call, [mine = &value](int) -> const T& { return *mine; },
            [&](int i) -> decltype(auto) { return all[i]; }, detail::gatherStreamed);
        return all;
    }

    /// This rank's slot of the master's list.
    template<class List, class T = typename List::value_type>
    [[nodiscard]] static T listScatterValues(const List& slots, Communicator comm = worldComm,
                                             Location where = Location::current())
    {
        const detail::Call call{"listScatterValues", comm, where};
        T mine{};
        if (detail::rankIn(call) == masterNo())
        {
            detail::requireSlotPerRank(call, slots.size());
            mine = slots[0];
        }
        detail::stream<T>(
            call, [&](int i) -> decltype(auto) { return slots[i]; }, [&](int) -> T& { return mine; },
            detail::scatterStreamed);
        return mine;
    }

    /// As reduce, with an operator that works in place, such as plusEqOp.
    template<class T, class Op>
    static void combineReduce(T& value, const Op& op, int /*tag*/ = msgType(), Communicator comm = worldComm,
                              Location where = Location::current())
    {
        detail::withOperands<Op>(value, [&](auto operands)
                                 { detail::allReduce({"combineReduce", comm, where}, operands, op); });
    }

    /// Combines lists of equal length element by element.
    template<class List, class Op>
    static void listCombineReduce(List&& list, const Op& op, int /*tag*/ = msgType(),
                                  Communicator comm = worldComm, Location where = Location::current())
    {
        detail::withElements(list, [&](auto elements)
                             { detail::allReduce({"listCombineReduce", comm, where}, elements, op); });
    }

    /// Collective. The same, with the result on the master alone.
    template<class List, class Op>
    static void listCombineGather(List&& list, const Op& op, int /*tag*/ = msgType(),
                                  Communicator comm = worldComm, Location where = Location::current())
    {
        detail::withElements(list, [&](auto elements)
                             { detail::reduceToMaster({"listCombineGather", comm, where}, elements, op); });
    }

    /// Gives every rank every key, with the values of a shared key combined in rank order.
    template<class Map, class Op>
    static void mapCombineReduce(Map& map, const Op& op, int /*tag*/ = msgType(),
                                 Communicator comm = worldComm, Location where = Location::current())
    {
        const detail::Call call{"mapCombineReduce", comm, where};
        mergeOnMaster(call, map, op);
        detail::broadcastValue(call, map, masterNo());
    }

    /// Collective. The same, with the result on the master alone.
    template<class Map, class Op>
    static void mapCombineGather(Map& map, const Op& op, int /*tag*/ = msgType(),
                                 Communicator comm = worldComm, Location where = Location::current())
    {
        mergeOnMaster({"mapCombineGather", comm, where}, map, op);
    }

    /// Collective. Broadcasts several values from the master in one message.
    template<class... T>
    static void broadcasts(const detail::CommAndPlace& comm, T&... values)
    {
        const detail::Call call{"broadcasts", comm.comm, comm.where};
        const auto write = [&](int, detail::ByteBuffer& buffer)
        { (detail::Encoder(buffer).item(values), ...); };
        const auto read = [&](int rank, std::span<const std::byte> bytes)
        {
            detail::Decoder decoder(bytes, call, rank);
            (decoder.item(values), ...);
        };
        detail::broadcastStreamed(call, {detail::typeCode<std::tuple<T...>>(), write, read}, masterNo());
    }

    /// Collective. Every rank's value, on every rank.
    template<class T>
    [[nodiscard]] static std::vector<T> allGatherValues(const T& value, Communicator comm = worldComm,
                                                        Location where = Location::current())
    {
        std::vector<T> all(nProcs(comm, where), value);
        allGatherList(all, comm, where);
        return all;
    }

    /// Collective. Every rank's list as one row on the master, whatever its length; no rows elsewhere.
    template<detail::ItemList List>
    [[nodiscard]] static RowList<detail::ItemOf<List>>
    gatherRows(const List& list, Communicator comm = worldComm, Location where = Location::current())
    {
        return detail::gatherRows({"gatherRows", comm, where}, list, false);
    }

    /// Collective. The same, on every rank.
    template<detail::ItemList List>
    [[nodiscard]] static RowList<detail::ItemOf<List>>
    allGatherRows(const List& list, Communicator comm = worldComm, Location where = Location::current())
    {
        return detail::gatherRows({"allGatherRows", comm, where}, list, true);
    }

    /// Collective. This rank's row of the master's rows.
    template<class T>
    [[nodiscard]] static std::vector<T> scatterRows(const RowList<T>& rows, Communicator comm = worldComm,
                                                    Location where = Location::current())
    {
        const detail::Call call{"scatterRows", comm, where};
        if (detail::rankIn(call) == masterNo())
        {
            detail::requireSlotPerRank(call, rows.size());
        }
        return detail::scatterRows<T>(call, [&](int rank) { return rows[rank]; });
    }

    /// Sends `send[i]` to rank i, and leaves rank i's in `receive[i]`. An empty container costs no message.
    template<class T>
    static void exchange(const std::vector<T>& send, std::vector<T>& receive, int /*tag*/ = msgType(),
                         Communicator comm = worldComm, Location where = Location::current())
    {
        const detail::Call call{"exchange", comm, where};
        detail::requireSlotPerRank(call, send.size());
        if (detail::rankIn(call) < 0)
        {
            return;
        }
        std::vector<int> targets;
        for (std::size_t i = 0; i < send.size(); ++i)
        {
            if constexpr (detail::Iterable<T>)
            {
                if (send[i].begin() == send[i].end())
                {
                    continue;
                }
            }
            targets.push_back(static_cast<int>(i));
        }
        std::vector<T> arrived(send.size());
        streamParts<T>(
            call, targets, [&](int i) -> decltype(auto) { return send[i]; },
            [&](int i) -> decltype(auto) { return arrived[i]; });
        receive = std::move(arrived);
    }

    /// Sets `sizes[i]` to the size of the container that rank i holds for this one.
    template<class T, std::integral Size>
    static void exchangeSizes(const std::vector<T>& send, std::vector<Size>& sizes,
                              Communicator comm = worldComm, Location where = Location::current())
    {
        const detail::Call call{"exchangeSizes", comm, where};
        detail::requireSlotPerRank(call, send.size());
        if (detail::rankIn(call) < 0)
        {
            return;
        }
        sizes.clear();
        for (const T& part : send)
        {
            if (!std::in_range<Size>(part.size()))
            {
                detail::refuseCount(call, static_cast<std::int64_t>(part.size()));
            }
            sizes.push_back(static_cast<Size>(part.size()));
        }
        detail::allToAll(call, detail::input(sizes), {}, detail::output(sizes), {});
    }

    /// Sends each value to the rank that is its key; `receive` is keyed by sender. The cost grows
    /// with neighbours, not ranks (NBX: Hoefler, Siebert and Lumsdaine, PPoPP 2010).
    template<detail::Keyed Map>
    static void exchangeConsensus(const Map& send, Map& receive, int /*tag*/ = msgType(),
                                  Communicator comm = worldComm, Location where = Location::current())
    {
        using T = typename Map::mapped_type;
        const detail::Call call{"exchangeConsensus", comm, where};
        if (detail::rankIn(call) < 0)
        {
            return;
        }
        std::vector<int> targets;
        targets.reserve(send.size());
        for (const auto& entry : send)
        {
            targets.push_back(entry.first);
        }
        Map arrived;
        streamParts<T>(
            call, targets, [&](int i) -> const T& { return send.at(i); },
            [&](int i) -> T& { return arrived[i]; });
        receive = std::move(arrived);
    }

    /// Collective. As above, without a tag.
    template<class T, class Op>
    static void gather(T&& value, const Op& op, Communicator comm, Location where = Location::current())
    {
        gather(value, op, msgType(), comm, where);
    }

    /// Collective. As above, without a tag.
    template<class T, class Op>
    static void combineReduce(T&& value, const Op& op, Communicator comm,
                              Location where = Location::current())
    {
        combineReduce(value, op, msgType(), comm, where);
    }

    /// Collective. As above, without a tag.
    template<class T, class Op>
    static void listCombineReduce(T&& value, const Op& op, Communicator comm,
                                  Location where = Location::current())
    {
        listCombineReduce(value, op, msgType(), comm, where);
    }

    /// Collective. As above, without a tag.
    template<class T, class Op>
    static void listCombineGather(T&& value, const Op& op, Communicator comm,
                                  Location where = Location::current())
    {
        listCombineGather(value, op, msgType(), comm, where);
    }

    /// Collective. As above, without a tag.
    template<class T, class Op>
    static void mapCombineReduce(T&& value, const Op& op, Communicator comm,
                                 Location where = Location::current())
    {
        mapCombineReduce(value, op, msgType(), comm, where);
    }

    /// Collective. As above, without a tag.
    template<class T, class Op>
    static void mapCombineGather(T&& value, const Op& op, Communicator comm,
                                 Location where = Location::current())
    {
        mapCombineGather(value, op, msgType(), comm, where);
    }

    /// Collective. As above, without a tag.
    template<class T>
    static void scatter(T&& value, Communicator comm, Location where = Location::current())
    {
        scatter(value, msgType(), comm, where);
    }

    /// Collective. As above, without a tag.
    template<class T>
    static void gatherList(T&& value, Communicator comm, Location where = Location::current())
    {
        gatherList(value, msgType(), comm, where);
    }

    /// Collective. As above, without a tag.
    template<class T>
    static void scatterList(T&& value, Communicator comm, Location where = Location::current())
    {
        scatterList(value, msgType(), comm, where);
    }

    /// Collective. As above, without a tag.
    template<class T>
    static void allGatherList(T&& value, Communicator comm, Location where = Location::current())
    {
        allGatherList(value, msgType(), comm, where);
    }

    /// Collective. As above, without a tag.
    template<class Parts>
    static void exchange(const Parts& send, Parts& receive, Communicator comm,
                         Location where = Location::current())
    {
        exchange(send, receive, msgType(), comm, where);
    }

    /// Collective. As above, without a tag.
    template<class Parts>
    static void exchangeConsensus(const Parts& send, Parts& receive, Communicator comm,
                                  Location where = Location::current())
    {
        exchangeConsensus(send, receive, msgType(), comm, where);
    }

    /// Collective. Another name for gather.
    template<class T, class Op>
    static void combineGather(T&& value, const Op& op, int tag = msgType(), Communicator comm = worldComm,
                              Location where = Location::current())
    {
        gather(value, op, tag, comm, where);
    }

    /// Collective. As above, without a tag.
    template<class T, class Op>
    static void combineGather(T&& value, const Op& op, Communicator comm,
                              Location where = Location::current())
    {
        combineGather(value, op, msgType(), comm, where);
    }

    /// Collective. Another name for combineReduce.
    template<class T, class Op>
    static void combineAllGather(T&& value, const Op& op, int tag = msgType(), Communicator comm = worldComm,
                                 Location where = Location::current())
    {
        combineReduce(value, op, tag, comm, where);
    }

    /// Collective. As above, without a tag.
    template<class T, class Op>
    static void combineAllGather(T&& value, const Op& op, Communicator comm,
                                 Location where = Location::current())
    {
        combineAllGather(value, op, msgType(), comm, where);
    }

    /// Collective. Another name for listCombineReduce.
    template<class T, class Op>
    static void listCombineAllGather(T&& value, const Op& op, int tag = msgType(),
                                     Communicator comm = worldComm, Location where = Location::current())
    {
        listCombineReduce(value, op, tag, comm, where);
    }

    /// Collective. As above, without a tag.
    template<class T, class Op>
    static void listCombineAllGather(T&& value, const Op& op, Communicator comm,
                                     Location where = Location::current())
    {
        listCombineAllGather(value, op, msgType(), comm, where);
    }

    /// Collective. Another name for mapCombineReduce.
    template<class T, class Op>
    static void mapCombineAllGather(T&& value, const Op& op, int tag = msgType(),
                                    Communicator comm = worldComm, Location where = Location::current())
    {
        mapCombineReduce(value, op, tag, comm, where);
    }

    /// Collective. As above, without a tag.
    template<class T, class Op>
    static void mapCombineAllGather(T&& value, const Op& op, Communicator comm,
                                    Location where = Location::current())
    {
        mapCombineAllGather(value, op, msgType(), comm, where);
    }

    /// Collective. Another name for scatter.
    template<class T>
    static void combineScatter(T&& value, int tag = msgType(), Communicator comm = worldComm,
                               Location where = Location::current())
    {
        scatter(value, tag, comm, where);
    }

    /// Collective. As above, without a tag.
    template<class T>
    static void combineScatter(T&& value, Communicator comm, Location where = Location::current())
    {
        combineScatter(value, msgType(), comm, where);
    }

    /// Collective. Another name for scatter.
    template<class T>
    static void listCombineScatter(T&& value, int tag = msgType(), Communicator comm = worldComm,
                                   Location where = Location::current())
    {
        scatter(value, tag, comm, where);
    }

    /// Collective. As above, without a tag.
    template<class T>
    static void listCombineScatter(T&& value, Communicator comm, Location where = Location::current())
    {
        listCombineScatter(value, msgType(), comm, where);
    }

    /// Collective. Another name for scatter.
    template<class T>
    static void mapCombineScatter(T&& value, int tag = msgType(), Communicator comm = worldComm,
                                  Location where = Location::current())
    {
        scatter(value, tag, comm, where);
    }

    /// Collective. As above, without a tag.
    template<class T>
    static void mapCombineScatter(T&& value, Communicator comm, Location where = Location::current())
    {
        mapCombineScatter(value, msgType(), comm, where);
    }

private:
    template<class Map, class Op>
    static void mergeOnMaster(const detail::Call& call, Map& map, const Op& op)
    {
        const auto merge = [&](Map& mine, Map& theirs)
        {
            for (auto& [key, value] : theirs)
            {
                if (const auto [entry, isNew] = mine.try_emplace(key, value); !isNew)
                {
                    detail::combineChecked(call, op, entry->second, value);
                }
            }
        };
        detail::foldToMaster<Map, Op>(call, map, merge);
    }

    template<class List, class Collective>
    static void streamSlots(const detail::Call& call, List& slots, const Collective& collective)
    {
        detail::requireSlotPerRank(call, slots.size());
        const auto slot = [&](int i) -> decltype(auto) { return slots[i]; };
        detail::stream<typename List::value_type>(call, slot, slot, collective);
    }

    template<class T, class Source, class Target>
    static void streamParts(const detail::Call& call, std::span<const int> targets, const Source& source,
                            const Target& target)
    {
        detail::stream<T>(call, source, target, [&](const detail::Call&, const detail::Streaming& parts)
                          { detail::exchangeStreamed(call, targets, parts); });
    }
};

template<class T>
std::vector<T> UPstream::listGatherValues(const T& value, Communicator comm, Location where)
{
    return Pstream::listGatherValues(value, comm, where);
}

template<class T>
T UPstream::listScatterValues(const std::vector<T>& slots, Communicator comm, Location where)
{
    return Pstream::listScatterValues(slots, comm, where);
}

template<class T>
std::vector<T> UPstream::allGatherValues(const T& value, Communicator comm, Location where)
{
    return Pstream::allGatherValues(value, comm, where);
}

} // namespace halocline
