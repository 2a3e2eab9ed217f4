// Hands what the transport reports to the parts that are switched on.

#include <Pstream/Activity.hpp>
#include <Pstream/diagnosis.hpp>
#include <Pstream/diagnosis/parts.hpp>
#include <Pstream/diagnosis/phases.hpp>
#include <Pstream/diagnosis/profile.hpp>

#include <chrono>

namespace halocline
{
namespace detail::diagnosis
{
namespace
{

struct Switches
{
    bool profiling = false;
    std::atomic<Communicator> warnComm;
};

Switches& switches()
{
    static constinit Switches instance;
    return instance;
}

void updateObserved()
{
    const Switches& on = switches();
    session().observed = checkerIsOn || on.profiling || on.warnComm.load() != Communicator();
}

void switchOn()
{
    const Settings& settings = session().settings;
    checkerIsOn = settings.check;
    observeErrors(settings.check ? noteError : nullptr);
    switches().profiling = !settings.profileFolder.empty();
    if (switches().profiling)
    {
        profile::start();
    }
    updateObserved();
}

inline WaitRecord& threadWaitRecord()
{
    static constinit thread_local WaitRecord* record = nullptr;
    if (record == nullptr) [[unlikely]]
    {
        record = &newWaitRecord();
    }
    return *record;
}

void advance(std::atomic<std::uint64_t>& epoch)
{
    epoch.store(epoch.load(std::memory_order_relaxed) + 1, std::memory_order_release);
}

} // namespace

double now()
{
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void start()
{
    if (session().settings.check)
    {
        startComparing();
    }
    startWatchdog();
    switchOn();
}

void report(const Call& call, std::vector<std::string> leaks)
{
    const bool checked = std::exchange(checkerIsOn, false);
    const bool profiled = std::exchange(switches().profiling, false);
    updateObserved();
    reportLeaks(call, std::move(leaks));
    if (profiled)
    {
        profile::write(call);
    }
    if (checked)
    {
        drainNotes(call);
        stopComparing();
        compareAllTagNames(call);
    }
}

void stop()
{
    stopWatchdog();
}

void Scope::enter(const Call& call)
{
    if (checkerIsOn && session().running && !UPstream::haveThreads() &&
        std::this_thread::get_id() != session().mainThread)
    {
        refuse(call, "only the thread that called init may communicate at the thread level {}",
               nameOf(session().level));
    }
    if (switches().profiling)
    {
        profile::enter(call);
    }
}

void Scope::leave()
{
    if (switches().profiling)
    {
        profile::leave();
    }
}

Waiting::Waiting(const Call& call, std::span<const Operation> operations)
    : call_(call), operations_(operations), record_(threadWaitRecord())
{
    constexpr auto relaxed = std::memory_order_relaxed;
    const Operation& first = operations.front();
    std::atomic_thread_fence(std::memory_order_release);
    record_.name.store(call.name, relaxed);
    record_.where.store(call.where, relaxed);
    record_.comm.store(first.call.comm, relaxed);
    record_.role.store(first.role, relaxed);
    record_.peer.store(first.basePeer, relaxed);
    record_.tag.store(first.tag, relaxed);
    advance(record_.epoch);
    if (switches().profiling) [[unlikely]]
    {
        start_ = now();
    }
}

Waiting::~Waiting()
{
    advance(record_.epoch);
    if (start_ != 0 && switches().profiling) [[unlikely]]
    {
        profile::waited(now() - start_, operations_.size() == 1 ? operations_.front().basePeer : -1);
    }
}

void Waiting::idle()
{
    if (checkerIsOn)
    {
        const double time = now();
        start_ = start_ != 0 ? start_ : time;
        lookForDeadlock(call_, operations_, record_.epoch.load(std::memory_order_relaxed), time - start_);
    }
    std::this_thread::yield();
}

std::shared_ptr<Comparison> announce(const Call& call, const Comm& comm, const Signature& signature)
{
    warnOfCollective(call, comm, signature);
    if (switches().profiling)
    {
        profile::collective(signature);
    }
    if (!checkerIsOn || comm.size == 1)
    {
        return nullptr;
    }
    countCollective(comm);
    return signature.blocking && fingerprintsMatch(call, comm, signature) ? nullptr
                                                                          : compare(call, comm, signature);
}

void started(Operation& operation)
{
    if (switches().profiling && operation.role == Operation::Role::send)
    {
        profile::sent(operation.basePeer, operation.bytes);
    }
    if (checkerIsOn)
    {
        checkStart(operation);
        announceTagName(operation);
    }
}

void finished(const Operation& operation, bool cancelled)
{
    if (checkerIsOn)
    {
        checkFinish(operation, cancelled);
        if (!cancelled)
        {
            checkTagName(operation);
        }
    }
}

} // namespace detail::diagnosis

bool detail::checkerIsOn = false;

bool profiling()
{
    return detail::diagnosis::switches().profiling;
}

std::string callersPlace(Location where)
{
    return detail::diagnosis::placeOfCall(where).line;
}

void runDiagnosed(const std::function<void()>& body)
{
    namespace diagnosis = detail::diagnosis;
    diagnosis::reportCrashes();
    if (UPstream::parRun())
    {
        body();
        return;
    }
    detail::Settings& settings = detail::session().settings;
    settings = detail::readSettings(MPI_COMM_NULL);
    if (!settings.error.empty())
    {
        throw Error(settings.error);
    }
    diagnosis::switchOn();
    body();
    // A body that has started a parallel run leaves the profile to its shutdown.
    if (!UPstream::parRun())
    {
        const bool profiled = std::exchange(diagnosis::switches().profiling, false);
        detail::checkerIsOn = false;
        diagnosis::updateObserved();
        if (profiled)
        {
            diagnosis::profile::write({"runDiagnosed", UPstream::worldComm, Location::current()});
        }
    }
}

ScopedTimer::ScopedTimer(std::string_view name, std::string_view subject)
    : running_(detail::diagnosis::switches().profiling)
{
    detail::diagnosis::enterPhase(name, subject);
    if (running_) [[unlikely]]
    {
        detail::diagnosis::profile::startTimer(
            std::string(name).append(subject.empty() ? "" : " ").append(subject));
    }
}

ScopedTimer::~ScopedTimer()
{
    detail::diagnosis::leavePhase();
    if (running_ && detail::diagnosis::switches().profiling) [[unlikely]]
    {
        detail::diagnosis::profile::stopTimer();
    }
}

Communicator UPstream::warnComm(Communicator comm)
{
    const Communicator previous = detail::diagnosis::switches().warnComm.exchange(comm);
    detail::diagnosis::updateObserved();
    return previous;
}

Communicator UPstream::warnComm()
{
    return detail::diagnosis::switches().warnComm;
}

} // namespace halocline
