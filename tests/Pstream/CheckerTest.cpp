// The checker's comparison of collectives stays in step, whatever their order and after a refusal.

#include "support.hpp"

#include <Pstream/diagnosis.hpp>

#include <deque>

namespace halocline::tests
{
namespace
{

int sumOfRanks(const Group& g)
{
    return g.size * (g.size - 1) / 2;
}

TEST(Checker, FollowsBlockingAndNonBlockingCollectivesInAnyOrder)
{
    onEachCommunicator(
        [](Group g)
        {
            std::mt19937 random(5);
            std::deque<int> sums;
            std::deque<Request> requests;
            for (int turn = 0; turn < 200; ++turn)
            {
                int value = turn + g.rank;
                switch (random() % 3)
                {
                case 0:
                    EXPECT_EQ(returnReduce(value, maxOp<int>(), g.comm), turn + g.size - 1);
                    break;
                case 1:
                    Pstream::broadcast(value, g.comm);
                    EXPECT_EQ(value, turn);
                    break;
                default:
                    reduce(sums.emplace_back(g.rank), sumOp<int>(), tag, g.comm, requests.emplace_back());
                }
            }
            std::ranges::for_each(requests, [](Request& request) { request.wait(); });
            EXPECT_EQ(std::ranges::count(sums, sumOfRanks(g)), std::ssize(requests));
        });
}

TEST(Checker, LeavesNoValueOfARefusedReductionBehind)
{
    onEachCommunicator(
        [](Group g)
        {
            for (int odd = 0; checking() && g.size > 1 && odd < g.size; ++odd)
            {
                int value = 1000;
                EXPECT_TRUE(refuses(
                    [&] { g.rank == odd ? reduce(value, sumOp<int>(), g.comm) : UPstream::barrier(g.comm); },
                    "mismatched collectives"));
                UPstream::barrier(g.comm);
                EXPECT_EQ(returnReduce(g.rank, sumOp<int>(), g.comm), sumOfRanks(g));
            }
        });
}

} // namespace
} // namespace halocline::tests
