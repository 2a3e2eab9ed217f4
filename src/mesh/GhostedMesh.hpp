#pragma once

#include <Pstream/ExchangePlan.hpp>
#include <core/RowList.hpp>
#include <mesh/PolyMesh.hpp>

#include <array>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace halocline
{
namespace detail
{
struct StoredShape;
}

/// A stretch of the boundary that takes conditions: neither empty, cyclic nor between ranks.
/// Every rank lists the same patches, also where it has none of their faces.
struct Patch
{
    std::string name;     ///< As in polyMesh/boundary
    std::string type;     ///< Such as wall
    localIndex start = 0; ///< Its first face
    localIndex size = 0;  ///< This rank's faces

    /// The corners of each face, kept for walls alone.
    std::vector<std::vector<vector>> polygons;

    /// Its `inGroups`.
    std::vector<std::string> groups = {};

    /// On a wedge, what turns a cell's vectors into those of its face.
    std::optional<tensor> rotation = {};

    /// What its type means. Not collective.
    const PatchKind& kind() const { return patchKind(type); }

    /// Whether it lists the group, or has it as its type. Not collective.
    bool inGroup(std::string_view group) const;

    /// One past its last face.
    localIndex end() const { return start + size; }

    /// Whether its kind is a wall.
    bool isWall() const { return kind().wall; }

    /// Whether it mirrors the flow.
    bool isSymmetry() const { return type == "symmetry" || type == "symmetryPlane"; }
};

/// A ghost across a rotational cyclic, and the rotation that brings its cell's values here.
struct GhostRotation
{
    localIndex ghost; ///< Its slot
    tensor rotation;  ///< Turns the cell's vectors into the ghost's
};

/// A ghost that is a moved copy of a cell, seen through one cyclic face.
struct GhostImage
{
    localIndex ghost;      ///< Its slot.
    vector nearFaceCentre; ///< Of the face on this side.
    vector farFaceCentre;  ///< Of that face's partner, beside the cell itself.

    /// Turns the cell's vectors into the ghost's; nothing for a translation.
    std::optional<tensor> rotation;

    /// Where a position beside the near face lies beside the far one. Not collective.
    vector toFar(const vector& position) const
    {
        const vector offset = position - nearFaceCentre;
        return farFaceCentre + (rotation ? vector(rotation->transpose() * offset) : offset);
    }
};

/// A processor or cyclic face. Two ranks have it, or one rank has it twice.
struct CoupledFace
{
    localIndex face;  ///< Among the internal faces.
    localIndex ghost; ///< The slot at its far end.
    RemoteIndex twin; ///< The same face on the other side.

    /// Its ghost's place in images(), or -1 for a processor face. The twin of a cyclic face points the
    /// other way, and that of a processor face the same way.
    localIndex image;
};

/// What a face of a cyclicAMI patch has in common with one of the other patch. It is a cyclic face without
/// corners. The patch's own face keeps its corners, but only the area that its overlaps leave over, and
/// nothing crosses it.
struct FaceOverlap
{
    localIndex face;         ///< Among the internal faces.
    localIndex boundaryFace; ///< The face of the patch that it is a part of.
    vector slip;             ///< From that face's centre to that of the other patch's face.
};

/// How the numbering of this rank's files maps to that in memory.
struct FileNumbering
{
    /// Where a face of the files is in memory.
    struct Face
    {
        /// -1 for a face of an empty patch.
        localIndex index : 31;
        bool flipped : 1; ///< Whether it points the other way there
    };

    Array<localIndex> cells;        ///< The slot of each of the files' cells
    Array<Face> faces;              ///< One for each of the files' faces
    label nInternalFaces = 0;       ///< As the files count them
    std::vector<PolyPatch> patches; ///< As the files list them
};

/// One rank's cells and faces as the finite-volume loops see them.
///
/// Values at cells lie in *slots*: [owned cells | ghost cells | boundary faces]. Faces are
/// [internal | boundary], and every face joins two slots. Processor and cyclic faces are internal,
/// with a ghost at one end. A face has the same orientation on any partition.
class GhostedMesh
{
public:
    /// Collective. `addressing` is empty for a whole mesh or one that was made in parallel.
    GhostedMesh(const PolyMesh& mesh, const ProcAddressing& addressing, Communicator comm, bool reproducible);

    /// The ranks that share the mesh.
    Communicator comm() const { return comm_; }

    /// Whether results must not depend on the partition. The faces of a cell then come in one order, so
    /// a sum over them gives the same bits.
    bool reproducible() const { return reproducible_; }

    /// This rank's own cells.
    localIndex nCells() const { return nCells_; }

    /// The copies of cells beyond processor and cyclic faces.
    localIndex nGhosts() const { return nGhosts_; }

    /// The length of a cell field.
    localIndex nSlots() const { return slot(nFaces()); }

    /// Processor and cyclic faces included.
    localIndex nInternalFaces() const { return nInternalFaces_; }

    /// Without those of empty patches.
    localIndex nFaces() const { return static_cast<localIndex>(owner_.size()); }

    /// The cells of all ranks.
    globalLabel nGlobalCells() const { return nGlobalCells_; }

    /// The slot of a boundary face, which is also its neighbour.
    localIndex slot(localIndex face) const { return nCells_ + nGhosts_ + face - nInternalFaces_; }

    /// The slot that each face points away from. It may be a ghost.
    std::span<const localIndex> owner() const { return owner_; }

    /// The slot that each face points to.
    std::span<const localIndex> neighbour() const { return neighbour_; }

    /// The number in the whole mesh of each owned and ghost cell.
    std::span<const globalLabel> globalCells() const { return globalCells_; }

    /// The same on all ranks.
    const std::vector<Patch>& patches() const { return patches_; }

    /// For reading and writing.
    const FileNumbering& files() const { return files_; }

    /// Fills the ghosts of a cell field, without rotating them.
    const ExchangePlan& ghostPlan() const { return *ghostPlan_; }

    /// The ghosts whose values must be turned after an exchange.
    std::span<const GhostRotation> rotations() const { return rotations_; }

    /// The rank and cell that each ghost copies; ghost i has the slot nCells() + i. Not collective.
    std::span<const RemoteIndex> ghostOwners() const { return ghostOwners_; }

    /// The ghosts across cyclic faces, in the order of their slots. Not collective.
    std::span<const GhostImage> images() const { return images_; }

    /// The processor and cyclic faces, in rising order. Not collective.
    std::span<const CoupledFace> coupledFaces() const { return coupledFaces_; }

    /// By boundary face, and those of one face in the same order on any partition. Not collective.
    std::span<const FaceOverlap> overlaps() const { return overlaps_; }

    /// Whether a sum over the whole mesh counts this face here: a processor face is on two ranks.
    /// Not collective.
    bool ownsFace(localIndex face) const { return owner_[face] < nCells_; }

    /// The place of a patch in patches(), or -1. Not collective.
    localIndex findPatchID(std::string_view name) const;

    /// The place in patches() of a face's patch; -1 for an internal face. Not collective.
    localIndex whichPatch(localIndex face) const;

    /// This rank's cells of each zone, in rising order. Not collective.
    const std::vector<Zone>& cellZones() const { return cellZones_; }

    /// This rank's faces of each zone but the empty ones, in rising order; `flipped` where the zone faces
    /// against Sf(). See ownsFace(). Not collective.
    const std::vector<Zone>& faceZones() const { return faceZones_; }

    /// This rank's points of each zone. Not collective.
    const std::vector<Zone>& pointZones() const { return pointZones_; }

    /// The cell zone of a name. Throws, with the names that there are. Not collective.
    const Zone& cellZone(std::string_view name) const;

    /// The same for a face zone. Not collective.
    const Zone& faceZone(std::string_view name) const;

    /// The same for a point zone. Not collective.
    const Zone& pointZone(std::string_view name) const;

    /// This rank's points, numbered as its files number them. Not collective.
    std::span<const vector> points() const;

    /// Each point's number in the whole mesh; empty where the mesh was given no addressing. Not collective.
    std::span<const label> globalPoints() const;

    /// The corners of each face, anticlockwise about Sf(). The faces of empty patches follow, from nFaces()
    /// on, and face outwards. This and the next three are built on first use. Not collective.
    const RowList<localIndex>& facePoints() const;

    /// The faces of each owned cell, in rising order, without those of empty patches. Not collective.
    const RowList<localIndex>& cellFaces() const;

    /// The faces of empty patches that close each owned cell, as rows of facePoints(). Not collective.
    const RowList<localIndex>& cellEmptyFaces() const;

    /// The corners of each owned cell, once each. Not collective.
    const RowList<localIndex>& cellPoints() const;

    /// The least coordinates of the whole mesh. Not collective.
    const vector& lowerBound() const { return lowerBound_; }

    /// The greatest coordinates of the whole mesh. Not collective.
    const vector& upperBound() const { return upperBound_; }

    /// The centre of each slot.
    std::span<const vector> C() const { return centres_; }

    /// The volume of each owned cell.
    std::span<const scalar> V() const { return volumes_; }

    /// Face areas, pointing from owner to neighbour.
    std::span<const vector> Sf() const { return areas_; }

    /// A face's area.
    scalar magSf(localIndex face) const
    {
        return std::max(areas_[face].norm(), std::numeric_limits<scalar>::min());
    }

    /// Its unit normal.
    vector normal(localIndex face) const { return areas_[face] * (1 / magSf(face)); }

    /// Its centre.
    vector Cf(localIndex face) const
    {
        return faceCentres_.empty() ? vector(centres_[neighbour_[face]] - weights_[face] * delta(face))
                                    : faceCentres_[face];
    }

    /// Every face's centre, or nothing where they all lie between their cells' centres, to rounding.
    std::span<const vector> skewedFaceCentres() const { return faceCentres_; }

    /// From the owner's centre to the neighbour's.
    vector delta(localIndex face) const { return centres_[neighbour_[face]] - centres_[owner_[face]]; }

    /// The owner's share in linear interpolation; 0 on the boundary.
    std::span<const scalar> weights() const { return weights_; }

    /// One over the distance between a face's two centres along its normal.
    scalar deltaCoeff(localIndex face) const { return conductances_[face] / magSf(face); }

    /// Each face's area times its deltaCoeff, which is its coefficient in a Laplacian.
    std::span<const scalar> conductances() const { return conductances_; }

    /// Whether every internal face of the whole mesh is normal to its delta, to rounding.
    bool orthogonal() const { return orthogonal_; }

    /// False along a direction that empty patches face.
    const std::array<bool, 3>& solvedDirections() const { return solvedDirections_; }

    /// Collective. The cell that holds `point` on the one rank that owns it, and -1 on the others;
    /// nothing if the point is outside the mesh. The choice does not depend on the partition.
    /// PointLocator finds many points at once.
    std::optional<localIndex> findCell(const vector& point) const;

private:
    class Builder;
    class Measurer;

    Communicator comm_;
    bool reproducible_;
    localIndex nCells_ = 0;
    localIndex nGhosts_ = 0;
    localIndex nInternalFaces_ = 0;
    globalLabel nGlobalCells_ = 0;
    Array<localIndex> owner_;
    Array<localIndex> neighbour_;
    Array<globalLabel> globalCells_;
    std::vector<Patch> patches_;
    FileNumbering files_;
    std::optional<ExchangePlan> ghostPlan_;
    std::vector<GhostRotation> rotations_;
    std::vector<RemoteIndex> ghostOwners_;
    std::vector<GhostImage> images_;
    std::vector<CoupledFace> coupledFaces_;
    std::vector<FaceOverlap> overlaps_;
    std::vector<Zone> cellZones_;
    std::vector<Zone> faceZones_;
    std::vector<Zone> pointZones_;
    std::shared_ptr<detail::StoredShape> shape_;

    Array<vector> centres_;
    Array<scalar> volumes_;
    Array<vector> areas_;
    Array<scalar> weights_;
    Array<scalar> conductances_;

    Array<vector> faceCentres_;
    vector lowerBound_;
    vector upperBound_;
    bool orthogonal_ = true;
    std::array<bool, 3> solvedDirections_{};
};

} // namespace halocline
