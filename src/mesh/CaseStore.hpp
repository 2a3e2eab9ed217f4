#pragma once

#include <io/FieldFile.hpp>
#include <io/Time.hpp>
#include <mesh/PolyMesh.hpp>

#include <deque>

namespace halocline
{

struct MeshPart
{
    PolyMesh mesh;

    /// Empty in a serial run, and for a mesh that was made in parallel.
    ProcAddressing addressing;
};

/// Stands between a running solver and the files of its case. Every call is collective over the world,
/// and fields come and go in decomposed form: this rank's part, processor patches included.
/// This class chooses the start, and makes times whole and purges them; a subclass lays out the files.
class CaseStore
{
public:
    CaseStore(const CaseStore&) = delete;
    CaseStore& operator=(const CaseStore&) = delete;
    virtual ~CaseStore();

    /// Call it before any field is read or written.
    virtual MeshPart readMesh() = 0;

    /// `time` is a folder's name, as from Time::name().
    virtual FieldFile readField(const std::string& time, const std::string& name) = 0;

    /// Throws if only some ranks have it.
    bool hasField(const std::string& time, const std::string& name) const;

    /// The times that any rank has, earliest first.
    std::vector<Instant> times() const;

    /// Why a time is not whole on all ranks, naming a file; empty if it is. See halocline::whyNotWhole.
    std::string whyNotWhole(const Instant& time, const std::vector<std::string>& required = {}) const;

    /// Sets `time` to the start that controlDict asks for. With latestTime that is the newest whole time,
    /// and the log says what was passed over. `required` names the fields that the solver must read.
    void start(Time& time, const std::vector<std::string>& required = {});

    /// Writes the present time with its uniform/time, whole or not at all, and applies purgeWrite.
    /// A time that start() passed over is first moved aside to `<name>.incomplete`.
    void write(const Time& time, const std::vector<FieldFile>& fields);

protected:
    /// `folder` holds this rank's time folders. If it is `shared` by all ranks, the master tends it.
    CaseStore(std::filesystem::path folder, bool shared);

    const std::filesystem::path& folder() const { return folder_; }

    /// Writes the fields into `staging`, which exists. If it throws on any rank, nothing is committed.
    virtual void writeFields(const std::filesystem::path& staging, const std::vector<FieldFile>& fields,
                             const WriteOptions& options) = 0;

private:
    bool tendsFolder() const;
    void makeWay(const std::string& name);
    void purge(const std::string& written, int keep);

    std::filesystem::path folder_;
    bool shared_;
    std::string startName_;
    std::vector<std::string> passedOver_;
    std::deque<std::string> written_;
};

/// The store of a serial run: the case's own mesh and time folders.
std::unique_ptr<CaseStore> openSerialCase(const std::filesystem::path& caseFolder);

/// Whether the case has processor folders, as the master sees it. Collective.
bool isDecomposed(const std::filesystem::path& caseFolder);

/// The store of a case with one processorN folder a rank; any other count is refused. Collective.
std::unique_ptr<CaseStore> openDecomposedCase(const std::filesystem::path& caseFolder);

} // namespace halocline
