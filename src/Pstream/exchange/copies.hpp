#pragma once

// Copies between arrays and messages.

#include <Pstream/detail/Places.hpp>

namespace halocline::detail
{

void packItems(const std::byte* values, Places places, std::size_t width, std::byte* packed);
void unpackItems(const std::byte* packed, Places places, std::size_t width, std::byte* values);
void copyRun(const std::byte* from, std::size_t bytes, std::byte* to);

// The same with stores that bypass the cache, where the processor and the alignment allow it.
void packItemsPastCache(const std::byte* values, Places places, std::size_t width, std::byte* packed);
void copyRunPastCache(const std::byte* from, std::size_t bytes, std::byte* to);

} // namespace halocline::detail
