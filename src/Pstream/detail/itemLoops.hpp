#pragma once

// Loops over the items that move between an array and a message.

#include <Pstream/detail/Places.hpp>

#include <algorithm>

namespace halocline::detail
{

inline constexpr std::size_t cacheLineBytes = 64;

/// Fetches a line and takes it from all other caches, so that a store to it need not ask again.
inline void fetchToOwn(const void* line)
{
#if defined(__x86_64__)
    // The builtin gives this instruction only with -mprfchw.
    asm volatile("prefetchw %0" : : "m"(*static_cast<const char*>(line)));
#else
    __builtin_prefetch(line, 1);
#endif
}

/// Whether a loop over this many bytes must ask for them ahead.
constexpr bool outgrowsCache(std::size_t bytes)
{
    return bytes > (256 << 10);
}

/// Calls `visit(i)` for each i below `count`, from four stretches in turns: a processor fetches ahead page by
/// page, and so keeps more lines in flight.
template<class Visit>
void inStreams(std::size_t count, Visit visit)
{
    constexpr std::size_t streams = 4;
    // Odd, so that the stretches do not compete for one set of the cache.
    const std::size_t length = count < streams ? 0 : (count / streams - 1) | 1;
    for (std::size_t i = 0; i < length; ++i)
    {
        for (std::size_t stream = 0; stream < streams; ++stream)
        {
            visit(stream * length + i);
        }
    }
    for (std::size_t i = streams * length; i < count; ++i)
    {
        visit(i);
    }
}

/// Calls `loop(placeOf)` with the cheapest function that gives the places.
template<class Loop>
void withPlaceOf(Places places, const Loop& loop)
{
    if (places.listed == nullptr || places.size == 0)
    {
        loop([first = places.first](std::size_t i) { return first + i; });
    }
    else if (places.step != 0)
    {
        loop([first = places[0], step = places.step](std::size_t i) { return first + i * step; });
    }
    else
    {
        loop([listed = places.listed + places.first](std::size_t i)
             { return static_cast<std::size_t>(listed[i]); });
    }
}

inline constexpr std::size_t itemsAGroup = 8;

/// By how many items a loop asks ahead.
inline constexpr std::size_t itemsAhead = 128;

/// Calls `visit(i)` for a group's items. Unrolled at any -O: how many loads are in flight depends on how few
/// instructions lie between them.
template<class Visit>
void forGroup(std::size_t first, const Visit& visit)
{
#pragma GCC unroll 8
    for (std::size_t k = 0; k < itemsAGroup; ++k)
    {
        visit(first + k);
    }
}

/// Calls `visit(first)` for each whole group of items, and fetches a long list's `values` ahead. Places that
/// may repeat are taken in order.
template<class Width, class PlaceOf, class Visit>
void forGroupsAt(const std::byte* values, Places places, PlaceOf placeOf, Width width, Visit visit)
{
    const std::size_t groups = places.size / itemsAGroup;
    const std::size_t led = outgrowsCache(places.size * width)
                                ? (std::max(places.size, itemsAhead) - itemsAhead) / itemsAGroup
                                : 0;
    const auto fetchAhead = [=](std::size_t i)
    { __builtin_prefetch(values + placeOf(i + itemsAhead) * width); };
    if (places.listed != nullptr && places.step == 0)
    {
        for (std::size_t first = 0; first < led * itemsAGroup; first += itemsAGroup)
        {
            __builtin_prefetch(places.listed + places.first + std::min(first + 4 * itemsAhead, places.size));
            forGroup(first, fetchAhead);
            visit(first);
        }
    }
    else if (led != 0)
    {
        const std::size_t itemsALine =
            std::max<std::size_t>(cacheLineBytes / ((placeOf(1) - placeOf(0)) * width), 1);
        inStreams(led,
                  [=](std::size_t group)
                  {
                      for (std::size_t k = 0; k < itemsAGroup; k += itemsALine)
                      {
                          fetchAhead(group * itemsAGroup + k);
                      }
                      visit(group * itemsAGroup);
                  });
    }
    for (std::size_t group = led; group < groups; ++group)
    {
        visit(group * itemsAGroup);
    }
}

/// Calls `visit(i, place)` for the items, of `width` bytes, that move between `values` and a `message`. That
/// lies in another core's cache or in memory, and a loop over single items would await it line by line.
template<class Width, class Visit>
void forItemsAt(const std::byte* values, Places places, Width width, const std::byte* message, Visit visit)
{
    const auto loop = [=](auto placeOf)
    {
        forGroupsAt(values, places, placeOf, width,
                    [=](std::size_t first)
                    {
                        const std::byte* const ahead =
                            message + std::min(first + itemsAhead, places.size - itemsAGroup) * width;
                        for (std::size_t byte = 0; byte < itemsAGroup * width; byte += cacheLineBytes)
                        {
                            fetchToOwn(ahead + byte);
                        }
                        forGroup(first, [=](std::size_t i) { visit(i, placeOf(i)); });
                    });
        for (std::size_t i = places.size - places.size % itemsAGroup; i < places.size; ++i)
        {
            visit(i, placeOf(i));
        }
    };
    withPlaceOf(places, loop);
}

} // namespace halocline::detail
