#include <decomposition/detail/cases/CaseSource.hpp>

#include <decomposition/detail/slices/runEach.hpp>
#include <io/OpenedTime.hpp>

namespace halocline::decomposition
{
namespace
{

namespace fs = std::filesystem;

/// A damaged file counts as a field, and reading that says what is wrong.
std::optional<FileHeader> headerIfSound(const fs::path& file)
try
{
    return readHeader(file);
}
catch (const Error&)
{
    return std::nullopt;
}

void addContents(const fs::path& folder, TimeContents& contents)
{
    if (!fs::is_directory(folder))
    {
        return;
    }
    // refineMesh and topoSet leave maps and sets there, without a mesh.
    if (fileExists(folder / "polyMesh" / "points"))
    {
        throw Error("{}: a mesh that changes with time is not supported", (folder / "polyMesh").string());
    }
    for (const std::string& name : listFields(folder))
    {
        const std::optional<FileHeader> header = headerIfSound(folder / name);
        const auto fieldClass = header ? FieldClass::of(header->className) : std::nullopt;
        (fieldClass && fieldClass->place == Place::points ? contents.others : contents.fields)
            .push_back(name);
    }
    std::ranges::move(listOtherFiles(folder), std::back_inserter(contents.others));
    for (const fs::directory_entry& entry : fs::directory_iterator(folder))
    {
        if (entry.is_directory() && entry.path().filename() != "uniform" &&
            entry.path().filename() != "include")
        {
            contents.others.push_back(entry.path().filename().string());
        }
    }
}

} // namespace

void copyFiles(const fs::path& from, const fs::path& to)
{
    fs::create_directories(to);
    for (const auto& entry : fs::directory_iterator(from))
    {
        const fs::path target = to / entry.path().filename();
        if (entry.is_directory())
        {
            copyFiles(entry.path(), target);
        }
        else if (const auto text = firstBlockIfCollated(entry.path()))
        {
            writeTextFile(target, *text);
        }
        else
        {
            fs::copy_file(entry.path(), target);
        }
    }
}

CaseSource::CaseSource(fs::path caseFolder, fs::path first, std::vector<fs::path> ownFolders,
                       std::string region)
    : caseFolder_(std::move(caseFolder)),
      first_(std::move(first)),
      ownFolders_(std::move(ownFolders)),
      region_(std::move(region)),
      times_(ownFolders_, region_,
             [](int count, const std::function<void(int)>& task) { runEach(count, task); })
{
}

Dictionary CaseSource::readControls() const
{
    const fs::path file = caseFolder_ / "system" / "controlDict";
    return fileExists(file) ? Dictionary::read(file) : Dictionary();
}

WriteOptions CaseSource::writeOptions() const
{
    const Dictionary controls = readControls();
    return controls.empty() ? WriteOptions() : WriteOptions::from(controls);
}

TimeContents CaseSource::contents(const std::string& time) const
{
    TimeContents found;
    for (const fs::path& folder : ownFolders_)
    {
        addContents(timeFolderIn(folder, time, region_), found);
    }
    return {namesOnAnyRank(std::move(found.fields)), namesOnAnyRank(std::move(found.others))};
}

Instant CaseSource::startTime() const
{
    return chooseStartTime(readControls(), times_.all(),
                           [&](const Instant& time) { return whyIncomplete(time.name); });
}

CellLoads CaseSource::readLoads(const Recipe& recipe, const WholeShape& shape) const
{
    if (recipe.weightField.empty())
    {
        return std::nullopt;
    }
    std::vector<Instant> times = times_.all();
    const double start =
        times.empty()
            ? 0
            : chooseStartTime(readControls(), times, [](const Instant&) { return std::string(); }).value;
    for (; !times.empty(); times.pop_back())
    {
        if (const Instant& time = times.back();
            time.value <= start && times_.whyLacking(time.name, {recipe.weightField}).empty())
        {
            return loadsOf(readField(time.name, recipe.weightField).cellValues(shape), shape.nCells,
                           recipe.weightField);
        }
    }
    throw Error("decomposeParDict: no time up to {} has the weightField {}", start, recipe.weightField);
}

void CaseSource::copyUniform(const std::string& time, const fs::path& target) const
{
    fs::create_directories(target);
    if (const fs::path uniform = timeFolderIn(first_, time, region_) / "uniform"; fs::is_directory(uniform))
    {
        copyFiles(uniform, target / "uniform");
    }
}

WholeSource::WholeSource(const fs::path& caseFolder, std::string region)
    : CaseSource(caseFolder, caseFolder, std::vector(UPstream::master() ? 1 : 0, caseFolder),
                 std::move(region))
{
}

MeshSlice WholeSource::readMesh()
{
    MeshSlice mesh = MeshSlice::read(meshFolderIn(caseFolder(), region()));
    shape_ = mesh.shape;
    return mesh;
}

std::string WholeSource::whyIncomplete(const std::string& time) const
{
    return UPstream::nProcs() == 1
               ? CaseSource::whyIncomplete(time)
               : OpenedTime::together(timeFolderIn(caseFolder(), time, region())).whyIncomplete;
}

FieldSlice WholeSource::readField(const std::string& time, const std::string& name) const
{
    return FieldSlice::read(timeFolderIn(caseFolder(), time, region()) / name, shape_);
}

} // namespace halocline::decomposition
