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
#pragma GCC unroll 5
    for (int newtonStep = 0; newtonStep < 5; ++newtonStep)
    {
        const double cube = root * root * root;
        root += root * (1 - x * cube * cube) * (1.0 / 6);
    }
    return static_cast<scalar>(root);
}

} // namespace halocline::detail
