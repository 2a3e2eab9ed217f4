// Programs whose start, end or output is under test. test_runs.py runs them.

#include "programs.hpp"

#include <Pstream/BatchedInfo.hpp>
#include <Pstream/native.hpp>

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <iostream>

namespace halocline::programs
{

void oddlyNamed();

namespace
{

void arguments(int argc, char** argv)
{
    require(!UPstream::parRun() && returnReduce(2, sumOp<int>()) == 2);
    int started = 1;
    MPI_Initialized(&started);
    require(started == 0);
    UPstream::init(argc, argv);
    UPstream::init(argc, argv);
    require(UPstream::parRun() && argv[argc] == nullptr);
    std::for_each(argv + 2, argv + argc, [](const char* word) { Info << word << ';'; });
    Info << " threads " << UPstream::haveThreads() << nl;
    UPstream::shutdown();
    UPstream::shutdown();
    require(UPstream::mpiFinalised());
    UPstream::exit();
}

void hosted(int argc, char** argv)
{
    MPI_Init(&argc, &argv);
    for (int round = 0; round < 2; ++round)
    {
        // The host's receive would take any message that came on its communicator.
        UPstream::init();
        MPI_Request hosts = MPI_REQUEST_NULL;
        int value = 0;
        MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &hosts);
        OPstream(Comms::buffered, next()) << 'x';
        require(IPstream(Comms::buffered, previous()).get<char>() == 'x');
        MPI_Send(&tag, 1, MPI_INT, me(), 0, MPI_COMM_WORLD);
        MPI_Wait(&hosts, MPI_STATUS_IGNORE);
        require(value == tag);
        UPstream::shutdown();
        require(!UPstream::mpiFinalised());
    }
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, me() % 2, 0, &half);
    native::setWorld(half);
    const UPstream::communicator outlives(UPstream::dupCommunicator(UPstream::worldComm));
    const ExchangePlan plan({{next(), {0}, {}}, {previous(), {}, {1}}});
    Info << "half of " << returnReduce(1, sumOp<int>()) << nl;
    MPI_Comm_free(&half);
    MPI_Finalize();
    UPstream::shutdown();
    try
    {
        UPstream::barrier();
    }
    catch (const Error& error)
    {
        Info << error.what() << nl;
    }
}

/// The ranks whose digits are in the third argument stop as the second says. The others are busy or blocked.
void stop(int argc, char** argv)
{
    const std::string how = argv[2];
    try
    {
        const ParallelRun run(argc, argv);
        const UPstream::communicator copy(UPstream::dupCommunicator(UPstream::worldComm));
        const ExchangePlan plan({{next(), {0}, {}}, {previous(), {}, {1}}});
        if (std::strchr(argv[3], '0' + me()) == nullptr)
        {
            me() % 2 == 0 ? sleepFor(60) : UPstream::barrier();
        }
        std::array<int, 2> values{};
        const PendingExchange pending = plan.begin(values);
        const Request request = Request::receive(next(), 4);
        if (how == "exit" || how == "abort")
        {
            how == "exit" ? UPstream::exit(5) : UPstream::abort();
        }
        throw Error("the cause");
    }
    catch (const Error& error)
    {
        if (how == "handled")
        {
            UPstream::fail(error.what(), 7);
        }
        sleepFor(how == "swallowed" ? 60 : 0);
    }
}

void output(int argc, char** argv)
{
    const ParallelRun run(argc, argv);
    Info << "only" << ' ' << 1 << nl << std::flush;
    for (int i = 0; i < 20; ++i)
    {
        Pout << "begun " << std::flush;
        UPstream::barrier();
        Pout << "by " << me() << "\nsecond line\n";
    }
    Perr << "unfinished";
    std::atexit([] { Pout << "at exit" << nl; });
}

void lastWords(int argc, char** argv)
{
    const ParallelRun run(argc, argv);
    Pout << "half a line";
    throw Error("the cause");
}

