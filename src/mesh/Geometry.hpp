#pragma once

#include <mesh/PolyMesh.hpp>

#include <functional>
#include <span>

namespace halocline
{

/// Where a face is, and how large.
struct FaceGeometry
{
    vector centre; ///< Its centroid

    /// Normal to the face by the right-hand rule, and as long as the face is large.
    vector area;
};

/// Takes the face as a fan of triangles about the mean of its points, so it need not be flat.
FaceGeometry faceGeometry(std::span<const vector> points, std::span<const label> face);

/// The same for all faces, several times as fast. Calls `take(first face, results)` for consecutive blocks.
void forFaceGeometries(std::span<const vector> points, const FaceList& faces,
                       const std::function<void(label first, std::span<const FaceGeometry>)>& take);

/// Where cells are, and how large.
struct CellGeometry
{
    Array<vector> centres; ///< Their centroids
    Array<scalar> volumes; ///< One for each
};

/// Takes each cell as pyramids on its faces, summed in the order given. The faces point from
/// `owner` to `neighbour`; an end that is not below `nCells`, or is missing, is left out.
CellGeometry cellGeometry(localIndex nCells, std::span<const vector> faceCentres,
                          std::span<const vector> faceAreas, std::span<const localIndex> owner,
                          std::span<const localIndex> neighbour);

/// All of a mesh's faces and cells, numbered as it numbers them.
struct MeshGeometry
{
    Array<vector> faceCentres; ///< Their centroids
    Array<vector> faceAreas;   ///< As in FaceGeometry
    CellGeometry cells;        ///< The cells
};

/// Measures a mesh. Not collective.
MeshGeometry meshGeometry(const PolyMesh& mesh);

/// The centroid of each cell.
Array<vector> cellCentres(const PolyMesh& mesh);

} // namespace halocline
