// Packing with stores that bypass the cache.

#include <Pstream/ExchangePlan.hpp>
#include <Pstream/exchange/copies.hpp>
#include <Pstream/exchange/copyLoops.hpp>

#include <array>
#include <cstring>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace halocline::detail
{
namespace
{

using Word = std::uint64_t;
constexpr std::size_t wordsALine = cacheLineBytes / sizeof(Word);

/// Two words in a register.
using Pair [[gnu::vector_size(2 * sizeof(Word))]] = Word;
using Line = std::array<Pair, wordsALine / 2>;

Line lineAt(const std::byte* from)
{
    return {loadUnaligned<Pair>(from), loadUnaligned<Pair>(from + sizeof(Pair)),
            loadUnaligned<Pair>(from + 2 * sizeof(Pair)), loadUnaligned<Pair>(from + 3 * sizeof(Pair))};
}

std::size_t bytesToNextLine(const std::byte* at)
{
    return -reinterpret_cast<std::uintptr_t>(at) % cacheLineBytes;
}

/// `to` starts a line. The stores are not ordered with later ones until a fence.
void storePastCache(Line line, std::byte* to)
{
#if defined(__SSE2__)
    // Such stores are fast only if they fill the line without a pause, so none may go before the last load.
    asm("" : "+x"(line[0]), "+x"(line[1]), "+x"(line[2]), "+x"(line[3]));
#pragma GCC unroll 4
    for (std::size_t i = 0; i < line.size(); ++i)
    {
        _mm_stream_si128(reinterpret_cast<__m128i*>(to) + i, reinterpret_cast<__m128i>(line[i]));
    }
#else
    std::memcpy(to, line.data(), cacheLineBytes);
#endif
}

[[gnu::flatten]] void storeRunPastCache(const std::byte* from, std::size_t bytes, std::byte* to)
{
    const std::size_t head = std::min(bytes, bytesToNextLine(to));
    std::memcpy(to, from, head);
    const std::size_t done =
        head + forOwnLines(
                   bytes - head, [=](std::size_t at) { __builtin_prefetch(from + head + at); },
                   [=](std::size_t at) { storePastCache(lineAt(from + head + at), to + head + at); });
    std::memcpy(to + done, from + done, bytes - done);
}

void fenceStores()
{
#if defined(__SSE2__)
    _mm_sfence();
#endif
}

Places partOf(Places places, std::size_t begin, std::size_t end)
{
    return {places.listed, places.first + begin, end - begin, places.step};
}

/// Gathers each line in registers. `packed` starts a line, and the items fill whole ones.
template<std::size_t Width>
[[gnu::flatten]] void gatherLinesPastCache(const std::byte* values, Places places, std::byte* packed)
{
    constexpr std::size_t wordsAnItem = Width / sizeof(Word);
    static_assert(itemsAGroup == wordsALine, "a group must fill whole lines");
    const auto loop = [=](auto placeOf)
    {
        const auto packGroup = [=](std::size_t first)
        {
            const auto word = [=](std::size_t i)
            {
                return loadUnaligned<Word>(values + placeOf(first + i / wordsAnItem) * Width +
                                           i % wordsAnItem * sizeof(Word));
            };
#pragma GCC unroll 9
            for (std::size_t i = 0; i < itemsAGroup * wordsAnItem; i += wordsALine)
            {
                storePastCache({Pair{word(i), word(i + 1)}, Pair{word(i + 2), word(i + 3)},
                                Pair{word(i + 4), word(i + 5)}, Pair{word(i + 6), word(i + 7)}},
                               packed + first * Width + i * sizeof(Word));
            }
        };
        forGroupsAt(values, places, placeOf, Width, packGroup);
    };
    withPlaceOf(places, loop);
}

/// False, with nothing done, unless the items are whole words and one of them can start a line.
template<class Width>
bool packWordsPastCache(const std::byte* values, Places places, Width width, std::byte* packed)
{
    if constexpr (!std::is_integral_v<Width>)
    {
        if constexpr (Width::value % sizeof(Word) == 0)
        {
            for (std::size_t head = 0; head < std::min(wordsALine, places.size); ++head)
            {
                if (bytesToNextLine(packed + head * width) == 0)
                {
                    const std::size_t tail = places.size - (places.size - head) % wordsALine;
                    packItems(values, partOf(places, 0, head), width, packed);
                    gatherLinesPastCache<Width::value>(values, partOf(places, head, tail),
                                                       packed + head * width);
                    packItems(values, partOf(places, tail, places.size), width, packed + tail * width);
                    return true;
                }
            }
        }
    }
    return false;
}

void packStagedPastCache(const std::byte* values, Places places, std::size_t width, std::byte* packed)
{
    alignas(cacheLineBytes) std::array<std::byte, 8192> stage;
    const std::size_t batch = stage.size() / width / cacheLineBytes * cacheLineBytes;
    if (batch == 0)
    {
        return packItems(values, places, width, packed);
    }
    for (std::size_t first = 0; first < places.size; first += batch)
    {
        const std::size_t count = std::min(batch, places.size - first);
        packItems(values, partOf(places, first, first + count), width, stage.data());
        storeRunPastCache(stage.data(), count * width, packed + first * width);
    }
}

} // namespace

void packItemsPastCache(const std::byte* values, Places places, std::size_t width, std::byte* packed)
{
    withCommonWidth(width,
                    [=](auto bytes)
                    {
                        if (!packWordsPastCache(values, places, bytes, packed))
                        {
                            packStagedPastCache(values, places, bytes, packed);
                        }
                    });
    fenceStores();
}

void packRunPastCache(const std::byte* values, std::size_t bytes, std::byte* packed)
{
    storeRunPastCache(values, bytes, packed);
    fenceStores();
}

} // namespace halocline::detail
