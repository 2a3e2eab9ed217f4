// A cell's centre lies between its corners, so the corners alone settle all cells but those near the shape's
// surface. That takes a fraction of the time and memory of measuring the whole mesh.

#include <utilities/detail/sets/Shape.hpp>

namespace halocline::utilities
{
namespace
{

/// A bit for each side of the shape's bounds that a point lies beyond, and one for being inside a convex
/// shape. What all corners of a cell have in common holds for its centre.
using Verdict = std::uint8_t;

constexpr Verdict inside = 1 << 6;
constexpr Verdict undecided = 0;

Verdict verdictOn(const vector& point, const Shape& shape)
{
    int beyond = 0;
    for (int axis = 0; axis < 3; ++axis)
    {
        beyond = beyond << 2 | static_cast<int>(point[axis] < shape.bounds.min()[axis]) << 1 |
                 static_cast<int>(point[axis] > shape.bounds.max()[axis]);
    }
    return beyond == 0 && shape.convex && shape.holds(point) ? inside : static_cast<Verdict>(beyond);
}

std::vector<Verdict> verdictsOnCells(const PolyMesh& mesh, const Shape& shape)
{
    std::vector<Verdict> points(mesh.points.size());
    std::ranges::transform(mesh.points, points.begin(),
                           [&](const vector& point) { return verdictOn(point, shape); });
    std::vector<Verdict> verdicts(mesh.nCells, 0xFF);

    // Stores of bytes would make the loop reload every member that it names.
    const Verdict* const ofPoints = points.data();
    const label* const offsets = mesh.faces.offsets.data();
    const label* const corners = mesh.faces.points.data();
    const std::span owners = mesh.owner;
    const std::span neighbours = mesh.neighbour;
    Verdict* const cells = verdicts.data();
    for (std::size_t face = 0; face < owners.size(); ++face)
    {
        const label* corner = corners + offsets[face];
        Verdict common = ofPoints[corner[0]] & ofPoints[corner[1]] & ofPoints[corner[2]];
        for (corner += 3; corner != corners + offsets[face + 1]; ++corner)
        {
            common &= ofPoints[*corner];
        }
        cells[owners[face]] &= common;
        if (face < neighbours.size())
        {
            cells[neighbours[face]] &= common;
        }
    }
    return verdicts;
}

/// In the order of the cells.
Array<vector> centresOfUndecided(const PolyMesh& mesh, std::span<const Verdict> verdicts)
{
    Array<localIndex> places(mesh.nCells);
    localIndex count = 0;
    std::ranges::transform(
        verdicts, places.begin(), [&](Verdict verdict)
        { return verdict == undecided ? count++ : std::numeric_limits<localIndex>::max(); });
    Array<vector> centres;
    Array<vector> areas;
    Array<localIndex> owners;
    Array<localIndex> neighbours;
    const auto measure = [&](label face)
    {
        const FaceGeometry geometry = faceGeometry(mesh.points, mesh.faces[face]);
        centres.push_back(geometry.centre);
        areas.push_back(geometry.area);
        owners.push_back(places[mesh.owner[face]]);
        if (face < mesh.nInternalFaces())
        {
            neighbours.push_back(places[mesh.neighbour[face]]);
        }
    };
    const std::span near = mesh.owner;
    const std::span far = mesh.neighbour;
    for (std::size_t face = 0; face < near.size(); ++face)
    {
        if (verdicts[near[face]] == undecided || (face < far.size() && verdicts[far[face]] == undecided))
        {
            measure(static_cast<label>(face));
        }
    }
    return cellGeometry(count, centres, areas, owners, neighbours).centres;
}

} // namespace

Selection cellsIn(const Shape& shape, const SetStore& sets)
{
    const CaseMesh& part = sets.mesh();
    if (!part.geometryPays())
    {
        const std::vector<Verdict> verdicts = verdictsOnCells(part.mesh, shape);
        if (4 * std::ranges::count(verdicts, undecided) < part.mesh.nCells)
        {
            const Array<vector> centres = centresOfUndecided(part.mesh, verdicts);
            auto next = centres.begin();
            return sets.where(
                Items::cells, [&](label cell)
                { return verdicts[cell] == undecided ? shape.holds(*next++) : verdicts[cell] == inside; });
        }
    }
    const Array<vector>& centres = part.geometry().cells.centres;
    return sets.where(Items::cells, [&](label cell) { return shape.holds(centres[cell]); });
}

Selection facesIn(const Shape& shape, const SetStore& sets)
{
    const PolyMesh& mesh = sets.mesh().mesh;
    Selection result = sets.none(Items::faces);
    forFaceGeometries(mesh.points, mesh.faces,
                      [&](label face, std::span<const FaceGeometry> block)
                      {
                          for (const FaceGeometry& one : block)
                          {
                              result.marks[face++] = shape.holds(one.centre) ? Selection::in : Selection::out;
                          }
                      });
    return result;
}

Selection pointsIn(const Shape& shape, const SetStore& sets)
{
    return sets.where(Items::points,
                      [&](label point) { return shape.holds(sets.mesh().mesh.points[point]); });
}

} // namespace halocline::utilities
