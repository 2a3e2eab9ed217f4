#include <Pstream/detail/ByteBuffer.hpp>

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <new>

namespace halocline::detail
{

void ByteBuffer::grow(std::size_t bytes)
{
    // Doubling keeps appends cheap, and pages that are never touched cost nothing.
    const std::size_t capacity = std::max({bytes, 2 * capacity_, std::size_t{64}});
    void* grown = std::realloc(data_, capacity);
    if (grown == nullptr)
    {
        throw std::bad_alloc();
    }
    data_ = static_cast<std::byte*>(grown);
    capacity_ = capacity;
}

// Between ranks of a host MPI has the kernel copy a large message, and pinning small pages for that takes
// longer than the copy.
void ByteBuffer::moveToHugePages()
{
    if (capacity_ < hugePage / 8 || reinterpret_cast<std::uintptr_t>(data_) % hugePage == 0)
    {
        return;
    }
    const std::size_t capacity = (capacity_ + hugePage - 1) / hugePage * hugePage;
    if (void* pages = std::aligned_alloc(hugePage, capacity))
    {
        // Advice only: without huge pages the buffer works as before.
        madvise(pages, capacity, MADV_HUGEPAGE);
        std::free(std::exchange(data_, static_cast<std::byte*>(pages)));
        size_ = 0;
        capacity_ = capacity;
    }
}

} // namespace halocline::detail
