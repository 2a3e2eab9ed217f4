// A thread that notices long waits. It never calls MPI, so waits can block there at full speed.

#include <Pstream/monitor/parts.hpp>

#include <algorithm>
#include <condition_variable>
#include <list>

namespace halocline::detail::monitor
{
namespace
{

struct Watched
{
    WaitRecord record;
    bool taken = true;

    // The watchdog's: the wait that it last saw, and since when.
    std::uint64_t epoch = 0;
    double since = 0;
    bool reported = false;
};

struct Watchdog
{
    std::mutex mutex;
    std::condition_variable wake;
    std::list<Watched> threads;
    bool stopping = false;
    std::thread thread;
};

Watchdog& watchdog()
{
    static Watchdog& instance = *new Watchdog;
    return instance;
}

void inspect(Watched& thread, double limit)
{
    const WaitRecord& record = thread.record;
    const std::uint64_t epoch = record.epoch.load(std::memory_order_acquire);
    if (epoch != thread.epoch)
    {
        thread.epoch = epoch;
        thread.since = now();
        thread.reported = false;
    }
    if (epoch % 2 == 0 || thread.reported || now() - thread.since < limit)
    {
        return;
    }
    Operation operation;
    operation.call = {record.name, record.comm, record.where};
    operation.role = record.role;
    operation.basePeer = record.peer;
    operation.tag = record.tag;
    // The wait may have ended while its record was being read.
    if (record.epoch == epoch)
    {
        thread.reported = true;
        warn(fmt::format(
            "{} at {} has waited {:g} s for {}, and keeps waiting. HALOCLINE_CHECK=1 tells a deadlock "
            "from a slow rank.",
            operation.call.name, detail::describe(operation.call.where), limit, describe(operation)));
    }
}

void watch(double limit)
{
    Watchdog& dog = watchdog();
    const std::chrono::duration<double> period(std::clamp(limit / 4, 0.01, 5.0));
    std::unique_lock lock(dog.mutex);
    while (!dog.wake.wait_for(lock, period, [&] { return dog.stopping; }))
    {
        for (Watched& thread : dog.threads)
        {
            inspect(thread, limit);
        }
    }
}

/// Gives a thread's record to a later thread when this one ends.
struct Lease
{
    Watched* watched = nullptr;

    ~Lease()
    {
        const std::lock_guard lock(watchdog().mutex);
        watched->taken = false;
    }
};

} // namespace

WaitRecord& newWaitRecord()
{
    Watchdog& dog = watchdog();
    const std::lock_guard lock(dog.mutex);
    const auto vacant = std::ranges::find(dog.threads, false, &Watched::taken);
    thread_local const Lease lease{vacant != dog.threads.end() ? &*vacant : &dog.threads.emplace_back()};
    lease.watched->taken = true;
    return lease.watched->record;
}

void startWatchdog()
{
    if (const double limit = session().settings.stallSeconds; limit > 0)
    {
        watchdog().stopping = false;
        watchdog().thread = std::thread(watch, limit);
    }
}

void stopWatchdog()
{
    Watchdog& dog = watchdog();
    if (dog.thread.joinable())
    {
        {
            const std::lock_guard lock(dog.mutex);
            dog.stopping = true;
        }
        dog.wake.notify_one();
        dog.thread.join();
    }
}

} // namespace halocline::detail::monitor
