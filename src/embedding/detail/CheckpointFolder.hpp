#pragma once

#include <Pstream/Communicator.hpp>

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace halocline::detail
{

struct Checkpoint
{
    int version = 0;
    std::vector<std::byte> global{};
    std::optional<std::vector<std::byte>> local{};
};

/// Checkpoints on disk: `version-N/global` and `version-N/local-R`. A version is written under another name,
/// and takes its own in one step once every part is on the disk. Both calls are collective.
class CheckpointFolder
{
public:
    CheckpointFolder(const std::filesystem::path& path, Communicator comm)
        : path_(absolute(path)), comm_(comm)
    {
    }

    /// Keeps this version and the one before. `halfWay` runs when this rank's parts have been written.
    void store(int version, std::span<const std::byte> global,
               std::optional<std::span<const std::byte>> local, const std::function<void()>& halfWay,
               Location where) const;

    /// The newest whole version, after naming any damaged ones; version 0 if there is none.
    Checkpoint load(bool withLocal, Location where) const;

private:
    std::filesystem::path versionPath(int version) const;

    /// Newest first.
    std::vector<int> versions() const;
    void publish(const std::filesystem::path& staging, int version) const;

    /// Runs `action`, and gives every rank the error of the lowest rank on which it failed.
    std::string attempt(const std::function<void()>& action, Location where) const;

    std::filesystem::path path_;
    Communicator comm_;
};

} // namespace halocline::detail
