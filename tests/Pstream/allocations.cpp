#include "support.hpp"

namespace
{

std::size_t& allocations()
{
    thread_local std::size_t count = 0;
    return count;
}

} // namespace

std::size_t halocline::tests::allocationCount()
{
    return allocations();
}

// The address sanitizer's own operators check more than these would.
#ifndef __SANITIZE_ADDRESS__

void* operator new(std::size_t bytes)
{
    ++allocations();
    void* block = std::malloc(bytes + 1);
    return block != nullptr ? block : throw std::bad_alloc();
}

void operator delete(void* block) noexcept
{
    std::free(block);
}

void operator delete(void* block, std::size_t /*bytes*/) noexcept
{
    std::free(block);
}

#endif
