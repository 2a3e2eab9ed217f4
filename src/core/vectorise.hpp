#pragma once

#include <core/Types.hpp>

#include <cstring>
#include <limits>
#include <utility>

/// Vector code that is compiled for several instruction sets, of which the processor picks one at run time.
/// Every set gives the same bits, since none fuses a multiply with an add. Nothing here is collective.
namespace halocline::simd
{

/// The widest vector registers to use: 16, 32 or 64 bytes. HALOCLINE_VECTOR_BYTES can lower it.
int vectorBytes();

/// Tells a kernel the size of the registers that it is being compiled for.
template<int Bytes>
using Registers = std::integral_constant<int, Bytes>;

namespace detail
{

// A profile shows these with the name of the function that the kernel was written in.
template<class Kernel>
[[gnu::noinline, gnu::flatten]] void plain(const Kernel& kernel)
{
    kernel(Registers<16>());
}

#if defined(__x86_64__)
template<class Kernel>
[[gnu::noinline, gnu::flatten, gnu::target("avx2")]] void avx2(const Kernel& kernel)
{
    kernel(Registers<32>());
}

template<class Kernel>
[[gnu::noinline, gnu::flatten, gnu::target("avx512f")]] void avx512(const Kernel& kernel)
{
    kernel(Registers<64>());
}
#endif

} // namespace detail

/// Runs `kernel(registers)`, and all that it calls, compiled for this processor's registers of up to
/// `MaxBytes`.
template<int MaxBytes = 32, class Kernel>
void dispatch(const Kernel& kernel)
{
#if defined(__x86_64__)
    const int bytes = vectorBytes();
    if constexpr (MaxBytes >= 64)
    {
        if (bytes == 64)
        {
            return detail::avx512(kernel);
        }
    }
    if (bytes >= 32)
    {
        return detail::avx2(kernel);
    }
#endif
    detail::plain(kernel);
}

/// Vector arithmetic on `Width` consecutive values. There are no comparisons, because GCC would
/// choose their instructions before it knows whether the calling loop has AVX-512.
template<class T, int Width>
struct Lanes
{
    /// One register.
    using Pack [[gnu::vector_size(Width * sizeof(T))]] = T;

    /// The values in a Pack.
    static constexpr int width = Width;

    /// As many values of another type.
    template<class U>
    using As = Lanes<U, Width>;

    /// Reads and converts; `from` need not be aligned.
    template<class U>
    static Pack load(const U* from)
    {
        typename As<U>::Pack pack;
        std::memcpy(&pack, from, sizeof(pack));
        return __builtin_convertvector(pack, Pack);
    }

    /// Converts and writes; `to` need not be aligned.
    template<class U>
    static void store(U* to, const Pack& pack)
    {
        // A copy of bytes could alias anything, and would make loops reload their pointers.
        using Unaligned [[gnu::aligned(alignof(U))]] = typename As<U>::Pack;
        *reinterpret_cast<Unaligned*>(to) = __builtin_convertvector(pack, typename As<U>::Pack);
    }

    /// The pack of `valueOfLane(0)`, `valueOfLane(1)` and so on.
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

    /// The pack of `from[indices[0]]`, `from[indices[1]]` and so on.
    static Pack gather(const T* from, const localIndex* indices)
    {
        return generate([=](int lane) { return from[indices[lane]]; });
    }

    /// Clears each sign.
    static Pack abs(const Pack& pack)
    {
        using Integer = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
        using Bits = typename As<Integer>::Pack;
        return reinterpret_cast<Pack>(reinterpret_cast<Bits>(pack) & std::numeric_limits<Integer>::max());
    }
};

} // namespace halocline::simd