struct FlushCounter : std::streambuf
{
    std::streamsize xsputn(const char* text, std::streamsize size) override
    {
        return target->sputn(text, size);
    }

    int sync() override
    {
        ++nFlushes;
        return target->pubsync();
    }

    std::streambuf* target = std::cout.rdbuf();
    std::atomic<int> nFlushes = 0;
};

/// The master prints a hundred lines, and the run ends in the way that the second argument names.
void batched(int argc, char** argv)
{
    const ParallelRun run(argc, argv);
    // Never destroyed, since exit handlers print.
    static FlushCounter& counter = *new FlushCounter;
    std::cout.rdbuf(&counter);
    const BatchedInfo batching;
    const std::string ending = argv[2];
    for (int line = 0; line < 100; ++line)
    {
        Info << "line " << line << nl << std::flush;
    }
    require(counter.nFlushes < 20);
    UPstream::barrier();
    if (ending == "print" && me() == 0)
    {
        Pout << "after" << nl;
    }
    else if (ending == "exit")
    {
        UPstream::exit(0);
    }
    else if (ending == "throw" && me() == 1)
    {
        throw Error("the cause");
    }
    else if ((ending == "crash" && me() == 1) || (ending == "hang" && me() == 0))
    {
        sleepFor(ending == "hang" ? 1 : 0);
        std::raise(ending == "hang" ? SIGKILL : SIGSEGV);
    }
    UPstream::barrier();
}

void warnComm(int argc, char** argv)
{
    const ParallelRun run(argc, argv);
    const UPstream::communicator copy(UPstream::dupCommunicator(UPstream::worldComm));
    UPstream::warnComm(copy);
    require(returnReduce(1, maxOp<int>(), tag, copy) == 1);
    require(returnReduce(42.5, maxOp<double>()) == 42.5);
    require(UPstream::warnComm({}) == copy);
    UPstream::barrier();
}

/// The master is late by the second argument's seconds for a reduction, and so is rank 1 for a chain of
/// messages.
void late(int argc, char** argv)
{
    const ParallelRun run(argc, argv);
    sleepFor(me() == 0 ? std::stod(argv[2]) : 0);
    require(returnReduce(1, sumOp<int>()) == UPstream::nProcs());
    sleepFor(me() == 1 ? std::stod(argv[2]) : 0);
    if (me() != 1)
    {
        UIPstream::read(Comms::scheduled, previous(), nullptr, 0);
    }
    if (me() != 0)
    {
        UOPstream::write(Comms::scheduled, next(), nullptr, 0);
    }
}

/// A message is still on its way, with its communicator freed, while its sender waits for its receiver.
void longTransit(int argc, char** argv)
{
    const ParallelRun run(argc, argv);
    {
        const UPstream::communicator copy(UPstream::dupCommunicator(UPstream::worldComm));
        std::string data(std::stoul(argv[2]), me() == 0 ? 'x' : '-');
        if (me() == 0)
        {
            UOPstream::write(Comms::buffered, 1, data.data(), data.size(), tag, copy);
        }
        else
        {
            UIPstream::read(Comms::buffered, 0, data.data(), data.size(), tag, copy);
        }
        require(data.back() == 'x');
    }
    UPstream::barrier();
}

