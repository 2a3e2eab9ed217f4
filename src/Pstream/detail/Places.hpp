#pragma once

#include <core/Types.hpp>

#include <algorithm>
#include <cstddef>

namespace halocline::detail
{

inline constexpr std::size_t cacheLineBytes = 64;

/// Positions in a list: those that `listed` names or, where it is null, a run from `first`.
struct Places
{
    const localIndex* listed = nullptr;
    std::size_t first = 0;
    std::size_t size = 0;

    /// If not 0, the listed positions rise by this much each, as on a side of a structured block, and a loop
    /// need not read them.
    std::size_t step = 0;

    std::size_t operator[](std::size_t i) const
    {
        return listed != nullptr ? static_cast<std::size_t>(listed[first + i]) : first + i;
    }
};

/// Calls `loop(placeOf, outgrowsCache)` with the cheapest function that gives the places.
template<class Loop>
void withPlaceOf(Places places, std::size_t width, const Loop& loop)
{
    constexpr std::size_t cachedBytes = 256 << 10;
    const bool outgrowsCache = places.size * width > cachedBytes;
    if (places.listed == nullptr)
    {
        loop([first = places.first](std::size_t i) { return first + i; }, outgrowsCache);
    }
    else if (places.step != 0)
    {
        loop([first = places[0], step = places.step](std::size_t i) { return first + i * step; },
             outgrowsCache);
    }
    else
    {
        loop([listed = places.listed + places.first](std::size_t i)
             { return static_cast<std::size_t>(listed[i]); }, outgrowsCache);
    }
}

/// Calls `visit(i, place)` for the items from `begin` to `end`, of `width` bytes, that move between `values`
/// and a message. An `arrived` one lies in another core's cache or in memory, and a loop over single items
/// would await it line by line.
template<class Width, class Visit>
void forItemsAt(const std::byte* values, Places places, std::size_t begin, std::size_t end, Width width,
                const std::byte* arrived, Visit visit)
{
    constexpr std::size_t group = 8;
    constexpr std::size_t lead = 128;
    withPlaceOf(
        places, width,
        [&](auto placeOf, bool outgrowsCache)
        {
            std::size_t i = begin;
            for (; i + group <= end && i + lead + group <= places.size; i += group)
            {
                for (std::size_t byte = 0; arrived != nullptr && byte < group * width; byte += cacheLineBytes)
                {
                    __builtin_prefetch(arrived + (i + lead) * width + byte);
                }
                if (places.listed != nullptr && places.step == 0)
                {
                    __builtin_prefetch(places.listed + places.first + std::min(i + 4 * lead, places.size));
                }
                for (std::size_t k = 0; outgrowsCache && k < group; ++k)
                {
                    __builtin_prefetch(values + placeOf(i + lead + k) * width);
                }
                for (std::size_t k = 0; k < group; ++k)
                {
                    visit(i + k, placeOf(i + k));
                }
            }
            for (; i < end; ++i)
            {
                visit(i, placeOf(i));
            }
        });
}

} // namespace halocline::detail
