#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace halocline::detail
{

/// memcpy that accepts the null pointer of an empty container.
inline void copyBytes(void* to, const void* from, std::size_t bytes)
{
    if (bytes != 0)
    {
        std::memcpy(to, from, bytes);
    }
}

/// Bytes that are never zeroed, in storage that only grows.
class ByteBuffer
{
public:
    static constexpr std::size_t hugePage = std::size_t{2} << 20;

    ByteBuffer() = default;
    ByteBuffer(ByteBuffer&& other) noexcept { swap(other); }

    ~ByteBuffer()
    {
        // Most transfers own nothing, and the call would cost them more than the test.
        if (data_ != nullptr)
        {
            std::free(data_);
        }
    }

    ByteBuffer& operator=(ByteBuffer&& other) noexcept
    {
        ByteBuffer(std::move(other)).swap(*this);
        return *this;
    }

    [[nodiscard]] std::byte* data() const { return data_; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t capacity() const { return capacity_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }

    void clear() { size_ = 0; }

    void reserve(std::size_t bytes)
    {
        if (bytes > capacity_)
        {
            grow(bytes);
        }
    }

    void resize(std::size_t bytes)
    {
        reserve(bytes);
        size_ = bytes;
    }

    void append(const void* from, std::size_t bytes)
    {
        reserve(size_ + bytes);
        copyBytes(data_ + size_, from, bytes);
        size_ += bytes;
    }

    /// Empties a large buffer and puts it on huge pages, which is worth it for one that is used again and
    /// again.
    void moveToHugePages();

private:
    void grow(std::size_t bytes);

    void swap(ByteBuffer& other) noexcept
    {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
    }

    std::byte* data_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

} // namespace halocline::detail