void threads(int argc, char** argv)
{
    const ParallelRun run(argc, argv, UPstream::threadLevels::serialized);
    require(UPstream::haveThreads());
    const std::array comms{UPstream::communicator(UPstream::dupCommunicator(UPstream::worldComm)),
                           UPstream::communicator(UPstream::dupCommunicator(UPstream::worldComm))};
    // One thread waits for what another sends later, which a lock held through the wait would prevent.
    std::jthread waiter([] { UIPstream::read(Comms::scheduled, previous(), nullptr, 0); });
    const auto work = [](Communicator comm)
    {
        const ExchangePlan plan({{next(), {0}, {}}, {previous(), {}, {1}}}, comm);
        for (int round = 0; round < 100; ++round)
        {
            std::array values{round, -1, -1};
            plan.exchange(values);
            UIPstream::read(Comms::nonBlocking, previous(), &values[2], sizeof(int), tag, comm);
            UOPstream::write(Comms::buffered, next(), &round, sizeof round, tag, comm);
            require(UPstream::nRequests() == 1);
            UPstream::waitRequests();
            require(returnReduce(values[1] + values[2], sumOp<int>(), tag, comm) ==
                    2 * round * UPstream::nProcs());
        }
    };
    std::jthread first(work, comms[0].comm());
    std::jthread(work, comms[1].comm()).join();
    {
        const std::lock_guard lock(UPstream::mpiMutex());
        MPI_Barrier(MPI_COMM_SELF);
    }
    UOPstream::write(Comms::buffered, next(), nullptr, 0);
}

void churn(int argc, char** argv)
{
    const ParallelRun run(argc, argv);
    const int rounds = std::stoi(argv[2]);
    std::size_t warm = 0;
    for (int round = 0; round < rounds; ++round)
    {
        warm = round == rounds / 10 ? mallinfo2().uordblks + mallinfo2().hblkhd : warm;
        const UPstream::communicator copy(UPstream::dupCommunicator(UPstream::worldComm));
        const UPstream::scopedTag scoped("churn");
        UIPstream::read(Comms::nonBlocking, previous(), nullptr, 0, scoped, copy);
        UOPstream::write(Comms::nonBlocking, next(), nullptr, 0, scoped, copy);
        UPstream::waitRequests();
        std::array values{round, -1};
        ExchangePlan({{next(), {0}, {}}, {previous(), {}, {1}}}, copy).exchange(values);
        // The window would be full by now if its blocks leaked.
        require(values[1] == round && UPstream::usesSharedMemory(copy));
    }
    Pout << "grew by " << static_cast<std::int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd - warm) << nl;
}

void profiled(int argc, char** argv)
{
    const ParallelRun run(argc, argv);
    std::vector<char> data(1000);
    for (int round = 0; round < 3; ++round)
    {
        UOPstream::write(Comms::buffered, next(), data.data(), 100 * (me() + 1));
        UIPstream::read(Comms::scheduled, previous(), data.data(), data.size());
    }
    sleepFor(me() == 2 ? 0.5 : 0);
    require(returnReduce(1.0, maxOp<double>()) == 1);
    for (int round = 0; round < 80000; ++round)
    {
        UPstream::barrier(UPstream::selfComm);
    }
    oddlyNamed();
}

/// Each of six neighbours gets one value.
void consensus(int argc, char** argv)
{
    const ParallelRun run(argc, argv);
    std::map<int, int> values;
    for (const int step : {-3, -2, -1, 1, 2, 3})
    {
        values[(me() + step + UPstream::nProcs()) % UPstream::nProcs()] = me();
    }
    Pstream::exchangeConsensus(values, values);
    require(values.size() == 6 && values.at(next()) == next());
}

/// The last rank computes for longer, inside nested timers.
void timed(int argc, char** argv)
{
    const ParallelRun run(argc, argv);
    for (int step = 0; step < 3; ++step)
    {
        const ScopedTimer timer("step");
        if (me() == UPstream::nProcs() - 1)
        {
            const ScopedTimer inner("solve", "p");
            sleepFor(0.05);
        }
        const Activity activity("meeting", "all");
        UPstream::barrier();
    }
}

[[gnu::noinline]] int readThrough(const volatile int* pointer)
{
    return *pointer; // The crash
}

/// Rank 1 reads through a null pointer.
void crash(int argc, char** argv)
{
    const ParallelRun run(argc, argv);
    const int value = 1;
    const Activity activity("reading", "T");
    require(readThrough(me() == 1 ? nullptr : &value) == 1);
    UPstream::barrier();
}

