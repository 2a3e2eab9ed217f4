#include <Pstream/exchange/copies.hpp>

#include <algorithm>
#include <array>
#include <cstring>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace halocline::detail
{
namespace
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

/// Its stores are not ordered with later ones until a fence.
void storePastCache(const std::byte* from, std::size_t bytes, std::byte* to)
{
    std::size_t done = 0;
#if defined(__SSE2__)
    if (reinterpret_cast<std::uintptr_t>(to) % sizeof(__m128i) == 0)
    {
        for (; done + cacheLineBytes <= bytes; done += cacheLineBytes)
        {
#pragma GCC unroll 4
            for (std::size_t i = 0; i < cacheLineBytes; i += sizeof(__m128i))
            {
                _mm_stream_si128(reinterpret_cast<__m128i*>(to + done + i),
                                 _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done + i)));
            }
        }
    }
#endif
    std::memcpy(to + done, from + done, bytes - done);
}

void fenceStores()
{
#if defined(__SSE2__)
    _mm_sfence();
#endif
}

/// Packs the items from `begin` to `end`. Flattened, since stores of bytes may alias what a closure holds.
[[gnu::flatten]] void packBetween(const std::byte* values, Places places, std::size_t begin, std::size_t end,
                                  std::size_t width, std::byte* packed)
{
    withCommonWidth(width,
                    [=](auto bytes)
                    {
                        forItemsAt(
                            values, places, begin, end, bytes, nullptr, [=](std::size_t i, std::size_t place)
                            { std::memcpy(packed + (i - begin) * bytes, values + place * bytes, bytes); });
                    });
}

} // namespace

void packItems(const std::byte* values, Places places, std::size_t width, std::byte* packed)
{
    packBetween(values, places, 0, places.size, width, packed);
}

[[gnu::flatten]] void unpackItems(const std::byte* packed, Places places, std::size_t width,
                                  std::byte* values)
{
    withCommonWidth(width,
                    [=](auto bytes)
                    {
                        forItemsAt(values, places, 0, places.size, bytes, packed,
                                   [=](std::size_t i, std::size_t place)
                                   { std::memcpy(values + place * bytes, packed + i * bytes, bytes); });
                    });
}

void copyRun(const std::byte* from, std::size_t bytes, std::byte* to)
{
    // Once a run outgrows the cache, asking ahead beats memcpy, since a processor's own prefetching stops at
    // each page.
    constexpr std::size_t longRun = 256 << 10;
    constexpr std::size_t lead = 1024;
    const std::size_t body = bytes < longRun ? 0 : (bytes - lead) / cacheLineBytes * cacheLineBytes;
    for (std::size_t done = 0; done < body; done += cacheLineBytes)
    {
        __builtin_prefetch(from + done + lead);
        __builtin_prefetch(to + done + lead, 1);
        std::memcpy(to + done, from + done, cacheLineBytes);
    }
    std::memcpy(to + body, from + body, bytes - body);
}

void packItemsPastCache(const std::byte* values, Places places, std::size_t width, std::byte* packed)
{
    // Such stores are fast only if they fill whole lines without a pause, so the items are gathered first.
    alignas(cacheLineBytes) std::array<std::byte, 8192> stage;
    const std::size_t batch = stage.size() / width / cacheLineBytes * cacheLineBytes;
    if (batch == 0)
    {
        return packItems(values, places, width, packed);
    }
    for (std::size_t first = 0; first < places.size; first += batch)
    {
        const std::size_t count = std::min(batch, places.size - first);
        packBetween(values, places, first, first + count, width, stage.data());
        storePastCache(stage.data(), count * width, packed + first * width);
    }
    fenceStores();
}

void copyRunPastCache(const std::byte* from, std::size_t bytes, std::byte* to)
{
    storePastCache(from, bytes, to);
    fenceStores();
}

} // namespace halocline::detail
