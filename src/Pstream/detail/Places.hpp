#pragma once

#include <core/Types.hpp>

#include <algorithm>
#include <cstddef>

namespace halocline::detail
{

/// Positions in a list: those that `listed` names or, where it is null, a run from `first`.
struct Places
{
    const localIndex* listed = nullptr;
    std::size_t first = 0;
    std::size_t size = 0;

    std::size_t operator[](std::size_t i) const
    {
        return listed != nullptr ? static_cast<std::size_t>(listed[first + i]) : first + i;
    }
};

/// Calls `visit(i, place)` for items of `width` bytes that move between `values` and `packed`. A message lies
/// in another core's cache or in memory, and a loop over single items would await it line by line.
template<class Width, class Visit>
void forPackedItems(const std::byte* values, Places places, Width width, const std::byte* packed, Visit visit)
{
    constexpr std::size_t lineBytes = 64;
    constexpr std::size_t group = 8;
    constexpr std::size_t lead = 128;
    const auto visitAll = [&](auto placeOf, bool fetchValues)
    {
        std::size_t i = 0;
        for (; i + lead + group <= places.size; i += group)
        {
            for (std::size_t byte = 0; byte < group * width; byte += lineBytes)
            {
                __builtin_prefetch(packed + (i + lead) * width + byte);
            }
            if (places.listed != nullptr)
            {
                __builtin_prefetch(places.listed + places.first + std::min(i + 4 * lead, places.size));
            }
            for (std::size_t k = 0; fetchValues && k < group; ++k)
            {
                __builtin_prefetch(values + placeOf(i + lead + k) * width);
            }
            for (std::size_t k = 0; k < group; ++k)
            {
                visit(i + k, placeOf(i + k));
            }
        }
        for (; i < places.size; ++i)
        {
            visit(i, placeOf(i));
        }
    };
    if (places.listed == nullptr)
    {
        visitAll([=](std::size_t i) { return places.first + i; }, false);
    }
    else
    {
        // Fewer values than this are usually in the cache.
        constexpr std::size_t cachedBytes = 256 << 10;
        visitAll([listed = places.listed + places.first](std::size_t i)
                 { return static_cast<std::size_t>(listed[i]); }, places.size * width > cachedBytes);
    }
}

} // namespace halocline::detail
