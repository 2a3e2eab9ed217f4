#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace halocline
{

/// A time as a folder names it.
struct Instant
{
    double value = 0;
    std::string name;

    bool operator==(const Instant&) const = default;
};

/// The time folders in `folder`, earliest first; none if it does not exist. Not collective.
std::vector<Instant> listTimes(const std::filesystem::path& folder);

/// A file of this name says that a time's folder is about to be replaced, as it may already be on other
/// ranks.
inline constexpr const char* replacementMark = ".beingReplaced";

/// Why the time in `folder` cannot be trusted, naming the file; empty if it is whole. Not collective.
/// The fields that our uniform/time lists must be complete. Without that list all fields must be, and the
/// folder must have what the time before it has of `required`, or by default of the first time's fields.
std::string whyNotWhole(const std::filesystem::path& folder, const std::vector<std::string>& required = {});

/// A folder that appears whole or not at all. It is filled under a hidden name beside its target, and is
/// removed unless committed. What a killed process left for the same target is cleared away. Not collective.
class StagedDirectory
{
public:
    /// What becomes of a folder that is already at the target.
    enum class Existing
    {
        replace,

        /// Its files stay, except those that have been written anew.
        merge
    };

    explicit StagedDirectory(std::filesystem::path target);
    StagedDirectory(StagedDirectory&& other) noexcept;
    StagedDirectory& operator=(StagedDirectory&&) = delete;
    ~StagedDirectory();

    /// Where to write.
    const std::filesystem::path& path() const { return staging_; }
    const std::filesystem::path& target() const { return target_; }

    /// The hidden name, for ranks that write into a folder which another rank stages.
    static std::filesystem::path stagingPath(const std::filesystem::path& target);

    /// Clears away what killed processes left in `parent`, where nobody else may be staging.
    static void clearLeftovers(const std::filesystem::path& parent);

    /// Puts the folder in place, in one step.
    void commit(Existing existing = Existing::replace);

private:
    std::filesystem::path target_;
    std::filesystem::path staging_;
};

/// Removes a folder so that a kill never leaves a part of it under its name. Not collective.
void removeDirectory(const std::filesystem::path& folder);

/// Waits until the folder's files are on the disk, so that they survive a crash of the machine.
void syncDirectory(const std::filesystem::path& folder);

} // namespace halocline
