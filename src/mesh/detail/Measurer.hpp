#pragma once

#include <mesh/Geometry.hpp>
#include <mesh/GhostedMesh.hpp>
#include <mesh/detail/InterfaceOverlap.hpp>

namespace halocline
{

/// Gives a mesh that has been numbered its areas, volumes, centres and weights.
class GhostedMesh::Measurer
{
public:
    Measurer(GhostedMesh& mesh, const PolyMesh& part, std::span<detail::InterfaceOverlap> overlaps)
        : mesh_(mesh), part_(part), overlaps_(overlaps)
    {
    }

    /// Collective. Sorts the overlaps by their faces.
    void measure();

private:
    /// Returns the face centres. Until the cells are measured, the empty faces follow all others.
    Array<vector> measureFaces();
    void checkCells(const CellGeometry& cells) const;
    void measureCells(std::span<const vector> faceCentres);

    /// Takes the overlaps' areas from the faces that they are parts of, which leaves each cell closed.
    void measureOverlaps();
    void measureDeltas(std::span<const vector> faceCentres);

    GhostedMesh& mesh_;
    const PolyMesh& part_;
    std::span<detail::InterfaceOverlap> overlaps_;
};

} // namespace halocline
