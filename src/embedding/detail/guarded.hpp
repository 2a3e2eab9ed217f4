#pragma once

#include <Pstream/UPstream.hpp>

namespace halocline::detail
{

/// Runs the body of a C function. No exception may cross into C, so one ends all ranks.
template<class Body>
auto guarded(const char* function, const Body& body) noexcept
{
    try
    {
        return body();
    }
    catch (const std::exception& failure)
    {
        UPstream::fail(fmt::format("{}: {}", function, failure.what()));
    }
}

/// `count` items of the caller's memory, which may be null if there are none.
template<class T, class Void>
std::span<T> callersArray(Void* data, std::size_t count)
{
    if (data == nullptr && count > 0)
    {
        throw Error("the pointer to {} items is null", count);
    }
    return {static_cast<T*>(data), count};
}

} // namespace halocline::detail
