#pragma once

#include <Pstream/ExchangePlan.hpp>
#include <mesh/Geometry.hpp>

#include <optional>
#include <vector>

namespace halocline::detail
{

/// What lies across a part's processor and cyclic patches. Cells and faces have their file numbers.
struct Coupling
{
    struct Face
    {
        label face;
        localIndex ghost;

        /// Whether the whole mesh has the ghost as this face's owner.
        bool flipped;
    };

    /// A ghost that is a moved copy of a cell, seen through one cyclic face.
    struct Image
    {
        localIndex ghost;
        vector nearFaceCentre;
        vector farFaceCentre;
        std::optional<tensor> rotation;
    };

    std::vector<Face> faces;
    std::vector<Image> images;
    std::vector<globalLabel> ghostCells;
    std::vector<ExchangePlan::Neighbour> neighbours;
};

/// Collective. Ghosts are numbered from mesh.nCells, each neighbour's in one range.
Coupling findCoupling(const PolyMesh& mesh, std::span<const globalLabel> globalCells, Communicator comm);

} // namespace halocline::detail
