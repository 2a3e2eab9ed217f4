#pragma once

#include <Pstream/transport/Session.hpp>

namespace halocline::detail
{

class Board;
class RollCall;

/// An entry of the communicator table. Exchange plans share it, so it can outlive its slot.
struct Comm : std::enable_shared_from_this<Comm>
{
    Comm();
    ~Comm();

    /// Null on a non-member, and on the one rank of a run without MPI.
    MPI_Comm mpi = MPI_COMM_NULL;
    int rank = -1;
    int size = 0;
    Communicator handle;

    /// Freed, or shut down.
    bool closed = false;

    /// The same on every member, and never used again.
    std::uint64_t id = 0;

    /// Each member's rank in the session's base, or -1 for a process that joined later.
    std::vector<int> baseRanks;

    /// Set where small reductions go through shared memory.
    std::unique_ptr<Board> board;

    /// Set where the checker compares collectives through shared memory.
    std::unique_ptr<RollCall> rollCall;

    // Counts of collective calls, on which the members agree.
    std::uint64_t plans = 0;
    std::uint64_t consensusRounds = 0;

    MPI_Group group = MPI_GROUP_NULL;
    Communicator parent;
    std::vector<int> procID;
    Location made;

    /// Something will free it, so it is no leak.
    bool owned = false;

    /// The host's error handler, where the host keeps the MPI_Comm.
    MPI_Errhandler borrowedHandler = MPI_ERRHANDLER_NULL;

    std::vector<UPstream::commsStruct> linear;
    std::vector<UPstream::commsStruct> tree;

    [[nodiscard]] bool member() const { return rank >= 0; }
    [[nodiscard]] bool borrowed() const { return borrowedHandler != MPI_ERRHANDLER_NULL; }
    [[nodiscard]] bool withinBase() const;
};

constexpr int tableSlots = 65536;
constexpr Communicator intraHostComm{tableSlots - 2, 0};
constexpr Communicator interHostComm{tableSlots - 1, 0};

/// Throws for a stale handle. It answers for the world after shutdown too.
Comm& lookUp(const Call& call);

/// As lookUp, for a call that communicates.
Comm& openComm(const Call& call);

/// Null for a stale handle.
Comm* findComm(Communicator handle);

std::string describe(Communicator handle);
[[noreturn]] void refuseRank(const Call& call, const Comm& comm, int rank);
void requireRank(const Call& call, const Comm& comm, int rank);

/// Takes over `handle`, and is collective over it. With a null handle, `group` lists the members.
std::shared_ptr<Comm> makeComm(const Call& call, MPI_Comm handle, MPI_Group group = MPI_GROUP_NULL);

/// An entry of one rank or none that needs no MPI.
std::shared_ptr<Comm> makeLocalComm(int size);

/// Puts an entry into a free slot, or into the fixed one that `slot` names.
Communicator enterComm(const Call& call, const std::shared_ptr<Comm>& comm, Communicator slot = {});

/// Makes `world` the default, with its self and host communicators. Collective over it.
void installWorld(const Call& call, const std::shared_ptr<Comm>& world);

void removeComm(const Call& call, Comm& comm);
std::vector<std::shared_ptr<Comm>> openComms();
void closeAllComms(const Call& call);

/// The ranks in `to` of all of `from`'s members, with -1 for those that are absent.
std::vector<int> translateRanks(const Call& call, const Comm& from, const Comm& to);

} // namespace halocline::detail
