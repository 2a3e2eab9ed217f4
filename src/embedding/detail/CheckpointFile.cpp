#include <embedding/detail/CheckpointFile.hpp>

#include <core/Error.hpp>

#include <boost/crc.hpp>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <memory>

namespace halocline::detail
{
namespace
{

/// In the machine's byte order, like the data after it.
struct PartHeader
{
    std::array<char, 8> magic{'H', 'A', 'L', 'O', 'C', 'K', 'P', 'T'};
    std::uint32_t format = 1;

    /// Of this header, with 0 here, and of the data.
    std::uint32_t checksum = 0;
    std::uint64_t length = 0;
    PartLabel label{};
};

static_assert(std::has_unique_object_representations_v<PartHeader>);

struct ClosePart
{
    void operator()(std::FILE* file) const { std::fclose(file); }
};

using PartFile = std::unique_ptr<std::FILE, ClosePart>;

std::uint32_t checksumOf(PartHeader header, std::span<const std::byte> bytes)
{
    header.checksum = 0;
    boost::crc_32_type crc;
    crc.process_bytes(&header, sizeof header);
    crc.process_bytes(bytes.data(), bytes.size());
    return crc.checksum();
}

Error fileError(const std::filesystem::path& file, std::string_view action)
{
    const int code = errno;
    return {"{}: cannot {} it: {}", file.string(), action, std::generic_category().message(code)};
}

/// EINVAL means that the file system has nothing to wait for.
bool synced(std::FILE* file)
{
    return fsync(fileno(file)) == 0 || errno == EINVAL;
}

} // namespace

void writePart(const std::filesystem::path& file, const PartLabel& label, std::span<const std::byte> bytes)
{
    PartHeader header{.length = bytes.size(), .label = label};
    header.checksum = checksumOf(header, bytes);
    const PartFile out(std::fopen(file.c_str(), "wbe"));
    if (!out || std::fwrite(&header, sizeof header, 1, out.get()) != 1 ||
        (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, out.get()) != 1) ||
        std::fflush(out.get()) != 0 || !synced(out.get()))
    {
        throw fileError(file, "write");
    }
}

CheckpointPart readPart(const std::filesystem::path& file, int version, int rank)
{
    const PartFile in(std::fopen(file.c_str(), "rbe"));
    if (!in)
    {
        throw fileError(file, "read");
    }
    PartHeader header;
    if (std::fread(&header, sizeof header, 1, in.get()) != 1)
    {
        throw Error("{} is cut short", file.string());
    }
    if (header.magic != PartHeader().magic || header.format != PartHeader().format)
    {
        throw Error("{} is no checkpoint of format {}", file.string(), PartHeader().format);
    }
    if (const auto length = std::filesystem::file_size(file) - sizeof header; length != header.length)
    {
        throw Error("{} has {} of its {} bytes", file.string(), length, header.length);
    }
    CheckpointPart part{header.label, std::vector<std::byte>(header.length)};
    if (header.length > 0 && std::fread(part.bytes.data(), header.length, 1, in.get()) != 1)
    {
        throw fileError(file, "read");
    }
    if (checksumOf(header, part.bytes) != header.checksum)
    {
        throw Error("{} does not match its checksum", file.string());
    }
    if (header.label.version != version || header.label.rank != rank)
    {
        throw Error("{} belongs to another version or rank", file.string());
    }
    return part;
}

void syncFolder(const std::filesystem::path& folder)
{
    const PartFile names(std::fopen(folder.c_str(), "re"));
    if (!names || !synced(names.get()))
    {
        throw fileError(folder, "write");
    }
}

} // namespace halocline::detail
