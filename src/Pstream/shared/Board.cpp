#include <Pstream/shared/Board.hpp>
#include <Pstream/transport/Collective.hpp>

#include <algorithm>
#include <set>

namespace halocline::detail
{
namespace
{

/// When all read all, the traffic grows with the square of the ranks.
constexpr std::size_t mostRanksWithoutLeader = 16;

} // namespace

std::unique_ptr<Board> Board::make(const Call& call, const Comm& comm)
{
    const std::shared_ptr<Host>& host = session().host;
    std::set<int> hosts;
    std::vector<int> nearby;
    for (int rank = 0; rank < comm.size; ++rank)
    {
        hosts.insert(host->hostOf(comm.baseRanks[rank]));
        if (host->hostOf(comm.baseRanks[rank]) == host->hostOf(session().baseRank))
        {
            nearby.push_back(rank);
        }
    }
    if (session().settings.sharedBytes == 0 || std::cmp_equal(hosts.size(), comm.size))
    {
        return nullptr;
    }

    const Host::Offset block = host->allocateShared(2 * sizeof(Post), static_cast<int>(nearby.size()));
    std::vector<Host::Offset> blocks(comm.size);
    collective(call, comm, MPI_Allgather, MPI_Iallgather, &block, 1, MPI_UINT64_T, blocks.data(), 1,
               MPI_UINT64_T, comm.mpi);
    std::atomic_thread_fence(std::memory_order_acquire);

    // If it is given up below, its destructor leaves the blocks that were made.
    std::unique_ptr<Board> board(new Board);
    board->host_ = host;
    board->block_ = block;
    for (const int rank : nearby)
    {
        if (rank == comm.rank)
        {
            board->me_ = board->members_.size();
        }
        std::byte* posts = blocks[rank] == 0 ? nullptr : host->segmentOf(comm.baseRanks[rank]) + blocks[rank];
        board->members_.push_back({rank, reinterpret_cast<Post*>(posts)});
    }
    if (std::ranges::count(blocks, 0) != 0)
    {
        return nullptr;
    }
    board->throughLeader_ = hosts.size() > 1 || nearby.size() > mostRanksWithoutLeader;
    if (hosts.size() > 1)
    {
        blockingOnly(call, comm, MPI_Comm_split, comm.mpi, board->me_ == 0 ? 0 : MPI_UNDEFINED, 0,
                     &board->leaders_);
    }
    return board;
}

Board::~Board()
{
    for (std::size_t i = 0; i < members_.size(); ++i)
    {
        if (i != me_ && members_[i].posts != nullptr)
        {
            Host::leave(reinterpret_cast<std::byte*>(members_[i].posts));
        }
    }
    if (block_ != 0)
    {
        host_->retire(block_);
    }
    if (leaders_ != MPI_COMM_NULL)
    {
        static_cast<void>(tryMpi(MPI_Comm_free, &leaders_));
    }
}

void Board::post(const void* data, Label label) const
{
    Post& mine = members_[me_].posts[round_ % 2];
    copyBytes(mine.value.data(), data, label.bytes);
    mine.label = label;
    mine.round.store(round_, std::memory_order_release);
}

const std::byte* Board::read(const Call& call, const Comm& comm, const Member& member, Label label) const
{
    const Post& theirs = member.posts[round_ % 2];
    host_->await(call, Operation(call, comm, Operation::Role::collective, member.rank),
                 [&] { return theirs.round.load(std::memory_order_acquire) == round_; });
    if (theirs.label != label) [[unlikely]]
    {
        refuse(call,
               "rank {} is in another collective, or passes another operator, type or count; "
               "HALOCLINE_CHECK=1 says which",
               comm.baseRanks[member.rank]);
    }
    return theirs.value.data();
}

void Board::allReduce(const Call& call, const Comm& comm, void* data, std::size_t count,
                      const Reducer& reducer)
{
    const std::size_t bytes = count * reducer.width;
    const Label label{static_cast<std::uint32_t>(bytes), reducer.kind};
    ++round_;
    if (!throughLeader_ || me_ != 0)
    {
        post(data, label);
    }
    if (me_ != 0)
    {
        copyBytes(data, read(call, comm, members_[0], label), bytes);
        if (throughLeader_)
        {
            return;
        }
    }
    for (std::size_t i = 1; i < members_.size(); ++i)
    {
        reducer.fold(data, read(call, comm, members_[i], label), count);
    }
    if (leaders_ != MPI_COMM_NULL && count == 0)
    {
        collective(call, comm, MPI_Barrier, MPI_Ibarrier, leaders_);
    }
    else if (leaders_ != MPI_COMM_NULL)
    {
        collective(call, comm, MPI_Allreduce, MPI_Iallreduce, MPI_IN_PLACE, data, static_cast<int>(count),
                   reducer.type, reducer.op, leaders_);
    }
    if (throughLeader_)
    {
        post(data, label);
    }
}

} // namespace halocline::detail
