#include <core/RowOrder.hpp>

#include <algorithm>
#include <bit>

namespace halocline
{
namespace
{

/// A longer one saves padding, but scatters the reads of every loop over faces or neighbours.
constexpr std::size_t orderWindow = 32;

template<class Visit>
void forStretches(std::span<localIndex> rows, std::size_t length, Visit visit)
{
    for (std::size_t first = 0; first < rows.size(); first += length)
    {
        visit(rows.subspan(first, std::min(length, rows.size() - first)));
    }
}

} // namespace

RowOrder::RowOrder(std::span<const localIndex> start, std::span<const localIndex> neighbours)
    : start_(start), neighbours_(neighbours), colours_(start.size(), 0)
{
}

void RowOrder::separate(std::span<localIndex> rows)
{
    const auto sortIntoColours = [this](std::span<localIndex> window)
    {
        std::size_t nTouching = 0;
        for (const localIndex row : window)
        {
            unsigned taken = 1;
            for (const localIndex other : neighbours_.subspan(start_[row], lengthOf(row)))
            {
                taken |= 1U << colours_[other];
            }
            colours_[row] = static_cast<std::uint8_t>(std::min(std::countr_one(taken), 4));
            nTouching += static_cast<std::size_t>(taken != 1);
        }
        if (16 * nTouching > window.size())
        {
            std::ranges::stable_sort(window, {}, [this](localIndex row) { return colours_[row]; });
        }
        for (const localIndex row : window)
        {
            colours_[row] = 0;
        }
    };
    forStretches(rows, orderWindow, sortIntoColours);
}

void RowOrder::evenOut(std::span<localIndex> rows) const
{
    // Up and down in turns, so that rows are alike where two windows meet.
    localIndex sign = -1;
    const auto sortByLength = [&](std::span<localIndex> window)
    {
        constexpr std::size_t together = 8;
        std::size_t used = 0;
        std::size_t spent = 0;
        forStretches(window, together,
                     [&](std::span<localIndex> group)
                     {
                         localIndex longest = 0;
                         for (const localIndex row : group)
                         {
                             used += lengthOf(row);
                             longest = std::max(longest, lengthOf(row));
                         }
                         spent += longest * group.size();
                     });
        if (10 * (spent - used) > used)
        {
            sign = -sign;
            std::ranges::stable_sort(window, {}, [&](localIndex row) { return sign * lengthOf(row); });
        }
    };
    forStretches(rows, orderWindow, sortByLength);
}

} // namespace halocline
