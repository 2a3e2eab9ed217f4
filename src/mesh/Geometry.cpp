#include <mesh/Geometry.hpp>

#include <core/vectorise.hpp>

namespace halocline
{
namespace
{

/// The coordinates of one vector, or of several in the lanes of registers.
template<class Value>
struct Coordinates
{
    Value x, y, z;

    Coordinates operator+(const Coordinates& b) const { return {x + b.x, y + b.y, z + b.z}; }
    Coordinates operator-(const Coordinates& b) const { return {x - b.x, y - b.y, z - b.z}; }
    Coordinates operator*(const Value& factor) const { return {x * factor, y * factor, z * factor}; }
    Coordinates operator/(const Value& divisor) const { return {x / divisor, y / divisor, z / divisor}; }

    Coordinates cross(const Coordinates& b) const
    {
        return {y * b.z - z * b.y, z * b.x - x * b.z, x * b.y - y * b.x};
    }
};

/// Measures `Width` faces of `nCorners` each, whose points are listed from `corners` on. A face gets the same
/// bits at any width.
template<int Width>
void measureAbreast(const vector* points, const label* corners, std::ptrdiff_t nCorners,
                    FaceGeometry* results)
{
    using Lanes = simd::Lanes<scalar, Width>;
    using Pack = typename Lanes::Pack;
    const auto corner = [=](std::ptrdiff_t i)
    {
        const auto along = [=](int axis)
        { return Lanes::generate([=](int lane) { return points[corners[lane * nCorners + i]][axis]; }); };
        return Coordinates<Pack>{along(0), along(1), along(2)};
    };
    Coordinates<Pack> mean{};
    for (std::ptrdiff_t i = 0; i < nCorners; ++i)
    {
        mean = mean + corner(i);
    }
    mean = mean / (Pack{} + static_cast<scalar>(nCorners));

    Coordinates<Pack> normal{};
    Coordinates<Pack> moment{};
    Pack weight = {};
    Coordinates<Pack> from = corner(nCorners - 1) - mean;
    for (std::ptrdiff_t i = 0; i < nCorners; ++i)
    {
        const Coordinates<Pack> to = corner(i) - mean;
        const Coordinates<Pack> triangle = from.cross(to);
        Pack size = triangle.x * triangle.x + triangle.y * triangle.y + triangle.z * triangle.z;
        size = Lanes::generate([&](int lane) { return std::sqrt(size[lane]); });
        normal = normal + triangle;
        moment = moment + (from + to) * size;
        weight += size;
        from = to;
    }

    // A face without area has no moment either.
    const Coordinates<Pack> centre = mean + moment / (3 * weight + std::numeric_limits<scalar>::min());
    for (int lane = 0; lane < Width; ++lane)
    {
        results[lane] = {{centre.x[lane], centre.y[lane], centre.z[lane]},
                         {normal.x[lane] / 2, normal.y[lane] / 2, normal.z[lane] / 2}};
    }
}

} // namespace

FaceGeometry faceGeometry(std::span<const vector> points, std::span<const label> face)
{
    FaceGeometry result;
    measureAbreast<1>(points.data(), face.data(), std::ssize(face), &result);
    return result;
}

void forFaceGeometries(std::span<const vector> points, const FaceList& faces,
                       const std::function<void(label first, std::span<const FaceGeometry>)>& take)
{
    constexpr int width = 4;
    std::array<FaceGeometry, 128> block;
    for (label first = 0; first < faces.size(); first += block.size())
    {
        const label count = std::min<label>(block.size(), faces.size() - first);
        simd::dispatch(
            [&, offsets = faces.offsets.data() + first](auto /*registers*/)
            {
                for (label i = 0; i < count;)
                {
                    const label* start = offsets + i;
                    const label size = start[1] - start[0];
                    const bool alike = i + width <= count && start[2] - start[1] == size &&
                                       start[3] - start[2] == size && start[4] - start[3] == size;
                    const label* corners = faces.points.data() + *start;
                    alike ? measureAbreast<width>(points.data(), corners, size, &block[i])
                          : measureAbreast<1>(points.data(), corners, size, &block[i]);
                    i += alike ? width : 1;
                }
            });
        take(first, std::span(block).first(count));
    }
}

MeshGeometry meshGeometry(const PolyMesh& mesh)
{
    MeshGeometry made{Array<vector>(mesh.nFaces()), Array<vector>(mesh.nFaces()), {}};
    forFaceGeometries(mesh.points, mesh.faces,
                      [&](label face, std::span<const FaceGeometry> block)
                      {
                          for (const FaceGeometry& one : block)
                          {
                              made.faceCentres[face] = one.centre;
                              made.faceAreas[face++] = one.area;
                          }
                      });
    made.cells = cellGeometry(static_cast<localIndex>(mesh.nCells), made.faceCentres, made.faceAreas,
                              Array<localIndex>(mesh.owner.begin(), mesh.owner.end()),
                              Array<localIndex>(mesh.neighbour.begin(), mesh.neighbour.end()));
    return made;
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
    return meshGeometry(mesh).cells.centres;
}

} // namespace halocline
