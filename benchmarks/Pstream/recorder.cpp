// Preloaded into a solver by benchmarks/cluster.py, this writes each rank's messages and the computing
// between them as a trace for SimGrid's replay (Casanova, Desprez, Markomanolis and Suter 2015). It stands
// between Pstream and MPI, so it needs HALOCLINE_TRANSPORT=mpi. The first two steps, which set things up, and
// the last, which writes, are left out.

#include "Understudy.hpp"

#include <io/Time.hpp>

#include <dlfcn.h>
#include <mpi.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <map>

namespace
{

constexpr int stepsToSetUp = 2;
constexpr int stepsRecorded = 4;

Understudy understudy;

/// Only time on a core counts, so ranks may outnumber the cores.
std::int64_t nanosecondsOnCore()
{
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

int worldRankOf(int rank, MPI_Comm comm)
{
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Group world = MPI_GROUP_NULL;
    PMPI_Comm_group(comm, &group);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    int inWorld = 0;
    PMPI_Group_translate_ranks(group, 1, &rank, world, &inWorld);
    PMPI_Group_free(&group);
    PMPI_Group_free(&world);
    return inWorld;
}

std::int64_t bytesOf(int count, MPI_Datatype type)
{
    int size = 0;
    PMPI_Type_size(type, &size);
    return std::int64_t{count} * size;
}

std::span<std::byte> bufferOf(void* data, int count, MPI_Datatype type)
{
    return {static_cast<std::byte*>(data), static_cast<std::size_t>(bytesOf(count, type))};
}

class Trace
{
public:
    void beginStep()
    {
        // The copy's first step warms its caches, and makes the pages that it shares with the rank its own.
        if (++step_ == stepsToSetUp)
        {
            understudy.engage();
        }
        if (step_ == stepsToSetUp + 1)
        {
            open();
        }
        call([] { return 0; }, [&] { file_ << std::exchange(lines_, {}) << std::flush; });
        if (step_ == stepsToSetUp + stepsRecorded + 1)
        {
            file_.close();
            understudy.perform(rank_);
        }
    }

    /// Notes the computing since the last call, makes this one, and lets `note` describe it.
    template<class Call, class Note>
    int call(Call call, Note note)
    {
        if (!file_.is_open())
        {
            return call();
        }
        if (!std::exchange(polling_, false))
        {
            add("compute {}", std::max<std::int64_t>(0, nanosecondsOnCore() - resumed_ - clockCost_));
        }
        const int code = call();
        note();
        resumed_ = nanosecondsOnCore();
        return code;
    }

    void started(MPI_Request request, bool sends, int peer, int tag, MPI_Comm comm, std::int64_t bytes)
    {
        peer = worldRankOf(peer, comm);
        add("{} {} {} {}", sends ? "isend" : "irecv", peer, tag, bytes);
        pending_.emplace(request, std::array{sends ? rank_ : peer, sends ? peer : rank_, tag});
    }

    /// Sends that end at once may share one handle.
    void tested(MPI_Request request, bool done)
    {
        polling_ = !done;
        if (const auto found = pending_.lower_bound(request);
            done && found != pending_.end() && found->first == request)
        {
            add("wait {} {} {}", found->second[0], found->second[1], found->second[2]);
            pending_.erase(found);
        }
    }

    /// A blocking send or receive.
    void completed(bool sends, int peer, int tag, MPI_Comm comm, std::int64_t bytes)
    {
        started(MPI_REQUEST_NULL, sends, peer, tag, comm, bytes);
        tested(MPI_REQUEST_NULL, true);
    }

    /// The replay has no other communicator than the world.
    void collective(MPI_Comm comm, const std::string& action)
    {
        int relation = MPI_UNEQUAL;
        PMPI_Comm_compare(comm, MPI_COMM_WORLD, &relation);
        add("{}{}", relation == MPI_UNEQUAL ? "unknown " : "", action);
    }

    template<class... Values>
    void add(fmt::format_string<Values...> format, Values&&... values)
    {
        lines_ += fmt::format("{} {}\n", rank_, fmt::format(format, std::forward<Values>(values)...));
    }

private:
    void open()
    {
        PMPI_Comm_rank(MPI_COMM_WORLD, &rank_);
        file_.open(fmt::format("trace/{}.{}", rank_, understudy.number()));
        for (int trial = 0; trial < 100; ++trial)
        {
            resumed_ = nanosecondsOnCore();
            clockCost_ = std::min(clockCost_, nanosecondsOnCore() - resumed_);
        }
    }

    int rank_ = 0;
    int step_ = 0;
    std::ofstream file_;
    std::string lines_;

    /// Each message's sender, receiver and tag.
    std::multimap<MPI_Request, std::array<int, 3>> pending_;

    /// Time between two polls is spent waiting.
    bool polling_ = false;
    std::int64_t resumed_ = 0;
    std::int64_t clockCost_ = 1'000'000;
};

Trace trace;

} // namespace

void halocline::Time::advance()
{
    static const auto real =
        reinterpret_cast<void (*)(Time*)>(dlsym(RTLD_NEXT, "_ZN9halocline4Time7advanceEv"));
    trace.beginStep();
    real(this);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request* request)
{
    const auto real = [&] { return PMPI_Isend(data, count, type, to, tag, comm, request); };
    return trace.call([&] { return understudy.start({}, request, real); },
                      [&] { trace.started(*request, true, to, tag, comm, bytesOf(count, type)); });
}

int MPI_Irecv(void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request* request)
{
    const auto real = [&] { return PMPI_Irecv(data, count, type, from, tag, comm, request); };
    return trace.call([&] { return understudy.start(bufferOf(data, count, type), request, real); },
                      [&] { trace.started(*request, false, from, tag, comm, bytesOf(count, type)); });
}

int MPI_Wait(MPI_Request* request, MPI_Status* status)
{
    const auto real = [&](MPI_Status* own) { return PMPI_Wait(request, own); };
    return trace.call([&] { return understudy.finish(request, status, real); },
                      [before = *request] { trace.tested(before, true); });
}

int MPI_Test(MPI_Request* request, int* done, MPI_Status* status)
{
    *done = 1;
    const auto real = [&](MPI_Status* own) { return PMPI_Test(request, done, own); };
    return trace.call([&] { return understudy.finish(request, status, real); },
                      [done, before = *request] { trace.tested(before, *done != 0); });
}

int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    const auto real = [&](MPI_Status*) { return PMPI_Allreduce(from, to, count, type, op, comm); };
    return trace.call([&] { return understudy.receive(bufferOf(to, count, type), MPI_STATUS_IGNORE, real); },
                      [&] { trace.collective(comm, fmt::format("allreduce {} 0", bytesOf(count, type))); });
}

