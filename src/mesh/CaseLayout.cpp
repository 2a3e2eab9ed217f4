#include <mesh/CaseLayout.hpp>

#include <Pstream/collectives.hpp>
#include <mesh/MeshFiles.hpp>

#include <algorithm>

namespace halocline
{
namespace
{

namespace fs = std::filesystem;

bool isCollatedFolder(const fs::path& folder)
{
    return CollatedFolder::named(folder.filename().string()).has_value();
}

int firstPartIn(const std::string& name)
{
    return CollatedFolder::named(name).value_or(CollatedFolder()).first;
}

} // namespace

fs::path meshFolderIn(const fs::path& folder, const std::string& region)
{
    return folder / "constant" / region / "polyMesh";
}

fs::path timeFolderIn(const fs::path& folder, const std::string& time, const std::string& region)
{
    return region.empty() ? folder / time : folder / time / region;
}

fs::path processorFolder(const fs::path& caseFolder, int part)
{
    return caseFolder / fmt::format("processor{}", part);
}

std::vector<fs::path> listProcessorFolders(const fs::path& caseFolder)
{
    constexpr std::string_view stem = "processor";
    std::vector<fs::path> folders;
    for (const fs::directory_entry& entry : fs::directory_iterator(caseFolder))
    {
        const std::string name = entry.path().filename().string();
        const bool numbered = name.starts_with(stem) && name.size() > stem.size() &&
                              name.find_first_not_of("0123456789", stem.size()) == std::string::npos;
        if ((numbered || isCollatedFolder(entry.path())) && entry.is_directory())
        {
            folders.push_back(entry.path());
        }
    }
    std::ranges::sort(folders);
    return folders;
}

CaseLayout::CaseLayout(fs::path caseFolder) : caseFolder_(std::move(caseFolder))
{
    const std::vector<fs::path> folders = listProcessorFolders(caseFolder_);
    if (std::ranges::any_of(folders, isCollatedFolder))
    {
        findCollated(folders);
        return;
    }
    nParts_ = static_cast<int>(folders.size());
    for (int part = 0; part < nParts_; ++part)
    {
        if (const fs::path folder = processorFolder(caseFolder_, part);
            !std::ranges::binary_search(folders, folder))
        {
            throw Error(
                "{}: there are {} processor folders but {} is not among them; remove the stale ones or "
                "run decomposePar -force",
                caseFolder_.string(), nParts_, folder.filename().string());
        }
    }
}

void CaseLayout::findCollated(const std::vector<fs::path>& folders)
{
    for (const fs::path& folder : folders)
    {
        if (isCollatedFolder(folder))
        {
            collated_.push_back(folder.filename().string());
        }
        else if (!fs::is_empty(folder))
        {
            throw Error(
                "{}: there are both collated folders and {}; {}", caseFolder_.string(),
                folder.filename().string(),
                exists(folder / "constant")
                    ? "move away those that are stale"
                    : "it has no mesh, so OpenFOAM probably continued the run there without -fileHandler "
                      "collated. Keep both, and join them with OpenFOAM's reconstructPar");
        }
    }
    std::ranges::stable_sort(collated_, {}, firstPartIn);
    nParts_ = CollatedFolder::named(collated_.front()).value_or(CollatedFolder()).nParts;
    int next = 0;
    for (const std::string& name : collated_)
    {
        const CollatedFolder folder = CollatedFolder::named(name).value_or(CollatedFolder());
        next = folder.nParts == nParts_ && folder.first == next ? folder.end : -1;
    }
    if (next != nParts_)
    {
        throw Error(
            "{}: the collated folders from {} to {} do not make up one decomposition; restore any that "
            "is missing, or move away those that are stale",
            caseFolder_.string(), collated_.front(), collated_.back());
    }
}

CaseLayout CaseLayout::onMaster(const fs::path& caseFolder)
{
    CaseLayout layout = UPstream::master() ? CaseLayout(caseFolder) : CaseLayout();
    layout.caseFolder_ = caseFolder;
    Pstream::broadcast(layout.nParts_);
    Pstream::broadcast(layout.collated_);
    return layout;
}

PartFolder CaseLayout::part(int number) const
{
    if (!isCollated())
    {
        return {processorFolder(caseFolder_, number)};
    }
    const std::string& name = *(std::ranges::upper_bound(collated_, number, {}, firstPartIn) - 1);
    return {caseFolder_ / name, number - firstPartIn(name)};
}

int countProcessorFolders(const fs::path& caseFolder)
{
    const CaseLayout layout(caseFolder);
    if (layout.isCollated())
    {
        throw Error(
            "{}: this program does not read collated folders; redistributePar makes processorN ones of them",
            layout.part(0).path.string());
    }
    return layout.nParts();
}

std::vector<CaseLock> lockCase(const fs::path& caseFolder, const std::vector<CaseLock::Files>& files,
                               const std::optional<std::string>& region)
{
    std::vector<CaseLock> locks;
    std::string refusal;
    try
    {
        for (std::size_t i = 0; UPstream::master() && i < files.size(); ++i)
        {
            locks.emplace_back(caseFolder, files[i], region);
        }
    }
    catch (const Error& failure)
    {
        refusal = failure.what();
        locks.clear();
    }
    Pstream::broadcast(refusal);
    if (!refusal.empty())
    {
        throw Error(refusal);
    }
    return locks;
}

SharedStaging::SharedStaging(const fs::path& target)
{
    std::string path =
        UPstream::master() ? staged_.emplace(StagedDirectory::forManyHosts(target)).path().string() : "";
    Pstream::broadcast(path);
    path_ = path;
}

void SharedStaging::commit()
{
    UPstream::barrier();
    if (staged_)
    {
        staged_->commit(StagedDirectory::Existing::merge);
    }
    UPstream::barrier();
}

} // namespace halocline
