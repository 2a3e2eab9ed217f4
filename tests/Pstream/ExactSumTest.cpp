#include "support.hpp"

namespace halocline::tests
{
namespace
{

/// The same by the span form as one by one.
double sumBothWays(std::vector<double> values)
{
    ExactSum single;
    for (const double value : values)
    {
        single.add(value);
    }
    values.resize(values.size() + 40);
    ExactSum blocked;
    blocked.add(values);
    EXPECT_EQ(std::bit_cast<std::uint64_t>(single.value()), std::bit_cast<std::uint64_t>(blocked.value()));
    return blocked.value();
}

} // namespace

TEST(ExactSums, RoundOnceToNearestEven)
{
    static_assert(std::is_trivially_copyable_v<ExactSum>);
    using Limits = std::numeric_limits<double>;
    EXPECT_EQ(sumBothWays({}), 0);
    EXPECT_EQ(sumBothWays({1e300, 1, -1e300}), 1);
    EXPECT_EQ(sumBothWays({1, 0x1p-53}), 1);
    EXPECT_EQ(sumBothWays({1, 0x1p-53, 0x1p-1000}), 1 + 0x1p-52);
    EXPECT_EQ(sumBothWays({-1, -0x1p-52, -0x1p-53}), -1 - 0x1p-51);
    EXPECT_EQ(sumBothWays({Limits::min(), -Limits::denorm_min()}), Limits::min() - Limits::denorm_min());
    EXPECT_EQ(sumBothWays({Limits::max(), Limits::max(), -Limits::max()}), Limits::max());
    EXPECT_EQ(sumBothWays({Limits::max(), Limits::max()}), Limits::infinity());
    EXPECT_EQ(sumBothWays({1, -Limits::infinity()}), -Limits::infinity());
    EXPECT_TRUE(std::isnan(sumBothWays({Limits::infinity(), -Limits::infinity()})));
    EXPECT_TRUE(std::isnan(sumBothWays({1, Limits::quiet_NaN()})));
    EXPECT_EQ(sumBothWays(std::vector(8192, 2 - 0x1p-52)), 8192 * (2 - 0x1p-52));
}

TEST(ExactSums, MatchWideIntegersAtEveryScale)
{
    std::mt19937_64 random(1);
    for (const int scale : {-1074, -1000, -40, 0, 880})
    {
        __extension__ __int128 expected = 0;
        std::vector<double> values(3001);
        for (double& value : values)
        {
            const std::int64_t mantissa = static_cast<std::int64_t>(random()) >> 11;
            const auto shift = static_cast<int>(random() % 60);
            expected += static_cast<decltype(expected)>(mantissa) << shift;
            value = std::ldexp(static_cast<double>(mantissa), shift + scale);
        }
        EXPECT_EQ(sumBothWays(values), std::ldexp(static_cast<double>(expected), scale));
    }
}

TEST(ExactSums, DoNotDependOnTheSpreadOverRanks)
{
    onEachCommunicator(
        [](Group g)
        {
            // Pairs that cancel over the whole range of a double, and one value that is left.
            std::mt19937_64 random(2);
            std::vector<double> all{0.1};
            for (int i = 0; i < 2000; ++i)
            {
                all.push_back(
                    std::ldexp(static_cast<double>(random()), static_cast<int>(random() % 2000) - 1100));
                all.push_back(-all.back());
            }
            std::ranges::shuffle(all, random);
            std::erase_if(all, [&](double) { return std::cmp_not_equal(random() % g.size, g.rank); });
            EXPECT_EQ(exactSum(all, tag, g.comm), 0.1);

            std::array<ExactSum, 9> several;
            several[0].add(all);
            several[8].add(std::vector<float>(1001, 0.25));
            reduce(std::span(several), sumOp<ExactSum>(), tag, g.comm);
            EXPECT_EQ((several[0] + several[0]).value(), 0.2);
            EXPECT_EQ(several[8].value(), 250.25 * g.size);

            const std::vector<vector> vectors{{scalar(1e30), 1, 2}, {1, 1, 2}, {scalar(-1e30), 1, 2}};
            EXPECT_TRUE(exactSum(vectors, tag, g.comm) == vector(1, 3, 6) * g.size);
        });
}

} // namespace halocline::tests
