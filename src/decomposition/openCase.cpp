#include <decomposition/openCase.hpp>

#include <Pstream/UPstream.hpp>
#include <decomposition/detail/cases/CaseSource.hpp>
#include <decomposition/detail/cases/ProcessorUpdate.hpp>
#include <decomposition/detail/parts/MeshSplitter.hpp>
#include <io/OpenedTime.hpp>

namespace halocline
{
namespace decomposition
{
namespace
{

/// Splits a whole case as it is read and joins it as it is written, with one part a rank.
class WholeCaseStore final : public CaseStore
{
public:
    explicit WholeCaseStore(const std::filesystem::path& caseFolder) : CaseStore(caseFolder, true) {}

    MeshPart readMesh() override
    {
        const Recipe recipe =
            Recipe::forParts(UPstream::nProcs(), Recipe::fileOf(folder(), region()), folder(), region());
        WholeSource source(folder(), region());
        const MeshSlice whole = source.readMesh();
        MeshPart part = MeshSplitter(whole, partition(whole, recipe, source.readLoads(recipe, whole.shape)),
                                     recipe.nParts)
                            .part(0);
        shape_ = whole.shape;
        part_ = PartMap::of(part, whole);
        return part;
    }

    FieldFile readField(const std::string& time, const std::string& name) override
    {
        const auto opened = checked_.extract({time, name});
        return (opened ? FieldSlice::of(opened.mapped(), shape_)
                       : FieldSlice::read(timeFolder(time) / name, shape_))
            .split(part_, shape_);
    }

    std::string whyNotWhole(const Instant& time, const std::vector<std::string>& required) const override
    {
        checked_.clear();
        OpenedTime opened = OpenedTime::together(timeFolder(time.name), required);
        for (FieldFile& field : opened.fields)
        {
            FieldFile& kept = checked_[{time.name, field.name}];
            kept = std::move(field);
        }
        return opened.whyIncomplete;
    }

private:
    void writeFields(const std::filesystem::path& staging, const std::vector<FieldFile>& fields,
                     const WriteOptions& options) override
    {
        checked_.clear();
        for (const FieldFile& field : fields)
        {
            FieldSlice::join({&field, 1}, {&part_, 1}, shape_).write(staging, options);
        }
    }

    WholeShape shape_;
    PartMap part_;

    /// By time and name, the files that were opened to check them, so that none is scanned or inflated twice.
    mutable std::map<std::pair<std::string, std::string>, FieldFile> checked_;
};

} // namespace
} // namespace decomposition

std::unique_ptr<CaseStore> openCase(const std::filesystem::path& caseFolder)
{
    if (!UPstream::parRun())
    {
        return openSerialCase(caseFolder);
    }
    decomposition::ProcessorUpdate::finishInterrupted(caseFolder);
    if (isDecomposed(caseFolder))
    {
        return openDecomposedCase(caseFolder);
    }
    return std::make_unique<decomposition::WholeCaseStore>(caseFolder);
}

} // namespace halocline
