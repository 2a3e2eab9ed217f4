#include "support.hpp"

#include <thread>

namespace halocline::tests
{
namespace
{

/// Rank r has `unit * ((r + 1) % 3)` values, counting from 1000 r, and a gap of -1 lies before each slice.
struct Ragged
{
    Ragged(int ranks, int unit)
    {
        for (int rank = 0; rank < ranks; ++rank)
        {
            slices.push_back(countUp(unit * ((rank + 1) % 3), 1000 * rank));
            whole.push_back(-1);
            sizes.push_back(static_cast<int>(slices.back().size()));
            offsets.push_back(static_cast<int>(whole.size()));
            whole.insert(whole.end(), slices.back().begin(), slices.back().end());
        }
    }

    std::vector<std::vector<int>> slices;
    std::vector<int> whole;
    std::vector<int> sizes;
    std::vector<int> offsets;
};

/// What one rank sends another in a round, which every rank can work out; empty for no edge.
std::vector<int> edge(int round, int from, int to)
{
    std::minstd_rand random(1 + 10007 * round + 101 * from + to);
    random.discard(3);
    return random() % 2 == 0 ? std::vector<int>()
                             : countUp(static_cast<int>(random() % 3000), 100 * from + to + round);
}

} // namespace

TEST(Collectives, BroadcastFromAnyRoot)
{
    onEachCommunicator(
        [](Group g)
        {
            for (int root = 0; root < g.size; ++root)
            {
                std::vector<int> resized = countUp(70 * g.rank, g.rank);
                std::vector<int> fixed = countUp(5000, g.rank);
                Pstream::broadcast(resized, g.comm, root);
                Pstream::broadcast(std::span(fixed), g.comm, root);
                EXPECT_EQ(resized, countUp(70 * root, root));
                EXPECT_EQ(fixed, countUp(5000, root));
            }
            EXPECT_TRUE(refuses([&] { Pstream::broadcast(g.rank, g.comm, g.size); }, "out of range"));
        });
}

TEST(Collectives, EqualSlices)
{
    onEachCommunicator(
        [](Group g)
        {
            for (const int count : {0, 2, 1500})
            {
                const std::vector<int> mine = countUp(count, count * g.rank);
                const std::vector<int> whole = countUp(count * g.size);
                std::vector<int> all(whole.size(), -1);
                UPstream::gather(mine, all, g.comm);
                EXPECT_EQ(all, g.rank == 0 ? whole : std::vector(whole.size(), -1));
                std::vector<int> part(count);
                UPstream::scatter(all, part, g.comm);
                EXPECT_EQ(part, mine);
                UPstream::allGather(mine, all, g.comm);
                EXPECT_EQ(all, whole);

                // In place.
                all.assign(all.size(), -1);
                const auto own = std::span(all).subspan(count * g.rank, count);
                std::ranges::copy(mine, own.begin());
                UPstream::gather(own, all, g.comm);
                UPstream::allGather(all, all, g.comm);
                EXPECT_EQ(all, whole);

                all = countUp(count * g.size, 100000 * g.rank);
                std::vector<int> transposed(all.size());
                UPstream::allToAll(all, transposed, g.comm);
                UPstream::allToAll(all, all, g.comm);
                std::vector<int> expected;
                for (int rank = 0; rank < g.size; ++rank)
                {
                    std::ranges::copy(countUp(count, 100000 * rank + count * g.rank),
                                      std::back_inserter(expected));
                }
                EXPECT_EQ(transposed, expected);
                EXPECT_EQ(all, expected);
            }
        });
}

TEST(Collectives, UnequalSlicesWithGaps)
{
    onEachCommunicator(
        [](Group g)
        {
            for (const int unit : {1, 900})
            {
                Ragged data(g.size, unit);
                const std::vector<int>& mine = data.slices[g.rank];
                std::vector<int> all(data.whole.size(), -1);
                UPstream::gather(mine, all, data.sizes, data.offsets, g.comm);
                EXPECT_TRUE(g.rank != 0 || all == data.whole);
                std::vector<int> part(mine.size());
                UPstream::scatter(all, data.sizes, data.offsets, part, g.comm);
                EXPECT_EQ(part, mine);

                data.offsets.push_back(static_cast<int>(all.size()));
                all.assign(all.size(), -1);
                UPstream::allGather(mine, all, data.sizes, data.offsets, g.comm);
                EXPECT_EQ(all, data.whole);

                all.assign(all.size(), -1);
                UPstream::allToAll(mine, std::vector(g.size, mine.size()), std::vector(g.size, 0), all,
                                   data.sizes, data.offsets, g.comm);
                EXPECT_EQ(all, data.whole);
            }
        });
}

TEST(Collectives, CheckSizesAndOffsets)
{
    const Communicator self = UPstream::selfComm;
    const std::vector<int> two(2);
    std::vector<int> three(3);
    std::vector<float> floats(2);
    EXPECT_TRUE(refuses([&] { UPstream::gather(two, three, self); }, "the array has 3 elements"));
    EXPECT_TRUE(refuses([&] { UPstream::gather(two, three, {2, 0}, {0}, self); },
                        "2 sizes and 1 offsets for 1 ranks"));
    EXPECT_TRUE(
        refuses([&] { UPstream::allGather(two, three, {2}, {2}, self); }, "lies outside the array of 3"));
    EXPECT_TRUE(refuses([&] { UPstream::scatter(two, {2}, {0}, three, self); }, "sends 8 bytes, but 12"));
    EXPECT_TRUE(refuses([&] { UPstream::allToAll(two, floats, self); }, "int32 and the other float32"));
    EXPECT_TRUE(refuses([&] { Pstream::gatherList(three, tag, self); }, "the list has 3 entries"));
}

TEST(Collectives, Lists)
{
    onEachCommunicator(
        [](Group g)
        {
            const Ragged data(g.size, 400);
            std::vector<std::vector<int>> slots(g.size);
            slots[g.rank] = data.slices[g.rank];
            std::vector<std::vector<int>> everywhere = slots;
            Pstream::gatherList(slots, tag, g.comm);
            EXPECT_TRUE(g.rank != 0 || slots == data.slices);
            EXPECT_EQ(Pstream::listScatterValues(slots, g.comm), data.slices[g.rank]);
            Pstream::scatterList(slots, tag, g.comm);
            Pstream::allGatherList(everywhere, tag, g.comm);
            EXPECT_EQ(slots, data.slices);
            EXPECT_EQ(everywhere, data.slices);

            std::vector<int> ranks(g.size, g.rank);
            std::vector<bool> odd(g.size, g.rank % 2 == 1);
            Pstream::allGatherList(ranks, tag, g.comm);
            Pstream::allGatherList(odd, tag, g.comm);
            EXPECT_EQ(ranks, countUp(g.size));
            EXPECT_EQ(std::count(odd.begin(), odd.end(), true), g.size / 2);
        });
}

TEST(Collectives, BarrierHoldsEveryRank)
{
    onEachCommunicator(
        [](Group g)
        {
            // The ranks of a test share one clock.
            using Clock = std::chrono::steady_clock;
            std::this_thread::sleep_for(std::chrono::milliseconds(g.rank == g.size - 1 ? 20 : 0));
            const auto entered = Clock::now().time_since_epoch().count();
            UPstream::barrier(g.comm);
            const auto left = Clock::now().time_since_epoch().count();
            EXPECT_GE(left, returnReduce(entered, maxOp<Clock::rep>(), tag, g.comm));
        });
}

TEST(Collectives, ExchangesOnRandomGraphsNeverMixRounds)
{
    onEachCommunicator(
        [](Group g)
        {
            for (int round = 0; round < 12; ++round)
            {
                std::vector<std::vector<int>> send;
                std::vector<std::vector<int>> expected;
                std::map<int, std::vector<int>> sparse;
                std::map<int, std::vector<int>> expectedSparse;
                for (int rank = 0; rank < g.size; ++rank)
                {
                    send.push_back(edge(round, g.rank, rank));
                    expected.push_back(edge(round, rank, g.rank));
                    // An empty value is a message too.
                    if ((g.rank + 2 * rank + round) % 3 != 0)
                    {
                        sparse[rank] = send.back();
                    }
                    if ((rank + 2 * g.rank + round) % 3 != 0)
                    {
                        expectedSparse[rank] = expected.back();
                    }
                }
                std::vector<std::vector<int>> received{{7}};
                std::vector<label> sizes;
                Pstream::exchange(send, received, tag, g.comm);
                Pstream::exchangeConsensus(sparse, sparse, tag, g.comm);
                Pstream::exchangeSizes(send, sizes, g.comm);
                EXPECT_EQ(received, expected);
                EXPECT_TRUE(sparse == expectedSparse);
                EXPECT_EQ(sizes.at(g.previous()), expected[g.previous()].size());
            }
        });
}

TEST(GlobalIndex, NumbersPastTwoBillionWithEmptyRanks)
{
    onEachCommunicator(
        [](Group g)
        {
            constexpr globalLabel share = 3'000'000'000;
            const globalIndex index(g.rank % 2 == 0 ? share : 0, g.comm);
            EXPECT_EQ(index.totalSize(), share * ((g.size + 1) / 2));
            EXPECT_EQ(index.localStart(), share * ((g.rank + 1) / 2));
            for (int rank = 0; rank < g.size; rank += 2)
            {
                const globalLabel first = share * (rank / 2);
                EXPECT_EQ(index.whichProcID(first), rank);
                EXPECT_EQ(index.toGlobal(rank, share - 1), first + share - 1);
                EXPECT_EQ(index.toLocal(rank, first + 5), 5);
                EXPECT_EQ(index.isLocal(first), rank == g.rank);
                EXPECT_TRUE(rank != g.rank || index.toLocal(index.toGlobal(9)) == 9);
            }
            EXPECT_TRUE(
                refuses([&] { static_cast<void>(index.whichProcID(index.totalSize())); }, "out of range"));
            EXPECT_TRUE(refuses([&] { static_cast<void>(index.toGlobal(share)); }, "out of range"));
            EXPECT_TRUE(refuses([&] { static_cast<void>(index.toLocal(-1)); }, "is not on rank"));
        });
}

} // namespace halocline::tests
