#include "support.hpp"

#include <list>
#include <set>
#include <unordered_map>

namespace halocline::tests
{
namespace
{

enum class Phase : std::uint8_t
{
    water,
    air
};

/// A user's type that nests without limit.
struct Node
{
    std::string name;
    std::optional<std::pair<Phase, double>> weight;
    std::map<std::string, std::vector<std::int16_t>> table;
    std::tuple<bool, std::set<int>, std::array<std::string, 2>> extras;
    std::vector<bool> flags;
    std::vector<Node> children;

    bool operator==(const Node&) const = default;
};

template<class Archive>
void serialise(Archive& archive, Node& node)
{
    archive(node.name, node.weight, node.table, node.extras, node.flags, node.children);
}

Node randomNode(std::mt19937& random, int depth)
{
    const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
    const auto text = [&]
    {
        const int size = below(20);
        return std::string(size, static_cast<char>(below(256)));
    };
    Node node;
    node.name = text();
    if (below(2) == 0)
    {
        node.weight = {Phase::air, below(1000) / 7.0};
    }
    for (int i = below(4); i > 0; --i)
    {
        node.table[text()].resize(below(50), static_cast<std::int16_t>(i));
        node.flags.push_back(below(2) == 0);
    }
    node.extras = {below(2) == 0, {below(9), below(9)}, {text(), text()}};
    for (int i = depth == 0 ? 0 : below(4); i > 0; --i)
    {
        node.children.push_back(randomNode(random, depth - 1));
    }
    return node;
}

Node nodeOf(int seed)
{
    std::mt19937 random(seed);
    return randomNode(random, 3);
}

} // namespace

TEST(Streams, RandomNestedValuesArriveInEachMode)
{
    onEachCommunicator(
        [](Group g)
        {
            for (int round = 0; round < 30; ++round)
            {
                const auto mode = static_cast<Comms>(round % 3);
                const auto send = [&]
                { OPstream(mode, g.next(), 0, tag, g.comm) << round << nodeOf(100 * round + g.rank); };
                // A standard send to oneself may wait for ever.
                if (mode == Comms::scheduled && g.size == 1)
                {
                    continue;
                }
                if (g.rank == 0)
                {
                    send();
                }
                IPstream in(mode, UPstream::anySource, 0, tag, g.comm);
                if (g.rank != 0)
                {
                    send();
                }
                Node node = nodeOf(-1);
                EXPECT_EQ(in.get<int>(), round);
                in >> node;
                EXPECT_TRUE(node == nodeOf(100 * round + g.previous()));
                EXPECT_TRUE(in.eof() && in.fromProcNo() == g.previous());
                UPstream::waitRequests();
            }
        });
}

// The pool moves a large buffer to other memory when it takes it back.
TEST(Streams, LargeMessagesGrowAndShrinkInReusedBuffers)
{
    onEachCommunicator(
        [](Group g)
        {
            for (const int size : {70000, 10, 70001, 600000, 70000})
            {
                OPstream(Comms::buffered, g.next(), 0, tag, g.comm) << g.rank << countUp(size, g.rank);
                IPstream in(Comms::buffered, g.previous(), 0, tag, g.comm);
                EXPECT_EQ(in.get<int>(), g.previous());
                EXPECT_TRUE(in.get<std::vector<int>>() == countUp(size, g.previous()));
            }
        });
}

TEST(Streams, EigenTypesLiteralsAndKindsOfList)
{
    static_assert(Contiguous<std::pair<int, vector>> && !Contiguous<std::pair<int, std::string_view>> &&
                  !Contiguous<std::optional<int*>>);
    using Pairs = std::vector<std::pair<int, double>>;
    const Communicator self = UPstream::selfComm;
    const Eigen::MatrixXd dense = Eigen::MatrixXd::Identity(2, 3);
    const std::vector<vector> points{{1, 2, 3}, {4, 5, 6}};
    OPstream(Comms::buffered, 0, 0, tag, self)
        << "literal" << dense << points[0] + points[1] << std::span(points) << std::list{1, 2}
        << std::unordered_map<int, double>{{3, 4}};
    IPstream in(Comms::buffered, 0, 0, tag, self);
    EXPECT_EQ(in.get<std::string>(), "literal");
    EXPECT_TRUE(in.get<Eigen::MatrixXd>() == dense);
    EXPECT_TRUE(in.get<vector>() == vector(5, 7, 9));
    EXPECT_TRUE(in.get<std::vector<vector>>() == points);
    std::array<int, 2> fixed{};
    EXPECT_TRUE(refuses([&] { in >> std::span<int>(fixed).first(1); }, "a list of 2 entries"));
    in >> std::span<int>(fixed);
    EXPECT_EQ(fixed[1], 2);
    EXPECT_EQ(in.get<Pairs>(), (Pairs{{3, 4}}));
}

TEST(Streams, RefuseWrongTypesAndReadingPastTheEnd)
{
    const Communicator self = UPstream::selfComm;
    OPstream out(Comms::buffered, 0, 0, tag, self);
    out << std::vector{1.0, 2.0};
    out.send();
    EXPECT_TRUE(refuses([&] { out << 1; }, "after the stream's data has been sent"));
    IPstream in(Comms::buffered, 0, 0, tag, self);
    std::vector<std::int64_t> integers;
    EXPECT_TRUE(refuses([&] { in >> integers; }, "wrote list<float64>, which is read as list<int64>"));
    EXPECT_EQ(in.get<std::vector<double>>().size(), 2);
    EXPECT_TRUE(refuses([&] { in >> integers; }, "past the end"));
}

TEST(Streams, SendNothingWhileAnExceptionPasses)
{
    const auto interrupted = []
    {
        OPstream out(Comms::buffered, 0, 0, tag, UPstream::selfComm);
        throw Error("interrupted");
    };
    EXPECT_TRUE(refuses(interrupted, "interrupted"));
    EXPECT_EQ(UPstream::probeMessage(Comms::nonBlocking, 0, tag, UPstream::selfComm).first, -1);
}

TEST(Buffers, AreReusedWithAllRanksOrNeighbours)
{
    onEachCommunicator(
        [](Group g)
        {
            PstreamBuffers buffers(tag, g.comm);
            for (int round = 0; round < 4; ++round)
            {
                UOPstream(g.next(), buffers) << round;
                UOPstream(g.next(), buffers) << countUp(20000, g.rank);
                EXPECT_TRUE(refuses([&] { const UIPstream early(0, buffers); }, "has not been called"));
                if (round % 2 == 0)
                {
                    buffers.finishedSends();
                }
                else
                {
                    buffers.finishedNeighbourSends({g.next(), g.previous()});
                }
                for (int rank = 0; rank < g.size; ++rank)
                {
                    EXPECT_EQ(buffers.recvDataCount(rank) > 80000, rank == g.previous());
                }
                EXPECT_EQ(UIPstream(g.previous(), buffers).get<int>(), round);
                EXPECT_EQ(UIPstream(g.previous(), buffers).get<std::vector<int>>(),
                          countUp(20000, g.previous()));
                EXPECT_EQ(buffers.recvDataCount(g.previous()), 0);
                buffers.clear();
            }
            UOPstream(g.next(), buffers) << 1;
            EXPECT_TRUE(refuses([&] { buffers.finishedNeighbourSends({}); }, "not among the neighbours"));
            buffers.finishedSends();
            EXPECT_TRUE(refuses([&] { UOPstream(0, buffers) << 1; }, "clear() must come first"));
            EXPECT_TRUE(refuses([&] { buffers.clear(); }, "were never read"));
        });
}

} // namespace halocline::tests
