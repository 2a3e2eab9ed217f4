#pragma once

#include <Pstream/Communicator.hpp>
#include <Pstream/detail/calls.hpp>
#include <core/Error.hpp>
#include <core/Types.hpp>

#include <map>
#include <mutex>

namespace halocline
{

/// Ranks, communicators, tags, requests and collectives on raw arrays. Without init() there is one
/// rank and MPI is untouched. A call is local unless it says that it is collective.
class UPstream
{
public:
    /// When a send returns.
    enum class commsTypes : std::uint8_t
    {
        buffered,    ///< Returns once the data is copied, whatever its size.
        scheduled,   ///< A standard send, which may wait for its receive.
        nonBlocking, ///< Appends to the request list.
        blocking = buffered
    };

    /// MPI's levels of thread support.
    enum class threadLevels : std::uint8_t
    {
        single,
        funneled,
        serialized,
        multiple
    };

    /// One rank's place in a communication schedule.
    struct commsStruct
    {
        int above = -1;               ///< Its parent; -1 on the master
        std::vector<int> below;       ///< Its children
        std::vector<int> allBelow;    ///< All its descendants
        std::vector<int> allNotBelow; ///< All other ranks
    };

    class communicator;
    class scopedTag;

    /// The default communicator. native.hpp can put a host program's in its place.
    static constexpr Communicator worldComm{0, 0};

    /// This rank alone.
    static constexpr Communicator selfComm{1, 0};

    /// In a receive, stands for whichever rank sends first.
    static constexpr int anySource = -1;

    // Life cycle

    /// Starts MPI, or adopts it, and removes the launcher's options. Collective; a second call does nothing.
    static void init(int& argc, char**& argv, threadLevels level = threadLevels::funneled,
                     Location where = Location::current());

    /// The same without a command line.
    static void init(threadLevels level = threadLevels::funneled, Location where = Location::current());

    /// Adds the launcher options that init() removes, each with what its value means.
    static void addValidParOptions(std::map<std::string, std::string>& options);

    /// Drains buffered sends, lists leaks, and finalises MPI if init() started it. Collective.
    static void shutdown(Location where = Location::current());

    /// 0 shuts down, which is collective, and exits. Any other code ends all ranks with it.
    [[noreturn]] static void exit(int code = 0, Location where = Location::current());

    /// Ends all ranks at once.
    [[noreturn]] static void abort(int code = 1);

    /// Prints the message once, with the rank, however many ranks call it, and ends all of them.
    [[noreturn]] static void fail(std::string_view message, int code = 1);

    /// True between init() and shutdown(), on one rank too.
    static bool parRun();

    /// True once MPI has been finalised, by us or by a host program.
    static bool mpiFinalised();

    /// Whether threads other than the one that called init() may communicate.
    static bool haveThreads();

    /// The level that MPI has granted.
    static threadLevels threadLevel();

    /// Guards each MPI call at the serialized level. A host program holds it around its own.
    static std::mutex& mpiMutex();

    /// The host's name.
    static std::string processorName();

    /// Whether the communicator's small reductions and exchange plans use shared memory.
    static bool usesSharedMemory(Communicator comm = worldComm, Location where = Location::current());

    // Communicator table

    /// The new rank i is `ranks[i]` of the parent. Collective over the parent's members.
    static Communicator allocateCommunicator(Communicator parent, const std::vector<int>& ranks,
                                             Location where = Location::current());

    /// Collective over the parent's members. A negative colour gives an entry with no members.
    static Communicator splitCommunicator(Communicator parent, int colour, int key,
                                          Location where = Location::current());

    /// The same, keeping the parent's order.
    static Communicator splitCommunicator(Communicator parent, int colour,
                                          Location where = Location::current());

    /// Collective over the parent's members.
    static Communicator dupCommunicator(Communicator parent, Location where = Location::current());

    /// Every rank that holds the handle calls it, but none waits for another.
    static void freeCommunicator(Communicator comm, Location where = Location::current());

    /// -1 on a non-member.
    static int myProcNo(Communicator comm = worldComm, Location where = Location::current());

