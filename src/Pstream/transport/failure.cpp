// Ending all ranks from any of them, with one message.

#include <Pstream/shared/Host.hpp>
#include <Pstream/transport/log.hpp>
#include <Pstream/warning.hpp>

#include <dlfcn.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <iostream>

namespace halocline
{
namespace detail
{
namespace
{

using std::chrono::milliseconds;

/// Time for a claim to cross the network.
constexpr milliseconds claimDelay{300};

/// How long a rank that stays silent trusts another to end the run.
constexpr milliseconds patience{10000};

/// How long a handler has to report an exception that passed ParallelRun.
constexpr milliseconds handlerTime{2000};

bool mayCallMpi()
{
    return session().running &&
           (UPstream::haveThreads() || std::this_thread::get_id() == session().mainThread);
}

/// Listens for a claim from a rank under `limit`.
bool hearsClaim(int limit, milliseconds time)
{
    const auto deadline = std::chrono::steady_clock::now() + time;
    for (; std::chrono::steady_clock::now() < deadline; std::this_thread::sleep_for(milliseconds(1)))
    {
        int found = 0;
        MPI_Message message = MPI_MESSAGE_NULL;
        MPI_Status status;
        while (mayCallMpi() &&
               tryMpi(MPI_Improbe, MPI_ANY_SOURCE, failureTag, session().control, &found, &message,
                      &status) == MPI_SUCCESS &&
               found != 0)
        {
            static_cast<void>(tryMpi(MPI_Mrecv, nullptr, 0, MPI_BYTE, &message, MPI_STATUS_IGNORE));
            if (status.MPI_SOURCE < limit)
            {
                return true;
            }
        }
    }
    return false;
}

/// Picks one of the failing ranks without help from the others, which may be busy or blocked. On a
/// host the first wins; among hosts the first to claim, or the lowest of those that claim at once.
bool electedToSpeak()
{
    const Session& state = session();
    if (!state.running || state.baseSize == 1)
    {
        return true;
    }
    if (!state.host->claimFailure())
    {
        return false;
    }
    if (state.host->sharesWithAll() || !mayCallMpi())
    {
        return true;
    }
    if (hearsClaim(state.baseSize, claimDelay / 6))
    {
        return false;
    }
    for (int rank = 0; rank < state.baseSize; ++rank)
    {
        MPI_Request request = MPI_REQUEST_NULL;
        if (rank != state.baseRank)
        {
            static_cast<void>(
                tryMpi(MPI_Isend, nullptr, 0, MPI_BYTE, rank, failureTag, state.control, &request));
        }
    }
    return !hearsClaim(state.baseRank, claimDelay);
}

void flushOutput()
{
    finishLines();
    writeHeldLines();
    std::cout.flush();
    std::fflush(nullptr);
    awaitHeldLines();
}

/// A launcher that is ending a job may drop what it has not yet read from the job's pipes.
void awaitLauncherReading()
{
    struct stat errors{};
    int unread = fstat(STDERR_FILENO, &errors) == 0 && S_ISFIFO(errors.st_mode) ? 1 : 0;
    for (int turn = 0; turn < 200 && unread != 0; ++turn)
    {
        std::this_thread::sleep_for(milliseconds(5));
        ioctl(STDERR_FILENO, FIONREAD, &unread);
    }
}

[[noreturn]] void endAllRanks(int code)
{
    flushOutput();
    if (session().running)
    {
        awaitLauncherReading();
        // Open MPI 4 would add a banner that buries the cause. Its setting for that is read-only
        // once MPI runs, and set before then it would also hide why MPI fails to start.
        if (void* quiet = dlsym(RTLD_DEFAULT, "orte_execute_quiet"))
        {
            *static_cast<bool*>(quiet) = true;
        }
        // From any thread, whatever the level: only this makes every launcher return the code.
        static_cast<void>(tryMpi(MPI_Abort, MPI_COMM_WORLD, code));
    }
    std::_Exit(code);
}

/// Nothing has been unwound for an exception without a handler, so the trace shows where it was thrown.
void failOnTerminate()
{
    std::string cause = "std::terminate was called";
    try
    {
        if (const std::exception_ptr passing = std::current_exception())
        {
            std::rethrow_exception(passing);
        }
    }
    catch (const Error& error)
    {
        UPstream::fail(error.what());
    }
    catch (const std::exception& error)
    {
        cause = error.what();
    }
    catch (...)
    {
        cause = "an exception of an unknown type was not caught";
    }
    UPstream::fail(cause + '\n' +
                   diagnosis::describeStack(diagnosis::Stack::here(), __builtin_return_address(0)));
}

} // namespace

void abandonRun(Location where)
{
    // A destructor cannot see the exception that passes it, so a handler gets time to report it.
    static const std::string message = "an exception ended the parallel run at " + describe(where);
    static constexpr auto giveUp = [] { UPstream::fail(message); };
    std::atexit(giveUp);
    std::thread(
        []
        {
            std::this_thread::sleep_for(handlerTime);
            giveUp();
        })
        .detach();
}

} // namespace detail

void UPstream::fail(std::string_view message, int code)
{
    // Held until the process ends, so that only one thread reports.
    static std::recursive_mutex oneThread;
    oneThread.lock();
    detail::flushOutput();
    if (!detail::electedToSpeak())
    {
        detail::hearsClaim(0, detail::patience);
    }
    const detail::Session& state = detail::session();
    detail::printError(
        fmt::format("{}{}{}{}{}", state.baseSize > 1 ? fmt::format("[{}] ", state.baseRank) : "", fatalPrefix,
                    message, message.ends_with('\n') ? "" : "\n", detail::diagnosis::originOfError(message)));
    detail::endAllRanks(code);
}

void UPstream::exit(int code, Location where)
{
    if (code != 0 && parRun())
    {
        detail::endAllRanks(code);
    }
    shutdown(where);
    std::exit(code);
}

void UPstream::abort(int code)
{
    detail::endAllRanks(code);
}

ParallelRun::ParallelRun(int& argc, char**& argv, UPstream::threadLevels level, Location where)
    : where_(where), started_(!UPstream::parRun())
{
    std::set_terminate(detail::failOnTerminate);
    UPstream::init(argc, argv, level, where);
}

ParallelRun::~ParallelRun()
{
    try
    {
        if (started_)
        {
            UPstream::shutdown(where_);
        }
    }
    catch (const std::exception& error)
    {
        UPstream::fail(error.what());
    }
}

} // namespace halocline
