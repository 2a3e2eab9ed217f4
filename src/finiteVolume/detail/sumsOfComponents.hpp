#pragma once

#include <core/Packed.hpp>

namespace halocline::detail
{

/// x + y + z of four vectors, side by side in one register.
inline auto sumsOfComponents(const simd::Packed<vector>& a, const simd::Packed<vector>& b,
                             const simd::Packed<vector>& c, const simd::Packed<vector>& d)
{
    const auto frontOfAC = __builtin_shufflevector(a.lanes, c.lanes, 0, 1, 4, 5);
    const auto frontOfBD = __builtin_shufflevector(b.lanes, d.lanes, 0, 1, 4, 5);
    const auto backOfAC = __builtin_shufflevector(a.lanes, c.lanes, 2, 3, 6, 7);
    const auto backOfBD = __builtin_shufflevector(b.lanes, d.lanes, 2, 3, 6, 7);
    return __builtin_shufflevector(frontOfAC, frontOfBD, 0, 4, 2, 6) +
           __builtin_shufflevector(frontOfAC, frontOfBD, 1, 5, 3, 7) +
           __builtin_shufflevector(backOfAC, backOfBD, 0, 4, 2, 6);
}

/// Sets `sums[i]` to x + y + z of `vectorAt(i)`, for each i below `count`.
template<class VectorAt>
void sumComponents(std::ptrdiff_t count, scalar* sums, const VectorAt& vectorAt)
{
    std::ptrdiff_t i = 0;
#pragma GCC unroll 1
    for (; i + 4 <= count; i += 4)
    {
        simd::Lanes<scalar, 4>::store(
            sums + i, sumsOfComponents(vectorAt(i), vectorAt(i + 1), vectorAt(i + 2), vectorAt(i + 3)));
    }
    for (; i < count; ++i)
    {
        const auto last = vectorAt(i).lanes;
        sums[i] = last[0] + last[1] + last[2];
    }
}

} // namespace halocline::detail
