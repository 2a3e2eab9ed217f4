#include <mesh/MeshFiles.hpp>

#include <algorithm>

namespace halocline
{
namespace
{

namespace fs = std::filesystem;

void writeLabels(const fs::path& file, std::span<const label> labels, const WriteOptions& options,
                 std::string note = {})
{
    writeListFile(file, NumberList::viewOf(labels), options, {"labelList", std::move(note)});
}

/// The position of the first label outside [lowest, end), or the size.
std::size_t firstOutside(std::span<const label> labels, globalLabel lowest, globalLabel end)
{
    return std::ranges::find_if(labels, [&](label item) { return item < lowest || item >= end; }) -
           labels.begin();
}

void checkPointsAndFaces(const fs::path& folder, const PolyMesh& mesh)
{
    const auto point = std::ranges::find_if(mesh.points, [](const vector& p) { return !p.allFinite(); });
    if (point != mesh.points.end())
    {
        throw Error("{}: point {} is not finite", (folder / "points").string(), point - mesh.points.begin());
    }
    const std::string file = (folder / "faces").string();
    for (label face = 0; face < mesh.faces.size(); ++face)
    {
        const auto points = mesh.faces[face];
        if (points.size() < 3)
        {
            throw Error("{}: face {} has {} points but needs at least 3", file, face, points.size());
        }
        if (const std::size_t i = firstOutside(points, 0, std::ssize(mesh.points)); i < points.size())
        {
            throw Error("{}: face {} has point {}, which is out of range: there are {} points", file, face,
                        points[i], mesh.points.size());
        }
    }
}

/// No file must say how many cells there are, so it is the highest label that has a cell's worth of faces.
label countCells(const fs::path& folder, const PolyMesh& mesh)
{
    constexpr int fewestFaces = 4;
    std::vector<std::uint8_t> faces(mesh.owner.size(), 0);
    for (const Array<label>* side : {&mesh.owner, &mesh.neighbour})
    {
        for (const label cell : *side)
        {
            if (cell >= 0 && cell < std::ssize(faces) && faces[cell] < fewestFaces)
            {
                ++faces[cell];
            }
        }
    }
    // The last cell may have lost a face to the bad label.
    while (!faces.empty() && faces.back() < fewestFaces - 1)
    {
        faces.pop_back();
    }
    for (const auto& [name, side] :
         {std::pair("owner", &mesh.owner), std::pair("neighbour", &mesh.neighbour)})
    {
        if (const std::size_t face = firstOutside(*side, 0, std::ssize(faces)); face < side->size())
        {
            throw Error("{}: face {} has {} {}, which is out of range: there are {} cells",
                        (folder / name).string(), face, name, (*side)[face], faces.size());
        }
    }
    if (const auto cell = std::ranges::min_element(faces); cell != faces.end() && *cell < fewestFaces)
    {
        throw Error("{}: cell {} has {} faces but needs at least {}", (folder / "owner").string(),
                    cell - faces.begin(), *cell, fewestFaces);
    }
    for (label face = 0; face < mesh.nInternalFaces(); ++face)
    {
        if (mesh.owner[face] == mesh.neighbour[face])
        {
            throw Error("{}: face {} has cell {} on both sides", (folder / "neighbour").string(), face,
                        mesh.owner[face]);
        }
    }
    return static_cast<label>(faces.size());
}

void checkPatches(const fs::path& folder, const PolyMesh& mesh)
{
    globalLabel next = mesh.nInternalFaces();
    for (const PolyPatch& patch : mesh.patches)
    {
        if (patch.start != next)
        {
            throw patch.settings.error(
                fmt::format("startFace is {} but the faces before it end at {}", patch.start, next));
        }
        next += patch.size;
    }
    if (next != mesh.nFaces())
    {
        throw Error("{}: the patches end at face {} but the mesh has {}", (folder / "boundary").string(),
                    next, mesh.nFaces());
    }
}

std::vector<Zone> readZonesOf(const fs::path& file, globalLabel count)
{
    std::vector<Zone> zones = readZones(file);
    for (const Zone& zone : zones)
    {
        if (const std::size_t i = firstOutside(zone.members, 0, count); i < zone.members.size())
        {
            throw Error("{}: zone '{}' has the label {}, which is out of range: there are {}", file.string(),
                        zone.name, zone.members[i], count);
        }
    }
    return zones;
}

template<class T>
std::vector<T> zoneList(const Dictionary& zone, const std::string& key)
{
    const NumberList* list = zone.findList(key);
    if (list == nullptr || !list->holdsLabels())
    {
        return zone.get<std::vector<T>>(key);
    }
    const Array<label> items = list->toArray<label>();
    return {items.begin(), items.end()};
}

void writeZones(const fs::path& folder, const std::string& kind, const std::vector<Zone>& zones,
                const WriteOptions& options)
{
    const fs::path file = folder / (kind + "Zones");
    if (zones.empty())
    {
        fs::remove(file);
        fs::remove(file.string() + ".gz");
        return;
    }
    Dictionary entries;
    for (const Zone& zone : zones)
    {
        Dictionary& entry = entries.editDict(zone.name);
        entry.set("type", kind + "Zone");
        entry.set(kind + "Labels", NumberList::viewOf<label>(zone.members));
        if (kind == "face")
        {
            entry.set("flipMap",
                      NumberList(Array<label>(zone.flipped.begin(), zone.flipped.end()), ItemType::bools));
        }
    }
    writeEntriesFile(file, entries, options, {"regIOobject"});
}

Array<label> readAddresses(const fs::path& file, std::size_t count, globalLabel lowest)
{
    const NumberList list = readListFile(file, ItemType::labels);
    if (std::cmp_not_equal(list.size(), count))
    {
        throw Error("{}: it has {} entries but the mesh needs {}; run decomposePar -force", file.string(),
                    list.size(), count);
    }
    Array<label> labels = list.toArray<label>();
    if (const std::size_t i = firstOutside(labels, lowest, std::numeric_limits<label>::max()); i < count)
    {
        throw Error("{}: entry {} is {}, which is out of range", file.string(), i, labels[i]);
    }
    return labels;
}

} // namespace

std::vector<PolyPatch> readPatches(const fs::path& folder)
{
    if (!fs::is_directory(folder))
    {
        throw Error("{}: there is no mesh; make one first, for instance with blockMesh", folder.string());
    }
    const Dictionary entries = readEntriesFile(folder / "boundary");
    std::vector<PolyPatch> patches;
    for (const std::string& name : entries.keys())
    {
        const Dictionary& entry = entries.subDict(name, Match::exact);
        PolyPatch patch{name,
                        entry.get<std::string>("type"),
                        entry.get<label>("startFace"),
                        entry.get<label>("nFaces"),
                        entry.getOr<std::vector<std::string>>("inGroups", {}),
                        entry};
        if (patch.size < 0)
        {
            throw entry.error("nFaces", "must not be negative");
        }
        for (const char* key : {"type", "startFace", "nFaces", "inGroups"})
        {
            patch.settings.remove(key);
        }
        patches.push_back(std::move(patch));
    }
    return patches;
}

std::vector<Zone> readZones(const fs::path& file)
{
    std::vector<Zone> zones;
    const Dictionary entries = fileExists(file) ? readEntriesFile(file) : Dictionary();
    const std::string fileName = file.filename().string();
    const std::string kind = fileName.substr(0, fileName.find("Zones"));
    for (const std::string& name : entries.keys())
    {
        const Dictionary& entry = entries.subDict(name, Match::exact);
        Zone zone{name, zoneList<label>(entry, kind + "Labels"), {}};
        if (kind == "face")
        {
            zone.flipped = zoneList<bool>(entry, "flipMap");
            if (zone.flipped.size() != zone.members.size())
            {
                throw entry.error("flipMap", fmt::format("it has {} entries for {} faces",
                                                         zone.flipped.size(), zone.members.size()));
            }
        }
        zones.push_back(std::move(zone));
    }
    return zones;
}

PolyMesh readPolyMesh(const fs::path& folder)
{
    PolyMesh mesh;
    mesh.patches = readPatches(folder);
    LabelRows faces = readRowsFile(folder / "faces");
    mesh.faces = {std::move(faces.offsets), std::move(faces.values)};
    const auto owner = readListFile(folder / "owner", ItemType::labels);
    const auto neighbour = readListFile(folder / "neighbour", ItemType::labels);
    if (owner.size() != mesh.faces.size() || neighbour.size() > owner.size())
    {
        throw Error("{}: there are {} faces, but {} owners and {} neighbours", folder.string(),
                    mesh.faces.size(), owner.size(), neighbour.size());
    }
    mesh.owner = owner.toArray<label>();
    mesh.neighbour = neighbour.toArray<label>();
    const auto points = readListFile(folder / "points", ItemType::vectors);
    if (points.isDeferred())
    {
        throw Error("{}: all {} points are the same", (folder / "points").string(), points.size());
    }
    mesh.points = points.toArray<vector>();
    // Old files list the boundary faces too, with -1.
    while (!mesh.neighbour.empty() && mesh.neighbour.back() == -1)
    {
        mesh.neighbour.pop_back();
    }
    checkPointsAndFaces(folder, mesh);
    mesh.nCells = countCells(folder, mesh);
    checkPatches(folder, mesh);
    mesh.cellZones = readZonesOf(folder / "cellZones", mesh.nCells);
    mesh.faceZones = readZonesOf(folder / "faceZones", mesh.nFaces());
    mesh.pointZones = readZonesOf(folder / "pointZones", std::ssize(mesh.points));
    return mesh;
}

ProcAddressing readProcAddressing(const fs::path& folder, const PolyMesh& mesh)
{
    if (!fileExists(folder / "cellProcAddressing"))
    {
        return {};
    }
    ProcAddressing addressing;
    addressing.cells = readAddresses(folder / "cellProcAddressing", mesh.nCells, 0);
    addressing.faces =
        readAddresses(folder / "faceProcAddressing", mesh.nFaces(), -std::numeric_limits<label>::max());
    addressing.points = readAddresses(folder / "pointProcAddressing", mesh.points.size(), 0);
    if (const auto zero = std::ranges::find(addressing.faces, 0); zero != addressing.faces.end())
    {
        throw Error("{}: entry {} is 0, but faces are counted from 1",
                    (folder / "faceProcAddressing").string(), zero - addressing.faces.begin());
    }
    if (fileExists(folder / "boundaryProcAddressing"))
    {
        addressing.patches = readAddresses(folder / "boundaryProcAddressing", mesh.patches.size(), -1);
    }
    // openfoam.org writes no such file, since every part lists the physical patches first and in order.
    for (std::size_t i = addressing.patches.size(); i < mesh.patches.size(); ++i)
    {
        addressing.patches.push_back(mesh.patches[i].isProcessor() ? -1 : static_cast<label>(i));
    }
    return addressing;
}

void writePatches(const fs::path& folder, const std::vector<PolyPatch>& patches)
{
    Dictionary entries;
    for (const PolyPatch& patch : patches)
    {
        Dictionary& entry = entries.editDict(patch.name);
        entry.set("type", patch.type);
        if (!patch.groups.empty())
        {
            entry.set("inGroups", patch.groups.size(), patch.groups);
        }
        entry.set("nFaces", patch.size);
        entry.set("startFace", patch.start);
        entry.merge(patch.settings);
    }
    writeEntriesFile(folder / "boundary", entries, {}, {"polyBoundaryMesh"});
}

void writePolyMesh(const fs::path& folder, const PolyMesh& mesh, const WriteOptions& options)
{
    const std::string note =
        fmt::format("nPoints:{}  nCells:{}  nFaces:{}  nInternalFaces:{}", mesh.points.size(), mesh.nCells,
                    mesh.nFaces(), mesh.nInternalFaces());
    writeListFile(folder / "points", NumberList::viewOf<vector>(mesh.points),
                  {options.binary, options.compressed, 0}, {"vectorField"});
    writeRowsFile(folder / "faces", mesh.faces.offsets, mesh.faces.points, options);
    writeLabels(folder / "owner", mesh.owner, options, note);
    writeLabels(folder / "neighbour", mesh.neighbour, options, note);
    writePatches(folder, mesh.patches);
    writeZones(folder, "cell", mesh.cellZones, options);
    writeZones(folder, "face", mesh.faceZones, options);
    writeZones(folder, "point", mesh.pointZones, options);
}

void writeProcAddressing(const fs::path& folder, const ProcAddressing& addressing,
                         const WriteOptions& options)
{
    writeLabels(folder / "cellProcAddressing", addressing.cells, options);
    writeLabels(folder / "faceProcAddressing", addressing.faces, options);
    writeLabels(folder / "pointProcAddressing", addressing.points, options);
    writeLabels(folder / "boundaryProcAddressing", addressing.patches, options);
}

} // namespace halocline
