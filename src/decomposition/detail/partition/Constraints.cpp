#include <decomposition/detail/partition/Constraints.hpp>

#include <Pstream/reduce.hpp>
#include <core/fingerprint.hpp>
#include <mesh/MeshSets.hpp>

#include <numeric>
#include <set>

namespace halocline::decomposition
{
namespace
{

constexpr label noCell = std::numeric_limits<label>::max();

std::span<const label> pointsOfFace(const MeshSlice& mesh, label placeInSlice)
{
    return {mesh.faces.values.begin() + mesh.faces.offsets[placeInSlice],
            mesh.faces.values.begin() + mesh.faces.offsets[placeInSlice + 1]};
}

/// Collective.
label leastOnAnyRank(const Array<label>& cells)
{
    return returnReduce(cells.empty() ? noCell : std::ranges::min(cells), minOp<label>());
}

/// A baffle is two boundary faces with the same points. They meet on the rank of the least point. Collective.
Array<label> pairsAcrossBaffles(const MeshSlice& mesh)
{
    struct Side
    {
        /// A fingerprint of them in rising order.
        std::uint64_t points;
        label cell;
    };
    const ListSlice faces = sliceOf(mesh.shape.nFaces);
    Array<label> meetingPoints;
    Array<Side> sides;
    std::vector<label> sorted;
    for (label face = std::max<label>(faces.begin, mesh.shape.nInternalFaces); face < faces.end; ++face)
    {
        const std::span<const label> around = pointsOfFace(mesh, face - faces.begin);
        sorted.assign(around.begin(), around.end());
        std::ranges::sort(sorted);
        meetingPoints.push_back(sorted.front());
        sides.push_back({fingerprint(std::as_bytes(std::span(sorted))), mesh.owner[face - faces.begin]});
    }
    sides = Route(mesh.shape.nPoints, std::move(meetingPoints)).send(std::move(sides));
    std::ranges::sort(sides, {}, &Side::points);
    Array<label> pairs;
    for (std::size_t i = 1; i < sides.size(); ++i)
    {
        if (sides[i - 1].points == sides[i].points)
        {
            pairs.insert(pairs.end(), {sides[i - 1].cell, sides[i].cell});
        }
    }
    return pairs;
}

} // namespace

Constraints::Constraints(const Dictionary& settings, std::filesystem::path meshFolder)
    : baffles_(settings.getOr("preserveBaffles", false)), meshFolder_(std::move(meshFolder))
{
    for (const char* type : {"preserveFaceZones", "preservePatches", "singleProcessorFaceSets"})
    {
        if (settings.found(type))
        {
            read(type, settings, type);
        }
    }
    const Dictionary constraints = settings.subDictOrEmpty("constraints");
    for (const std::string& name : constraints.keys())
    {
        const Dictionary& constraint = constraints.subDict(name);
        if (!constraint.getOr("enabled", true))
        {
            constraint.ignoreAll();
            continue;
        }
        const std::string type = constraint.choose(
            "type", {"preserveBaffles", "preserveFaceZones", "preservePatches", "singleProcessorFaceSets"});
        read(type, constraint,
             type == "preservePatches"     ? "patches"
             : type == "preserveFaceZones" ? "zones"
             : constraint.found(type)      ? type
                                           : "sets");
    }
}

void Constraints::read(const std::string& type, const Dictionary& holder, const std::string& key)
{
    if (type == "preserveBaffles")
    {
        baffles_ = true;
    }
    else if (type == "singleProcessorFaceSets")
    {
        holder.stream(key).readList(
            [&](TokenStream& tokens)
            {
                tokens.expect('(');
                Named& set = faceSets_.emplace_back(Named{tokens.read<std::string>(), holder, key});
                set.part = tokens.read<int>();
                tokens.expect(')');
            });
    }
    else
    {
        for (const std::string& name : holder.get<std::vector<std::string>>(key))
        {
            (type == "preservePatches" ? patches_ : faceZones_).push_back({name, holder, key});
        }
    }
}

/// Each pattern must fit some name.
std::vector<bool> Constraints::markNamed(const std::vector<std::string>& names,
                                         const std::vector<Named>& patterns, std::string_view kind)
{
    std::vector<bool> marked(names.size());
    for (const Named& pattern : patterns)
    {
        bool fits = false;
        for (std::size_t i = 0; i < names.size(); ++i)
        {
            if (matchesPattern(pattern.name, names[i]))
            {
                marked[i] = fits = true;
            }
        }
        if (!fits)
        {
            const std::set choices(names.begin(), names.end());
            throw pattern.error(
                names.empty()
                    ? fmt::format("the mesh has no {}, so no '{}'", kind, pattern.name)
                    : unknownChoice(kind, pattern.name, std::vector(choices.begin(), choices.end())));
        }
    }
    return marked;
}

Array<label> Constraints::pairsAcrossFaces(const MeshSlice& mesh) const
{
    std::vector<std::string> names;
    std::vector<int> patches;
    for (int patch = 0; patch < std::ssize(mesh.shape.patches); ++patch)
    {
        names.push_back(mesh.shape.patches[patch].name);
        std::ranges::copy(mesh.shape.patches[patch].groups, std::back_inserter(names));
        patches.resize(names.size(), patch);
    }
    const std::vector<bool> keptNames = markNamed(names, patches_, "patch");
    std::vector<bool> keptPatches(mesh.shape.patches.size() + 1);
    for (std::size_t i = 0; i < names.size(); ++i)
    {
        keptPatches[patches[i] + 1] = keptPatches[patches[i] + 1] || keptNames[i];
    }
    const std::vector<bool> keptZones = markNamed(mesh.faceZones.names, faceZones_, "face zone");
    const LabelRows& zones = mesh.faceZones.memberships;

    Array<label> pairs;
    const ListSlice faces = sliceOf(mesh.shape.nFaces);
    for (label i = 0; i < faces.size(); ++i)
    {
        const auto inKeptZone = [&]
        {
            return !keptZones.empty() && std::any_of(zones.values.begin() + zones.offsets[i],
                                                     zones.values.begin() + zones.offsets[i + 1],
                                                     [&](label code) { return keptZones[code / 2]; });
        };
        if (mesh.across[i] >= 0 && (keptPatches[mesh.shape.patchOf(faces.begin + i) + 1] || inKeptZone()))
        {
            pairs.insert(pairs.end(), {mesh.owner[i], mesh.across[i]});
        }
    }
    return pairs;
}

/// The cells that share a point with a face of the set, as this rank's faces show them. Collective.
Array<label> Constraints::cellsAround(const MeshSlice& mesh, const Named& set) const
{
    const MeshSet members =
        fileExists(meshFolder_ / "sets" / set.name) ? readSet(meshFolder_, set.name) : MeshSet();
    const auto inMesh = [&](label face) { return face >= 0 && face < mesh.shape.nFaces; };
    if (members.kind != "face" || !std::ranges::all_of(members.members, inMesh))
    {
        throw set.error(
            fmt::format("{} is no set of this mesh's faces", (meshFolder_ / "sets" / set.name).string()));
    }
    const ListSlice faces = sliceOf(mesh.shape.nFaces);
    Array<label> points;
    for (const label face : members.members)
    {
        if (face >= faces.begin && face < faces.end)
        {
            std::ranges::copy(pointsOfFace(mesh, face - faces.begin), std::back_inserter(points));
        }
    }
    const Route toPoints(mesh.shape.nPoints, std::move(points));
    Array<std::uint8_t> inSet(sliceOf(mesh.shape.nPoints).size(), 0);
    std::ranges::for_each(toPoints.places(), [&](label place) { inSet[place] = 1; });
    const auto touches = Route(mesh.shape.nPoints, mesh.faces.values).fetch<std::uint8_t>(inSet);

    Array<label> cells;
    for (label i = 0; i < faces.size(); ++i)
    {
        if (std::count(touches.begin() + mesh.faces.offsets[i], touches.begin() + mesh.faces.offsets[i + 1],
                       1) > 0)
        {
            cells.insert(cells.end(),
                         {mesh.owner[i],
                          faces.begin + i < mesh.shape.nInternalFaces ? mesh.across[i] : mesh.owner[i]});
        }
    }
    std::ranges::sort(cells);
    cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
    return cells;
}

Array<label> Constraints::keptPairs(const MeshSlice& mesh) const
{
    Array<label> pairs = pairsAcrossFaces(mesh);
    if (baffles_)
    {
        std::ranges::copy(pairsAcrossBaffles(mesh), std::back_inserter(pairs));
    }
    for (const Named& set : faceSets_)
    {
        const Array<label> cells = cellsAround(mesh, set);
        const label least = leastOnAnyRank(cells);
        std::ranges::for_each(cells, [&](label cell) { pairs.insert(pairs.end(), {least, cell}); });
    }
    return pairs;
}

void Constraints::pin(const MeshSlice& mesh, int nParts, bool alike, Array<label>& parts) const
{
    const ListSlice cells = sliceOf(mesh.shape.nCells);
    const auto isMine = [&](label cell) { return cell >= cells.begin && cell < cells.end; };
    const auto partOf = [&](label cell)
    { return returnReduce(isMine(cell) ? parts[cell - cells.begin] : label{0}, maxOp<label>()); };
    std::vector<std::pair<const Named*, label>> pinned;
    const auto claimed = [&](label part)
    { return std::ranges::any_of(pinned, [=](const auto& earlier) { return earlier.first->part == part; }); };
    for (const Named& set : faceSets_)
    {
        if (set.part < -1 || set.part >= nParts)
        {
            throw set.error(fmt::format("there is no part {} among {} for '{}'; -1 means any", set.part,
                                        nParts, set.name));
        }
        const label cell = set.part < 0 ? noCell : leastOnAnyRank(cellsAround(mesh, set));
        if (cell == noCell)
        {
            continue;
        }
        const label present = partOf(cell);
        if (alike && !claimed(present) && !claimed(set.part))
        {
            std::ranges::for_each(parts, [&](label& part)
                                  { part = part == present    ? set.part
                                           : part == set.part ? present
                                                              : part; });
        }
        else
        {
            // Below every part's number, this mark spreads to all that is tied to the cell.
            if (isMine(cell))
            {
                parts[cell - cells.begin] = -1;
            }
            lowerPairsToLeast(Route(mesh.shape.nCells, keptPairs(mesh)), parts);
            std::ranges::replace(parts, -1, set.part);
        }
        for (const auto& [earlier, itsCell] : pinned)
        {
            if (partOf(itsCell) != earlier->part)
            {
                throw set.error(fmt::format(
                    "'{}' cannot be in part {} and '{}' in part {}, since their cells are tied together",
                    earlier->name, earlier->part, set.name, set.part));
            }
        }
        pinned.emplace_back(&set, cell);
    }
}

} // namespace halocline::decomposition
