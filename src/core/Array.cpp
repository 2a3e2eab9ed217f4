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

/// Set by retainFreedMemory: how far the heap is known to lie on huge pages.
std::atomic<unsigned char*> advisedEnd = nullptr;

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

/// What the heap has grown by takes the advice before it is touched. Small arrays gain as much from sharing a
/// huge page as large ones do from their own.
void adviseNewHeap()
{
    if (unsigned char* const end = heapEnd(); end != advisedEnd)
    {
        unsigned char* const begin = std::min(advisedEnd.exchange(end), end);
        adviseHugePages(begin, end - begin);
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
    if (advisedEnd != nullptr)
    {
        adviseNewHeap();
    }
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

    // The heap grows in long strides, so that few huge pages straddle two of them.
    constexpr int stride = 64 << 20;
    mallopt(M_TOP_PAD, stride);
    advisedEnd = heapEnd();

    // Making an array takes the first one now.
    const Array<std::byte> firstStride(hugePage);
}

void releaseFreedMemory()
{
    malloc_trim(0);
}

} // namespace halocline
