#include <core/Array.hpp>

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>

namespace halocline
{
namespace
{

constexpr std::size_t cacheLine = 64;
constexpr std::size_t hugePage = std::size_t{2} << 20;

/// How far the heap is on huge pages; null unless freed memory is retained.
std::atomic<unsigned char*> advisedHeapEnd = nullptr;

/// Advice only: without huge pages the memory works as well, a little more slowly.
void adviseHugePages(unsigned char* begin, std::size_t bytes)
{
    const std::size_t intoPage =
        reinterpret_cast<std::uintptr_t>(begin) % static_cast<std::size_t>(getpagesize());
    madvise(begin - intoPage, bytes + intoPage, MADV_HUGEPAGE);
}

unsigned char* heapEnd()
{
    return static_cast<unsigned char*>(sbrk(0));
}

/// Arrays smaller than a huge page gain as much from sharing one.
void adviseHeapGrowth()
{
    unsigned char* advised = advisedHeapEnd;
    if (advised != nullptr && heapEnd() != advised)
    {
        unsigned char* end = advisedHeapEnd = heapEnd();
        adviseHugePages(advised, std::max<std::ptrdiff_t>(end - advised, 0));
    }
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
    adviseHeapGrowth();
    if (bytes >= hugePage)
    {
        adviseHugePages(block, bytes);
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

    // A page can be huge only if all of it is in the heap, and advised, before it is first touched. So
    // the heap grows in long strides, which cost only addresses, and takes the first one now.
    mallopt(M_TOP_PAD, 64 * hugePage);
    advisedHeapEnd = heapEnd();
    detail::freeArray(detail::allocateArray(hugePage));
}

void releaseFreedMemory()
{
    malloc_trim(0);
}

} // namespace halocline
