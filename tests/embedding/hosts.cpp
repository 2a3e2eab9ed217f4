// Small programs that embed Halocline, for test_embedding.py. The first argument chooses one.

#include <Pstream/Pstream.hpp>
#include <Pstream/native.hpp>
#include <Pstream/peers.hpp>
#include <embedding/bootstrap.h>
#include <rabit/c_api.h>

#include <numeric>

using namespace halocline;

namespace
{

using Words = std::vector<std::string>;

void require(bool condition, Location where = Location::current())
{
    if (!condition)
    {
        throw Error("the check on line {} failed", where.line());
    }
}

/// Three versions, each of a reduction, a broadcast, a gather and a checkpoint, which all feed the result.
void train(const Words& words)
{
    const bool withLocal = words.at(0) != "global";
    const int rank = RabitGetRank();
    const int size = RabitGetWorldSize();
    unsigned long model = 1;
    unsigned long mine = rank;
    char* global = nullptr;
    char* local = nullptr;
    rbt_ulong bytes = 0;
    const int resumed = RabitLoadCheckPoint(&global, &bytes, withLocal ? &local : nullptr, &bytes);
    if (resumed > 0)
    {
        std::memcpy(&model, global, sizeof model);
        std::memcpy(&mine, withLocal ? local : global, sizeof mine);
    }
    while (RabitVersionNumber() < 3)
    {
        mine = mine * 6364136223846793005UL + model;
        std::vector<unsigned long> all(size, mine);
        model = mine;
        RabitAllreduce(&model, 1, 5, 2, nullptr, nullptr);
        unsigned long last = mine;
        RabitBroadcast(&last, sizeof last, size - 1);
        RabitAllgather(all.data(), size, rank, 1, 1, 5);
        model = std::accumulate(all.begin(), all.end(), model ^ last,
                                [](auto sum, auto item) { return 31 * sum + item; });
        RabitCheckPoint(reinterpret_cast<char*>(&model), sizeof model, reinterpret_cast<char*>(&mine),
                        sizeof mine);
    }
    RabitTrackerPrint(fmt::format("resumed {}\nrank {} ends with {} {}", resumed, rank, model, mine).c_str());
}

/// Checks what is stored, and then stores each of the sizes that are given.
void sizes(const Words& words)
{
    const auto pattern = [](std::size_t bytes, int seed)
    {
        std::string text = fmt::format("{} rank", seed);
        while (text.size() < bytes)
        {
            text += text;
        }
        text.resize(bytes);
        return text;
    };
    const auto load = [&]
    {
        char* global = nullptr;
        char* local = nullptr;
        rbt_ulong globalBytes = 0;
        rbt_ulong localBytes = 0;
        const int version = RabitLoadCheckPoint(&global, &globalBytes, &local, &localBytes);
        require(std::string_view(global, globalBytes) == pattern(globalBytes, -1));
        require(std::string_view(local, localBytes) ==
                pattern(std::min(globalBytes, 65536UL), RabitGetRank()));
        Info << "version " << version << " has " << globalBytes << " bytes" << nl;
    };
    load();
    for (std::size_t i = 0; words.at(i).find('=') == std::string::npos; ++i)
    {
        const std::string global = pattern(std::stoul(words[i]), -1);
        const std::string local = pattern(std::min(global.size(), 65536UL), RabitGetRank());
        RabitCheckPoint(global.data(), global.size(), local.data(), local.size());
        load();
    }
}

void useBootstrap(const HaloclineBootstrap& table, int size, int rank)
{
    std::vector<int> ranks(size);
    std::iota(ranks.begin(), ranks.end(), 0);
    table.barrier();
    for (const bool inPlace : {false, true})
    {
        std::vector<int> all(size, rank);
        table.exchange(inPlace ? &all[rank] : &rank, sizeof rank, all.data());
        require(all == ranks);

        std::vector<int> parts(size);
        std::iota(parts.begin(), parts.end(), 100 * rank);
        all = parts;
        table.allToAll(inPlace ? all.data() : parts.data(), sizeof(int), all.data());
        require(std::ranges::all_of(ranks, [&](int from) { return all[from] == 100 * from + rank; }));

        int got[2] = {-1, -1};
        table.broadcast(&rank, sizeof rank, &got[0], size - 1);
        table.hostBroadcast(&rank, sizeof rank, &got[1], size / 2);
        require(got[0] == size - 1 && got[1] == size / 2);
        table.cleanup();
    }
    require(table.getEnvironment("NO_SUCH_VARIABLE") == nullptr);
}

void bootstrap(const std::string& ending)
{
    int size = 0;
    int rank = 0;
    const HaloclineBootstrap& table = *haloclineBootstrap(nullptr, nullptr, &size, &rank);
    useBootstrap(table, size, rank);
    fmt::print("colour {}\n",
               table.getEnvironment("COLOUR") != nullptr ? table.getEnvironment("COLOUR") : "unset");
    if (ending == "abort")
    {
        rank == 1 ? table.abort(7) : table.barrier();
    }
    if (ending == "late")
    {
        MPI_Finalize();
        table.finish();
        table.barrier();
        require(false);
    }
    table.finish();
    fmt::print("finalised {}\n", UPstream::mpiFinalised());
    if (!UPstream::mpiFinalised())
    {
        MPI_Finalize();
    }
}

/// Owns MPI, and has a receive for any message pending on its world the whole time.
void host()
{
    MPI_Init(nullptr, nullptr);
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int received = -1;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);

