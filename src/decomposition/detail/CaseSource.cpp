#include <decomposition/detail/CaseSource.hpp>

#include <Pstream/collectives.hpp>
#include <Pstream/output.hpp>
#include <decomposition/detail/MeshSplitter.hpp>
#include <decomposition/detail/ProcessorUpdate.hpp>
#include <decomposition/detail/runEach.hpp>
#include <mesh/MeshFiles.hpp>

#include <cmath>

namespace halocline::decomposition
{
namespace
{

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

/// Collective. All ranks' names, sorted, each once.
Names uniteNames(Names names)
{
    const auto unite = [](Names all, const Names& more)
    {
        all.insert(all.end(), more.begin(), more.end());
        std::ranges::sort(all);
        all.erase(std::unique(all.begin(), all.end()), all.end());
        return all;
    };
    return returnReduce(unite(std::move(names), {}), unite);
}

/// Collective. The first text that is not empty, in the order of the ranks.
std::string firstText(const Names& texts)
{
    const auto found = std::ranges::find_if(texts, [](const std::string& text) { return !text.empty(); });
    return returnReduce(found == texts.end() ? std::string() : *found,
                        [](const std::string& a, const std::string& b) { return a.empty() ? b : a; });
}

void addContents(const fs::path& folder, TimeContents& contents)
{
    if (!fs::is_directory(folder))
    {
        return;
    }
    if (fs::exists(folder / "polyMesh"))
    {
        throw Error("{}: a mesh that changes with time is not supported", (folder / "polyMesh").string());
    }
    for (const std::string& name : listFields(folder))
    {
        // A file that is cut short may have no header; reading it will say so.
        const auto header = readHeader(folder / name);
        const auto fieldClass = header ? FieldClass::of(header->className) : std::nullopt;
        (fieldClass && fieldClass->place == FieldClass::Place::points ? contents.others : contents.fields)
            .push_back(name);
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(folder))
    {
        if (entry.is_directory() && entry.path().filename() != "uniform" &&
            entry.path().filename() != "include")
        {
            contents.others.push_back(entry.path().filename().string());
        }
    }
}

/// The first entry of a folder whose name, without `.gz`, is not among the known.
std::string firstUnknown(const fs::path& folder, const Names& known)
{
    for (const fs::path& entry : fs::directory_iterator(folder))
    {
        if (std::ranges::count(known,
                               (entry.extension() == ".gz" ? entry.stem() : entry.filename()).string()) == 0)
        {
            return entry.string();
        }
    }
    return "";
}

} // namespace

WriteOptions CaseSource::writeOptions() const
{
    const fs::path file = caseFolder_ / "system" / "controlDict";
    return fileExists(file) ? WriteOptions::from(Dictionary::read(file)) : WriteOptions();
}

std::vector<Instant> CaseSource::times() const
{
    Names names;
    for (const fs::path& folder : ownFolders())
    {
        std::ranges::transform(listTimes(folder), std::back_inserter(names), &Instant::name);
    }
    std::vector<Instant> times;
    for (const std::string& name : uniteNames(std::move(names)))
    {
        times.push_back({std::strtod(name.c_str(), nullptr), name});
    }
    std::ranges::sort(times, {}, [](const Instant& time) { return std::tie(time.value, time.name); });
    return times;
}

TimeContents CaseSource::contents(const std::string& time) const
{
    TimeContents found;
    for (const fs::path& folder : ownFolders())
    {
        addContents(folder / time, found);
    }
    return {uniteNames(std::move(found.fields)), uniteNames(std::move(found.others))};
}

std::string CaseSource::whyNotWhole(const std::string& time, const Names& only) const
{
    const Names fields = only.empty() ? contents(time).fields : only;
    const auto reasonIn = [&](const fs::path& folder) -> std::string
    {
        for (const std::string& name : fields)
        {
            if (!fileExists(folder / name))
            {
                return (folder / name).string() + " is missing";
            }
        }
        return only.empty() || fileExists(folder / replacementMark) ? halocline::whyNotWhole(folder) : "";
    };
    const std::vector<fs::path> folders = ownFolders();
    Names reasons(folders.size());
    runEach(static_cast<int>(folders.size()), [&](int i) { reasons[i] = reasonIn(folders[i] / time); });
    return firstText(reasons);
}

void copyFiles(const fs::path& from, const fs::path& to)
{
    fs::create_directories(to);
    for (const auto& entry : fs::directory_iterator(from))
    {
        const fs::path target = to / entry.path().filename();
        entry.is_directory() ? copyFiles(entry.path(), target) : void(fs::copy_file(entry.path(), target));
    }
}

void CaseSource::copyUniform(const std::string& time, const fs::path& target) const
{
    fs::create_directories(target);
    if (const fs::path uniform = firstFolder() / time / "uniform"; fs::is_directory(uniform))
    {
        copyFiles(uniform, target / "uniform");
    }
}

MeshSlice WholeSource::readMesh()
{
    MeshSlice mesh = MeshSlice::read(meshFolder(caseFolder()));
    shape_ = mesh.shape;
    return mesh;
}

FieldSlice WholeSource::readField(const std::string& time, const std::string& name) const
{
    return FieldSlice::read(caseFolder() / time / name, shape_);
}

std::vector<Instant> WholeSource::startTime() const
{
    std::vector<Instant> found = times();
    const fs::path file = caseFolder() / "system" / "controlDict";
    const Dictionary control = fileExists(file) ? Dictionary::read(file) : Dictionary();
    const std::string from =
        control.chooseOr("startFrom", {"firstTime", "latestTime", "startTime"}, "latestTime");
    if (from == "startTime")
    {
        const auto start = control.get<double>("startTime");
        std::erase_if(found, [&](const Instant& time)
                      { return std::abs(time.value - start) > 1e-12 * std::abs(start); });
    }
    while (from == "latestTime" && found.size() > 1)
    {
        const std::string reason = whyNotWhole(found.back().name);
        if (reason.empty())
        {
            return {found.back()};
        }
        Info << fmt::format("Passing over time {}: {}\n", found.back().name, reason);
        found.pop_back();
    }
    found.resize(std::min<std::size_t>(found.size(), 1));
    return found;
}

std::vector<fs::path> WholeSource::ownFolders() const
{
    return {UPstream::master() ? 1U : 0U, caseFolder()};
}

PartsSource::PartsSource(const fs::path& caseFolder)
    : CaseSource(caseFolder), nParts_(countProcessorFolders(caseFolder))
{
    if (nParts_ == 0)
    {
        throw Error("{} has no processor folders", caseFolder.string());
    }
    for (label part = sliceOf(nParts_).begin; part < sliceOf(nParts_).end; ++part)
    {
        folders_.push_back(processorFolder(caseFolder, static_cast<int>(part)));
    }
    const auto addressed = [](const fs::path& folder)
    { return fileExists(meshFolder(folder) / "cellProcAddressing"); };
    if (!returnReduce(std::ranges::any_of(folders_, addressed), orOp<bool>()))
    {
        addAddressing();
    }
    parts_.resize(folders_.size());
    runEach(static_cast<int>(parts_.size()),
            [&](int i) { parts_[i] = PartMap::read(meshFolder(folders_[i])); });
    shape_ = shapeOfParts(parts_, meshFolder(firstFolder()), nParts_);
}

fs::path PartsSource::firstFolder() const
{
    return processorFolder(caseFolder(), 0);
}

MeshSlice PartsSource::readMesh()
{
    std::vector<MeshPart> parts(folders_.size());
    runEach(static_cast<int>(parts.size()),
            [&](int i)
            {
                parts[i].mesh = readPolyMesh(meshFolder(folders_[i]));
                parts[i].addressing = readProcAddressing(meshFolder(folders_[i]), parts[i].mesh);
            });
    return joinMesh(std::move(parts), shape_);
}

FieldSlice PartsSource::readField(const std::string& time, const std::string& name) const
{
    std::vector<FieldFile> fields(folders_.size());
    runEach(static_cast<int>(fields.size()),
            [&](int i) { fields[i] = FieldFile::read(folders_[i] / time / name); });
    return FieldSlice::join(fields, parts_, shape_);
}

bool PartsSource::checkWholeMesh() const
{
    const fs::path folder = meshFolder(caseFolder());
    if (!returnReduce(fileExists(folder / "boundary"), andOp<bool>()))
    {
        return false;
    }
    const auto same = [](const PolyPatch& a, const PolyPatch& b)
    { return a.name == b.name && a.start == b.start && a.size == b.size; };
    if (!std::ranges::equal(readPatches(folder), shape_.patches, same))
    {
        throw Error("{} is not the mesh that the processor folders were cut from; move it away to have it "
                    "rebuilt from them",
                    folder.string());
    }
    return true;
}

std::string PartsSource::firstLeftOver(const std::vector<Instant>& carried) const
{
    std::vector<std::pair<fs::path, Names>> expected{
        {"", {"constant"}},
        {"constant", {"polyMesh"}},
        {"constant/polyMesh",
         {"points", "faces", "owner", "neighbour", "boundary", "cellZones", "faceZones", "pointZones",
          "cellProcAddressing", "faceProcAddressing", "pointProcAddressing", "boundaryProcAddressing"}}};
    for (const Instant& time : carried)
    {
        expected.front().second.push_back(time.name);
        expected.emplace_back(time.name, contents(time.name).fields).second.emplace_back("uniform");
    }
    Names found;
    for (const fs::path& folder : folders_)
    {
        for (const auto& [inside, known] : expected)
        {
            found.push_back(firstUnknown(folder / inside, known));
        }
    }
    return firstText(found);
}

} // namespace halocline::decomposition
