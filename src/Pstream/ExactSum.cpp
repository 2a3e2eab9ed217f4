#include <Pstream/ExactSum.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace halocline
{
namespace
{

constexpr int digitBits = 32;
constexpr std::int64_t digitMask = 0xffffffff;
constexpr int mantissaBits = 52;
constexpr int leastExponent = -1074;

/// Keeps digits under 2^44, so that the sum over half a million ranks fits without carrying first.
constexpr std::int64_t additionsBeforeCarry = 4096;

// A block's values are cut at fixed binary places into slices whose sums need no rounding
// (ExtractVector of Rump, Ogita and Oishi, SIAM J. Sci. Comput. 31, 2008).
constexpr int headroomBits = 10;
constexpr std::size_t blockSize = std::size_t{1} << (headroomBits - 1);
constexpr int sliceBits = mantissaBits - headroomBits;
constexpr int slicesAPass = 3;

constexpr std::size_t lanes = 4;
using Doubles = double __attribute__((vector_size(8 * lanes)));
using Words = std::int64_t __attribute__((vector_size(8 * lanes)));
using HalfWords = std::int32_t __attribute__((vector_size(8 * lanes)));

struct Pass
{
    std::array<double, slicesAPass> sums{};

    /// The values are too large or too small to cut, or not finite.
    bool refused = false;
    bool leftOver = false;
};

/// Takes the leading bits off the values, and leaves what remains in `rest`. The size is a multiple of lanes.
// Clang does not emit the inline functions that a cloned function calls.
#if defined(__x86_64__) && !defined(__clang__)
[[gnu::target_clones("avx2", "default")]]
#endif
Pass cutSlices(const double* values, double* rest, std::size_t size)
{
    HalfWords largest{};
    for (std::size_t i = 0; i < size; i += lanes)
    {
        Words bits;
        std::memcpy(&bits, values + i, sizeof bits);
        const auto exponents = (HalfWords)(bits & (std::int64_t{0x7ff} << mantissaBits));
        largest = exponents > largest ? exponents : largest;
    }
    int biased = 0;
    for (std::size_t i = 0; i < 2 * lanes; ++i)
    {
        biased = std::max(biased, largest[i] >> (mantissaBits - 32));
    }
    Pass pass;
    pass.refused = biased + 1 + headroomBits >= 0x7ff;
    if (pass.refused)
    {
        return pass;
    }

    std::array<double, slicesAPass> pivots{};
    for (int k = 0; k < slicesAPass; ++k)
    {
        // At the least normal exponent a slice takes all that is left.
        const std::int64_t exponent = std::max(biased + 1 + headroomBits - k * sliceBits, 1);
        pivots[k] = std::bit_cast<double>(exponent << mantissaBits);
    }
    Doubles first{};
    Doubles second{};
    Doubles third{};
    Words remaining{};
    for (std::size_t i = 0; i < size; i += lanes)
    {
        Doubles x;
        std::memcpy(&x, values + i, sizeof x);
        const Doubles a = (x + pivots[0]) - pivots[0];
        x -= a;
        const Doubles b = (x + pivots[1]) - pivots[1];
        x -= b;
        const Doubles c = (x + pivots[2]) - pivots[2];
        x -= c;
        first += a;
        second += b;
        third += c;
        remaining |= (Words)x;
        std::memcpy(rest + i, &x, sizeof x);
    }
    for (std::size_t i = 0; i < lanes; ++i)
    {
        pass.sums[0] += first[i];
        pass.sums[1] += second[i];
        pass.sums[2] += third[i];
        pass.leftOver = pass.leftOver || (remaining[i] & std::numeric_limits<std::int64_t>::max()) != 0;
    }
    return pass;
}

} // namespace

void ExactSum::add(double value)
{
    const auto bits = std::bit_cast<std::uint64_t>(value);
    const auto biased = static_cast<int>(bits >> mantissaBits) & 0x7ff;
    if (biased == 0x7ff)
    {
        // A NaN counts as both.
        positiveInfinities_ += value < 0 ? 0 : 1;
        negativeInfinities_ += value > 0 ? 0 : 1;
        return;
    }
    const std::uint64_t hidden = std::uint64_t{1} << mantissaBits;
    const std::uint64_t mantissa = (bits & (hidden - 1)) | (biased == 0 ? 0 : hidden);
    const int place = std::max(biased - 1, 0);
    const int shift = place % digitBits;
    const std::int64_t sign = std::signbit(value) ? -1 : 1;
    const auto upper = static_cast<std::int64_t>(mantissa >> (digitBits - shift));
    std::int64_t* digit = &digits_[place / digitBits];
    digit[0] += sign * static_cast<std::int64_t>((mantissa << shift) & digitMask);
    digit[1] += sign * (upper & digitMask);
    digit[2] += sign * (upper >> digitBits);
    if (++additions_ >= additionsBeforeCarry)
    {
        carry();
    }
}

void ExactSum::addBlock(std::span<const double> values)
{
    std::array<double, blockSize> rest;
    // Two passes reach 200 binary places below the largest value. What lies deeper goes one by one.
    for (int turn = 0; turn < 2; ++turn)
    {
        const Pass pass = cutSlices(values.data(), rest.data(), values.size());
        if (pass.refused)
        {
            break;
        }
        for (const double sum : pass.sums)
        {
            add(sum);
        }
        if (!pass.leftOver)
        {
            return;
        }
        values = {rest.data(), values.size()};
    }
    for (const double value : values)
    {
        if (value != 0)
        {
            add(value);
        }
    }
}

void ExactSum::add(std::span<const double> values)
{
    while (values.size() >= 4 * lanes)
    {
        const std::size_t size = std::min(blockSize, values.size() / lanes * lanes);
        addBlock(values.first(size));
        values = values.subspan(size);
    }
    for (const double value : values)
    {
        add(value);
    }
}

void ExactSum::add(std::span<const float> values)
{
    std::array<double, blockSize> widened;
    while (!values.empty())
    {
        const std::size_t size = std::min(blockSize, values.size());
        std::copy_n(values.begin(), size, widened.begin());
        add(std::span<const double>(widened.data(), size));
        values = values.subspan(size);
    }
}

ExactSum& ExactSum::operator+=(const ExactSum& other)
{
    std::ranges::transform(digits_, other.digits_, digits_.begin(), std::plus());
    positiveInfinities_ += other.positiveInfinities_;
    negativeInfinities_ += other.negativeInfinities_;
    carry();
    return *this;
}

/// Leaves every digit but the last in [0, 2^32), so the last has the sign.
void ExactSum::carry()
{
    for (std::size_t i = 0; i + 1 < digits_.size(); ++i)
    {
        digits_[i + 1] += digits_[i] >> digitBits;
        digits_[i] &= digitMask;
    }
    additions_ = 1;
}

double ExactSum::value() const
{
    constexpr double infinity = std::numeric_limits<double>::infinity();
    if (positiveInfinities_ != 0 && negativeInfinities_ != 0)
    {
        return std::numeric_limits<double>::quiet_NaN();
    }
    if (positiveInfinities_ != 0 || negativeInfinities_ != 0)
    {
        return positiveInfinities_ != 0 ? infinity : -infinity;
    }
    ExactSum size = *this;
    size.carry();
    auto& digits = size.digits_;
    const bool negative = digits.back() < 0;
    if (negative)
    {
        std::ranges::transform(digits, digits.begin(), std::negate());
        size.carry();
    }
    auto top = static_cast<int>(digits.size()) - 1;
    while (top > 2 && digits[top] == 0)
    {
        --top;
    }
    // Three digits hold more bits than a double. A lowest bit that stands for all beneath them makes
    // the conversion round as the whole number would.
    __extension__ using Wide = unsigned __int128;
    Wide leading = 0;
    for (int i = top; i >= top - 2; --i)
    {
        leading = (leading << digitBits) | static_cast<Wide>(digits[i]);
    }
    leading |=
        std::any_of(digits.begin(), digits.begin() + top - 2, [](std::int64_t digit) { return digit != 0; })
            ? 1
            : 0;
    const double rounded = std::ldexp(static_cast<double>(leading), (top - 2) * digitBits + leastExponent);
    return negative ? -rounded : rounded;
}

} // namespace halocline
