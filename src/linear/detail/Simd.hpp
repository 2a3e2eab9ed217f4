#pragma once

#include <linear/detail/Tally.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <span>
#include <utility>

namespace halocline::linear
{

/// Rows are handled in slices of this many: one AVX-512 register of floats.
inline constexpr localIndex sliceRows = 16;

constexpr localIndex padToSlices(localIndex nRows)
{
    return (nRows + sliceRows - 1) / sliceRows * sliceRows;
}

/// Consecutive whole slices.
struct RowRange
{
    localIndex begin;
    localIndex end;
};

/// Vector arithmetic on `Width` consecutive rows. There are no comparisons, because GCC would
/// choose their instructions before it knows the instruction set of the calling loop.
template<class T, int Width>
struct Lanes
{
    using Pack [[gnu::vector_size(Width * sizeof(T))]] = T;
    static constexpr int width = Width;

    template<class U>
    using As = Lanes<U, Width>;

    template<class U>
    static Pack load(const U* from)
    {
        typename As<U>::Pack pack;
        std::memcpy(&pack, from, sizeof(pack));
        return __builtin_convertvector(pack, Pack);
    }

    template<class U>
    static void store(U* to, const Pack& pack)
    {
        const auto converted = __builtin_convertvector(pack, typename As<U>::Pack);
        std::memcpy(to, &converted, sizeof(converted));
    }

    template<class Function>
    static Pack generate(Function valueOfLane)
    {
        return [&]<int... Lane>(std::integer_sequence<int, Lane...>)
        {
            if constexpr (sizeof(Pack) <= 16)
            {
                return Pack{static_cast<T>(valueOfLane(Lane))...};
            }
            else
            {
                // Joining halves gives independent instructions where filling lane by lane gives a chain.
                using Half = Lanes<T, Width / 2>;
                return __builtin_shufflevector(
                    Half::generate(valueOfLane),
                    Half::generate([&](int lane) { return valueOfLane(lane + Width / 2); }), Lane...);
            }
        }(std::make_integer_sequence<int, Width>());
    }

    static Pack gather(const T* from, const localIndex* indices)
    {
        return generate([=](int lane) { return from[indices[lane]]; });
    }

    static Pack abs(const Pack& pack)
    {
        using Integer = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
        using Bits = typename As<Integer>::Pack;
        return reinterpret_cast<Pack>(reinterpret_cast<Bits>(pack) & std::numeric_limits<Integer>::max());
    }
};

/// Asks for a stream's data some way ahead, which the processor's own prefetching does too late.
inline void prefetchAhead(const void* stream)
{
    constexpr std::ptrdiff_t bytesAhead = 2048;
    __builtin_prefetch(static_cast<const char*>(stream) + bytesAhead);
}

/// The widest vector registers to use: 16, 32 or 64 bytes. HALOCLINE_VECTOR_BYTES can lower it.
int vectorBytes();

template<class T, int NSums, int Width, class Body>
void rowLoop(std::span<const RowRange> ranges, Tally* tally, const Body body)
{
    using L = Lanes<T, Width>;
    // Short enough for a float to add up, and for the terms to stay in the first-level cache.
    constexpr localIndex chunk = 512;
    for (const RowRange range : ranges)
    {
        if constexpr (NSums == 0)
        {
            for (localIndex row = range.begin; row < range.end; row += Width)
            {
                body(L(), row);
            }
        }
        else
        {
            const bool exact = tally->exact();
            alignas(64) double kept[NSums][chunk];
            for (localIndex begin = range.begin; begin < range.end; begin += chunk)
            {
                const localIndex size = std::min(chunk, range.end - begin);
                typename L::Pack sums[NSums] = {};
                for (localIndex i = 0; i < size; i += Width)
                {
                    typename L::Pack terms[NSums] = {};
                    body(L(), begin + i, terms);
#pragma GCC unroll 9
                    for (int k = 0; k < NSums; ++k)
                    {
                        sums[k] += terms[k];
                        if (exact)
                        {
                            L::store(kept[k] + i, terms[k]);
                        }
                    }
                }
#pragma GCC unroll 9
                for (int k = 0; k < NSums; ++k)
                {
                    if (exact)
                    {
                        tally->addExactly(k, std::span(kept[k], size));
                        continue;
                    }
                    T total = 0;
                    for (int lane = 0; lane < Width; ++lane)
                    {
                        total += sums[k][lane];
                    }
                    tally->add(k, total);
                }
            }
        }
    }
}

// A profile shows these with the name of the kernel that the body was written in.
template<class T, int NSums, class Body>
[[gnu::noinline, gnu::flatten]] void plainLoop(std::span<const RowRange> ranges, Tally* tally,
                                               const Body& body)
{
    rowLoop<T, NSums, 16 / sizeof(T)>(ranges, tally, body);
}

#if defined(__x86_64__)
template<class T, int NSums, class Body>
[[gnu::noinline, gnu::flatten, gnu::target("avx2")]] void avx2Loop(std::span<const RowRange> ranges,
                                                                   Tally* tally, const Body& body)
{
    rowLoop<T, NSums, 32 / sizeof(T)>(ranges, tally, body);
}

template<class T, int NSums, class Body>
[[gnu::noinline, gnu::flatten, gnu::target("avx512f")]] void avx512Loop(std::span<const RowRange> ranges,
                                                                        Tally* tally, const Body& body)
{
    rowLoop<T, NSums, 64 / sizeof(T)>(ranges, tally, body);
}
#endif

/// Calls `body(lanes, row)` for each register's worth of rows, compiled for this processor.
/// With sums, it is `body(lanes, row, terms)`, and what it puts in terms[k] is added to the tally's sum k.
template<class T, int NSums = 0, class Body>
void forRows(std::span<const RowRange> ranges, const Body& body, Tally* tally = nullptr)
{
#if defined(__x86_64__)
    const int bytes = vectorBytes();
    if (bytes == 64)
    {
        return avx512Loop<T, NSums>(ranges, tally, body);
    }
    if (bytes == 32)
    {
        return avx2Loop<T, NSums>(ranges, tally, body);
    }
#endif
    plainLoop<T, NSums>(ranges, tally, body);
}

template<class T, int NSums = 0, class Body>
void forRows(localIndex nPaddedRows, const Body& body, Tally* tally = nullptr)
{
    const RowRange all{0, nPaddedRows};
    forRows<T, NSums>(std::span(&all, 1), body, tally);
}

/// Calls `function` with 1, 2 or 3 as a compile-time constant.
template<class Function>
void withCount(std::size_t count, Function function)
{
    if (count == 1)
    {
        function(std::integral_constant<int, 1>());
    }
    else if (count == 2)
    {
        function(std::integral_constant<int, 2>());
    }
    else
    {
        function(std::integral_constant<int, 3>());
    }
}

/// A loop that is always unrolled, so that arrays of packs stay in registers.
template<int N, class Function>
void forComponents(Function function)
{
    [&]<int... C>(std::integer_sequence<int, C...>)
    { (function(C), ...); }(std::make_integer_sequence<int, N>());
}

/// While it lives, this thread takes subnormal numbers as zero. Corrections decay through that range
/// far from their source, and many processors are a hundred times slower in it.
class FlushSubnormals
{
public:
    FlushSubnormals();
    FlushSubnormals(const FlushSubnormals&) = delete;
    FlushSubnormals& operator=(const FlushSubnormals&) = delete;
    ~FlushSubnormals();

private:
    [[maybe_unused]] unsigned saved_ = 0;
};

} // namespace halocline::linear
