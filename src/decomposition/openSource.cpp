#include <decomposition/openSource.hpp>

#include <Pstream/UPstream.hpp>
#include <decomposition/detail/cases/CaseSource.hpp>
#include <decomposition/detail/parts/MeshSplitter.hpp>

namespace halocline
{
namespace decomposition
{
namespace
{

class SourceStore final : public CaseStore
{
public:
    SourceStore(std::unique_ptr<CaseSource> source, const std::filesystem::path& timesFolder)
        : CaseStore(source->caseFolder(), timesFolder, UPstream::master()), source_(std::move(source))
    {
    }

    MeshPart readMesh() override
    {
        const Recipe recipe = Recipe::forParts(UPstream::nProcs(), Recipe::fileOf(caseFolder(), region()),
                                               caseFolder(), region());
        const MeshSlice whole = source_->readMesh();
        MeshPart part = MeshSplitter(whole, partition(whole, recipe, std::nullopt), recipe.nParts).part(0);
        shape_ = whole.shape;
        part_ = PartMap::of(part, whole);
        return part;
    }

    FieldFile readField(const std::string& time, const std::string& name) override
    {
        return source_->readField(time, name).split(part_, shape_);
    }

private:
    void writeFields(const std::filesystem::path& /*staging*/, const std::vector<FieldFile>& /*fields*/,
                     const WriteOptions& /*options*/) override
    {
        throw Error("{} has been opened only to be read", caseFolder().string());
    }

    std::unique_ptr<CaseSource> source_;
    WholeShape shape_;
    PartMap part_;
};

} // namespace
} // namespace decomposition

std::unique_ptr<CaseStore> openSource(const std::filesystem::path& caseFolder, const std::string& region,
                                      bool fromParts)
{
    using namespace decomposition;
    std::unique_ptr<CaseStore> store;
    if (fromParts)
    {
        auto parts = std::make_unique<PartsSource>(caseFolder, region);
        const std::filesystem::path first = parts->layout().part(0).path;
        store = std::make_unique<SourceStore>(std::move(parts), first);
    }
    else if (UPstream::parRun())
    {
        store = std::make_unique<SourceStore>(std::make_unique<WholeSource>(caseFolder, region), caseFolder);
    }
    else
    {
        store = openSerialCase(caseFolder);
    }
    store->setRegion(region);
    return store;
}

} // namespace halocline
