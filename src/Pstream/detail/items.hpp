#pragma once

// How plans and migrations carry the items whose size only their type, or their sender, knows.

#include <Pstream/detail/Codec.hpp>
#include <Pstream/detail/Places.hpp>
#include <core/RowList.hpp>

namespace halocline::detail
{

/// Writes the items that go to one rank, and reads those that come from one.
struct ItemStreaming
{
    TypeCode type;
    std::size_t sourceSize;
    std::size_t destinationSize;
    Callback<Places, ByteBuffer&> write;
    Callback<Places, Decoder&> read;
};

/// A list that can be indexed, of streamable items.
template<class List>
concept ItemList = Iterable<std::remove_cvref_t<List>> && requires(List& list) { list[0]; };

template<class List>
concept StreamedList = ItemList<List> && !Block<List>;

template<class List>
using ItemOf = typename std::remove_cvref_t<List>::value_type;

/// A list of the items of `List`: an Array for an Array, and otherwise a std::vector.
template<class List>
using ListLike =
    std::conditional_t<std::is_same_v<List, Array<ItemOf<List>>>, List, std::vector<ItemOf<List>>>;

/// RowList, or another type that is laid out like it.
template<class Rows>
concept Rowed = requires(Rows rows) { rows.offsets.data(), rows.values.data(); };

/// Calls `carry` with the streaming of items from `source` to `store(place, item)`.
template<class Source, class Store, class Carry>
void streamItems(const Source& source, std::size_t destinationSize, const Store& store, const Carry& carry)
{
    using T = ItemOf<Source>;
    const auto write = [&](Places places, ByteBuffer& buffer)
    {
        for (std::size_t i = 0; i < places.size; ++i)
        {
            Encoder{buffer}(static_cast<const T&>(source[places[i]]));
        }
    };
    const auto read = [&](Places places, Decoder& decoder)
    {
        for (std::size_t i = 0; i < places.size; ++i)
        {
            T item{};
            decoder(item);
            store(places[i], std::move(item));
        }
    };
    carry(ItemStreaming{typeCode<T>(), source.size(), destinationSize, write, read});
}

/// Turns the sizes that follow the first entry into offsets.
void accumulateRowSizes(std::span<label> offsets);

/// The rows that arrive when `carrySizes(from, to)` moves their lengths, and `carry` their entries.
template<Rowed Rows, class CarrySizes, class Carry>
Rows streamRows(const Rows& rows, std::size_t nArriving, const CarrySizes& carrySizes, const Carry& carry)
{
    using T = ItemOf<decltype(rows.values)>;
    Array<label> sizes(rows.offsets.empty() ? 0 : rows.offsets.size() - 1);
    for (std::size_t row = 0; row < sizes.size(); ++row)
    {
        sizes[row] = rows.offsets[row + 1] - rows.offsets[row];
    }
    Rows arrived;
    arrived.offsets.assign(nArriving + 1, 0);
    carrySizes(std::span<const label>(sizes), std::span(arrived.offsets).subspan(1));
    accumulateRowSizes(arrived.offsets);
    arrived.values.resize(arrived.offsets.back());

    const auto write = [&](Places places, ByteBuffer& buffer)
    {
        for (std::size_t i = 0; i < places.size; ++i)
        {
            Encoder(buffer).elements(
                std::span(rows.values.data() + rows.offsets[places[i]], sizes[places[i]]));
        }
    };
    const auto read = [&](Places places, Decoder& decoder)
    {
        for (std::size_t i = 0; i < places.size; ++i)
        {
            T* const values = arrived.values.data();
            decoder.elements(
                std::span(values + arrived.offsets[places[i]], values + arrived.offsets[places[i] + 1]));
        }
    };
    carry(ItemStreaming{typeCode<std::vector<T>>(), sizes.size(), nArriving, write, read});
    return arrived;
}

} // namespace halocline::detail
