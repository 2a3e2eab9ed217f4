#pragma once

// The seam between the transport and all that watches it: stall notices, leak lists, the checker and
// the profiler. The transport says what it does, and includes nothing else from this folder.

#include <Pstream/diagnosis/stack.hpp>
#include <Pstream/transport/Comm.hpp>

namespace halocline::detail
{

struct NativeReduction;

/// One thing that a rank can wait for.
struct Operation
{
    enum class Role : std::uint8_t
    {
        send,
        receive,
        probe,
        collective
    };

    Operation() = default;

    /// `peer` is -1 for any rank, or for all of them.
    Operation(const Call& call, const Comm& comm, Role role, int peer = -1, int tag = 0,
              const void* data = nullptr, std::size_t bytes = 0)
        : call(call),
          role(role),
          peer(peer),
          basePeer(peer < 0 ? -1 : comm.baseRanks[peer]),
          tag(tag),
          commId(comm.id),
          data(data),
          bytes(bytes)
    {
    }

    Call call;
    Role role = Role::collective;
    int peer = -1;
    int basePeer = -1;
    int tag = 0;
    std::uint64_t commId = 0;

    /// The user's buffer, or null if the bytes are ours.
    const void* data = nullptr;
    std::size_t bytes = 0;

    // The checker's: its place among its kind, from 1, and a hash of what is being sent.
    std::uint64_t ordinal = 0;
    std::uint64_t checksum = 0;
};

/// What all members must pass alike to a collective. Each part is optional.
struct Signature
{
    const NativeReduction* reduction = nullptr;
    TypeCode type = 0;
    TypeCode op = 0;
    std::int64_t count = -1;
    int root = -1;
    const std::vector<int>* ranks = nullptr;
    const Counts* sizes = nullptr;
    bool blocking = true;

    /// This rank's share, for the profile.
    std::size_t bytes = 0;
};

namespace diagnosis
{

[[gnu::always_inline]] inline bool observing()
{
    return session().observed.load(std::memory_order_relaxed);
}

void start();

/// Writes the profile and lists `leaks` with the unreceived messages. Collective over the base.
void report(const Call& call, std::vector<std::string> leaks);
void stop();

/// Spans a public call.
class Scope
{
public:
    explicit Scope(const Call& call) : entered_(observing())
    {
        if (entered_) [[unlikely]]
        {
            enter(call);
        }
    }

    ~Scope()
    {
        if (entered_) [[unlikely]]
        {
            leave();
        }
    }

    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

private:
    static void enter(const Call& call);
    static void leave();

    bool entered_;
};

struct WaitRecord;

/// Spans a wait for any one of some operations.
class Waiting
{
public:
    Waiting(const Call& call, std::span<const Operation> operations);
    Waiting(const Call& call, const Operation& operation) : Waiting(call, {&operation, 1}) {}
    ~Waiting();

    Waiting(const Waiting&) = delete;
    Waiting& operator=(const Waiting&) = delete;

    /// Called between polls. Yields the core, and lets the checker look for a deadlock.
    void idle();

private:
    const Call& call_;
    std::span<const Operation> operations_;
    WaitRecord& record_;
    double start_ = 0;
};

/// Ranks comparing their signatures of one collective.
class Comparison;

// The transport calls the next four only while observing().

/// Announces a collective. With the checker on, a blocking one waits here for all members. Returns null
/// if nothing is left to compare.
std::shared_ptr<Comparison> announce(const Call& call, const Comm& comm, const Signature& signature);

/// Whether all members have announced it. Throws if they disagree.
bool agreed(Comparison& comparison);

[[gnu::noinline]] void started(Operation& operation);
[[gnu::noinline]] void finished(const Operation& operation, bool cancelled = false);

/// Remembers a send's line, in case nobody receives it.
void sent(const Operation& operation);
void unreceived(const Comm& comm, int from, int tag, std::size_t bytes);
void tagAllocated(std::string_view name, int tag, Location where);

/// A communicator, or one of our tags on it, is gone for good.
void forget(const Comm& comm);
void forget(const Comm& comm, int tag);

/// "the message from rank 1 with tag 1024 'halo' on worldComm"
std::string describe(const Operation& operation);

} // namespace diagnosis
} // namespace halocline::detail
