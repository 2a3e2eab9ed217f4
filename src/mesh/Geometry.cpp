#include <mesh/Geometry.hpp>

#include <Eigen/Geometry>

namespace halocline
{

FaceGeometry faceGeometry(std::span<const vector> points, std::span<const label> face)
{
    vector mean = vector::Zero();
    for (const label point : face)
    {
        mean += points[point];
    }
    mean /= static_cast<scalar>(face.size());

    vector normal = vector::Zero();
    vector moment = vector::Zero();
    scalar weight = 0;
    vector from = points[face.back()] - mean;
    for (const label point : face)
    {
        const vector to = points[point] - mean;
        const vector triangle = from.cross(to);
        const scalar size = triangle.norm();
        normal += triangle;
        moment += size * (from + to);
        weight += size;
        from = to;
    }
    return {weight > 0 ? vector(mean + moment / (3 * weight)) : mean, normal / 2};
}

CellGeometry cellGeometry(localIndex nCells, std::span<const vector> faceCentres,
                          std::span<const vector> faceAreas, std::span<const localIndex> owner,
                          std::span<const localIndex> neighbour)
{
    const auto forEachSide = [&](auto visit)
    {
        for (std::size_t face = 0; face < owner.size(); ++face)
        {
            if (owner[face] < nCells)
            {
                visit(face, owner[face], scalar{1});
            }
            if (face < neighbour.size() && neighbour[face] < nCells)
            {
                visit(face, neighbour[face], scalar{-1});
            }
        }
    };

    Array<vector> apex(nCells, vector::Zero());
    Array<localIndex> nSides(nCells, 0);
    forEachSide(
        [&](std::size_t face, localIndex cell, scalar /*outward*/)
        {
            apex[cell] += faceCentres[face];
            ++nSides[cell];
        });
    for (localIndex cell = 0; cell < nCells; ++cell)
    {
        apex[cell] /= static_cast<scalar>(nSides[cell]);
    }

    CellGeometry cells{Array<vector>(nCells, vector::Zero()), Array<scalar>(nCells, 0)};
    forEachSide(
        [&](std::size_t face, localIndex cell, scalar outward)
        {
            const vector axis = faceCentres[face] - apex[cell];
            const scalar prism = outward * faceAreas[face].dot(axis);
            cells.centres[cell] += prism * axis;
            cells.volumes[cell] += prism;
        });
    for (localIndex cell = 0; cell < nCells; ++cell)
    {
        // A pyramid has a third of its prism's volume, and its centroid 3/4 of the way to its base.
        const scalar prisms = cells.volumes[cell];
        cells.centres[cell] = apex[cell] + (prisms != 0 ? 3 / (4 * prisms) : 0) * cells.centres[cell];
        cells.volumes[cell] = prisms / 3;
    }
    return cells;
}

Array<vector> cellCentres(const PolyMesh& mesh)
{
    Array<vector> centres(mesh.nFaces());
    Array<vector> areas(mesh.nFaces());
    for (label face = 0; face < mesh.nFaces(); ++face)
    {
        const FaceGeometry geometry = faceGeometry(mesh.points, mesh.faces[face]);
        centres[face] = geometry.centre;
        areas[face] = geometry.area;
    }
    const Array<localIndex> owner(mesh.owner.begin(), mesh.owner.end());
    const Array<localIndex> neighbour(mesh.neighbour.begin(), mesh.neighbour.end());
    return cellGeometry(static_cast<localIndex>(mesh.nCells), centres, areas, owner, neighbour).centres;
}

} // namespace halocline
