#pragma once

#include <decomposition/detail/FieldSlice.hpp>

namespace halocline::decomposition
{

/// What a time's folder holds.
struct TimeContents
{
    /// The cell and face fields.
    std::vector<std::string> fields;

    /// What cannot be split or joined, such as point fields and particles.
    std::vector<std::string> others;
};

/// Follows links, and does not pass on a folder's write protection. Not collective.
void copyFiles(const std::filesystem::path& from, const std::filesystem::path& to);

/// A case on disk, whole or decomposed, as slices of its whole mesh and fields. Every call is collective.
class CaseSource
{
public:
    explicit CaseSource(std::filesystem::path caseFolder) : caseFolder_(std::move(caseFolder)) {}
    CaseSource(const CaseSource&) = delete;
    CaseSource& operator=(const CaseSource&) = delete;
    virtual ~CaseSource() = default;

    const std::filesystem::path& caseFolder() const { return caseFolder_; }

    /// From controlDict, if there is one.
    WriteOptions writeOptions() const;

    virtual MeshSlice readMesh() = 0;
    virtual FieldSlice readField(const std::string& time, const std::string& name) const = 0;

    /// The times that any of the folders has.
    std::vector<Instant> times() const;
    TimeContents contents(const std::string& time) const;

    /// Why a time is not whole, naming a file; empty if it is. With `only`, other fields may be damaged.
    std::string whyNotWhole(const std::string& time, const std::vector<std::string>& only = {}) const;

    /// Copies a time's `uniform` folder, if it has one, into another time folder. Not collective.
    void copyUniform(const std::string& time, const std::filesystem::path& target) const;

protected:
    /// The folders with times that this rank looks after.
    virtual std::vector<std::filesystem::path> ownFolders() const = 0;
    virtual std::filesystem::path firstFolder() const = 0;

private:
    std::filesystem::path caseFolder_;
};

class WholeSource final : public CaseSource
{
public:
    using CaseSource::CaseSource;

    MeshSlice readMesh() override;

    /// After readMesh().
    FieldSlice readField(const std::string& time, const std::string& name) const override;

    /// The time that controlDict starts from; none if there is no such folder.
    std::vector<Instant> startTime() const;

private:
    std::vector<std::filesystem::path> ownFolders() const override;
    std::filesystem::path firstFolder() const override { return caseFolder(); }

    WholeShape shape_;
};

/// Each rank reads a run of the processor folders.
class PartsSource final : public CaseSource
{
public:
    /// Refuses folders that do not make up one mesh, and adds the addressing files if none has them.
    explicit PartsSource(const std::filesystem::path& caseFolder);

    int nParts() const { return nParts_; }
    const WholeShape& shape() const { return shape_; }

    MeshSlice readMesh() override;
    FieldSlice readField(const std::string& time, const std::string& name) const override;

    /// Throws if the case has a whole mesh that the parts were not cut from, and says whether it has one.
    bool checkWholeMesh() const;

    /// Something in the folders besides the mesh and the fields of these times; empty if there is nothing.
    std::string firstLeftOver(const std::vector<Instant>& carried) const;

private:
    std::vector<std::filesystem::path> ownFolders() const override { return folders_; }
    std::filesystem::path firstFolder() const override;

    /// Writes the addressing files of a mesh that was made in parallel.
    void addAddressing() const;

    int nParts_;
    std::vector<std::filesystem::path> folders_;
    std::vector<PartMap> parts_;
    WholeShape shape_;
};

inline std::filesystem::path meshFolder(const std::filesystem::path& caseFolder)
{
    return caseFolder / "constant" / "polyMesh";
}

} // namespace halocline::decomposition
