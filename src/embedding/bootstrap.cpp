#include <embedding/bootstrap.h>

#include <Pstream/collectives.hpp>
#include <embedding/detail/guarded.hpp>

#include <unistd.h>

#include <cstdio>
#include <optional>

namespace halocline
{
namespace
{

using detail::callersArray;

/// The table's functions take no handle, so there is one of these in a process.
struct Bootstrap
{
    std::optional<UPstream::communicator> world;
    std::optional<UPstream::communicator> host;
    std::map<std::string, std::string, std::less<>> environment;
    int rank = 0;
    bool startedPstream = false;

    const char* variable(std::string_view name) const
    {
        const auto found = environment.find(name);
        return found != environment.end() ? found->second.c_str() : nullptr;
    }

    void trace(std::string_view event) const
    {
        const char* verbose = variable("HALOCLINE_VERBOSE");
        if (verbose != nullptr && std::string_view(verbose) == "1")
        {
            fmt::print(stderr, "[{}] bootstrap: {}\n", rank, event);
        }
    }
};

Bootstrap& bootstrap()
{
    static Bootstrap state;
    return state;
}

void leaveIfFinalised(const char* function)
{
    if (UPstream::mpiFinalised())
    {
        if (bootstrap().rank == 0)
        {
            fmt::print(stderr, "{}: MPI has been finalised, so the process exits\n", function);
        }
        std::exit(0);
    }
}

/// Runs one of the table's collectives on its communicator.
template<class Body>
void tableCall(const char* function, const Body& body)
{
    leaveIfFinalised(function);
    detail::guarded(function,
                    [&]
                    {
                        if (!bootstrap().world)
                        {
                            throw Error("the table has been finished");
                        }
                        body(*bootstrap().world);
                    });
}

void copyAndBroadcast(const void* source, std::size_t bytes, void* destination,
                      const UPstream::communicator& comm, int root)
{
    const auto target = callersArray<std::byte>(destination, bytes);
    if (comm.rank() == root && bytes > 0)
    {
        std::memmove(destination, callersArray<const std::byte>(source, bytes).data(), bytes);
    }
    Pstream::broadcast(target, comm.comm(), root);
}

void tableBarrier()
{
    tableCall("bootstrap barrier", [](Communicator comm) { UPstream::barrier(comm); });
}

void tableExchange(const void* source, std::size_t bytes, void* destination)
{
    const auto exchange = [&](const UPstream::communicator& comm)
    {
        // With its own part moved to its place first, any overlap of source and destination is right.
        const auto all = callersArray<std::byte>(destination, bytes * comm.size());
        const auto mine = all.subspan(bytes * comm.rank(), bytes);
        if (bytes > 0)
        {
            std::memmove(mine.data(), callersArray<const std::byte>(source, bytes).data(), bytes);
        }
        UPstream::allGather(mine, all, comm.comm());
    };
    tableCall("bootstrap exchange", exchange);
}

void tableBroadcast(const void* source, std::size_t bytes, void* destination, int root)
{
    tableCall("bootstrap broadcast",
              [&](const auto& comm) { copyAndBroadcast(source, bytes, destination, comm, root); });
}

void tableHostBroadcast(const void* source, std::size_t bytes, void* destination, int root)
{
    const auto broadcast = [&](Communicator world)
    {
        auto& host = bootstrap().host;
        if (!host)
        {
            host.emplace(UPstream::dupCommunicator(UPstream::commIntraHost()));
        }
        const int rootOnHost = UPstream::procNo(*host, world, root);
        if (rootOnHost < 0)
        {
            throw Error("the root {} is not on the host of rank {}", root, bootstrap().rank);
        }
        copyAndBroadcast(source, bytes, destination, *host, rootOnHost);
    };
    tableCall("bootstrap hostBroadcast", broadcast);
}

void tableAllToAll(const void* source, std::size_t bytes, void* destination)
{
    const auto allToAll = [&](const UPstream::communicator& comm)
    {
        const std::size_t total = bytes * comm.size();
        UPstream::allToAll(callersArray<const std::byte>(source, total),
                           callersArray<std::byte>(destination, total), comm.comm());
    };
    tableCall("bootstrap allToAll", allToAll);
}

const char* tableEnvironment(const char* name)
{
    return name != nullptr ? bootstrap().variable(name) : nullptr;
}

void tableAbort(int code)
{
    bootstrap().trace(fmt::format("aborting with code {}", code));
    UPstream::mpiFinalised() ? std::exit(code) : UPstream::abort(code);
}

void tableCleanup()
{
    tableCall("bootstrap cleanup", [](Communicator) { bootstrap().host.reset(); });
}

void tableFinish()
{
    Bootstrap& state = bootstrap();
    const bool active = state.world.has_value();
    state.host.reset();
    state.world.reset();
    if (!active || UPstream::mpiFinalised())
    {
        return;
    }
    state.trace("finishing");
    if (std::exchange(state.startedPstream, false))
    {
        detail::guarded("bootstrap finish", [] { UPstream::shutdown(); });
    }
}

void startBootstrap(int* argc, char*** argv)
{
    Bootstrap& state = bootstrap();
    // Before MPI starts, since that changes the environment.
    std::vector<std::string> variables;
    for (char** variable = environ; *variable != nullptr; ++variable)
    {
        variables.emplace_back(*variable);
    }
    state.startedPstream = !UPstream::parRun();
    argc != nullptr&& argv != nullptr ? UPstream::init(*argc, *argv) : UPstream::init();
    state.world.emplace(UPstream::dupCommunicator(UPstream::worldComm));
    state.rank = state.world->rank();
    Pstream::broadcast(variables, state.world->comm());
    for (const std::string& variable : variables)
    {
        const std::size_t equals = variable.find('=');
        state.environment.try_emplace(variable.substr(0, equals), variable.substr(equals + 1));
    }
    state.trace(fmt::format("started as rank {} of {}", state.rank, state.world->size()));
}

} // namespace
} // namespace halocline

const HaloclineBootstrap* haloclineBootstrap(int* argc, char*** argv, int* ranks, int* rank)
{
    using namespace halocline;
    leaveIfFinalised(__func__);
    if (!bootstrap().world)
    {
        detail::guarded(__func__, [&] { startBootstrap(argc, argv); });
    }
    if (ranks != nullptr)
    {
        *ranks = bootstrap().world->size();
    }
    if (rank != nullptr)
    {
        *rank = bootstrap().rank;
    }
    static constexpr HaloclineBootstrap table{1,
                                              tableBarrier,
                                              tableExchange,
                                              tableBroadcast,
                                              tableHostBroadcast,
                                              tableAllToAll,
                                              tableEnvironment,
                                              tableAbort,
                                              tableCleanup,
                                              tableFinish};
    return &table;
}
