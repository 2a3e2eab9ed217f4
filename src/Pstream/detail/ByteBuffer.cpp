#include <Pstream/detail/ByteBuffer.hpp>

#include <algorithm>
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

} // namespace halocline::detail
