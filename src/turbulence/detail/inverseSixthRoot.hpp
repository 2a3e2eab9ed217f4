#pragma once

#include <core/Types.hpp>

#include <bit>

namespace halocline::detail
{

/// x^(-1/6) of a positive normal number, to rounding. It has no branch, call or division, so a loop over it
/// runs in vector registers.
inline scalar inverseSixthRoot(double x)
{
    // The bits of a double are nearly its logarithm, which gives a start within 4 %.
    constexpr auto offset = static_cast<std::uint64_t>(7.0 / 6 * (1023 - 0.045) * 0x1p52);
    constexpr std::uint64_t sixth = (std::uint64_t{1} << 32) / 6;
    auto root = std::bit_cast<double>(offset - (std::bit_cast<std::uint64_t>(x) >> 32) * sixth);

    // Five terms of the series of (1 - e)^(-1/6), twice, make half as long a chain as Newton's steps would.
#pragma GCC unroll 2
    for (int step = 0; step < 2; ++step)
    {
        const double square = root * root;
        const double e = 1 - x * square * (square * square);
        root += root * e * (1.0 / 6 + 7.0 / 72 * e + e * e * (91.0 / 1296 + 1729.0 / 31104 * e));
    }
    return static_cast<scalar>(root);
}

} // namespace halocline::detail
