#include "support.hpp"

#include <Pstream/native.hpp>

#include <set>

namespace halocline::tests
{

TEST(Communicators, WorldAndSelfAreFixed)
{
    EXPECT_EQ(UPstream::worldComm.index(), 0);
    EXPECT_EQ(UPstream::selfComm.index(), 1);
    EXPECT_EQ(UPstream::nProcs(UPstream::selfComm), 1);
    EXPECT_EQ(UPstream::baseProcNo(UPstream::selfComm, 0), UPstream::myProcNo());
    EXPECT_EQ(UPstream::master(), UPstream::myProcNo() == 0);
    EXPECT_EQ(UPstream::allProcs(), countUp(UPstream::nProcs()));
    EXPECT_EQ(UPstream::subProcs(), countUp(UPstream::nProcs() - 1, 1));
    EXPECT_TRUE(
        refuses([] { UPstream::freeCommunicator(UPstream::worldComm); }, "worldComm cannot be freed"));
    EXPECT_TRUE(refuses([] { UPstream::freeCommunicator(UPstream::selfComm); }, "selfComm cannot be freed"));
    static_assert(!std::is_convertible_v<int, Communicator> && !std::is_convertible_v<Communicator, int>);
}

TEST(Communicators, TranslateRanksUpDownAndAcross)
{
    const std::vector<int> members = allButMaster();
    const int size = static_cast<int>(members.size());
    const UPstream::communicator part(UPstream::worldComm, members);
    const UPstream::communicator last(part, {size - 1});
    EXPECT_EQ(UPstream::parent(last), part.comm());
    EXPECT_EQ(UPstream::procID(part), members);
    EXPECT_EQ(UPstream::procID(last), std::vector{size - 1});
    EXPECT_EQ(UPstream::nProcs(part), size);
    EXPECT_EQ(UPstream::baseProcNo(last, 0), members.back());
    EXPECT_EQ(UPstream::procNo(part, members.front()), 0);
    EXPECT_EQ(UPstream::procNo(part, last, 0), size - 1);
    EXPECT_EQ(UPstream::procNo(last, part, 0), size == 1 ? 0 : -1);
    EXPECT_EQ(UPstream::master(last), UPstream::myProcNo() == members.back());
    EXPECT_TRUE(refuses([&] { UPstream::baseProcNo(part, size); }, "out of range"));
}

TEST(Communicators, NonMembersReturnAtOnceAndChangeNothing)
{
    const UPstream::communicator part(UPstream::worldComm, allButMaster());
    if (UPstream::nProcs() == 1 || !UPstream::master())
    {
        return;
    }
    EXPECT_EQ(UPstream::myProcNo(part), -1);
    EXPECT_FALSE(UPstream::master(part));
    double value = 2;
    std::string text = "mine";
    label count = 3;
    label request = -1;
    std::vector<int> list{4, 5};
    std::map<int, int> map{{1, 2}};
    reduce(value, sumOp<double>(), tag, part);
    reduce(text, sumOp<std::string>(), tag, part);
    reduce(value, sumOp<double>(), tag, part, request);
    UPstream::waitRequests(request);
    sumReduce(value, count, tag, part);
    Pstream::broadcast(text, part);
    Pstream::broadcast(value, part);
    Pstream::gatherList(list, tag, part);
    Pstream::scatterList(list, tag, part);
    Pstream::allGatherList(list, tag, part);
    Pstream::mapCombineReduce(map, plusEqOp<int>(), tag, part);
    Pstream::exchangeConsensus(map, map, tag, part);
    UPstream::allToAll(list, list, part);
    UPstream::gather(list, list, part);
    UPstream::scatter(list, list, part);
    UPstream::barrier(part);
    ExchangePlan({}, part).exchange(list);
    EXPECT_EQ(exscan(value, sumOp<double>(), tag, part), 2);
    EXPECT_EQ(globalIndex(3, part).totalSize(), 0);
    EXPECT_EQ(std::tie(value, text, count), std::tuple(2.0, "mine", 3));
    EXPECT_EQ(list, (std::vector{4, 5}));
    EXPECT_EQ(map.at(1), 2);
    EXPECT_TRUE(refuses([&] { UOPstream::write(Comms::buffered, 0, &value, 8, tag, part); }, "no member"));
}

TEST(Communicators, SlotsAreReusedLastFirstAndStaleHandlesRefused)
{
    const Communicator a = UPstream::dupCommunicator(UPstream::worldComm);
    const Communicator b = UPstream::dupCommunicator(UPstream::worldComm);
    UPstream::freeCommunicator(a);
    UPstream::freeCommunicator(b);
    const UPstream::communicator c(UPstream::worldComm, {0});
    UPstream::communicator d(UPstream::worldComm, std::vector<int>());
    EXPECT_EQ(c.comm().index(), b.index());
    EXPECT_EQ(d.comm().index(), a.index());
    EXPECT_EQ(d.size(), 0);
    EXPECT_TRUE(refuses([&] { UPstream::barrier(b); }, "has been freed"));
    EXPECT_TRUE(refuses([&] { UPstream::freeCommunicator(a); }, "its slot now holds another"));
    EXPECT_TRUE(refuses([] { UPstream::nProcs(Communicator()); }, "names no communicator"));

    const Communicator handle = d;
    UPstream::communicator moved = std::move(d);
    EXPECT_EQ(UPstream::nProcs(handle), 0);
    moved = {};
    EXPECT_TRUE(refuses([&] { UPstream::nProcs(handle); }, "has been freed"));
}

TEST(Communicators, RefuseBadRanks)
{
    EXPECT_TRUE(refuses([] { UPstream::allocateCommunicator(UPstream::worldComm, {0, 0}); },
                        "rank 0 is listed twice"));
    EXPECT_TRUE(refuses([] { UPstream::allocateCommunicator(UPstream::worldComm, {99}); },
                        "rank 99 is out of range"));
}

TEST(Communicators, SplitByColourAndKey)
{
    onEachCommunicator(
        [](Group g)
        {
            std::vector<int> same = countUp(g.size);
            std::erase_if(same, [&](int rank) { return rank % 2 != g.rank % 2; });
            const UPstream::communicator forwards(UPstream::splitCommunicator(g.comm, g.rank % 2));
            const auto backwards = UPstream::communicator::split(g.comm, g.rank % 2, -g.rank);
            const auto some = UPstream::communicator::split(g.comm, g.rank == 0 ? -1 : 0);
            const UPstream::communicator copy(UPstream::dupCommunicator(g.comm));
            EXPECT_EQ(UPstream::procID(forwards), same);
            EXPECT_EQ(UPstream::procID(backwards), std::vector<int>(same.rbegin(), same.rend()));
            EXPECT_EQ(returnReduce(g.rank, sumOp<int>(), tag, backwards),
                      std::reduce(same.begin(), same.end()));
            EXPECT_EQ(some.rank(), g.rank - 1);
            EXPECT_EQ(copy.rank(), g.rank);
        });
}

TEST(Communicators, GroupAlgebra)
{
    const int last = UPstream::nProcs() - 1;
    const UPstream::communicator a(UPstream::worldComm, allButMaster());
    const UPstream::communicator b(UPstream::worldComm, last == 0 ? std::vector{0} : std::vector{0, last});
    std::vector<int> all = countUp(last + 1);
    std::ranges::reverse(all);
    EXPECT_EQ(UPstream::groupUnion(a, b), all);
    EXPECT_EQ(UPstream::groupIntersection(a, b), std::vector{last});
    EXPECT_EQ(UPstream::groupDifference(b, a), last == 0 ? std::vector<int>() : std::vector{0});
}

TEST(Communicators, HostsFollowProcessorNames)
{
    std::vector<std::string> names(UPstream::nProcs());
    names[UPstream::myProcNo()] = UPstream::processorName();
    Pstream::allGatherList(names);
    std::vector<int> nearby;
    std::vector<int> leaders;
    std::set<std::string> seen;
    for (const int rank : UPstream::allProcs())
    {
        if (names[rank] == UPstream::processorName())
        {
            nearby.push_back(rank);
        }
        if (seen.insert(names[rank]).second)
        {
            leaders.push_back(rank);
        }
    }
    EXPECT_EQ(UPstream::procID(UPstream::commIntraHost()), nearby);
    EXPECT_EQ(UPstream::procID(UPstream::commInterHost()), leaders);
    EXPECT_EQ(leaders.size(), std::getenv("HALOCLINE_SECOND_HOST") != nullptr ? 2 : 1);
    const char* transport = std::getenv("HALOCLINE_TRANSPORT");
    EXPECT_EQ(UPstream::usesSharedMemory(),
              names.size() > 1 && (transport == nullptr || std::string(transport) != "mpi"));
}

TEST(Communicators, Schedules)
{
    // The tree of 8 ranks; a smaller one is its start.
    const std::vector<int> above{-1, 0, 0, 2, 0, 4, 4, 6};
    const int size = UPstream::nProcs();
    for (int rank = 0; rank < size && size <= 8; ++rank)
    {
        UPstream::commsStruct expected;
        for (int other = 0; other < size; ++other)
        {
            int ancestor = above[other];
            if (ancestor == rank)
            {
                expected.below.push_back(other);
            }
            while (ancestor > rank)
            {
                ancestor = above[ancestor];
            }
            if (other != rank)
            {
                (ancestor == rank ? expected.allBelow : expected.allNotBelow).push_back(other);
            }
        }
        const UPstream::commsStruct& tree = UPstream::treeCommunication()[rank];
        EXPECT_EQ(tree.above, above[rank]);
        EXPECT_EQ(tree.below, expected.below);
        EXPECT_EQ(tree.allBelow, expected.allBelow);
        EXPECT_EQ(tree.allNotBelow, expected.allNotBelow);
        EXPECT_EQ(UPstream::linearCommunication()[rank].above, rank == 0 ? -1 : 0);
    }
    EXPECT_EQ(UPstream::linearCommunication()[0].below, UPstream::subProcs());
    EXPECT_EQ(&UPstream::whichCommunication(), &UPstream::treeCommunication());
    EXPECT_EQ(UPstream::nProcsSimpleSum(size + 1), 0);
    EXPECT_EQ(&UPstream::whichCommunication(), &UPstream::linearCommunication());
    UPstream::nProcsSimpleSum(0);
}

TEST(Native, WrapsAndHandsOut)
{
    if (!UPstream::parRun())
    {
        EXPECT_TRUE(native::handle() == MPI_COMM_NULL);
        return;
    }
    int relation = 0;
    MPI_Comm_compare(native::handle(), MPI_COMM_WORLD, &relation);
    EXPECT_EQ(relation, MPI_CONGRUENT);

    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, UPstream::myProcNo() % 2, 0, &half);
    int size = 0;
    {
        const UPstream::communicator borrowed(native::wrap(half));
        EXPECT_TRUE(native::handle(borrowed) == half);
        EXPECT_EQ(UPstream::baseProcNo(borrowed, borrowed.rank()), UPstream::myProcNo());
        MPI_Group_size(native::group(borrowed), &size);
        EXPECT_EQ(returnReduce(1, sumOp<int>(), tag, borrowed), size);
    }
    // An attribute's destructor shows when the communicator is freed.
    int key = 0;
    bool freed = false;
    const auto onFree = [](MPI_Comm, int, void* flag, void*)
    { return *static_cast<bool*>(flag) = true, MPI_SUCCESS; };
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, onFree, &key, nullptr);
    MPI_Comm_set_attr(half, key, &freed);
    UPstream::freeCommunicator(native::wrap(half, native::Ownership::owned));
    EXPECT_TRUE(freed);
    MPI_Comm_free_keyval(&key);
}

