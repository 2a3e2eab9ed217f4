// Runs under mpirun. A failure on any rank is that rank's exit code, and so the launcher's.

#include <embedding/Job.hpp>
#include <rabit/c_api.h>

#include <gtest/gtest.h>

#include <numeric>
#include <thread>

namespace halocline
{

struct Rabit : testing::Test
{
    Rabit() { RabitInit(0, nullptr); }
    ~Rabit() override { RabitFinalize(); }

    static int rank() { return RabitGetRank(); }
    static int size() { return RabitGetWorldSize(); }
};

namespace
{

/// Rank r holds base + r. The base tells signed from unsigned, and narrow from wide.
template<class T>
void checkOperators(int type, T base)
{
    const int n = RabitGetWorldSize();
    const auto reduced = [&](int op, T mine)
    {
        std::vector<T> values(1000, mine);
        values.push_back(99);
        RabitAllreduce(values.data(), 1000, type, op, nullptr, nullptr);
        EXPECT_TRUE(values[0] == values[999] && values[1000] == 99);
        return values[0];
    };
    const auto mine = static_cast<T>(base + RabitGetRank());
    EXPECT_EQ(reduced(0, mine), static_cast<T>(base + (n - 1))) << type;
    EXPECT_EQ(reduced(1, mine), base) << type;
    const int triangle = n * (n - 1) / 2;
    EXPECT_EQ(reduced(2, RabitGetRank() == 0 ? base : static_cast<T>(RabitGetRank())),
              static_cast<T>(base + triangle))
        << type;
    if constexpr (std::is_integral_v<T>)
    {
        EXPECT_EQ(reduced(3, static_cast<T>(1 | 1 << RabitGetRank())), static_cast<T>((1 << n) - 1)) << type;
    }
}

} // namespace

TEST_F(Rabit, EveryTypeAndOperatorFollowsItsFormula)
{
    checkOperators<char>(0, std::is_signed_v<char> ? -1 : 127);
    checkOperators<unsigned char>(1, 127);
    checkOperators<int>(2, -1);
    checkOperators<unsigned>(3, (1U << 31) - 1);
    checkOperators<long>(4, -(1L << 40));
    checkOperators<unsigned long>(5, (1UL << 63) - 1);
    checkOperators<float>(6, -1.5F);
    checkOperators<double>(7, 1e10 + 0.25);
}

TEST_F(Rabit, KnowsItsPlaceAndMayBeBoundAgain)
{
    EXPECT_TRUE(RabitInit(0, nullptr) && RabitFinalize() && RabitFinalize());
    EXPECT_EQ(size(), 1);
    RabitInit(0, nullptr);
    EXPECT_EQ(size(), UPstream::nProcs());
    EXPECT_EQ(RabitGetRingPrevRank(), rank() == 0 ? size() - 1 : rank() - 1);
    EXPECT_EQ(RabitIsDistributed(), size() > 1);
    EXPECT_EQ(RabitLinkTag(), 0);

    const std::string host = UPstream::processorName();
    for (const rbt_ulong capacity : {rbt_ulong{0}, host.size(), host.size() + 1})
    {
        std::string room(host.size() + 2, '*');
        rbt_ulong length = 99;
        RabitGetProcessorName(room.data(), &length, capacity);
        EXPECT_EQ(length, std::max(capacity, 1UL) - 1);
        EXPECT_EQ(room[capacity], '*');
        EXPECT_TRUE(capacity == 0 || room.c_str() == host.substr(0, length));
    }
}

TEST_F(Rabit, AnotherThreadIsRankZeroOfOne)
{
    std::thread(
        []
        {
            int value = 5;
            RabitAllreduce(&value, 1, 2, 2, [](void* target) { ++*static_cast<int*>(target); }, &value);
            RabitBroadcast(&value, sizeof value, 0);
            RabitAllgather(&value, 1, 0, 1, 1, 2);
            EXPECT_EQ(std::tuple(rank(), size(), value), std::tuple(0, 1, 6));
        })
        .join();
}

TEST_F(Rabit, PreparesBroadcastsAndGathersUnevenSlices)
{
    int calls = 0;
    RabitAllreduce(&calls, 1, 2, 2, [](void* count) { ++*static_cast<int*>(count); }, &calls);
    EXPECT_EQ(calls, size());

    int fromLast = rank();
    RabitBroadcast(&fromLast, sizeof fromLast, size() - 1);
    EXPECT_EQ(fromLast, size() - 1);

    // Rank r has r items, so the first has none.
    const auto before = [](int r) { return static_cast<std::size_t>(r * (r - 1) / 2); };
    std::vector<long> all(before(size()), -1);
    std::iota(all.data() + before(rank()), all.data() + before(rank() + 1), before(rank()));
    RabitAllgather(all.data(), all.size(), before(rank()), rank(), RabitGetRingPrevRank(), 4);
    std::vector<long> expected(all.size());
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(all, expected);
}

TEST_F(Rabit, CheckpointsInMemoryComeBack)
{
    char* global = nullptr;
    char* local = nullptr;
    rbt_ulong globalBytes = 9;
    rbt_ulong localBytes = 9;
    EXPECT_EQ(RabitLoadCheckPoint(&global, &globalBytes, &local, &localBytes), 0);
    EXPECT_EQ(globalBytes + localBytes, 0U);
    int version = 0;
    for (const std::size_t bytes : {0, 65536, 65537})
    {
        const std::string shared(bytes, 'g');
        const std::string mine(bytes + rank(), static_cast<char>(rank()));
        RabitCheckPoint(shared.data(), shared.size(), mine.data(), mine.size());
        EXPECT_EQ(RabitLoadCheckPoint(&global, &globalBytes, &local, &localBytes), ++version);
        EXPECT_TRUE(std::string(global, globalBytes) == shared && std::string(local, localBytes) == mine);
    }
    // A loaded buffer may be handed straight back.
    RabitCheckPoint(global, globalBytes, nullptr, 0);
    EXPECT_EQ(RabitLoadCheckPoint(&global, &globalBytes, nullptr, nullptr), 4);
    EXPECT_EQ(std::string(global, globalBytes), std::string(65537, 'g'));
}

TEST_F(Rabit, TheTypedSideFoldsRecordsInOrderAndStoresAnyType)
{
    Job job(std::vector<std::string>{});
    struct Digits
    {
        long value;
        long scale;
    };
    const Reducer<Digits> append([](Digits& a, const Digits& b)
                                 { a = {a.value * b.scale + b.value, a.scale * b.scale}; });
    for (int use = 0; use < 2; ++use)
    {
        std::vector<Digits> records(3);
        append.allreduce(job, records, [&] { std::ranges::fill(records, Digits{rank() + 1, 10}); });
        EXPECT_EQ(std::to_string(records[2].value), std::string("1234567").substr(0, size()));
    }

    using Model = std::map<std::string, std::vector<double>>;
    Model model;
    int local = -1;
    EXPECT_EQ(job.loadCheckPoint(model, local), 0);
    job.checkPoint(Model{{"weights", {1, 2}}}, rank());
    EXPECT_EQ(job.loadCheckPoint(model, local), 1);
    EXPECT_EQ(model.at("weights").at(1), 2);
    EXPECT_EQ(local, rank());
    EXPECT_THROW(job.loadCheckPoint(local), Error);

    std::vector<int> all(size() + 1);
    EXPECT_THROW(job.allgather(std::span(all), rank(), 1), Error);
    EXPECT_THROW(Job({"mock=1,2"}), Error);
}

} // namespace halocline
