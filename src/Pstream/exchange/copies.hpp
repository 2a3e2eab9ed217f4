#pragma once

// Copies between arrays and messages.

#include <Pstream/detail/itemLoops.hpp>

#include <span>

namespace halocline::detail
{

/// Whether a run is worth fetching ahead. It is not where memcpy moves a whole line with one instruction.
bool worthFetchingAhead(std::size_t bytes);

void packItems(const std::byte* values, Places places, std::size_t width, std::byte* packed);
void unpackItems(const std::byte* packed, Places places, std::size_t width, std::byte* values);
void packRun(const std::byte* values, std::size_t bytes, std::byte* packed);
void unpackRun(const std::byte* packed, std::size_t bytes, std::byte* values);

/// Meanwhile fetches a line of `arriving` for every two that it packs.
void packRunFetching(const std::byte* values, std::size_t bytes, std::byte* packed,
                     std::span<const std::byte> arriving);

// Packing with stores that bypass the cache, where the processor and the alignment allow it.
void packItemsPastCache(const std::byte* values, Places places, std::size_t width, std::byte* packed);
void packRunPastCache(const std::byte* values, std::size_t bytes, std::byte* packed);

} // namespace halocline::detail
