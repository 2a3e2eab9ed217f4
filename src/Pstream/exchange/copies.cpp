#include <Pstream/exchange/copies.hpp>

#include <Pstream/exchange/copyLoops.hpp>
#include <core/vectorise.hpp>

#include <cstring>

namespace halocline::detail
{
namespace
{

/// Calls `meanwhile()` for each whole line.
template<class Meanwhile>
void packLines(const std::byte* values, std::size_t bytes, std::byte* packed, Meanwhile meanwhile)
{
    const auto fetch = [=](std::size_t at)
    {
        __builtin_prefetch(values + at);
        fetchToOwn(packed + at);
    };
    const auto copy = [=](std::size_t at)
    {
        meanwhile();
        std::memcpy(packed + at, values + at, cacheLineBytes);
    };
    const std::size_t done = forOwnLines(bytes, fetch, copy);
    std::memcpy(packed + done, values + done, bytes - done);
}

} // namespace

bool worthFetchingAhead(std::size_t bytes)
{
    return bytes >= (32 << 10) && std::cmp_less(simd::vectorBytes(), cacheLineBytes);
}

// Flattened, since stores of bytes may alias what a closure holds.
[[gnu::flatten]] void packItems(const std::byte* values, Places places, std::size_t width, std::byte* packed)
{
    withCommonWidth(width,
                    [=](auto bytes)
                    {
                        forItemsAt(values, places, bytes, packed, [=](std::size_t i, std::size_t place)
                                   { std::memcpy(packed + i * bytes, values + place * bytes, bytes); });
                    });
}

[[gnu::flatten]] void unpackItems(const std::byte* packed, Places places, std::size_t width,
                                  std::byte* values)
{
    withCommonWidth(width,
                    [=](auto bytes)
                    {
                        forItemsAt(values, places, bytes, packed, [=](std::size_t i, std::size_t place)
                                   { std::memcpy(values + place * bytes, packed + i * bytes, bytes); });
                    });
}

[[gnu::flatten]] void packRun(const std::byte* values, std::size_t bytes, std::byte* packed)
{
    if (outgrowsCache(bytes) && worthFetchingAhead(bytes))
    {
        return packLines(values, bytes, packed, [] {});
    }
    std::memcpy(packed, values, bytes);
}

[[gnu::flatten]] void packRunFetching(const std::byte* values, std::size_t bytes, std::byte* packed,
                                      std::span<const std::byte> arriving)
{
    std::size_t fetched = 0;
    const auto fetchHalfALine = [arriving, &fetched]
    {
        if (fetched % cacheLineBytes == 0 && fetched < arriving.size())
        {
            fetchToOwn(arriving.data() + fetched);
        }
        fetched += cacheLineBytes / 2;
    };
    packLines(values, bytes, packed, fetchHalfALine);
}

[[gnu::flatten]] void unpackRun(const std::byte* packed, std::size_t bytes, std::byte* values)
{
    const auto fetch = [=](std::size_t at)
    {
        fetchToOwn(packed + at);
        if (outgrowsCache(bytes))
        {
            fetchToOwn(values + at);
        }
    };
    const auto copy = [=](std::size_t at) { std::memcpy(values + at, packed + at, cacheLineBytes); };
    const std::size_t done = worthFetchingAhead(bytes) ? streamLines(bytes, fetch, copy) : 0;
    std::memcpy(values + done, packed + done, bytes - done);
}

} // namespace halocline::detail
