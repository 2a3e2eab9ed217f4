#include <decomposition/detail/Route.hpp>

#include <Pstream/reduce.hpp>

#include <numeric>

namespace halocline::decomposition
{
namespace
{

label runLength(label listSize)
{
    return listSize == 0 ? 1 : (listSize - 1) / UPstream::nProcs() + 1;
}

Counts startsOf(const Counts& counts)
{
    Counts starts(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), std::int64_t{0});
    return starts;
}

/// How many values each rank's rows have.
Counts valueCounts(const Array<label>& offsets, const Counts& rowCounts)
{
    Counts counts;
    const label* first = offsets.data();
    for (const std::int64_t rows : rowCounts)
    {
        counts.push_back(first[rows] - first[0]);
        first += rows;
    }
    return counts;
}

LabelRows exchangeRows(LabelRows rows, const Counts& going, const Counts& coming)
{
    if (going.size() == 1)
    {
        return rows;
    }
    Array<label> sizes(rows.offsets.size() - 1);
    std::transform(rows.offsets.begin() + 1, rows.offsets.end(), rows.offsets.begin(), sizes.begin(),
                   std::minus());
    sizes = exchangeItems(std::move(sizes), going, coming);

    Array<label> offsets(sizes.size() + 1);
    offsets[0] = 0;
    std::inclusive_scan(sizes.begin(), sizes.end(), offsets.begin() + 1);
    Array<label> values =
        exchangeItems(std::move(rows.values), valueCounts(rows.offsets, going), valueCounts(offsets, coming));
    return {std::move(offsets), std::move(values)};
}

Array<label> inverseOf(std::span<const label> permutation)
{
    Array<label> inverse(permutation.size());
    for (label i = 0; i < std::ssize(permutation); ++i)
    {
        inverse[permutation[i]] = i;
    }
    return inverse;
}

} // namespace

Slice sliceOf(label listSize)
{
    const int rank = UPstream::myProcNo();
    const auto start = [&](globalLabel run)
    { return static_cast<label>(std::min<globalLabel>(run * runLength(listSize), listSize)); };
    return {start(rank), start(rank + 1)};
}

Counts countsComing(const Counts& going)
{
    Counts coming = going;
    if (going.size() > 1)
    {
        UPstream::allToAll(going, coming);
    }
    return coming;
}

void exchangeBytes(std::span<const std::byte> items, const Counts& going, std::span<std::byte> arrived,
                   const Counts& coming, std::size_t itemBytes)
{
    const auto inBytes = [&](Counts counts)
    {
        for (std::int64_t& count : counts)
        {
            count *= static_cast<std::int64_t>(itemBytes);
        }
        return counts;
    };
    const Counts sent = inBytes(going);
    const Counts received = inBytes(coming);
    UPstream::allToAll(items, sent, startsOf(sent), arrived, received, startsOf(received));
}

LabelRows groupByKey(std::span<const label> keys, label nKeys)
{
    LabelRows rows{Array<label>(nKeys + 2, 0), Array<label>(keys.size())};
    for (const label key : keys)
    {
        ++rows.offsets[key + 2];
    }
    std::inclusive_scan(rows.offsets.begin(), rows.offsets.end(), rows.offsets.begin());
    for (label position = 0; position < std::ssize(keys); ++position)
    {
        rows.values[rows.offsets[keys[position] + 1]++] = position;
    }
    rows.offsets.pop_back();
    return rows;
}

LabelRows selectRows(const LabelRows& rows, std::span<const label> indices)
{
    LabelRows selected{Array<label>(indices.size() + 1), {}};
    selected.offsets[0] = 0;
    for (std::size_t i = 0; i < indices.size(); ++i)
    {
        selected.offsets[i + 1] =
            selected.offsets[i] + (rows.offsets[indices[i] + 1] - rows.offsets[indices[i]]);
    }
    selected.values.resize(selected.offsets.back());
    label* next = selected.values.data();
    for (const label row : indices)
    {
        for (label i = rows.offsets[row], end = rows.offsets[row + 1]; i < end; ++i)
        {
            *next++ = rows.values[i];
        }
    }
    return selected;
}

Route::Route(label listSize, Array<label> items)
    : sliceSize_(sliceOf(listSize).size()), going_(UPstream::nProcs(), 0)
{
    if (going_.size() == 1)
    {
        places_ = std::move(items);
        coming_ = going_;
        return;
    }
    const label run = runLength(listSize);
    Array<label> homes(items.size());
    label home = 0;
    globalLabel first = 0;
    bool grouped = true;
    for (std::size_t i = 0; i < items.size(); ++i)
    {
        // Neighbouring items mostly share a home, which spares the division.
        if (items[i] < first || items[i] >= first + run)
        {
            grouped = grouped && items[i] >= first;
            home = items[i] / run;
            first = home * run;
        }
        homes[i] = home;
        items[i] -= static_cast<label>(first);
        ++going_[home];
    }
    if (!grouped)
    {
        order_ = groupByKey(homes, static_cast<label>(going_.size())).values;
    }
    coming_ = countsComing(going_);
    places_ = send(std::move(items));
}

NumberList Route::fetchList(const NumberList& slice) const
{
    return slice.holdsLabels() ? NumberList(fetch(slice.labels()), slice.type())
                               : NumberList(slice.type(), fetch(slice.scalars(), slice.components()));
}

LabelRows Route::fetchRows(const LabelRows& slice) const
{
    LabelRows rows = exchangeRows(selectRows(slice, places_), coming_, going_);
    return order_.empty() ? std::move(rows) : selectRows(rows, inverseOf(order_));
}

LabelRows Route::collectRows(LabelRows rows) const
{
    if (!order_.empty())
    {
        rows = selectRows(rows, order_);
    }
    return selectRows(exchangeRows(std::move(rows), going_, coming_), inverseOf(places_));
}

bool Route::coversSlice() const
{
    std::vector<bool> named(sliceSize_);
    for (const label place : places_)
    {
        named[place] = true;
    }
    return std::ssize(places_) == sliceSize_ && std::find(named.begin(), named.end(), false) == named.end();
}

void lowerPairsToLeast(const Route& route, Array<label>& slice)
{
    for (bool moved = true; moved; reduce(moved, orOp<bool>()))
    {
        Array<label> wanted = route.fetch<label>(slice);
        moved = false;
        for (std::size_t i = 0; i < wanted.size(); i += 2)
        {
            moved = moved || wanted[i] != wanted[i + 1];
            wanted[i] = wanted[i + 1] = std::min(wanted[i], wanted[i + 1]);
        }
        wanted = route.send(std::move(wanted));
        for (std::size_t i = 0; i < wanted.size(); ++i)
        {
            slice[route.places()[i]] = std::min(slice[route.places()[i]], wanted[i]);
        }
    }
}

} // namespace halocline::decomposition