    /// The number of members.
    static int nProcs(Communicator comm = worldComm, Location where = Location::current());

    /// Whether this is rank 0.
    static bool master(Communicator comm = worldComm, Location where = Location::current());

    /// The master's rank.
    static constexpr int masterNo() { return 0; }

    /// Whether this rank is a member.
    static bool is_rank(Communicator comm = worldComm, Location where = Location::current())
    {
        return myProcNo(comm, where) >= 0;
    }

    /// Whether this rank is a member, but not the master.
    static bool is_subrank(Communicator comm = worldComm, Location where = Location::current())
    {
        return myProcNo(comm, where) > 0;
    }

    /// Whether this rank is one of several members.
    static bool is_parallel(Communicator comm = worldComm, Location where = Location::current())
    {
        return is_rank(comm, where) && nProcs(comm, where) > 1;
    }

    /// Names nothing for the world and for a host's communicator.
    static Communicator parent(Communicator comm, Location where = Location::current());

    /// The members, as ranks in the parent.
    static const std::vector<int>& procID(Communicator comm, Location where = Location::current());

    /// The world rank of a rank of `comm`.
    static int baseProcNo(Communicator comm, int rank, Location where = Location::current());

    /// The rank in `comm` of a world rank, or of a rank of `from`; -1 if it is no member.
    static int procNo(Communicator comm, int worldRank, Location where = Location::current());

    /// The same for a rank of another communicator.
    static int procNo(Communicator comm, Communicator from, int rank, Location where = Location::current());

    /// The ranks from 0 on.
    static std::vector<int> allProcs(Communicator comm = worldComm, Location where = Location::current());

    /// Every rank but the master.
    static std::vector<int> subProcs(Communicator comm = worldComm, Location where = Location::current());

    /// World ranks, ready for allocateCommunicator: those of `a` in its order, and then those of `b`.
    static std::vector<int> groupUnion(Communicator a, Communicator b, Location where = Location::current());

    /// Those of `a` that `b` has too.
    static std::vector<int> groupIntersection(Communicator a, Communicator b,
                                              Location where = Location::current());

    /// Those of `a` that `b` lacks.
    static std::vector<int> groupDifference(Communicator a, Communicator b,
                                            Location where = Location::current());

    /// The world's ranks that share memory with this one.
    static Communicator commIntraHost();

    /// The lowest world rank of each host.
    static Communicator commInterHost();

    /// From now on a collective on any other communicator prints its value and a stack trace.
    /// `Communicator()` turns that off. Returns the previous setting.
    static Communicator warnComm(Communicator comm);

    /// The present setting.
    static Communicator warnComm();

    // Schedules, with one entry a rank

    /// Every rank straight below the master.
    static const std::vector<commsStruct>& linearCommunication(Communicator comm = worldComm,
                                                               Location where = Location::current());

    /// A binomial tree.
    static const std::vector<commsStruct>& treeCommunication(Communicator comm = worldComm,
                                                             Location where = Location::current());

    /// The linear schedule under nProcsSimpleSum() ranks, and otherwise the tree.
    static const std::vector<commsStruct>& whichCommunication(Communicator comm = worldComm,
                                                              Location where = Location::current());

    /// The rank count from which the tree is used.
    static int nProcsSimpleSum();

    /// Every rank must set the same value. Returns the previous one.
    static int nProcsSimpleSum(int ranks);

    // Tags

    /// The default tag.
    static constexpr int msgType() { return 1; }

    /// Ranks get the same tag when they allocate and free in the same order.
    static int allocateTag(std::string_view name, Location where = Location::current());

    /// Gives back a tag of allocateTag().
    static void freeTag(std::string_view name, int tag, Location where = Location::current());

    /// The sender and size in bytes of the next message. With nonBlocking, {-1, 0} if there is none.
    static std::pair<int, std::int64_t> probeMessage(commsTypes type, int from, int tag = msgType(),
                                                     Communicator comm = worldComm,
                                                     Location where = Location::current());

    // The calling thread's request list

    /// The list's length, finished entries included.
    static label nRequests();

