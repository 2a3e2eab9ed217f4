#include <core/Array.hpp>

#include <gtest/gtest.h>

#include <cstdint>
#include <numeric>

TEST(Array, IsAlignedAndKeepsItsValuesAsItGrows)
{
    halocline::Array<std::int64_t> values;
    for (std::int64_t size = 1; size <= 1'000'000; size *= 10)
    {
        const auto old = std::ssize(values);
        values.resize(size);
        std::iota(values.begin() + old, values.end(), old);
        EXPECT_EQ(reinterpret_cast<std::uintptr_t>(values.data()) % 64, 0U);
        EXPECT_EQ(std::reduce(values.begin(), values.end()), size * (size - 1) / 2);
    }
}
