#include "support.hpp"

namespace halocline::tests
{
namespace
{

void postReceive(const Group& g, int& value, int messageTag)
{
    UIPstream::read(Comms::nonBlocking, g.previous(), &value, sizeof value, messageTag, g.comm);
}

void sendRank(const Group& g, int messageTag)
{
    UOPstream::write(Comms::buffered, g.next(), &g.rank, sizeof g.rank, messageTag, g.comm);
}

} // namespace

TEST(Messages, TravelRoundARingInEachMode)
{
    onEachCommunicator(
        [](Group g)
        {
            for (const Comms mode : {Comms::buffered, Comms::scheduled, Comms::nonBlocking})
            {
                for (const int size : {0, 1, 50001})
                {
                    const std::vector<int> out = countUp(size, g.rank);
                    std::vector<int> in(size + 2, -1);
                    UIPstream::read(Comms::nonBlocking, g.previous(), in.data(), 4 * in.size(), tag, g.comm);
                    UOPstream::write(mode, g.next(), out.data(), 4 * out.size(), tag, g.comm);
                    EXPECT_EQ(UPstream::nRequests(), mode == Comms::nonBlocking ? 2 : 1);
                    UPstream::waitRequests();
                    std::vector<int> expected = countUp(size, g.previous());
                    expected.resize(size + 2, -1);
                    EXPECT_EQ(in, expected);
                }
            }
        });
}

TEST(Messages, BufferedSendsCopyAndNeverWait)
{
    onEachCommunicator(
        [](Group g)
        {
            std::string data(3'000'001, static_cast<char>('a' + g.rank));
            UOPstream::write(Comms::blocking, g.next(), data.data(), data.size(), tag, g.comm);
            data.assign(data.size() + 5, '-');
            UPstream::barrier(g.comm);
            EXPECT_EQ(UPstream::probeMessage(Comms::scheduled, UPstream::anySource, tag, g.comm),
                      (std::pair<int, std::int64_t>(g.previous(), 3'000'001)));
            EXPECT_EQ(
                UIPstream::read(Comms::scheduled, UPstream::anySource, data.data(), data.size(), tag, g.comm),
                3'000'001);
            EXPECT_TRUE(data == std::string(3'000'001, static_cast<char>('a' + g.previous())) + "-----");
            EXPECT_EQ(UPstream::probeMessage(Comms::nonBlocking, g.previous(), 9, g.comm).first, -1);

            // A rank that ran ahead could send the next test's message, which anySource would take.
            UPstream::barrier(g.comm);
        });
}

// The sender waits in shared memory while its message, too large to go at once, needs it to call MPI.
TEST(Messages, BufferedSendsDrainDuringAReduction)
{
    std::string data(2'000'000, UPstream::master() ? 'x' : '-');
    const int last = UPstream::nProcs() - 1;
    if (UPstream::master())
    {
        UOPstream::write(Comms::buffered, last, data.data(), data.size());
    }
    if (UPstream::myProcNo() == last)
    {
        UIPstream::read(Comms::scheduled, 0, data.data(), data.size());
    }
    EXPECT_EQ(returnReduce(data.back() == 'x' ? 1 : 0, sumOp<int>()), last == 0 ? 1 : 2);
}

TEST(Messages, RefuseBadArgumentsAndTruncation)
{
    onEachCommunicator(
        [](Group g)
        {
            std::array<char, 8> data{};
            const auto write = [&](int to, const void* from, int messageTag)
            { UOPstream::write(Comms::buffered, to, from, data.size(), messageTag, g.comm); };
            EXPECT_TRUE(refuses([&] { write(g.size, &data, tag); }, "is out of range"));
            EXPECT_TRUE(refuses([&] { write(0, &data, -3); }, "tag -3 is out of range"));
            EXPECT_TRUE(refuses([&] { write(0, nullptr, tag); }, "MessageTest.cpp"));
            for (const Comms mode : {Comms::scheduled, Comms::nonBlocking})
            {
                write(g.next(), &data, tag);
                const auto read = [&]
                {
                    UIPstream::read(mode, g.previous(), &data, 4, tag, g.comm);
                    UPstream::waitRequests();
                };
                EXPECT_TRUE(refuses(read, "longer than the 4 bytes"));
                UPstream::resetRequests(0);
            }
        });
}

TEST(Requests, NestAndKeepTheirSlots)
{
    onEachCommunicator(
        [](Group g)
        {
            int outer = -1;
            int inner = -1;
            postReceive(g, outer, 5);
            postReceive(g, inner, 6);
            sendRank(g, 6);
            UPstream::waitRequests(1);
            EXPECT_EQ(inner, g.previous());
            EXPECT_EQ(UPstream::nRequests(), 1);
            EXPECT_FALSE(UPstream::finishedRequest(0));
            EXPECT_FALSE(UPstream::finishedRequests());
            UPstream::barrier(g.comm);
            sendRank(g, 5);
            UPstream::waitRequest(0);
            UPstream::waitRequest(0);
            EXPECT_EQ(outer, g.previous());
            EXPECT_TRUE(UPstream::finishedRequest(0) && UPstream::finishedRequests());
            EXPECT_TRUE(refuses([] { UPstream::waitRequest(1); },
                                "request 1 is out of range: the list has 1 entries"));
            UPstream::resetRequests(7);
            UPstream::waitRequests(7);
            EXPECT_EQ(UPstream::nRequests(), 1);
            UPstream::waitRequests();
            EXPECT_EQ(UPstream::nRequests(), 0);
        });
}

TEST(Requests, WaitForAnyOrSomeAndCancel)
{
    onEachCommunicator(
        [](Group g)
        {
            std::array<int, 5> values{-1, -1, -1, -1, -1};
            for (int i = 0; i < 5; ++i)
            {
                postReceive(g, values[i], 10 + i);
            }
            sendRank(g, 12);
            EXPECT_EQ(UPstream::waitAnyRequest(), 2);
            UPstream::barrier(g.comm);
            sendRank(g, 11);
            EXPECT_EQ(UPstream::waitSomeRequests(1), std::vector<label>{1});
            UPstream::cancelRequest(4);
            EXPECT_EQ(UPstream::waitAnyRequest(4), -1);
            UPstream::resetRequests(0);
            UPstream::barrier(g.comm);

            // A receive that had leaked would take these.
            for (const int messageTag : {10, 14})
            {
                int late = -1;
                sendRank(g, messageTag);
                UIPstream::read(Comms::scheduled, g.previous(), &late, sizeof late, messageTag, g.comm);
                EXPECT_EQ(late, g.previous());
            }
            EXPECT_EQ(values, (std::array{-1, g.previous(), g.previous(), -1, -1}));
        });
}

TEST(Requests, HandlesOwnTheirBuffers)
{
    onEachCommunicator(
        [](Group g)
        {
            static_cast<void>(Request::receive(g.previous(), 4, 3, g.comm));
            Request first = Request::receive(g.previous(), 500000, tag, g.comm);
            Request moved = std::move(first);
            EXPECT_FALSE(moved.finished());
            EXPECT_TRUE(
                refuses([&] { static_cast<void>(moved.received()); }, "not a receive that has finished"));
            UPstream::barrier(g.comm);
            static_cast<void>(Request::send(g.next(), countUp(100000, g.rank), tag, g.comm));
            moved.wait();
            EXPECT_EQ(UPstream::nRequests(), 0);
            const std::vector<int> expected = countUp(100000, g.previous());
            EXPECT_EQ(moved.received().size(), 400000);
            EXPECT_EQ(std::memcmp(moved.received().data(), expected.data(), moved.received().size()), 0);
        });
}

} // namespace halocline::tests