    /// Waits for the entries from `start` on, and cuts the list to `start`.
    static void waitRequests(label start = 0, Location where = Location::current());

    /// Waits for one entry.
    static void waitRequest(label i, Location where = Location::current());

    /// Whether one entry has finished, without waiting.
    static bool finishedRequest(label i, Location where = Location::current());

    /// Whether the entries from `start` on have.
    static bool finishedRequests(label start = 0, Location where = Location::current());

    /// Waits for an entry that no call has yet reported as finished; -1 if there is none.
    static label waitAnyRequest(label start = 0, Location where = Location::current());

    /// As waitAnyRequest, but returns all that have finished.
    static std::vector<label> waitSomeRequests(label start = 0, Location where = Location::current());

    /// Cancels a receive. A send or a reduction cannot be taken back, so it is completed.
    static void cancelRequest(label i, Location where = Location::current());

    /// Cancels the entries from `n` on, and cuts the list to `n`.
    static void resetRequests(label n, Location where = Location::current());

    // Collectives on spans, vectors and arrays. Sizes and offsets count elements, with one entry a
    // rank (offsets may have one more). A source may be its own slice of the destination.

    /// Collective. Returns once all members have called it.
    static void barrier(Communicator comm = worldComm, Location where = Location::current());

    /// Collective. Makes the value true if it is on any member.
    static void reduceOr(bool& value, Communicator comm = worldComm, Location where = Location::current());

    /// Collective. Makes the value false if it is on any member.
    static void reduceAnd(bool& value, Communicator comm = worldComm, Location where = Location::current());

    /// Collective. The master's `receive` holds nProcs equal slices.
    template<detail::Block Send, detail::Block Receive>
    static void gather(const Send& send, Receive&& receive, Communicator comm = worldComm,
                       Location where = Location::current())
    {
        detail::gather({"gather", comm, where}, detail::input(send), detail::output(receive), {});
    }

    /// Collective. Only the master's sizes and offsets are read.
    template<detail::Block Send, detail::Block Receive>
    static void gather(const Send& send, Receive&& receive, const detail::Counts& sizes,
                       const detail::Counts& offsets, Communicator comm = worldComm,
                       Location where = Location::current())
    {
        detail::gather({"gather", comm, where}, detail::input(send), detail::output(receive),
                       {&sizes, &offsets});
    }

    /// Collective. The master's `send` holds nProcs equal slices.
    template<detail::Block Send, detail::Block Receive>
    static void scatter(const Send& send, Receive&& receive, Communicator comm = worldComm,
                        Location where = Location::current())
    {
        detail::scatter({"scatter", comm, where}, detail::input(send), {}, detail::output(receive));
    }

    /// Collective. Only the master's sizes and offsets are read.
    template<detail::Block Send, detail::Block Receive>
    static void scatter(const Send& send, const detail::Counts& sizes, const detail::Counts& offsets,
                        Receive&& receive, Communicator comm = worldComm,
                        Location where = Location::current())
    {
        detail::scatter({"scatter", comm, where}, detail::input(send), {&sizes, &offsets},
                        detail::output(receive));
    }

    /// Collective.
    template<detail::Block Send, detail::Block Receive>
    static void allGather(const Send& send, Receive&& receive, Communicator comm = worldComm,
                          Location where = Location::current())
    {
        detail::allGather({"allGather", comm, where}, detail::input(send), detail::output(receive), {});
    }

    /// Collective.
    template<detail::Block Send, detail::Block Receive>
    static void allGather(const Send& send, Receive&& receive, const detail::Counts& sizes,
                          const detail::Counts& offsets, Communicator comm = worldComm,
                          Location where = Location::current())
    {
        detail::allGather({"allGather", comm, where}, detail::input(send), detail::output(receive),
                          {&sizes, &offsets});
    }

    /// Collective. Both hold nProcs equal slices, and may be the same array.
    template<detail::Block Send, detail::Block Receive>
    static void allToAll(const Send& send, Receive&& receive, Communicator comm = worldComm,
                         Location where = Location::current())
    {
        detail::allToAll({"allToAll", comm, where}, detail::input(send), {}, detail::output(receive), {});
    }

