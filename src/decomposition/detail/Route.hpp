#pragma once

#include <core/Array.hpp>
#include <io/FoamFile.hpp>

#include <algorithm>
#include <span>
#include <vector>

// Every list of a whole case is held in slices: rank r has the r-th of nProcs nearly equal runs of items.
// With one rank the slice is the list and nothing is sent, so several threads may then use all of this.
namespace halocline::decomposition
{

struct Slice
{
    label begin;
    label end;

    label size() const { return end - begin; }
};

/// This rank's share of a list.
Slice sliceOf(label listSize);

/// How many items this rank sends to each rank, or gets from each.
using Counts = std::vector<std::int64_t>;

/// Collective.
Counts countsComing(const Counts& going);

/// Collective. The items are grouped by rank on both ends.
void exchangeBytes(std::span<const std::byte> items, const Counts& going, std::span<std::byte> arrived,
                   const Counts& coming, std::size_t itemBytes);

/// Collective. An item is `width` elements.
template<class T>
Array<T> exchangeItems(Array<T> items, const Counts& going, const Counts& coming, std::size_t width = 1)
{
    if (going.size() == 1)
    {
        return items;
    }
    std::size_t total = 0;
    for (const std::int64_t count : coming)
    {
        total += count;
    }
    Array<T> arrived(total * width);
    exchangeBytes(std::as_bytes(std::span(items)), going, std::as_writable_bytes(std::span(arrived)), coming,
                  width * sizeof(T));
    return arrived;
}

template<class T>
Array<T> selectItems(std::span<const T> items, std::span<const label> indices, std::size_t width = 1)
{
    Array<T> selected(indices.size() * width);
    T* next = selected.data();
    for (const label index : indices)
    {
        if (width == 1)
        {
            *next++ = items[index];
            continue;
        }
        for (std::size_t i = 0; i < width; ++i)
        {
            *next++ = items[index * width + i];
        }
    }
    return selected;
}

template<class T>
void placeItems(std::span<const T> items, std::span<const label> indices, std::span<T> into,
                std::size_t width = 1)
{
    const T* next = items.data();
    for (const label index : indices)
    {
        for (std::size_t i = 0; i < width; ++i)
        {
            into[index * width + i] = *next++;
        }
    }
}

/// The positions of `keys`, sorted stably into one row for each key from 0 to nKeys - 1.
LabelRows groupByKey(std::span<const label> keys, label nKeys);

LabelRows selectRows(const LabelRows& rows, std::span<const label> indices);

/// The way between some items of a sliced list, in any order, and the ranks that hold them.
/// Making one and every use of it is collective.
class Route
{
public:
    Route(label listSize, Array<label> items);

    /// Where in this rank's slice the items lie that all ranks named, in the order of send()'s result.
    std::span<const label> places() const { return places_; }

    /// The items, out of the list whose slice is given.
    template<class T>
    Array<T> fetch(std::span<const T> slice, std::size_t width = 1) const
    {
        Array<T> items = exchangeItems(selectItems(slice, places_, width), coming_, going_, width);
        if (order_.empty())
        {
            return items;
        }
        Array<T> ordered(items.size());
        placeItems<T>(items, order_, ordered, width);
        return ordered;
    }

    /// Takes one value for each item to the item's rank.
    template<class T>
    Array<T> send(Array<T> values, std::size_t width = 1) const
    {
        if (!order_.empty())
        {
            values = selectItems<T>(values, order_, width);
        }
        return exchangeItems(std::move(values), going_, coming_, width);
    }

    /// This rank's slice of the list that all ranks' values make up. Each item must be named at least once.
    template<class T>
    Array<T> collect(Array<T> values, std::size_t width = 1) const
    {
        Array<T> slice(sliceSize_ * width);
        placeItems<T>(send(std::move(values), width), places_, slice, width);
        return slice;
    }

    NumberList fetchList(const NumberList& slice) const;
    LabelRows fetchRows(const LabelRows& slice) const;
    LabelRows collectRows(LabelRows rows) const;

    /// Whether each item of this rank's slice was named exactly once. Not collective.
    bool coversSlice() const;

private:
    label sliceSize_;
    Counts going_;
    Counts coming_;

    /// Groups the items by rank; empty where they are so already.
    Array<label> order_;
    Array<label> places_;
};

/// The route's items are pairs, one after the other. Gives both items of each the lower of their values,
/// until chains of pairs have settled. Collective.
void lowerPairsToLeast(const Route& route, Array<label>& slice);

} // namespace halocline::decomposition