TEST(Native, ReplacesTheDefaultCommunicator)
{
    if (!UPstream::parRun())
    {
        return;
    }
    const int rank = UPstream::myProcNo();
    const int size = UPstream::nProcs();
    const UPstream::communicator whole(UPstream::dupCommunicator(UPstream::worldComm));
    const auto half = UPstream::communicator::split(UPstream::worldComm, rank % 2);
    const ExchangePlan ring({{(rank + 1) % size, {0}, {}}, {(rank + size - 1) % size, {}, {1}}});
    native::setWorld(native::handle(half));
    EXPECT_EQ(UPstream::myProcNo(), rank / 2);
    EXPECT_EQ(returnReduce(1, sumOp<int>()), half.size());
    EXPECT_EQ(returnReduce(1, sumOp<int>(), tag, whole), size);
    std::array values{rank, -1};
    ring.exchange(values);
    EXPECT_EQ(values[1], (rank + size - 1) % size);
    native::setWorld(MPI_COMM_WORLD);
    EXPECT_EQ(UPstream::nProcs(), size);
}

TEST(Tags, AreReusedLastFreedFirst)
{
    const int a = UPstream::allocateTag("a");
    const int b = UPstream::allocateTag("b");
    EXPECT_EQ(std::set({a, b, UPstream::msgType()}).size(), 3);
    EXPECT_TRUE(refuses([&] { UPstream::freeTag("b", a); }, "is not 'b' but 'a'"));
    UPstream::freeTag("a", a);
    UPstream::freeTag("b", b);
    EXPECT_TRUE(refuses([&] { UPstream::freeTag("a", a); }, "'a' is not allocated"));
    for (int round = 0; round < 2; ++round)
    {
        const UPstream::scopedTag first("first");
        const UPstream::scopedTag second("second");
        EXPECT_EQ(first, b);
        EXPECT_EQ(second, a);
    }
}

TEST(Tags, RunOutWithAnError)
{
    std::vector<UPstream::scopedTag> all;
    all.reserve(32768);
    EXPECT_TRUE(refuses(
        [&]
        {
            while (all.size() < 32768)
            {
                all.emplace_back("greedy");
            }
        },
        "no tag is left for 'greedy'"));
    EXPECT_GT(all.size(), 27000);
    EXPECT_LE(all.back(), 32767);
}

} // namespace halocline::tests
