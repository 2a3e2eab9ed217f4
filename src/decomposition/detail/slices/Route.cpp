#include <decomposition/detail/slices/Route.hpp>

#include <Pstream/reduce.hpp>

#include <numeric>

namespace halocline::decomposition
{
namespace
{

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

label checkedLabel(globalLabel count, std::string_view what)
{
    if (!std::in_range<label>(count))
    {
        throw Error("{} {} are too many for {}-bit labels; build with HALOCLINE_LABEL64", count, what,
                    8 * sizeof(label));
    }
    return static_cast<label>(count);
}

NumberRun::NumberRun(std::size_t count, std::string_view what)
    : first(static_cast<label>(exscan(static_cast<globalLabel>(count), sumOp<globalLabel>()))),
      total(checkedLabel(returnReduce(static_cast<globalLabel>(count), sumOp<globalLabel>()), what))
{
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
    globalLabel total = 0;
    for (std::size_t i = 0; i < indices.size(); ++i)
    {
        total += rows.offsets[indices[i] + 1] - rows.offsets[indices[i]];
        selected.offsets[i + 1] = static_cast<label>(total);
    }
    selected.values.resize(checkedLabel(total, "entries of rows on one rank"));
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

Route::Route(label listSize, Array<label> items) : sliceSize_(sliceOf(listSize).size())
{
    if (UPstream::nProcs() > 1)
    {
        const label run = sliceLength(listSize);
        Array<int> homes(items.size());
        int home = 0;
        globalLabel first = 0;
        for (std::size_t i = 0; i < items.size(); ++i)
        {
            // Neighbouring items mostly share a home, which spares the division.
            if (items[i] < first || items[i] >= first + run)
            {
                home = static_cast<int>(items[i] / run);
                first = globalLabel{home} * run;
            }
            homes[i] = home;
            items[i] -= static_cast<label>(first);
        }
        migration_.emplace(homes);
    }
    places_ = send(std::move(items));
}

NumberList Route::fetchList(const NumberList& slice) const
{
    return slice.holdsLabels() ? NumberList(fetch(slice.labels()), slice.type())
                               : NumberList(slice.type(), fetch(slice.scalars(), slice.components()));
}

LabelRows Route::fetchRows(const LabelRows& slice) const
{
    LabelRows rows = selectRows(slice, places_);
    return migration_ ? migration_->answer(rows) : std::move(rows);
}

LabelRows Route::collectRows(LabelRows rows) const
{
    if (migration_)
    {
        rows = migration_->send(rows);
    }
    return selectRows(rows, inverseOf(places_));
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

GroupNumbers numberGroups(label listSize, Array<label> pairs)
{
    const ListSlice slice = sliceOf(listSize);
    Array<label> firstMembers(slice.size());
    std::iota(firstMembers.begin(), firstMembers.end(), slice.begin);
    lowerPairsToLeast(Route(listSize, std::move(pairs)), firstMembers);

    Array<label> numbers(slice.size());
    label count = 0;
    for (label i = 0; i < slice.size(); ++i)
    {
        numbers[i] = firstMembers[i] == slice.begin + i ? count++ : 0;
    }
    const NumberRun run(count, "groups");
    std::ranges::for_each(numbers, [&](label& number) { number += run.first; });
    return {Route(listSize, std::move(firstMembers)).fetch<label>(numbers), run.total};
}

} // namespace halocline::decomposition