int MPI_Bcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm)
{
    const auto real = [&](MPI_Status*) { return PMPI_Bcast(data, count, type, root, comm); };
    return trace.call(
        [&] { return understudy.receive(bufferOf(data, count, type), MPI_STATUS_IGNORE, real); },
        [&] { trace.collective(comm, fmt::format("bcast {} {}", bytesOf(count, type), root)); });
}

int MPI_Barrier(MPI_Comm comm)
{
    return trace.call([&] { return understudy.acts() ? MPI_SUCCESS : PMPI_Barrier(comm); },
                      [&] { trace.collective(comm, "barrier"); });
}

int MPI_Send(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    return trace.call(
        [&] { return understudy.acts() ? MPI_SUCCESS : PMPI_Send(data, count, type, to, tag, comm); },
        [&] { trace.completed(true, to, tag, comm, bytesOf(count, type)); });
}

int MPI_Recv(void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Status* status)
{
    const auto real = [&](MPI_Status* own) { return PMPI_Recv(data, count, type, from, tag, comm, own); };
    return trace.call([&] { return understudy.receive(bufferOf(data, count, type), status, real); },
                      [&] { trace.completed(false, from, tag, comm, bytesOf(count, type)); });
}

// A streamed message counts as received as soon as it is found.
int MPI_Mprobe(int from, int tag, MPI_Comm comm, MPI_Message* message, MPI_Status* status)
{
    const auto note = [&]
    {
        int bytes = 0;
        PMPI_Get_count(status, MPI_BYTE, &bytes);
        trace.completed(false, status->MPI_SOURCE, status->MPI_TAG, comm, bytes);
    };
    const auto real = [&](MPI_Status* own) { return PMPI_Mprobe(from, tag, comm, message, own); };
    return trace.call([&] { return understudy.receive({}, status, real); }, note);
}

int MPI_Imrecv(void* data, int count, MPI_Datatype type, MPI_Message* message, MPI_Request* request)
{
    const auto real = [&] { return PMPI_Imrecv(data, count, type, message, request); };
    return trace.call([&] { return understudy.start(bufferOf(data, count, type), request, real); }, [] {});
}

// Making a plan and non-blocking reductions pass through these. A trace that has them
// is refused.

int MPI_Ibarrier(MPI_Comm comm, MPI_Request* request)
{
    return trace.call([&] { return PMPI_Ibarrier(comm, request); },
                      [] { trace.add("unknown {}", "MPI_Ibarrier"); });
}

int MPI_Improbe(int from, int tag, MPI_Comm comm, int* found, MPI_Message* message, MPI_Status* status)
{
    return trace.call([&] { return PMPI_Improbe(from, tag, comm, found, message, status); },
                      [] { trace.add("unknown {}", "MPI_Improbe"); });
}

int MPI_Iallreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                   MPI_Request* request)
{
    return trace.call([&] { return PMPI_Iallreduce(from, to, count, type, op, comm, request); },
                      [] { trace.add("unknown {}", "MPI_Iallreduce"); });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