    RabitInit(0, nullptr);
    int count = 1;
    RabitAllreduce(&count, 1, 2, 2, nullptr, nullptr);
    OPstream(UPstream::commsTypes::buffered, (rank + 1) % size) << -5;
    const int greeting = 1000 + rank;
    MPI_Send(&greeting, 1, MPI_INT, (rank + 1) % size, 1, MPI_COMM_WORLD);
    int ours = 0;
    IPstream(UPstream::commsTypes::buffered, RabitGetRingPrevRank()) >> ours;
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    require(count == size && ours == -5 && received == 1000 + RabitGetRingPrevRank());
    const HaloclineBootstrap& table = *haloclineBootstrap(nullptr, nullptr, nullptr, nullptr);
    useBootstrap(table, size, rank);
    table.finish();
    RabitFinalize();

    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
    native::setWorld(half);
    MPI_Comm_free(&half);
    const int members = (size + 1 - rank % 2) / 2;
    require(returnReduce(1, sumOp<int>()) == members);
    const auto reversed = UPstream::communicator::split(UPstream::worldComm, 0, -rank);
    MPI_Finalize();
    require(reversed.size() == members && reversed.rank() == members - 1 - rank / 2);
    fmt::print("undisturbed\n");
}

void peer(const Words& words)
{
    setupPeers(std::stoi(words.at(0)), words.at(1), words.at(2),
               std::chrono::duration<double>(std::stod(words.at(3))));
    const int sum = returnReduce(std::stoi(words.at(4)), sumOp<int>());
    fmt::print("rank {} of {} has sum {}\n", UPstream::myProcNo(), UPstream::nProcs(), sum);
    UPstream::shutdown();
}

} // namespace

int main(int argc, char** argv)
try
{
    const std::string program = argv[1];
    const Words words(argv + 2, argv + argc);
    if (program == "bootstrap" || program == "host" || program == "peer")
    {
        program == "bootstrap" ? bootstrap(words.at(0)) : program == "host" ? host() : peer(words);
        return 0;
    }
    RabitInit(argc, argv);
    if (program == "reduce")
    {
        double value = 0;
        RabitAllreduce(&value, 1, std::stoi(words.at(0)), std::stoi(words.at(1)), nullptr, nullptr);
    }
    else
    {
        program == "train" ? train(words) : sizes(words);
    }
    RabitFinalize();
}
catch (const std::exception& failure)
{
    UPstream::fail(failure.what());
}