/// Rank 1 goes wrong in a way that makes its trace hard to get.
void awkwardCrash(int argc, char** argv)
{
    const std::string how = argv[2];
    const ParallelRun run(argc, argv);
    if (me() == 1 && how == "heap")
    {
        void* volatile block = std::malloc(5000);
        void* volatile next = std::malloc(5000);
        std::free(block);
        std::free(block); // NOLINT(clang-analyzer-unix.Malloc): the crash by heap
        std::free(next);
    }
    void (*volatile nothing)() = nullptr;
    if (me() == 1 && how == "call")
    {
        nothing(); // NOLINT(clang-analyzer-core.CallAndMessage): the crash by call
    }
    if (me() == 1 && how == "exception")
    {
        require(how.at(100) == 0); // the crash by exception
    }
    UPstream::barrier();
}

/// Two ranks, and more than 2^31 one-byte elements in each call.
void huge(int argc, char** argv)
{
    const ParallelRun run(argc, argv);
    constexpr std::int64_t size = (std::int64_t{1} << 31) + 4099;
    detail::ByteBuffer storage;
    storage.resize(size + 1);
    const std::span all(reinterpret_cast<unsigned char*>(storage.data()), storage.size());
    const std::span data = all.first(size);
    // Marks at an odd spacing show a piece that is missing or out of place.
    const auto marks = [&](int salt, bool check)
    {
        for (std::int64_t i = size - 1; i >= 0; i -= 1000003)
        {
            const auto mark = static_cast<unsigned char>(i % 101 + salt);
            data[i] = check ? data[i] : mark;
            require(data[i] == mark);
        }
    };
    marks(me(), false);
    UOPstream::write(Comms::buffered, next(), data.data(), size);
    UPstream::barrier();
    require(UIPstream::read(Comms::buffered, previous(), data.data(), size) == size);
    marks(previous(), true);
    reduce(data, maxOp<unsigned char>());
    marks(1, true);
    marks(2 + me(), false);
    Pstream::broadcast(data);
    marks(2, true);

    // The large slice is rank 1's, and the master's lies at an offset past 2^31.
    const std::vector<std::int64_t> sizes{1, size};
    const std::vector<std::int64_t> offsets{size, 0};
    const std::span mine = all.subspan(offsets[me()], sizes[me()]);
    marks(4 + me(), false);
    UPstream::gather(mine, all, sizes, offsets);
    marks(5, true);
    marks(6 + me(), false);
    UPstream::scatter(all, sizes, offsets, mine);
    marks(6, true);
    marks(8 + me(), false);
    all.back() = static_cast<unsigned char>(70 + me());
    UPstream::allGather(mine, all, sizes, offsets);
    marks(9, true);
    require(all.back() == 70);
    marks(10 + me(), false);
    const std::span none = all.first(0);
    UPstream::allToAll(me() == 0 ? data : none, {0, me() == 0 ? size : 0}, {0, 0}, me() == 0 ? none : data,
                       {me() == 0 ? 0 : size, 0}, {0, 0});
    marks(10, true);
}

} // namespace

const std::map<std::string, void (*)(int, char**)>& scenarios()
{
    static const std::map<std::string, void (*)(int, char**)> all{{"arguments", arguments},
                                                                  {"hosted", hosted},
                                                                  {"stop", stop},
                                                                  {"output", output},
                                                                  {"warnComm", warnComm},
                                                                  {"late", late},
                                                                  {"threads", threads},
                                                                  {"churn", churn},
                                                                  {"profiled", profiled},
                                                                  {"consensus", consensus},
                                                                  {"huge", huge},
                                                                  {"lastWords", lastWords},
                                                                  {"longTransit", longTransit},
                                                                  {"timed", timed},
                                                                  {"crash", crash},
                                                                  {"awkwardCrash", awkwardCrash},
                                                                  {"batched", batched}};
    return all;
}

// A file name that needs escaping.
#line 1 "a\"b\\c<d>&\t\377.cpp"
void oddlyNamed()
{
    UPstream::barrier();
}

} // namespace halocline::programs
