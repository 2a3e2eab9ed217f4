#include <Pstream/shared/Host.hpp>

#include <sched.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <new>

namespace halocline::detail
{
namespace
{

/// Tens of microseconds: longer than most waits between ranks that each have a core.
constexpr int spinsWithOwnCore = 2000;

constexpr std::size_t leastSegment = 4096;

/// A window's pages are made when first touched, and a full file system then means SIGBUS.
std::uint64_t affordableBytes(int ranks)
{
    struct statvfs space{};
    return statvfs("/dev/shm", &space) == 0 ? space.f_bavail * space.f_frsize / 4 / ranks : 0;
}

int coresOfHost(const Call& call, MPI_Comm host)
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    sched_getaffinity(0, sizeof cores, &cores);
    mpi(call, MPI_Allreduce, MPI_IN_PLACE, &cores, static_cast<int>(sizeof cores), MPI_BYTE, MPI_BOR, host);
    return CPU_COUNT(&cores);
}

SharedWord& usersOf(std::byte* block)
{
    return *std::launder(reinterpret_cast<SharedWord*>(block - sharedAlignment));
}

} // namespace

Host::Host(const Call& call, MPI_Comm base, std::size_t segmentBytes) : hostOf_(session().baseSize)
{
    mpi(call, MPI_Comm_split_type, base, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm_);
    int leader = session().baseRank;
    mpi(call, MPI_Bcast, &leader, 1, MPI_INT, 0, comm_);
    mpi(call, MPI_Allgather, &leader, 1, MPI_INT, hostOf_.data(), 1, MPI_INT, base);

    const auto ranks = static_cast<int>(std::ranges::count(hostOf_, leader));
    spins_ = coresOfHost(call, comm_) >= ranks ? spinsWithOwnCore : 0;
    auto bytes = static_cast<std::int64_t>(std::min<std::uint64_t>(segmentBytes, affordableBytes(ranks)));
    mpi(call, MPI_Allreduce, MPI_IN_PLACE, &bytes, 1, MPI_INT64_T, MPI_MIN, comm_);
    if (std::cmp_greater_equal(bytes, leastSegment) && session().baseSize > 1)
    {
        openWindow(call, bytes / sharedAlignment * sharedAlignment);
    }
}

void Host::openWindow(const Call& call, std::size_t segmentBytes)
{
    MPI_Info hints = MPI_INFO_NULL;
    mpi(call, MPI_Info_create, &hints);
    // Lets each segment lie in the memory nearest its rank.
    mpi(call, MPI_Info_set, hints, "alloc_shared_noncontig", "true");
    void* start = nullptr;
    MPI_Win window = MPI_WIN_NULL;
    const int code = tryMpi(MPI_Win_allocate_shared, static_cast<MPI_Aint>(segmentBytes + sharedAlignment), 1,
                            hints, comm_, static_cast<void*>(&start), &window);
    mpi(call, MPI_Info_free, &hints);

    // Only the unified model lets plain loads and stores stand for the window.
    int usable = 0;
    if (code == MPI_SUCCESS)
    {
        int* model = nullptr;
        mpi(call, MPI_Win_set_errhandler, window, MPI_ERRORS_RETURN);
        mpi(call, MPI_Win_get_attr, window, MPI_WIN_MODEL, static_cast<void*>(&model), &usable);
        usable = usable != 0 && *model == MPI_WIN_UNIFIED ? 1 : 0;
    }
    mpi(call, MPI_Allreduce, MPI_IN_PLACE, &usable, 1, MPI_INT, MPI_MIN, comm_);
    if (usable == 0)
    {
        // Freeing is collective, so a window that only some ranks got must stay unused instead.
        return;
    }

    window_ = window;
    for (int rank = 0; rank < session().baseSize; ++rank)
    {
        if (hostOf_[rank] == hostOf_[session().baseRank])
        {
            MPI_Aint size = 0;
            int unit = 0;
            mpi(call, MPI_Win_shared_query, window_, static_cast<int>(segments_.size()), &size, &unit,
                static_cast<void*>(&start));
            // Mappings start on pages, so every process finds the same padding.
            auto room = static_cast<std::size_t>(size);
            segments_[rank] = static_cast<std::byte*>(std::align(sharedAlignment, segmentBytes, start, room));
        }
    }
    own_ = segments_[session().baseRank];
    new (own_) SharedWord(0); // The leader's says whether a rank has failed.
    free_[sharedAlignment] = segmentBytes - sharedAlignment;
    std::atomic_thread_fence(std::memory_order_seq_cst);
    mpi(call, MPI_Barrier, comm_);
}

void Host::close(const Call& call)
{
    if (open())
    {
        mpi(call, MPI_Win_free, &window_);
    }
    mpi(call, MPI_Comm_free, &comm_);
}

std::byte* Host::segmentOf(int rank) const
{
    const auto found = segments_.find(rank);
    return found == segments_.end() ? nullptr : found->second;
}

Host::Offset Host::allocate(std::size_t bytes)
{
    const std::lock_guard lock(mutex_);
    releaseRetired();
    bytes = (bytes + sharedAlignment - 1) / sharedAlignment * sharedAlignment;
    const auto gap = std::ranges::find_if(free_, [&](const auto& entry) { return entry.second >= bytes; });
    if (gap == free_.end())
    {
        return 0;
    }
    const auto [block, size] = *gap;
    free_.erase(gap);
    if (size > bytes)
    {
        free_[block + bytes] = size - bytes;
    }
    used_[block] = bytes;
    return block;
}

void Host::release(Offset block)
{
    const std::lock_guard lock(mutex_);
    const auto gap = free_.insert(used_.extract(block)).position;
    const auto joinNext = [&](auto first)
    {
        if (const auto next = std::next(first);
            next != free_.end() && first->first + first->second == next->first)
        {
            first->second += next->second;
            free_.erase(next);
        }
    };
    joinNext(gap);
    if (gap != free_.begin())
    {
        joinNext(std::prev(gap));
    }
}

Host::Offset Host::allocateShared(std::size_t bytes, int users)
{
    const Offset header = allocate(sharedAlignment + bytes);
    if (header == 0)
    {
        return 0;
    }
    new (own_ + header) SharedWord(users);
    std::memset(own_ + header + sharedAlignment, 0, bytes);
    // The offset travels by MPI, which the language knows nothing of. Its receivers fence too.
    std::atomic_thread_fence(std::memory_order_release);
    return header + sharedAlignment;
}

void Host::leave(std::byte* block)
{
    usersOf(block).fetch_sub(1, std::memory_order_release);
}

void Host::retire(Offset block, std::vector<Offset> attached)
{
    const std::lock_guard lock(mutex_);
    leave(own_ + block);
    retired_.push_back({block, std::move(attached)});
}

void Host::releaseRetired()
{
    std::erase_if(retired_,
                  [&](const Retired& entry)
                  {
                      if (usersOf(own_ + entry.block).load(std::memory_order_acquire) != 0)
                      {
                          return false;
                      }
                      release(entry.block - sharedAlignment);
                      std::ranges::for_each(entry.attached, [&](Offset block) { release(block); });
                      return true;
                  });
}

bool Host::claimFailure()
{
    return !open() ||
           std::launder(reinterpret_cast<SharedWord*>(segments_.begin()->second))->exchange(1) == 0;
}

} // namespace halocline::detail
