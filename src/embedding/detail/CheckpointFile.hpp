#pragma once

#include <filesystem>
#include <span>
#include <vector>

namespace halocline::detail
{

/// Which part of which checkpoint a file holds.
struct PartLabel
{
    std::int32_t version = 0;
    std::int32_t ranks = 0;

    /// -1 for the global part.
    std::int32_t rank = -1;

    /// In the global part: whether there are local parts. In a local one: whether the rank gave any.
    std::int32_t hasLocal = 0;
};

struct CheckpointPart
{
    PartLabel label;
    std::vector<std::byte> bytes;
};

/// Writes the label, the length, a CRC-32 and the bytes, and waits until they are on the disk.
void writePart(const std::filesystem::path& file, const PartLabel& label, std::span<const std::byte> bytes);

/// Throws an Error that names the file if it is missing, cut, altered, or another part than this one.
CheckpointPart readPart(const std::filesystem::path& file, int version, int rank);

/// Waits until the names in a folder are on the disk.
void syncFolder(const std::filesystem::path& folder);

} // namespace halocline::detail
