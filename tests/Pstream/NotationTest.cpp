// The names that OpenFOAM's users type.

#include <Pstream/support.hpp>

#include <set>

namespace halocline::tests
{
namespace
{

TEST(Notation, OperatorsOnListsGoElementByElement)
{
    using Labels = std::vector<label>;
    onEachCommunicator(
        [](Group group)
        {
            Labels mine(group.size);
            mine[group.rank] = group.rank + 1;
            Labels all(group.size);
            std::iota(all.begin(), all.end(), 1);
            EXPECT_EQ(returnReduce(mine, maxOp<Labels>(), group.comm), all);
            EXPECT_EQ(returnReduce(mine, minOp<Labels>(), group.comm),
                      group.size == 1 ? all : Labels(group.size));
            EXPECT_EQ(returnReduce(std::vector(1, mine), sumOp<std::vector<Labels>>(), group.comm),
                      std::vector(1, all));
            reduce(mine, sumOp<Labels>(), group.comm);
            EXPECT_EQ(mine, all);
            EXPECT_EQ(
                returnReduce(std::string(group.rank == 0 ? "b" : "az"), maxOp<std::string>(), group.comm),
                "b");
        });
    EXPECT_TRUE(refuses([] { maxOp<Labels>()({1}, {1, 2}); }, "one list has 1 entries and the other 2"));
}

TEST(Notation, AnyKindOfListIsReduced)
{
    onEachCommunicator(
        [](Group group)
        {
            const auto [comm, rank, size] = group;
            std::vector<bool> marks(size + 1);
            marks[rank] = true;
            reduce(marks, orOp<bool>(), comm);
            EXPECT_EQ(std::ranges::count(marks, true), size);

            int numbers[3] = {rank, 1, -rank}; // NOLINT(modernize-avoid-c-arrays): users have them.
            reduce(numbers, maxOp<int>(), comm);
            reduce(numbers + 1, 1, plusOp<int>(), comm);
            EXPECT_EQ(std::to_array(numbers), (std::array{size - 1, size, 0}));

            using Set = std::set<int>;
            Set ranks{rank};
            combineReduce(ranks, plusEqOp<Set>(), comm);
            EXPECT_EQ(std::vector(ranks.begin(), ranks.end()), countUp(size));
            EXPECT_EQ(returnReduce(Set{rank}, bitOrOp<Set>(), comm), ranks);

            const std::vector<double> lastIsBad{rank == size - 1 ? std::nan("") : 1};
            EXPECT_TRUE(std::isnan(returnReduce(lastIsBad, maxOp<std::vector<double>>(), comm).front()));
        });
}

TEST(Notation, UPstreamGathersValuesToo)
{
    onEachCommunicator(
        [](Group group)
        {
            const auto [comm, rank, size] = group;
            const std::vector<int> ranks = UPstream::listGatherValues(rank, comm);
            EXPECT_EQ(ranks, countUp(rank == 0 ? size : 0));
            EXPECT_EQ(UPstream::listScatterValues(ranks, comm), rank);
            EXPECT_EQ(std::ranges::count(UPstream::allGatherValues(rank == 0, comm), true), 1);

            PstreamBuffers buffers(comm);
            UOPstream(0, buffers) << rank;
            buffers.finishedGathers();
            for (const int from : ranks)
            {
                EXPECT_EQ(UIPstream(from, buffers).get<int>(), from);
            }

            PstreamBuffers replies(comm);
            for (const int to : ranks)
            {
                UOPstream(to, replies) << -to;
            }
            replies.finishedScatters();
            EXPECT_EQ(UIPstream(0, replies).get<int>(), -rank);
        });
}

TEST(Notation, GathersAndScattersCombine)
{
    onEachCommunicator(
        [](Group group)
        {
            const auto [comm, rank, size] = group;
            EXPECT_TRUE(returnReduceOr(rank == size - 1, comm));
            EXPECT_EQ(returnReduceAnd(rank == 0, comm), size == 1);
            EXPECT_EQ(exscan(2, sumOp<int>(), comm), 2 * rank);
            EXPECT_EQ(UPstream::is_subrank(comm), rank > 0);
            vector v(1, 2, 3);
            std::vector<scalar> s{1, 2};
            std::map<label, scalar> m{{0, 1}, {rank + 1, 5}};
            Pstream::combineGather(v, plusEqOp<vector>(), comm);
            Pstream::listCombineGather(s, plusEqOp<scalar>(), comm);
            Pstream::listCombineScatter(s, comm);
            Pstream::mapCombineGather(m, plusEqOp<scalar>(), comm);
            Pstream::broadcasts(comm, v, m);
            EXPECT_EQ(v, size * vector(1, 2, 3));
            EXPECT_EQ(s[1], 2 * size);
            EXPECT_EQ(m[0], size);
            EXPECT_EQ(m[size], 5);
            EXPECT_EQ(Pstream::allGatherValues(rank, comm), countUp(size));

            PstreamBuffers buffers(comm);
            UOPstream(group.next(), buffers) << 1.5;
            std::vector<label> sizes;
            buffers.finishedSends(sizes);
            EXPECT_EQ(std::ranges::count(sizes, 0), size - 1);
            EXPECT_GT(sizes[group.previous()], 0);
            EXPECT_EQ(UIPstream(group.previous(), buffers).get<double>(), 1.5);
        });
}

TEST(Notation, GathersInferTheirCounts)
{
    onEachCommunicator(
        [](Group group)
        {
            const auto [comm, rank, size] = group;
            const globalIndex numbering(rank, comm);
            const std::vector<int> mine = countUp(rank, rank * (rank - 1) / 2);
            std::vector<int> all{9};
            numbering.gather(mine, all);
            EXPECT_EQ(all, countUp(rank == 0 ? size * (size - 1) / 2 : 0));
            EXPECT_EQ(numbering.scatter(all), mine);
            EXPECT_TRUE(std::ranges::equal(Pstream::allGatherRows(mine, comm)[rank], mine));
            const std::vector words(rank, std::to_string(rank));
            const RowList<std::string> rows = Pstream::gatherRows(words, comm);
            EXPECT_EQ(rows.size(), rank == 0 ? size : 0);
            EXPECT_EQ(Pstream::scatterRows(rows, comm), words);
            EXPECT_TRUE(refuses([&] { numbering.gather(countUp(9), all); }, "the list has 9 items"));
        });
}

struct Celsius
{
    int degrees;
};

std::ostream& operator<<(std::ostream& stream, const std::vector<Celsius>& list)
{
    return stream << list.front().degrees << " C";
}

TEST(Notation, ListsAndVectorsPrintAsInCaseFiles)
{
    const vector v(1, 2, 3);
    testing::internal::CaptureStdout();
    // NOLINTNEXTLINE(performance-avoid-endl): OpenFOAM's users type it.
    Info << std::vector<label>{4, 5} << ' ' << v << ' ' << 2 * v << std::hex << 255 << std::dec << endl;
    Info << std::map<int, std::vector<vector>>{{7, {v}}} << tensor::Identity() << std::vector<Celsius>{{20}}
         << nl;
    const std::string expected = "2(4 5) (1 2 3) (2 4 6)ff\n1((7 1((1 2 3))))(1 0 0 0 1 0 0 0 1)20 C\n";
    EXPECT_EQ(testing::internal::GetCapturedStdout(), UPstream::master() ? expected : "");
}

} // namespace
} // namespace halocline::tests
