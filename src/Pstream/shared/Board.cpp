#include <Pstream/shared/Board.hpp>
#include <Pstream/transport/Collective.hpp>

namespace halocline::detail
{
namespace
{

/// When all read all, the traffic grows with the square of the ranks.
constexpr std::size_t mostRanksWithoutLeader = 16;

} // namespace

std::unique_ptr<Board> Board::make(const Call& call, const Comm& comm)
{
    const std::size_t hosts = countHosts(comm);
    if (session().settings.sharedBytes == 0 || std::cmp_equal(hosts, comm.size))
    {
        return nullptr;
    }
    std::unique_ptr<Board> board(new Board(call, comm));
    const MemberBlocks& blocks = board->blocks_;
    if (!blocks.complete())
    {
        return nullptr;
    }
    board->spansHosts_ = hosts > 1;
    board->throughLeader_ = board->spansHosts_ || blocks.all().size() > mostRanksWithoutLeader;
    if (board->spansHosts_)
    {
        blockingOnly(call, comm, MPI_Comm_split, comm.mpi, blocks.ownIndex() == 0 ? 0 : MPI_UNDEFINED, 0,
                     &board->leaders_);
    }
    return board;
}

Board::~Board()
{
    if (leaders_ != MPI_COMM_NULL)
    {
        static_cast<void>(tryMpi(MPI_Comm_free, &leaders_));
    }
}

Board::Label Board::labelOf(std::size_t count, const Reducer& reducer)
{
    return {static_cast<std::uint32_t>(count * reducer.width), reducer.kind};
}

Board::Post& Board::postOf(const Member& member) const
{
    return reinterpret_cast<Post*>(member.data)[round_ % 2];
}

Board::Post& Board::ownPost() const
{
    return postOf(blocks_.all()[blocks_.ownIndex()]);
}

void Board::beginRound(const void* data, Label label)
{
    ++round_;
    if (!throughLeader_ || blocks_.ownIndex() != 0)
    {
        post(data, label);
    }
}

void Board::post(const void* data, Label label) const
{
    Post& mine = ownPost();
    copyBytes(mine.value.data(), data, label.bytes);
    mine.label = label;
    mine.round.store(round_, std::memory_order_release);
}

const std::byte* Board::read(const Call& call, const Comm& comm, const Member& member, Label label) const
{
    const Post& theirs = postOf(member);
    blocks_.host().await(call, Operation(call, comm, Operation::Role::collective, member.rank),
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
    const Label label = labelOf(count, reducer);
    const std::vector<Member>& members = blocks_.all();
    if (!std::exchange(postedEarly_, false))
    {
        beginRound(data, label);
    }
    if (blocks_.ownIndex() != 0)
    {
        copyBytes(data, read(call, comm, members[0], label), label.bytes);
        if (throughLeader_)
        {
            return;
        }
    }
    for (std::size_t i = 1; i < members.size(); ++i)
    {
        reducer.fold(data, read(call, comm, members[i], label), count);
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

Board::EarlyPost::EarlyPost(Board& board, const void* data, std::size_t count, const Reducer& reducer)
    : board_(board)
{
    board.beginRound(data, labelOf(count, reducer));
    board.postedEarly_ = true;
}

Board::EarlyPost::~EarlyPost()
{
    if (std::exchange(board_.postedEarly_, false))
    {
        board_.ownPost().round.store(0, std::memory_order_relaxed);
        --board_.round_;
    }
}

} // namespace halocline::detail
