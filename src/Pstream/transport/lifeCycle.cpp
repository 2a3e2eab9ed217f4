#include <Pstream/launcher.hpp>
#include <Pstream/shared/Host.hpp>
#include <Pstream/transport/Collective.hpp>
#include <Pstream/transport/mpiexec.hpp>
#include <Pstream/transport/tags.hpp>

#include <unistd.h>

#include <algorithm>
#include <climits>
#include <filesystem>

namespace halocline
{
namespace detail
{
namespace
{

constexpr std::array mpiThreadLevels{MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                                     MPI_THREAD_MULTIPLE};

void trace(std::string_view text)
{
    if (session().settings.verbose)
    {
        printError(fmt::format("[{}] Pstream: {}\n", session().baseRank, text));
    }
}

void removeLauncherOptions(int& argc, char** argv)
{
    std::map<std::string, std::string> options;
    UPstream::addValidParOptions(options);
    int kept = std::min(argc, 1);
    for (int i = kept; i < argc; ++i)
    {
        const auto option = argv[i][0] == '-' ? options.find(argv[i] + 1) : options.end();
        if (option == options.end())
        {
            argv[kept++] = argv[i];
        }
        else if (!option->second.empty())
        {
            ++i;
        }
    }
    if (kept < argc)
    {
        argv[kept] = nullptr;
    }
    argc = kept;
}

/// Under another MPI's launcher every rank starts alone, and takes itself for the whole run.
void refuseForeignLauncher(const Call& call)
{
    int size = 0;
    mpi(call, MPI_Comm_size, MPI_COMM_WORLD, &size);
    const Launch launch = size == 1 ? Launch::find() : Launch();
    if (launch.size <= 1)
    {
        return;
    }
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
    int length = 0;
    mpi(call, MPI_Get_library_version, text.data(), &length);
    const std::string_view version = text.data();
    throw Error(launch.once(fmt::format(
        "{} ranks were started by {}, but this program's MPI ({}) cannot join them, so each would run alone. "
        "Start it with {}{}. If separate runs are meant, set HALOCLINE_IGNORE_LAUNCHER=1",
        launch.size, launch.launcher, version.substr(0, version.find_first_of(",\n")), ownLauncher,
        launch.launcher == "srun" ? ", or with srun --mpi=pmix" : "")));
}

/// Open MPI spends 0.2 s in looking for a fabric. A run on one host that has none gets at once what that
/// search would usually end with, unless the environment chooses.
void skipFabricSearch()
{
    const char* size = std::getenv("OMPI_COMM_WORLD_SIZE");
    const char* sizeOnHost = std::getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
    const auto hasDevices = [](const char* folder)
    {
        std::error_code absent;
        return !std::filesystem::is_empty(folder, absent) && !absent;
    };
    if (size != nullptr && sizeOnHost != nullptr && std::string_view(size) == sizeOnHost &&
        std::getenv("OMPI_MCA_mtl") == nullptr && std::getenv("OMPI_MCA_btl") == nullptr &&
        !hasDevices("/sys/class/infiniband") && !hasDevices("/sys/class/cxi"))
    {
        setenv("OMPI_MCA_pml", "ob1", 0);
    }
}

UPstream::threadLevels startMpi(const Call& call, UPstream::threadLevels wanted)
{
    int initialised = 0;
    int provided = 0;
    mpi(call, MPI_Initialized, &initialised);
    if (initialised == 0)
    {
        // Open MPI installs its own handlers only where there are none.
        diagnosis::reportCrashes();
        skipFabricSearch();
        mpi(call, MPI_Init_thread, nullptr, nullptr, mpiThreadLevels.at(static_cast<int>(wanted)), &provided);
        // Errors that belong to no communicator go to the world's handler, which is ours to set here.
        mpi(call, MPI_Comm_set_errhandler, MPI_COMM_WORLD, MPI_ERRORS_RETURN);
        session().startedMpi = true;
        refuseForeignLauncher(call);
    }
    mpi(call, MPI_Query_thread, &provided);
    const auto level = std::ranges::find(mpiThreadLevels, provided) - mpiThreadLevels.begin();
    return std::min(wanted, static_cast<UPstream::threadLevels>(level));
}

void reserveTags(const Call& call)
{
    int* bound = nullptr;
    int found = 0;
    mpi(call, MPI_Comm_get_attr, MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&bound), &found);
    Session& state = session();
    state.lastTag = *bound;
    state.firstReservedTag = *bound - *bound / 8;
}

/// Takes messages off every communicator until all ranks have come here.
void discardUntilAllArrive(const Call& call, const Comm& base)
{
    const std::vector<std::shared_ptr<Comm>> comms = openComms();
    MPI_Request request = MPI_REQUEST_NULL;
    mpi(call, MPI_Ibarrier, base.mpi, &request);
    for (int done = 0; done == 0; std::this_thread::yield())
    {
        mpi(call, MPI_Test, &request, &done, MPI_STATUS_IGNORE);
        for (const std::shared_ptr<Comm>& comm : comms)
        {
            discardUnreceived(call, *comm);
        }
    }
    // Nobody may start on the reports while another rank still discards.
    collective(call, base, MPI_Barrier, MPI_Ibarrier, base.mpi);
}

void endSession(const Call& call)
{
    Session& state = session();
    trace("shutting down");
    std::vector<std::string> leaks = abandonRequests();
    {
        // After this no rank will receive anything more.
        const Collective scope(call, *state.base, {});
        meet(call, scope.comm, Meeting::shutdown);
    }
    drainBufferedSends(call, leaks);
    discardUntilAllArrive(call, *state.base);

    std::ranges::copy(leakedTags(), std::back_inserter(leaks));
    for (const std::shared_ptr<Comm>& comm : openComms())
    {
        if (!comm->owned)
        {
            leaks.push_back(
                fmt::format("{}, made at {}, was never freed", describe(comm->handle), describe(comm->made)));
        }
    }
    diagnosis::report(call, std::move(leaks));
    diagnosis::stop();

    closeAllComms(call);
    std::exchange(state.host, nullptr)->close(call);
    mpi(call, MPI_Comm_free, &state.control);
    state.base.reset();
    state.running = false;
    state.serialised = false;
    state.polling = false;
}

/// MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while all of MPI still works.
int onFinalise(MPI_Comm /*comm*/, int /*key*/, void* /*value*/, void* /*extra*/)
{
    try
    {
        if (session().running)
        {
            // The host may hold the lock around its call.
            session().serialised = false;
            endSession({"MPI_Finalize", UPstream::worldComm, session().base->made});
        }
    }
    catch (const std::exception& error)
    {
        UPstream::fail(error.what());
    }
    return MPI_SUCCESS;
}

void watchForFinalise(const Call& call)
{
    static int key = MPI_KEYVAL_INVALID;
    if (key == MPI_KEYVAL_INVALID)
    {
        mpi(call, MPI_Comm_create_keyval, MPI_COMM_NULL_COPY_FN, onFinalise, &key, nullptr);
        mpi(call, MPI_Comm_set_attr, MPI_COMM_SELF, key, nullptr);
    }
}

} // namespace

SessionStorage sessionStorage;

void startSession(MPI_Comm ranks, UPstream::threadLevels level, const Call& call)
{
    if (UPstream::mpiFinalised())
    {
        refuse(call, "MPI has been finalised, and cannot start again");
    }
    Session& state = session();
    std::string unknownLevel;
    const UPstream::threadLevels wanted = wantedThreadLevel(level, unknownLevel);
    state.level = startMpi(call, wanted);
    state.mainThread = std::this_thread::get_id();
    reserveTags(call);
    watchForFinalise(call);

    mpi(call, MPI_Comm_dup, ranks, &state.control);
    mpi(call, MPI_Comm_set_errhandler, state.control, MPI_ERRORS_RETURN);
    mpi(call, MPI_Comm_rank, state.control, &state.baseRank);
    mpi(call, MPI_Comm_size, state.control, &state.baseSize);
    state.settings = readSettings(state.control);
    state.host = std::make_shared<Host>(call, state.control, state.settings.sharedBytes);

    MPI_Comm world = MPI_COMM_NULL;
    mpi(call, MPI_Comm_dup, state.control, &world);
    state.base = makeComm(call, world);
    installWorld(call, state.base);

    // Blocking and non-blocking collectives do not match each other, so all ranks poll if any must.
    int polling = state.settings.check || state.level == UPstream::threadLevels::serialized ? 1 : 0;
    mpi(call, MPI_Allreduce, MPI_IN_PLACE, &polling, 1, MPI_INT, MPI_MAX, state.control);
    state.polling = polling != 0;
    state.serialised = state.level == UPstream::threadLevels::serialized;
    state.running = true;
    diagnosis::start();

    if (state.baseRank == 0 && !unknownLevel.empty())
    {
        warn(unknownLevel);
    }
    // A host that called MPI_Init has no threads to funnel, so that much goes without saying.
    const UPstream::threadLevels asked = std::max(level, wanted);
    if (state.baseRank == 0 && state.level < asked &&
        (state.startedMpi || wanted < level || asked > UPstream::threadLevels::funneled))
    {
        warn(fmt::format("the thread level is {}, which is lower than the {} asked for", nameOf(state.level),
                         nameOf(asked)));
    }
    trace(fmt::format("{} MPI as rank {} of {} on {}; thread level {}; transport {}",
                      state.startedMpi ? "started" : "adopted", state.baseRank, state.baseSize,
                      UPstream::processorName(), nameOf(state.level), state.base->board ? "shared" : "mpi"));
    if (!state.settings.error.empty())
    {
        throw Error(state.settings.error);
    }
}

} // namespace detail

