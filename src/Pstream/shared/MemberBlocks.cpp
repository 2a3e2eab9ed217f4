#include <Pstream/shared/MemberBlocks.hpp>
#include <Pstream/transport/Collective.hpp>

#include <algorithm>
#include <set>

namespace halocline::detail
{

MemberBlocks::MemberBlocks(const Call& call, const Comm& comm, std::size_t bytes) : host_(session().host)
{
    for (int rank = 0; rank < comm.size; ++rank)
    {
        if (rank == comm.rank)
        {
            ownIndex_ = blocks_.size();
        }
        if (host_->hostOf(comm.baseRanks[rank]) == host_->hostOf(session().baseRank))
        {
            blocks_.push_back({rank, nullptr});
        }
    }
    own_ = host_->allocateShared(bytes, static_cast<int>(blocks_.size()));
    std::vector<Host::Offset> offsets(comm.size);
    collective(call, comm, MPI_Allgather, MPI_Iallgather, &own_, 1, MPI_UINT64_T, offsets.data(), 1,
               MPI_UINT64_T, comm.mpi);
    std::atomic_thread_fence(std::memory_order_acquire);
    for (Block& block : blocks_)
    {
        if (offsets[block.rank] != 0)
        {
            block.data = host_->segmentOf(comm.baseRanks[block.rank]) + offsets[block.rank];
        }
    }
    complete_ = std::ranges::count(offsets, 0) == 0;
}

MemberBlocks::~MemberBlocks()
{
    for (std::size_t i = 0; i < blocks_.size(); ++i)
    {
        if (i != ownIndex_ && blocks_[i].data != nullptr)
        {
            Host::leave(blocks_[i].data);
        }
    }
    if (own_ != 0)
    {
        host_->retire(own_);
    }
}

std::size_t countHosts(const Comm& comm)
{
    std::set<int> hosts;
    for (const int rank : comm.baseRanks)
    {
        hosts.insert(session().host->hostOf(rank));
    }
    return hosts.size();
}

} // namespace halocline::detail
