#include <core/Array.hpp>

#include <linux/mman.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdlib>

namespace halocline
{
namespace
{

constexpr std::size_t cacheLine = 64;
constexpr std::size_t hugePage = std::size_t{2} << 20;

using Clock = std::chrono::steady_clock;

/// Set by retainFreedMemory: where the heap stood, and when it is to move onto huge pages.
unsigned char* heapStart = nullptr;
std::atomic<Clock::time_point> hugePagesDue{};

/// Advice only: without huge pages the memory works as well, a little more slowly.
void advise(unsigned char* begin, std::size_t bytes, int advice)
{
    const std::size_t intoPage =
        reinterpret_cast<std::uintptr_t>(begin) % static_cast<std::size_t>(getpagesize());
    madvise(begin - intoPage, bytes + intoPage, advice);
}

unsigned char* heapEnd()
{
    return static_cast<unsigned char*>(sbrk(0));
}

/// Whether the time for huge pages has come. When it does, the whole heap moves onto them, since small arrays
/// gain as much from sharing one.
bool usesHugePages()
{
    const Clock::time_point due = hugePagesDue;
    if (due != Clock::time_point() && Clock::now() < due)
    {
        return false;
    }
    if (due != Clock::time_point() && hugePagesDue.exchange({}) == due)
    {
        const std::size_t size = std::max(heapEnd(), heapStart) - heapStart;
        advise(heapStart, size, MADV_HUGEPAGE);
#ifdef MADV_COLLAPSE
        advise(heapStart, size, MADV_COLLAPSE);
#endif
    }
    return true;
}

} // namespace

// Aligned by hand: memalign asks for more than it frees, so it never reuses a block of equal size.
// A second cache line lets a register be loaded from the last item, as Packed does.
void* detail::allocateArray(std::size_t bytes)
{
    auto* block = static_cast<unsigned char*>(std::malloc(bytes + 2 * cacheLine));
    if (block == nullptr)
    {
        throw std::bad_alloc();
    }
    if (usesHugePages() && bytes >= hugePage)
    {
        advise(block, bytes, MADV_HUGEPAGE);
    }
    const std::size_t padding = cacheLine - reinterpret_cast<std::uintptr_t>(block) % cacheLine;
    block[padding - 1] = static_cast<unsigned char>(padding);
    return block + padding;
}

void detail::freeArray(void* data) noexcept
{
    auto* bytes = static_cast<unsigned char*>(data);
    std::free(bytes - bytes[-1]);
}

void retainFreedMemory()
{
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);

    // Huge pages save a twentieth of the time. On a virtual machine that hands free memory back to its host
    // they cost 2 s a gigabyte to get, so they pay only in a run that lasts.
    constexpr std::chrono::seconds lasting{20};
    heapStart = heapEnd();
    hugePagesDue = Clock::now() + lasting;
}

void releaseFreedMemory()
{
    malloc_trim(0);
}

} // namespace halocline
