#include <decomposition/detail/MeshSlice.hpp>

#include <Pstream/reduce.hpp>
#include <decomposition/detail/MasterWriter.hpp>
#include <mesh/MeshFiles.hpp>

#include <numeric>

namespace halocline::decomposition
{
namespace
{

namespace fs = std::filesystem;

void requirePatchesCover(const WholeShape& shape, const fs::path& file)
{
    globalLabel next = shape.nInternalFaces;
    for (const PolyPatch& patch : shape.patches)
    {
        if (patch.start != next || patch.size < 0)
        {
            throw Error("{}: patch '{}' has {} faces from face {}, but should start at face {}",
                        file.string(), patch.name, patch.size, patch.start, next);
        }
        next += patch.size;
    }
    if (next != shape.nFaces)
    {
        throw Error("{}: the patches end at face {}, but the mesh has {} faces", file.string(), next,
                    shape.nFaces);
    }
}

ZoneTable readZoneSlices(const fs::path& file, const std::string& kind, label nItems)
{
    std::vector<Zone> zones;
    const Dictionary entries = fileExists(file) ? readEntriesFile(file, Lists::deferred) : Dictionary();
    for (const Entry& entry : entries.entries())
    {
        const Dictionary& content = entries.subDict(entry.key, Match::exact);
        const auto sliceUnder = [&]<class T>(const std::string& key, std::vector<T>& items)
        {
            if (const NumberList* list = content.findList(key))
            {
                const NumberList slice = takeSlice(*list);
                items.assign(slice.labels().begin(), slice.labels().end());
                return;
            }
            const auto all = content.get<std::vector<T>>(key);
            const Slice slice = sliceOf(static_cast<label>(all.size()));
            items.assign(all.begin() + slice.begin, all.begin() + slice.end);
        };
        Zone& zone = zones.emplace_back(Zone{entry.key, {}, {}});
        sliceUnder(kind + "Labels", zone.members);
        if (kind == "face")
        {
            sliceUnder("flipMap", zone.flipped);
            if (zone.flipped.size() != zone.members.size())
            {
                throw content.error("flipMap", "flipMap and faceLabels differ in length");
            }
        }
        requireBelow(zone.members, nItems, kind, file);
    }
    return ZoneTable::collect(zones, nItems);
}

/// Every cell has four faces or more, which bounds the cell labels before any array is sized by them.
label countCells(const MeshSlice& mesh, const fs::path& folder)
{
    const auto most = static_cast<label>((globalLabel{mesh.shape.nFaces} + mesh.shape.nInternalFaces) / 4);
    const label first = sliceOf(mesh.shape.nFaces).begin;
    requireBelow(mesh.owner, most, "cell", folder / "owner", first);
    requireBelow(mesh.across, most, "cell", folder / "neighbour", first);
    label last = -1;
    for (const Array<label>* cells : {&mesh.owner, &mesh.across})
    {
        last = std::accumulate(cells->begin(), cells->end(), last,
                               [](label a, label b) { return std::max(a, b); });
    }
    return returnReduce(last, maxOp<label>()) + 1;
}

void readFaceSlice(MeshSlice& mesh, const fs::path& folder)
{
    const NumberList owner = readListFile(folder / "owner", ItemType::labels, Lists::deferred);
    const NumberList neighbour = readListFile(folder / "neighbour", ItemType::labels, Lists::deferred);
    mesh.shape.nFaces = static_cast<label>(owner.size());
    mesh.shape.nInternalFaces = static_cast<label>(neighbour.size());
    requirePatchesCover(mesh.shape, folder / "boundary");

    const Slice faces = sliceOf(mesh.shape.nFaces);
    mesh.owner = owner.slice(faces.begin, faces.end).toArray<label>();
    mesh.across = neighbour
                      .slice(std::min(faces.begin, mesh.shape.nInternalFaces),
                             std::min(faces.end, mesh.shape.nInternalFaces))
                      .toArray<label>();
    mesh.faces = readRowsFile(folder / "faces", faces.begin, faces.end == mesh.shape.nFaces ? -1 : faces.end);
    if (std::ssize(mesh.faces.offsets) != faces.size() + 1)
    {
        throw Error("{}: the number of faces is not the {} that owner has", (folder / "faces").string(),
                    mesh.shape.nFaces);
    }
    for (label face = 0; face < faces.size(); ++face)
    {
        const auto points =
            std::span(mesh.faces.values)
                .subspan(mesh.faces.offsets[face], mesh.faces.offsets[face + 1] - mesh.faces.offsets[face]);
        if (points.size() < 3 || std::ranges::any_of(points, [&](label point)
                                                     { return point < 0 || point >= mesh.shape.nPoints; }))
        {
            throw Error("{}: face {} needs three or more points from 0 to {}", (folder / "faces").string(),
                        faces.begin + face, mesh.shape.nPoints - 1);
        }
    }
}

MeshSlice readSlices(const fs::path& folder)
{
    MeshSlice mesh;
    mesh.shape.patches = readPatches(folder);
    const NumberList points = readListFile(folder / "points", ItemType::vectors, Lists::deferred);
    mesh.shape.nPoints = static_cast<label>(points.size());
    mesh.points = takeSlice(points).toArray<vector>();
    readFaceSlice(mesh, folder);
    mesh.shape.nCells = countCells(mesh, folder);
    mesh.cellZones = readZoneSlices(folder / "cellZones", "cell", mesh.shape.nCells);
    mesh.faceZones = readZoneSlices(folder / "faceZones", "face", mesh.shape.nFaces);
    mesh.pointZones = readZoneSlices(folder / "pointZones", "point", mesh.shape.nPoints);
    return mesh;
}

/// One rank needs no deferred lists, which cost a second pass over a text file.
MeshSlice readAsOneSlice(const fs::path& folder)
{
    PolyMesh whole = readPolyMesh(folder);
    const WholeShape shape{whole.nCells, static_cast<label>(whole.points.size()), whole.nFaces(),
                           whole.nInternalFaces(), whole.patches};
    return {shape,
            std::move(whole.points),
            {std::move(whole.faces.offsets), std::move(whole.faces.points)},
            std::move(whole.owner),
            std::move(whole.neighbour),
            ZoneTable::collect(whole.cellZones, shape.nCells),
            ZoneTable::collect(whole.faceZones, shape.nFaces),
            ZoneTable::collect(whole.pointZones, shape.nPoints)};
}

Dictionary shareZones(const ZoneTable& table, const std::string& kind, label nItems, MasterWriter& writer)
{
    const Slice slice = sliceOf(nItems);
    Array<label> items(table.names.empty() ? 0 : slice.size());
    std::iota(items.begin(), items.end(), slice.begin);
    Dictionary entries;
    for (const Zone& zone : table.fetch(Route(nItems, std::move(items)), kind == "face", slice.begin))
    {
        Dictionary& entry = entries.editDict(zone.name);
        entry.set("type", kind + "Zone");
        entry.set(kind + "Labels", writer.share(NumberList::copyOf<label>(zone.members)));
        if (kind == "face")
        {
            entry.set("flipMap",
                      writer.share(NumberList(Array<label>(zone.flipped.begin(), zone.flipped.end()),
                                              ItemType::bools)));
        }
    }
    return entries;
}

} // namespace

int WholeShape::patchOf(label face) const
{
    return static_cast<int>(std::ranges::upper_bound(patches, face, {}, &PolyPatch::start) -
                            patches.begin()) -
           1;
}

int WholeShape::patchNamed(const std::string& name) const
{
    const auto found = std::ranges::find(patches, name, &PolyPatch::name);
    return found == patches.end() ? -1 : static_cast<int>(found - patches.begin());
}

int WholeShape::partnerOf(int patch) const
{
    const PolyPatch& half = patches[patch];
    if (half.type != "cyclic" && half.type != "cyclicSlip")
    {
        return -1;
    }
    const auto name = half.settings.get<std::string>("neighbourPatch");
    const int partner = patchNamed(name);
    if (partner < 0 || partner == patch || patches[partner].size != half.size ||
        patches[partner].settings.getOr<std::string>("neighbourPatch", "") != half.name)
    {
        throw half.settings.error(
            "neighbourPatch",
            fmt::format("'{}' must be another cyclic patch of {} faces that names '{}' in turn", name,
                        half.size, half.name));
    }
    return partner;
}

ZoneTable ZoneTable::collect(const std::vector<Zone>& zones, label nItems)
{
    ZoneTable table;
    Array<label> members;
    Array<label> codes;
    for (const Zone& zone : zones)
    {
        members.insert(members.end(), zone.members.begin(), zone.members.end());
        for (std::size_t i = 0; i < zone.members.size(); ++i)
        {
            codes.push_back(static_cast<label>(2 * table.names.size()) +
                            (!zone.flipped.empty() && zone.flipped[i]));
        }
        table.names.push_back(zone.name);
    }
    if (!zones.empty())
    {
        const Route route(nItems, std::move(members));
        table.memberships = groupByKey(route.places(), sliceOf(nItems).size());
        table.memberships.values = selectItems<label>(route.send(std::move(codes)), table.memberships.values);
    }
    return table;
}

std::vector<Zone> ZoneTable::fetch(const Route& route, bool withFlips, label first) const
{
    std::vector<Zone> zones;
    zones.reserve(names.size());
    for (const std::string& name : names)
    {
        zones.push_back({name, {}, {}});
    }
    const LabelRows rows = names.empty() ? LabelRows() : route.fetchRows(memberships);
    for (label item = 0; item + 1 < std::ssize(rows.offsets); ++item)
    {
        for (label i = rows.offsets[item]; i < rows.offsets[item + 1]; ++i)
        {
            // Several parts bring a point or face that they share.
            Zone& zone = zones[rows.values[i] / 2];
            if (zone.members.empty() || zone.members.back() != first + item)
            {
                zone.members.push_back(first + item);
                zone.flipped.insert(zone.flipped.end(), withFlips ? 1 : 0, rows.values[i] % 2 == 1);
            }
        }
    }
    return zones;
}

MeshSlice MeshSlice::read(const fs::path& folder)
{
    MeshSlice mesh = UPstream::nProcs() == 1 ? readAsOneSlice(folder) : readSlices(folder);
    if (const auto found = std::ranges::find_if(mesh.shape.patches, &PolyPatch::isProcessor);
        found != mesh.shape.patches.end())
    {
        throw Error("{}: this is one part of a mesh, with the processor patch '{}'; a whole mesh is needed",
                    (folder / "boundary").string(), found->name);
    }
    mesh.linkCyclics();
    return mesh;
}

void MeshSlice::linkCyclics()
{
    const Slice slice = sliceOf(shape.nFaces);
    Array<label> places;
    Array<label> partners;
    for (int number = 0; number < std::ssize(shape.patches); ++number)
    {
        const PolyPatch& patch = shape.patches[number];
        const int partner = shape.partnerOf(number);
        const label end = partner < 0 ? 0 : std::min(slice.end, patch.start + patch.size);
        for (label face = std::max(slice.begin, patch.start); face < end; ++face)
        {
            places.push_back(face - slice.begin);
            partners.push_back(shape.patches[partner].start + (face - patch.start));
        }
    }
    across.reserve(slice.size());
    across.resize(slice.size(), -1);
    placeItems<label>(Route(shape.nFaces, std::move(partners)).fetch<label>(owner), places, across);
}

std::span<const label> MeshSlice::neighbour() const
{
    const Slice slice = sliceOf(shape.nFaces);
    return std::span(across).first(std::clamp<label>(shape.nInternalFaces - slice.begin, 0, slice.size()));
}

void MeshSlice::write(const fs::path& folder, const WriteOptions& options) const
{
    const label before = exscan(faces.offsets.back(), sumOp<label>());
    Array<label> offsets(faces.offsets.begin() + (UPstream::master() ? 0 : 1), faces.offsets.end());
    std::ranges::for_each(offsets, [&](label& offset) { offset += before; });

    MasterWriter writer;
    const NumberList allPoints = writer.share(NumberList::viewOf<vector>(points));
    const NumberList allOffsets = writer.share(NumberList::viewOf<label>(offsets));
    const NumberList facePoints = writer.share(NumberList::viewOf<label>(faces.values));
    const NumberList owners = writer.share(NumberList::viewOf<label>(owner));
    const NumberList neighbours = writer.share(NumberList::viewOf(neighbour()));
    const std::array zones{std::pair("cellZones", shareZones(cellZones, "cell", shape.nCells, writer)),
                           std::pair("faceZones", shareZones(faceZones, "face", shape.nFaces, writer)),
                           std::pair("pointZones", shareZones(pointZones, "point", shape.nPoints, writer))};
    writer.run(
        [&]
        {
            const WriteOptions exact{options.binary, options.compressed, 0};
            const FileHeader header{
                "labelList", fmt::format("nPoints:{}  nCells:{}  nFaces:{}  nInternalFaces:{}", shape.nPoints,
                                         shape.nCells, shape.nFaces, shape.nInternalFaces)};
            writeListFile(folder / "points", allPoints, exact, {"vectorField"});
            writeCompactRowsFile(folder / "faces", allOffsets, facePoints, exact);
            writeListFile(folder / "owner", owners, exact, header);
            writeListFile(folder / "neighbour", neighbours, exact, header);
            writePatches(folder, shape.patches);
            for (const auto& [name, entries] : zones)
            {
                if (!entries.empty())
                {
                    writeEntriesFile(folder / name, entries, exact, {"regIOobject"});
                }
            }
        });
}

NumberList takeSlice(const NumberList& list)
{
    const Slice slice = sliceOf(static_cast<label>(list.size()));
    return slice.size() == list.size() && !list.isDeferred() ? list : list.slice(slice.begin, slice.end);
}

void requireBelow(std::span<const label> labels, label limit, std::string_view kind, const fs::path& file,
                  label first)
{
    const auto bad = std::ranges::find_if(labels, [&](label item) { return item < 0 || item >= limit; });
    if (bad != labels.end())
    {
        throw Error("{}: item {} names {} {}, which is out of range", file.string(),
                    first + (bad - labels.begin()), kind, *bad);
    }
}

} // namespace halocline::decomposition
