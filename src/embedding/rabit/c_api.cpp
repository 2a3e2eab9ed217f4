#include <rabit/c_api.h>

#include <embedding/Job.hpp>
#include <embedding/detail/guarded.hpp>

#include <unistd.h>

#include <atomic>
#include <cstdio>

namespace
{

using namespace halocline;
using detail::callersArray;
using detail::guarded;

/// The C interface has no handle, so its state belongs to the calling thread.
struct Binding
{
    Job job;
    bool bound = false;
};

Binding& binding()
{
    thread_local Binding mine;
    return mine;
}

std::atomic<int>& boundThreads()
{
    static std::atomic<int> count{0};
    return count;
}

/// MPI cannot start twice, so it stays up between bindings and ends with the process.
void startPstream()
{
    if (UPstream::parRun())
    {
        return;
    }
    // It is the main thread that will shut down.
    UPstream::init(gettid() == getpid() ? UPstream::threadLevels::funneled
                                        : UPstream::threadLevels::serialized);
    // A rank that leaves while it is bound has failed, and must not wait for the others.
    std::atexit([]
                { guarded("RabitFinalize", [] { boundThreads() == 0 ? UPstream::shutdown() : void(); }); });
}

/// Calls `action` with the caller's array, as the type that `code` stands for.
template<class Action>
void withType(int code, void* data, std::size_t count, const Action& action)
{
    switch (code)
    {
    case 0:
        return action(callersArray<char>(data, count));
    case 1:
        return action(callersArray<unsigned char>(data, count));
    case 2:
        return action(callersArray<int>(data, count));
    case 3:
        return action(callersArray<unsigned>(data, count));
    case 4:
        return action(callersArray<long>(data, count));
    case 5:
        return action(callersArray<unsigned long>(data, count));
    case 6:
        return action(callersArray<float>(data, count));
    case 7:
        return action(callersArray<double>(data, count));
    default:
        throw Error("the type code {} is not among 0 to 7", code);
    }
}

template<class T>
void reduceByCode(std::span<T> values, int code, const Job::Prepare& prepare)
{
    Job& job = binding().job;
    switch (code)
    {
    case 0:
        return job.allreduce(values, maxOp<T>(), prepare);
    case 1:
        return job.allreduce(values, minOp<T>(), prepare);
    case 2:
        return job.allreduce(values, sumOp<T>(), prepare);
    case 3:
        if constexpr (std::is_integral_v<T>)
        {
            return job.allreduce(values, bitOrOp<T>(), prepare);
        }
        throw Error("bitwise or is not defined on a floating-point type");
    default:
        throw Error("the operator code {} is not among 0 to 3", code);
    }
}

void handOver(Job::Bytes bytes, char** data, rbt_ulong* length)
{
    static char nothing = '\0';
    if (data != nullptr)
    {
        *data = bytes.empty() ? &nothing : const_cast<char*>(reinterpret_cast<const char*>(bytes.data()));
    }
    if (length != nullptr)
    {
        *length = bytes.size();
    }
}

} // namespace

bool RabitInit(int argc, char** argv)
{
    const auto bind = [&]
    {
        static std::mutex starting;
        const std::scoped_lock lock(starting);
        std::vector<std::string> settings;
        for (const char* word : callersArray<char*>(argv, argv != nullptr ? std::max(argc, 0) : 0))
        {
            settings.emplace_back(word != nullptr ? word : "");
        }
        startPstream();
        binding() = {Job(settings), true};
        ++boundThreads();
    };
    guarded(__func__, [&] { binding().bound ? void() : bind(); });
    return true;
}

bool RabitFinalize()
{
    boundThreads() -= binding().bound ? 1 : 0;
    guarded(__func__, [] { binding() = {}; });
    return true;
}

int RabitGetRank()
{
    return binding().job.rank();
}

int RabitGetWorldSize()
{
    return binding().job.size();
}

int RabitIsDistributed()
{
    return RabitGetWorldSize() > 1 ? 1 : 0;
}

int RabitGetRingPrevRank()
{
    return (RabitGetRank() + RabitGetWorldSize() - 1) % RabitGetWorldSize();
}

int RabitVersionNumber()
{
    return binding().job.version();
}

int RabitLinkTag()
{
    return 0;
}

void RabitTrackerPrint(const char* message)
{
    const auto print = [&]
    {
        std::string lines = message != nullptr ? message : "";
        lines.append(lines.ends_with('\n') ? 0 : 1, '\n');
        // One write from an empty buffer, so that ranks do not tear each other's lines.
        std::fflush(stdout);
        std::fwrite(lines.data(), 1, lines.size(), stdout);
        std::fflush(stdout);
    };
    guarded(__func__, print);
}

void RabitGetProcessorName(char* name, rbt_ulong* length, rbt_ulong capacity)
{
    const auto copy = [&]
    {
        std::size_t copied = 0;
        if (const auto room = callersArray<char>(name, capacity); !room.empty())
        {
            copied = UPstream::processorName().copy(room.data(), room.size() - 1);
            room[copied] = '\0';
        }
        if (length != nullptr)
        {
            *length = copied;
        }
    };
    guarded(__func__, copy);
}

void RabitBroadcast(void* data, rbt_ulong bytes, int root)
{
    // A thread that is not bound knows no ranks, so any root will do.
    guarded(__func__, [&]
            { binding().job.broadcast(callersArray<std::byte>(data, bytes), binding().bound ? root : 0); });
}

void RabitAllreduce(void* data, size_t count, int type, int op, void (*prepare)(void*), void* argument)
{
    const auto first = [=] { prepare != nullptr ? prepare(argument) : void(); };
    guarded(__func__,
            [&] { withType(type, data, count, [&](auto values) { reduceByCode(values, op, first); }); });
}

// The ranks tell each other their sizes, so `previous` adds nothing.
void RabitAllgather(void* data, size_t total, size_t begin, size_t mine, size_t /*previous*/, int type)
{
    guarded(__func__, [&]
            { withType(type, data, total, [&](auto all) { binding().job.allgather(all, begin, mine); }); });
}

void RabitCheckPoint(const char* global, rbt_ulong globalBytes, const char* local, rbt_ulong localBytes)
{
    const auto bytes = [](const void* data, rbt_ulong count)
    { return callersArray<const std::byte>(data, count); };
    const auto store = [&]
    {
        binding().job.checkPointBytes(bytes(global, globalBytes),
                                      local != nullptr ? std::optional(bytes(local, localBytes))
                                                       : std::nullopt);
    };
    guarded(__func__, store);
}

int RabitLoadCheckPoint(char** global, rbt_ulong* globalBytes, char** local, rbt_ulong* localBytes)
{
    const Job::Stored stored = guarded(__func__, [&] { return binding().job.loadBytes(local != nullptr); });
    handOver(stored.global, global, globalBytes);
    handOver(stored.local.value_or(Job::Bytes()), local, localBytes);
    return RabitVersionNumber();
}