void UPstream::addValidParOptions(std::map<std::string, std::string>& options)
{
    options.insert({{"np", "number of ranks"},
                    {"machinefile", "machine file"},
                    {"p4pg", "process group file"},
                    {"p4wd", "directory"},
                    {"p4amslave", ""},
                    {"p4yourname", "host name"}});
}

void UPstream::init(int& argc, char**& argv, threadLevels level, Location where)
{
    if (!parRun())
    {
        detail::removeLauncherOptions(argc, argv);
        init(level, where);
    }
}

void UPstream::init(threadLevels level, Location where)
{
    if (!parRun())
    {
        detail::startSession(MPI_COMM_WORLD, level, {"init", worldComm, where});
    }
}

void UPstream::shutdown(Location where)
{
    if (!parRun())
    {
        return;
    }
    if (std::uncaught_exceptions() > 0)
    {
        detail::abandonRun(where);
        return;
    }
    const detail::Call call{"shutdown", worldComm, where};
    detail::endSession(call);
    if (const detail::Session& state = detail::session(); state.startedMpi && state.settings.finalise)
    {
        mpi(call, MPI_Finalize);
        detail::trace("finalised MPI");
    }
}

bool UPstream::parRun()
{
    return detail::session().running;
}

bool UPstream::mpiFinalised()
{
    int finalised = 0;
    MPI_Finalized(&finalised);
    return finalised != 0;
}

bool UPstream::haveThreads()
{
    return threadLevel() >= threadLevels::serialized;
}

UPstream::threadLevels UPstream::threadLevel()
{
    return detail::session().level;
}

std::mutex& UPstream::mpiMutex()
{
    return detail::session().mpiMutex;
}

std::string UPstream::processorName()
{
    std::array<char, std::max(MPI_MAX_PROCESSOR_NAME, HOST_NAME_MAX) + 1> name{};
    if (parRun())
    {
        int length = 0;
        mpi(detail::Call{"processorName", {}, Location::current()}, MPI_Get_processor_name, name.data(),
            &length);
    }
    else
    {
        gethostname(name.data(), name.size() - 1);
    }
    return name.data();
}

} // namespace halocline
