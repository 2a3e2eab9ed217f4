#include "support.hpp"

#include <complex>

namespace halocline::tests
{
namespace
{

/// Compares a reduction of `valueOf(rank)` with a loop over the ranks.
template<class T, class Op>
void expectFold(const Group& g, const Op& op, T (*valueOf)(int), T (*serial)(T, T))
{
    T expected = valueOf(0);
    for (int rank = 1; rank < g.size; ++rank)
    {
        expected = serial(expected, valueOf(rank));
    }
    EXPECT_TRUE(returnReduce(valueOf(g.rank), op, tag, g.comm) == expected) << typeid(Op).name();
}

template<class T>
void expectArithmetic(const Group& g)
{
    // Negative values, which in an unsigned type have the top bit set.
    constexpr auto mixed = [](int rank) { return static_cast<T>(rank % 3 == 1 ? -rank : rank + 1); };
    constexpr auto small = [](int rank) { return static_cast<T>(rank % 4 == 1 ? 2 : 1); };
    expectFold<T>(g, sumOp<T>(), mixed, [](T a, T b) -> T { return a + b; });
    expectFold<T>(g, multiplyOp<T>(), small, [](T a, T b) -> T { return a * b; });
    expectFold<T>(g, minOp<T>(), mixed, [](T a, T b) { return a < b ? a : b; });
    expectFold<T>(g, maxOp<T>(), mixed, [](T a, T b) { return a > b ? a : b; });
}

template<class T>
concept HasBitOr = requires { bitOrOp<T>(); };

std::string letterOf(int rank)
{
    return {static_cast<char>('a' + rank)};
}

std::string alphabet(int size)
{
    return std::string("abcdefghijklmnopqrstuvwxyz").substr(0, size);
}

} // namespace

TEST(Reduce, EveryArithmeticType)
{
    onEachCommunicator(
        [](Group g)
        {
            expectArithmetic<signed char>(g);
            expectArithmetic<unsigned char>(g);
            expectArithmetic<short>(g);
            expectArithmetic<unsigned short>(g);
            expectArithmetic<int>(g);
            expectArithmetic<unsigned>(g);
            expectArithmetic<long long>(g);
            expectArithmetic<unsigned long>(g);
            expectArithmetic<float>(g);
            expectArithmetic<double>(g);
            expectArithmetic<long double>(g);
        });
}

// MPI has other code for long arrays than for short ones.
TEST(Reduce, NarrowIntegersWrapRoundAtAnyLength)
{
    onEachCommunicator(
        [](Group g)
        {
            for (const std::size_t size : {1, 5000})
            {
                const std::vector<std::uint8_t> bytes(size, 200);
                const std::vector<std::int16_t> shorts(size, 30000);
                EXPECT_EQ(returnReduce(bytes, sumOp<std::uint8_t>(), tag, g.comm)[0], 200 * g.size % 256);
                EXPECT_EQ(returnReduce(shorts, sumOp<std::int16_t>(), tag, g.comm)[0],
                          static_cast<std::int16_t>(30000 * g.size));
            }
        });
}

TEST(Reduce, MinAndMaxKeepTheNanOfAnyRank)
{
    onEachCommunicator(
        [](Group g)
        {
            for (const std::size_t size : {g.size + 1, 5000})
            {
                std::vector<scalar> values(size, static_cast<scalar>(g.rank));
                values[g.rank] = std::numeric_limits<scalar>::quiet_NaN();
                const std::vector<scalar> least = returnReduce(values, minOp<scalar>(), tag, g.comm);
                const std::vector<scalar> most = returnReduce(values, maxOp<scalar>(), tag, g.comm);
                for (int rank = 0; rank < g.size; ++rank)
                {
                    EXPECT_TRUE(std::isnan(least[rank]) && std::isnan(most[rank])) << rank;
                }
                EXPECT_EQ(least[g.size], 0);
                EXPECT_EQ(most[g.size], g.size - 1);
            }
        });
}

TEST(Reduce, LogicAndBits)
{
    static_assert(HasBitOr<int> && !HasBitOr<double> && !HasBitOr<vector>);
    onEachCommunicator(
        [](Group g)
        {
            constexpr auto odd = [](int rank) { return rank % 2 == 1; };
            constexpr auto bits = [](int rank) { return 0x100 | (3 << (rank % 5)); };
            expectFold<bool>(g, orOp<bool>(), odd, [](bool a, bool b) { return a || b; });
            expectFold<bool>(g, sumOp<bool>(), odd, [](bool a, bool b) { return a || b; });
            expectFold<bool>(
                g, andOp<bool>(), [](int rank) { return rank != 2; }, [](bool a, bool b) { return a && b; });
            expectFold<int>(g, bitAndOp<int>(), bits, [](int a, int b) { return a & b; });
            expectFold<int>(g, bitOrOp<int>(), bits, [](int a, int b) { return a | b; });
            expectFold<int>(g, bitXorOp<int>(), bits, [](int a, int b) { return a ^ b; });
        });
}

TEST(Reduce, EigenTypesAndSpans)
{
    onEachCommunicator(
        [](Group g)
        {
            const auto r = static_cast<scalar>(g.rank);
            const auto n = static_cast<scalar>(g.size);
            EXPECT_TRUE(returnReduce(vector(r, -r, 1), maxOp<vector>(), tag, g.comm) == vector(n - 1, 0, 1));
            EXPECT_TRUE(returnReduce(vector2D(r, -r), minOp<vector2D>(), tag, g.comm) == vector2D(0, 1 - n));
            EXPECT_EQ(returnReduce(tensor::Identity(), sumOp<tensor>(), tag, g.comm)(2, 2), n);
            EXPECT_TRUE(returnReduce(vector(r, -r, 1), maxMagSqrOp<vector>(), tag, g.comm) ==
                        vector(n - 1, 1 - n, 1));
            EXPECT_EQ(returnReduce(r - scalar(1.25), minMagSqrOp<scalar>(), tag, g.comm),
                      g.size > 1 ? -0.25 : -1.25);

            // On both sides of what fits in shared memory.
            for (const int size : {0, 1020, 1021, 20000})
            {
                std::vector<int> values = countUp(size, g.rank);
                std::vector<int> same = values;
                reduce(std::span(values), maxOp<int>(), tag, g.comm);
                reduce(same, minOp<int>(), tag, g.comm);
                EXPECT_EQ(values, countUp(size, g.size - 1));
                EXPECT_EQ(same, countUp(size));
            }
        });
}

TEST(Reduce, GivesEveryMemberTheSameBitsRoundAfterRound)
{
    onEachCommunicator(
        [](Group g)
        {
            std::mt19937 random(g.rank);
            std::vector<double> sums;
            for (int round = 0; round < 200; ++round)
            {
                const double value =
                    std::ldexp(static_cast<double>(random()) - 2e9, static_cast<int>(random() % 60));
                sums.push_back(returnReduce(value, sumOp<double>(), tag, g.comm));
                EXPECT_EQ(returnReduce(round + g.rank, maxOp<int>(), tag, g.comm), round + g.size - 1);
            }
            std::vector<double> masters = sums;
            Pstream::broadcast(masters, g.comm);
            EXPECT_EQ(sums, masters);
        });
}

TEST(Reduce, FoldsOtherTypesInRankOrderOnBothSchedules)
{
    for (const int limit : {100, 0})
    {
        UPstream::nProcsSimpleSum(limit);
        onEachCommunicator(
            [](Group g)
            {
                using Located = std::pair<double, int>;
                EXPECT_EQ(returnReduce(letterOf(g.rank), sumOp<std::string>(), tag, g.comm),
                          alphabet(g.size));
                EXPECT_EQ(returnReduce(g.rank, [](int, int b) { return b; }, tag, g.comm), g.size - 1);
                EXPECT_EQ(
                    returnReduce(std::complex(1.0, 2.0), sumOp<std::complex<double>>(), tag, g.comm).imag(),
                    2 * g.size);
                EXPECT_EQ(returnReduce(Located(g.rank % 2, -g.rank), minLocOp<double>(), tag, g.comm),
                          Located(0, -((g.size - 1) / 2 * 2)));
                EXPECT_EQ(returnReduce(Located(g.rank % 2, g.rank), maxLocOp<double>(), tag, g.comm),
                          g.size > 1 ? Located(1, 1) : Located(0, 0));
                EXPECT_EQ(Pstream::listGatherValues(g.rank, g.comm), countUp(g.rank == 0 ? g.size : 0));
            });
    }
}

TEST(Reduce, NonBlockingReturnsBeforeOthersJoin)
{
    onEachCommunicator(
        [](Group g)
        {
            // Each rank starts only when the one before it has, which a blocking call would never allow.
            if (g.rank > 0)
            {
                UIPstream::read(Comms::scheduled, g.rank - 1, nullptr, 0, tag, g.comm);
            }
            std::vector<int> values = countUp(3000, g.rank);
            std::vector<int> lasts = values;
            label request = -1;
            Request handle;
            reduce(values, maxOp<int>(), tag, g.comm, request);
            reduce(std::span(lasts), [](int, int b) { return b; }, tag, g.comm, handle);
            if (g.next() > 0)
            {
                UOPstream::write(Comms::buffered, g.next(), nullptr, 0, tag, g.comm);
            }
            EXPECT_EQ(request, 0);
            UPstream::waitRequests(request);
            handle.wait();
            EXPECT_EQ(values, countUp(3000, g.size - 1));
            EXPECT_EQ(lasts, values);
        });
}

TEST(Reduce, SumReduceKeepsTheCountExact)
{
    onEachCommunicator(
        [](Group g)
        {
            constexpr std::int64_t huge = (std::int64_t{1} << 57) + 1;
            float value = 0.5;
            std::int64_t count = huge;
            sumReduce(value, count, tag, g.comm);
            EXPECT_EQ(value, 0.5 * g.size);
            EXPECT_EQ(count, huge * g.size);

            std::vector<vector> many(9, vector(1, 2, 3));
            int negative = -3;
            sumReduce(std::span(many), negative, tag, g.comm);
            EXPECT_EQ(many.back().z(), 3 * g.size);
            sumReduce(negative, count = 1, tag, g.comm);
            EXPECT_EQ(negative, -3 * g.size * g.size);

            int tooMany = std::numeric_limits<int>::max();
            EXPECT_EQ(bool(refuses([&] { sumReduce(value, tooMany, tag, g.comm); }, "does not fit")),
                      g.size > 1);
        });
}

TEST(Reduce, Scans)
{
    onEachCommunicator(
        [](Group g)
        {
            EXPECT_EQ(scan(g.rank + 1, sumOp<int>(), tag, g.comm), (g.rank + 1) * (g.rank + 2) / 2);
            EXPECT_EQ(exscan(g.rank + 1, sumOp<int>(), tag, g.comm), g.rank * (g.rank + 1) / 2);
            EXPECT_EQ(scan(letterOf(g.rank), sumOp<std::string>(), tag, g.comm), alphabet(g.rank + 1));
            EXPECT_EQ(exscan(letterOf(g.rank), sumOp<std::string>(), tag, g.comm), alphabet(g.rank));
        });
}

TEST(Reduce, CombineFamily)
{
    onEachCommunicator(
        [](Group g)
        {
            int sum = 1;
            std::string text = letterOf(g.rank);
            Pstream::gather(sum, sumOp<int>(), tag, g.comm);
            Pstream::gather(text, sumOp<std::string>(), tag, g.comm);
            Pstream::scatter(sum, tag, g.comm);
            Pstream::scatter(text, tag, g.comm);
            EXPECT_EQ(sum, g.size);
            EXPECT_EQ(text, alphabet(g.size));

            std::vector<int> joined{g.rank};
            Pstream::combineReduce(
                joined, [](auto& a, const auto& b) { a.insert(a.end(), b.begin(), b.end()); }, tag, g.comm);
            EXPECT_EQ(joined, countUp(g.size));

            std::vector<std::string> texts{letterOf(g.rank), ""};
            std::vector<bool> flags{g.rank == g.size - 1, false};
            Pstream::listCombineReduce(texts, plusEqOp<std::string>(), tag, g.comm);
            Pstream::listCombineReduce(flags, orEqOp<bool>(), tag, g.comm);
            EXPECT_EQ(texts, (std::vector<std::string>{alphabet(g.size), ""}));
            EXPECT_TRUE(flags[0] && !flags[1]);

            std::map<int, std::string> map{{-1, letterOf(g.rank)}, {g.rank, "own"}};
            Pstream::mapCombineReduce(map, plusEqOp<std::string>(), tag, g.comm);
            EXPECT_EQ(map.size(), g.size + 1);
            EXPECT_EQ(map[-1] + map[g.size - 1], alphabet(g.size) + "own");
        });
}

} // namespace halocline::tests
