#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace halocline
{
namespace detail
{

void* allocateArray(std::size_t bytes);
void freeArray(void* data) noexcept;

template<class T>
struct ArrayAllocator
{
    using value_type = T;

    ArrayAllocator() = default;

    template<class U>
    ArrayAllocator(const ArrayAllocator<U>& /*other*/) noexcept
    {
    }

    T* allocate(std::size_t size) { return static_cast<T*>(allocateArray(size * sizeof(T))); }
    void deallocate(T* data, std::size_t /*size*/) noexcept { freeArray(data); }

    template<class U>
    void construct(U* place)
    {
        ::new (static_cast<void*>(place)) U;
    }

    bool operator==(const ArrayAllocator&) const = default;
};

} // namespace detail

/// A std::vector for mesh-sized data: aligned to a cache line, on huge pages where large, and
/// NOT zeroed by `Array<T>(n)` or `resize(n)`, which would cost a pass over memory.
template<class T>
using Array = std::vector<T, detail::ArrayAllocator<T>>;

/// Makes the process keep freed memory for reuse, so that temporary fields cause no page faults. Huge pages
/// then take in the whole heap. It changes malloc for the whole process, so it is for a program to call and
/// not a library.
void retainFreedMemory();

/// Hands the memory that is free now back to the system.
void releaseFreedMemory();

} // namespace halocline
