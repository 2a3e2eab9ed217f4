#pragma once

// What the copies through the cache and past it have in common.

#include <Pstream/detail/itemLoops.hpp>

#include <type_traits>

namespace halocline::detail
{

/// Calls `copy` with the width as a constant where it is a common one, so that memcpy becomes a move or two.
template<std::size_t... Common, class Copy>
void withWidth(std::size_t width, const Copy& copy)
{
    if (!((width == Common && (copy(std::integral_constant<std::size_t, Common>()), true)) || ...))
    {
        copy(width);
    }
}

template<class Copy>
void withCommonWidth(std::size_t width, const Copy& copy)
{
    withWidth<8, 4, 24, 12, 16, 48, 72, 36, 32, 1>(width, copy);
}

/// Calls `visit(offset)` for a run's lines but the last few, with `fetch(offset)` going ahead of it. Gives
/// the bytes that are done.
template<class Fetch, class Visit>
std::size_t streamLines(std::size_t bytes, Fetch fetch, Visit visit)
{
    constexpr std::size_t lead = 512;
    const std::size_t lines = (std::max(bytes, lead) - lead) / cacheLineBytes;
    inStreams(lines,
              [=](std::size_t line)
              {
                  fetch(line * cacheLineBytes + lead);
                  visit(line * cacheLineBytes);
              });
    return lines * cacheLineBytes;
}

/// The same for all whole lines of a rank's own values, which need no fetching if they fit in its cache.
template<class Fetch, class Visit>
std::size_t forOwnLines(std::size_t bytes, Fetch fetch, Visit visit)
{
    std::size_t done = outgrowsCache(bytes) ? streamLines(bytes, fetch, visit) : 0;
    for (; done + cacheLineBytes <= bytes; done += cacheLineBytes)
    {
        visit(done);
    }
    return done;
}

} // namespace halocline::detail