    /// Collective.
    template<detail::Block Send, detail::Block Receive>
    static void allToAll(const Send& send, const detail::Counts& sendSizes, const detail::Counts& sendOffsets,
                         Receive&& receive, const detail::Counts& receiveSizes,
                         const detail::Counts& receiveOffsets, Communicator comm = worldComm,
                         Location where = Location::current())
    {
        detail::allToAll({"allToAll", comm, where}, detail::input(send), {&sendSizes, &sendOffsets},
                         detail::output(receive), {&receiveSizes, &receiveOffsets});
    }

    /// @{
    /// Collective. As Pstream's function of that name; it needs collectives.hpp too.
    template<class T>
    [[nodiscard]] static std::vector<T> listGatherValues(const T& value, Communicator comm = worldComm,
                                                         Location where = Location::current());

    template<class T>
    [[nodiscard]] static T listScatterValues(const std::vector<T>& slots, Communicator comm = worldComm,
                                             Location where = Location::current());

    template<class T>
    [[nodiscard]] static std::vector<T> allGatherValues(const T& value, Communicator comm = worldComm,
                                                        Location where = Location::current());
    /// @}
};

/// Owns an entry of the communicator table. It may outlive MPI.
class UPstream::communicator
{
public:
    communicator() = default;

    /// Takes over an entry.
    explicit communicator(Communicator comm, Location where = Location::current());

    /// As allocateCommunicator. Collective over the parent's members.
    communicator(Communicator parent, const std::vector<int>& ranks, Location where = Location::current())
        : communicator(allocateCommunicator(parent, ranks, where), where)
    {
    }

    /// As splitCommunicator. Collective over the parent's members.
    static communicator split(Communicator parent, int colour, int key = 0,
                              Location where = Location::current())
    {
        return communicator(splitCommunicator(parent, colour, key, where), where);
    }

    /// Takes over the other's entry.
    communicator(communicator&& other) noexcept { swap(other); }
    ~communicator() { reset(); }

    /// Frees its own entry, and takes over the other's.
    communicator& operator=(communicator&& other) noexcept
    {
        communicator(std::move(other)).swap(*this);
        return *this;
    }

    /// @{
    /// The handle.
    operator Communicator() const { return comm_; }
    [[nodiscard]] Communicator comm() const { return comm_; }
    /// @}

    /// This rank's number in it; -1 on a non-member.
    [[nodiscard]] int rank() const { return rank_; }

    /// The number of members.
    [[nodiscard]] int size() const { return size_; }

    /// Frees the entry now.
    void reset() noexcept;

private:
    void swap(communicator& other) noexcept
    {
        std::swap(comm_, other.comm_);
        std::swap(rank_, other.rank_);
        std::swap(size_, other.size_);
    }

    Communicator comm_;
    int rank_ = -1;
    int size_ = 0;
};

/// Holds a tag until the end of its scope.
class UPstream::scopedTag
{
public:
    /// As allocateTag().
    explicit scopedTag(std::string_view name, Location where = Location::current());

    /// Takes over the other's tag.
    scopedTag(scopedTag&& other) noexcept : tag_(std::exchange(other.tag_, -1)) {}
    ~scopedTag();

    /// Swaps the tags.
    scopedTag& operator=(scopedTag&& other) noexcept
    {
        std::swap(tag_, other.tag_);
        return *this;
    }

    /// The tag.
    operator int() const { return tag_; }

private:
    int tag_;
};

/// init() and shutdown() as a scope. If an exception passes it, all ranks end: as soon as a handler
/// calls UPstream::fail or the program exits, and within two seconds otherwise.
class ParallelRun
{
public:
    /// Collective.
    ParallelRun(int& argc, char**& argv, UPstream::threadLevels level = UPstream::threadLevels::funneled,
                Location where = Location::current());
    ParallelRun(const ParallelRun&) = delete;
    ParallelRun& operator=(const ParallelRun&) = delete;

    /// Collective, unless an exception is passing.
    ~ParallelRun();

private:
    Location where_;
    bool started_;
};

} // namespace halocline
