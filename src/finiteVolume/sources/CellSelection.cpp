#include <finiteVolume/CellSelection.hpp>

#include <Pstream/Pstream.hpp>
#include <finiteVolume/detail/shapes.hpp>
#include <mesh/CaseLayout.hpp>
#include <mesh/PointLocator.hpp>

namespace halocline
{
namespace
{

using CellMarks = std::vector<std::uint8_t>;
using CellMarker = std::function<CellMarks(double time)>;

/// `key` holds a name, a pattern or a list of them.
CellMarks markZones(const FvMesh& mesh, const Dictionary& settings, const std::string& key)
{
    const bool several = settings.stream(key).peek().is('(') || settings.stream(key).peek(1).is('(');
    CellMarks marks(mesh.nCells());
    for (const std::string& wanted :
         several ? settings.get<std::vector<std::string>>(key) : std::vector{settings.get<std::string>(key)})
    {
        std::vector<std::string> names;
        bool found = false;
        for (const Zone& zone : mesh.cellZones())
        {
            if (matchesPattern(wanted, names.emplace_back(zone.name)))
            {
                found = true;
                std::ranges::for_each(zone.members, [&](label cell) { marks[cell] = true; });
            }
        }
        if (!found && wanted == "all")
        {
            marks.assign(marks.size(), true);
        }
        else if (!found)
        {
            throw settings.error(key, names.empty()
                                          ? fmt::format("the mesh has no cell zone, so no '{}'", wanted)
                                          : unknownChoice("cell zone", wanted, names));
        }
    }
    return marks;
}

/// A part's own set comes first, since a mesh that was made in parallel has no other.
CellMarks markSet(const FvMesh& mesh, const Dictionary& settings, const std::string& key)
{
    const auto name = settings.get<std::string>(key);
    const auto fileIn = [&](const std::filesystem::path& folder)
    { return meshFolderIn(folder, mesh.region()) / "sets" / name; };
    const std::filesystem::path& whole = mesh.time().caseFolder();
    const auto own = fileIn(processorFolder(whole, UPstream::myProcNo(mesh.comm())));
    const auto onAllRanks = [&](bool holds)
    { return returnReduce(static_cast<int>(holds), minOp<int>(), UPstream::msgType(), mesh.comm()) != 0; };
    const bool inParts = onAllRanks(UPstream::nProcs(mesh.comm()) > 1 && fileExists(own));
    if (!inParts && !onAllRanks(fileExists(fileIn(whole))))
    {
        throw settings.error(key, fmt::format("there is no cell set {}", fileIn(whole).string()));
    }
    const auto file = inParts ? own : fileIn(whole);
    Array<label> members = readListFile(file, ItemType::labels).toArray<label>();
    std::ranges::sort(members);
    const globalLabel nCells = inParts ? mesh.nCells() : mesh.nGlobalCells();
    const auto header = readHeader(file);
    if (!onAllRanks((!header || header->className == "cellSet") &&
                    (members.empty() || (members.front() >= 0 && members.back() < nCells))))
    {
        throw settings.error(key, fmt::format("'{}' is no set of this mesh's cells", name));
    }
    CellMarks marks(mesh.nCells());
    for (localIndex cell = 0; cell < mesh.nCells(); ++cell)
    {
        marks[inParts ? mesh.files().cells[cell] : cell] =
            std::ranges::binary_search(members, inParts ? globalLabel{cell} : mesh.globalCells()[cell]);
    }
    return marks;
}

CellMarks markPoints(const FvMesh& mesh, const Dictionary& settings)
{
    const auto points = settings.get<std::vector<vector>>("points");
    const auto cells = PointLocator(mesh).findCells(points);
    CellMarks marks(mesh.nCells());
    for (std::size_t i = 0; i < points.size(); ++i)
    {
        if (!cells[i])
        {
            settings.warn("points", fmt::format("({:g} {:g} {:g}) is outside the mesh", points[i][0],
                                                points[i][1], points[i][2]));
        }
        else if (const localIndex cell = cells[i].value_or(-1); cell >= 0)
        {
            marks[cell] = true;
        }
    }
    return marks;
}

/// The cells of one source of topoSet's kind, whose type is under `key`.
CellMarker shapeMarker(const FvMesh& mesh, const Dictionary& entry, const std::string& key)
{
    std::vector<std::string> types{"cellToCell", "zone", "zoneToCell"};
    for (const std::string& name : detail::shapeNames())
    {
        types.insert(types.end(), {name, name + "ToCell"});
    }
    const std::string type = entry.choose(key, types);
    Dictionary settings = entry;
    settings.merge(entry.subDictOrEmpty("sourceInfo"));
    if (type == "cellToCell" || type.starts_with("zone"))
    {
        const char* zoneKey = settings.found("zones") ? "zones" : settings.found("name") ? "name" : "zone";
        return [marks = type == "cellToCell" ? markSet(mesh, settings, "set")
                                             : markZones(mesh, settings, zoneKey)](double /*time*/)
        { return marks; };
    }
    return [&mesh, shape = detail::readShape(type, settings),
            motion = settings.found("solidBodyMotionFunction") ? detail::readShapeMotion(settings)
                                                               : nullptr](double time)
    { return shape(std::span(mesh.C().data(), mesh.nCells()), motion ? motion(time) : detail::RigidMove()); };
}

/// Each entry of `selection` changes what those before it have left.
CellMarker actionsMarker(const FvMesh& mesh, const Dictionary& selection)
{
    std::vector<std::pair<std::string, CellMarker>> steps;
    for (const std::string& name : selection.keys())
    {
        const Dictionary& entry = selection.subDict(name);
        const std::string action =
            entry.choose("action", {"add", "invert", "new", "subset", "subtract", "use"});
        steps.emplace_back(action, action == "invert" ? nullptr : shapeMarker(mesh, entry, "source"));
    }
    return [steps, nCells = mesh.nCells()](double time)
    {
        CellMarks marks(nCells);
        for (const auto& [action, marker] : steps)
        {
            const CellMarks given = marker ? marker(time) : marks;
            const bool keepsOthers = action == "add" || action == "subtract";
            const bool takesGiven = action != "subtract" && action != "invert";
            const bool narrows = action == "subset";
            std::ranges::transform(given, marks, marks.begin(),
                                   [=, inverts = !marker](bool isGiven, bool marked)
                                   {
                                       return isGiven ? takesGiven && (!narrows || marked)
                                                      : inverts || (keepsOthers && marked);
                                   });
        }
        return marks;
    };
}

std::string selectionModeOf(const Dictionary& settings)
{
    const char* key = settings.found("select") ? "select" : "selectionMode";
    for (const char* implied : {"cellZone", "cellSet", "points"})
    {
        if (!settings.found(key) && settings.found(implied))
        {
            return implied;
        }
    }
    return settings.choose(key, {"all", "cellSet", "cellZone", "geometric", "points"});
}

} // namespace

CellSelection::CellSelection(const FvMesh& mesh, const Dictionary& settings) : mesh_(mesh)
{
    const std::string mode = selectionModeOf(settings);
    settings.ignore({"updateSelection"});
    if (mode == "geometric")
    {
        const Dictionary& selection = settings.subDict("selection");
        const CellMarker marker = actionsMarker(mesh, selection);
        // A source may keep its first volume, which a restart must then find again.
        take(marker(mesh.reproducible() ? 0 : mesh.time().value()));
        if (std::ranges::any_of(selection.entries(), [](const Entry& entry)
                                { return entry.dictionary.found("solidBodyMotionFunction"); }))
        {
            // A source acts several times in a step.
            moving_ = [marker, &mesh, markedAt = std::optional<double>()]() mutable
            {
                const double time = mesh.time().value();
                return std::exchange(markedAt, time) != time ? std::optional(marker(time)) : std::nullopt;
            };
        }
    }
    else if (const Dictionary* shape = mode == "cellZone" ? settings.findDict("cellZone") : nullptr)
    {
        take(shapeMarker(mesh, *shape, "type")(mesh.time().value()));
    }
    else if (mode == "cellZone")
    {
        take(markZones(mesh, settings, settings.found("cellZones") ? "cellZones" : "cellZone"));
    }
    else
    {
        take(mode == "cellSet"  ? markSet(mesh, settings, "cellSet")
             : mode == "points" ? markPoints(mesh, settings)
                                : CellMarks(mesh.nCells(), true));
    }
    all_ = mode == "all";
    if (volume_ == 0 && !moving_)
    {
        settings.warn("selectionMode", "no cell is selected");
    }
}

void CellSelection::update()
{
    if (const std::optional<CellMarks> marks = moving_ ? moving_() : std::nullopt)
    {
        take(*marks);
    }
}

void CellSelection::take(const CellMarks& selected)
{
    cells_.clear();
    Array<scalar> volumes;
    for (localIndex cell = 0; cell < mesh_.nCells(); ++cell)
    {
        if (selected[cell])
        {
            cells_.push_back(cell);
            volumes.push_back(mesh_.V()[cell]);
        }
    }
    volume_ = gSum(volumes, mesh_.comm());
}

} // namespace halocline
