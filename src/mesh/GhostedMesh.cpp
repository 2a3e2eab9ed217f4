#include <mesh/GhostedMesh.hpp>

#include <Pstream/Pstream.hpp>
#include <mesh/detail/Locality.hpp>
#include <mesh/detail/StoredShape.hpp>
#include <mesh/detail/wedgeRotation.hpp>

#include <algorithm>
#include <limits>
#include <numeric>

namespace halocline
{

class GhostedMesh::Builder
{
public:
    Builder(GhostedMesh& result, const PolyMesh& part, const ProcAddressing& addressing)
        : mesh_(result), part_(part), addressing_(addressing)
    {
    }

    void build()
    {
        checkPart();
        findBounds();
        const Array<globalLabel> keys = numberCells();
        numberInternalFaces(keys);
        numberBoundaryFaces();
        meetGhosts();
        numberZones();
        const Array<vector> faceCentres = measureFaces();
        measureCells(faceCentres);
        measureOverlaps();
        measureDeltas(faceCentres);
    }

private:
    template<class T, class Op>
    T overRanks(const T& value, Op op) const
    {
        return returnReduce(value, op, UPstream::msgType(), mesh_.comm_);
    }

    label nAllFaces() const { return part_.nFaces() + static_cast<label>(coupling_.overlaps.size()); }

    void checkPart() const
    {
        if (part_.nFaces() >= 1 << 30)
        {
            throw Error("a rank may hold 2^30 faces, and this one has {}: use more ranks", part_.nFaces());
        }
        for (const PolyPatch& patch : part_.patches)
        {
            if (!patch.kind().solvable)
            {
                std::vector<std::string> types;
                for (const PatchKind& kind : patchKinds())
                {
                    if (kind.solvable)
                    {
                        types.emplace_back(kind.type);
                    }
                }
                throw Error("constant/polyMesh/boundary: patch '{}': {}", patch.name,
                            unknownChoice("patch type", patch.type, types));
            }
        }
    }

    void findBounds()
    {
        vector lower = vector::Constant(std::numeric_limits<scalar>::max());
        vector upper = -lower;
        for (const vector& point : part_.points)
        {
            lower = lower.cwiseMin(point);
            upper = upper.cwiseMax(point);
        }
        mesh_.lowerBound_ = overRanks(lower, minOp<vector>());
        mesh_.upperBound_ = overRanks(upper, maxOp<vector>());
    }

    /// Returns the locality key of each owned and ghost cell.
    Array<globalLabel> numberCells()
    {
        const auto nCells = mesh_.nCells_ = static_cast<localIndex>(part_.nCells);
        mesh_.nGlobalCells_ = overRanks(globalLabel{nCells}, sumOp<globalLabel>());
        Array<globalLabel> globalCells(addressing_.cells.begin(), addressing_.cells.end());
        const globalLabel nBelow =
            exscan(globalLabel{nCells}, sumOp<globalLabel>(), UPstream::msgType(), mesh_.comm_);
        if (globalCells.empty())
        {
            globalCells.resize(nCells);
            std::iota(globalCells.begin(), globalCells.end(), nBelow);
        }
        coupling_ = detail::findCoupling(part_, addressing_, globalCells, mesh_.comm_);
        mesh_.nGhosts_ = static_cast<localIndex>(coupling_.ghostCells.size());
        const Array<globalLabel> fileKeys =
            mesh_.reproducible_ ? detail::reproducibleKeys(part_, globalCells, coupling_, mesh_.lowerBound_,
                                                           mesh_.upperBound_, mesh_.comm_)
                                : detail::streamingKeys(part_, globalCells);

        Array<localIndex> order(nCells);
        std::iota(order.begin(), order.end(), 0);
        if (!std::ranges::is_sorted(fileKeys))
        {
            std::ranges::sort(order, {}, [&](localIndex cell) { return std::pair(fileKeys[cell], cell); });
        }
        Array<globalLabel> keys(nCells + mesh_.nGhosts_, std::numeric_limits<globalLabel>::max());
        mesh_.globalCells_.resize(keys.size());
        mesh_.files_.cells.resize(nCells);
        for (localIndex cell = 0; cell < nCells; ++cell)
        {
            mesh_.files_.cells[order[cell]] = cell;
            mesh_.globalCells_[cell] = globalCells[order[cell]];
            keys[cell] = fileKeys[order[cell]];
        }
        std::ranges::copy(coupling_.ghostCells, mesh_.globalCells_.begin() + nCells);

        for (ExchangePlan::Neighbour& neighbour : coupling_.neighbours)
        {
            for (localIndex& cell : neighbour.send)
            {
                cell = mesh_.files_.cells[cell];
            }
        }
        mesh_.ghostPlan_.emplace(std::move(coupling_.neighbours), mesh_.comm_);
        if (mesh_.reproducible_)
        {
            mesh_.ghostPlan_->exchange(std::span(keys));
        }
        return keys;
    }

    /// The files' internal faces, by the lower and then the higher of their cells in memory.
    Array<localIndex> internalFacesByCell() const
    {
        const auto ends = [this](localIndex face) -> std::pair<localIndex, localIndex>
        {
            return std::minmax(mesh_.files_.cells[part_.owner[face]],
                               mesh_.files_.cells[part_.neighbour[face]]);
        };
        Array<localIndex> order(part_.nInternalFaces());
        std::iota(order.begin(), order.end(), 0);
        if (std::ranges::is_sorted(mesh_.files_.cells))
        {
            return order;
        }
        auto byCell = RowList<localIndex>::collect(
            mesh_.nCells_, [&](const auto& add)
            { std::ranges::for_each(order, [&](localIndex face) { add(ends(face).first, face); }); });
        for (localIndex cell = 0; cell < mesh_.nCells_; ++cell)
        {
            std::ranges::sort(byCell[cell], {},
                              [&](localIndex face) { return std::pair(ends(face).second, face); });
        }
        return std::move(byCell.values);
    }

    void numberInternalFaces(std::span<const globalLabel> keys)
    {
        struct Entry
        {
            globalLabel lowKey;
            globalLabel highKey;
            label fileFace;
            localIndex farCell;
            bool flipped;
        };
        const Array<localIndex>& cells = mesh_.files_.cells;
        Array<Entry> entries;
        entries.reserve(part_.neighbour.size() + coupling_.faces.size());
        const auto add = [&](label face, localIndex farCell, bool flipped)
        {
            const auto [low, high] = std::minmax(keys[cells[part_.owner[face]]], keys[farCell]);
            entries.push_back({low, high, face, farCell, flipped});
        };
        for (const localIndex face : internalFacesByCell())
        {
            add(face, cells[part_.neighbour[face]], false);
        }
        for (const detail::Coupling::Face& coupled : coupling_.faces)
        {
            add(coupled.face, coupled.ghost, coupled.flipped);
        }
        for (const detail::InterfaceOverlap& overlap : coupling_.overlaps)
        {
            add(overlap.face, overlap.image.ghost, false);
        }
        // Ghosts are numbered in the overlaps' order.
        const auto overlapOf = [&](const Entry& entry)
        {
            const auto found =
                std::ranges::lower_bound(coupling_.overlaps, entry.farCell, {},
                                         [](const auto& overlap) { return overlap.image.ghost; });
            return found != coupling_.overlaps.end() && found->image.ghost == entry.farCell ? &*found
                                                                                            : nullptr;
        };

        const auto globalFace = [&](const Entry& entry)
        { return addressing_.faces.empty() ? entry.fileFace : std::abs(addressing_.faces[entry.fileFace]); };
        const auto before = [&](const Entry& a, const Entry& b)
        {
            if (a.lowKey != b.lowKey)
            {
                return a.lowKey < b.lowKey;
            }
            if (a.highKey != b.highKey)
            {
                return a.highKey < b.highKey;
            }
            return a.fileFace != b.fileFace || a.farCell == b.farCell
                       ? globalFace(a) < globalFace(b)
                       : overlapOf(a)->order < overlapOf(b)->order;
        };
        // Usually only the coupled faces are out of place.
        const auto unsorted = std::is_sorted_until(entries.begin(), entries.end(), before);
        std::sort(unsorted, entries.end(), before);
        std::inplace_merge(entries.begin(), unsorted, entries.end(), before);

        mesh_.nInternalFaces_ = static_cast<localIndex>(entries.size());
        mesh_.files_.faces.assign(part_.nFaces(), {-1, false});
        mesh_.owner_.reserve(nAllFaces());
        mesh_.neighbour_.reserve(nAllFaces());
        for (const Entry& entry : entries)
        {
            if (detail::InterfaceOverlap* overlap = overlapOf(entry))
            {
                // It has no cell until they are measured, by the patch's own faces.
                overlap->index = mesh_.nFaces();
                mesh_.owner_.push_back(entry.farCell);
                mesh_.neighbour_.push_back(entry.farCell);
                continue;
            }
            addFace(entry.fileFace, entry.farCell, entry.flipped);
        }
    }

    void addFace(label fileFace, localIndex farSlot, bool flipped)
    {
        const localIndex nearCell = mesh_.files_.cells[part_.owner[fileFace]];
        mesh_.files_.faces[fileFace] = {mesh_.nFaces(), flipped};
        mesh_.owner_.push_back(flipped ? farSlot : nearCell);
        mesh_.neighbour_.push_back(flipped ? nearCell : farSlot);
    }

    void numberBoundaryFaces()
    {
        mesh_.files_.nInternalFaces = part_.nInternalFaces();
        mesh_.files_.patches = part_.patches;
        for (const PolyPatch& file : part_.patches)
        {
            if (!file.kind().takesConditions())
            {
                continue;
            }
            Patch patch{file.name, file.type,  mesh_.nFaces(), static_cast<localIndex>(file.size),
                        {},        file.groups};
            for (label face = file.start; face < file.start + file.size; ++face)
            {
                addFace(face, mesh_.slot(mesh_.nFaces()), false);
                if (patch.isWall())
                {
                    std::vector<vector>& polygon = patch.polygons.emplace_back();
                    polygon.reserve(part_.faces[face].size());
                    for (const label point : part_.faces[face])
                    {
                        polygon.push_back(part_.points[point]);
                    }
                }
            }
            if (patch.type == "wedge")
            {
                patch.rotation = detail::wedgeRotation(part_, file, mesh_.comm_);
            }
            mesh_.patches_.push_back(std::move(patch));
        }
    }

    void meetGhosts()
    {
        const int rank = UPstream::myProcNo(mesh_.comm_);
        std::vector<RemoteIndex> owners(mesh_.nCells_ + mesh_.nGhosts_);
        for (localIndex cell = 0; cell < mesh_.nCells_; ++cell)
        {
            owners[cell] = {rank, cell};
        }
        mesh_.ghostPlan_->exchange(owners);
        mesh_.ghostOwners_.assign(owners.begin() + mesh_.nCells_, owners.end());
        mesh_.images_ = std::move(coupling_.images);
        mesh_.coupledFaces_ = detail::numberCoupledFaces(coupling_, mesh_);
    }

    void numberZones()
    {
        mesh_.cellZones_ = detail::renumberCellZones(part_.cellZones, mesh_.files_);
        mesh_.faceZones_ = detail::renumberFaceZones(part_.faceZones, mesh_.files_);
        mesh_.pointZones_ = part_.pointZones;
    }

    /// Returns the face centres. Until the cells are measured, the empty faces follow all others.
    Array<vector> measureFaces()
    {
        Array<vector> centres(nAllFaces());
        mesh_.areas_.resize(nAllFaces());
        for (const detail::InterfaceOverlap& overlap : coupling_.overlaps)
        {
            centres[overlap.index] = overlap.image.nearFaceCentre;
            mesh_.areas_[overlap.index] = overlap.area;
        }
        vector emptyArea = vector::Zero();
        std::vector<label> restored;
        const auto place = [&](label fileFace, FaceGeometry geometry)
        {
            const FileNumbering::Face face = mesh_.files_.faces[fileFace];
            if (face.flipped)
            {
                restored.assign(part_.faces[fileFace].begin(), part_.faces[fileFace].end());
                std::reverse(restored.begin() + 1, restored.end());
                geometry = faceGeometry(part_.points, restored);
            }
            localIndex index = face.index;
            if (index < 0)
            {
                index = mesh_.nFaces();
                mesh_.owner_.push_back(mesh_.files_.cells[part_.owner[fileFace]]);
                emptyArea += geometry.area.cwiseAbs();
            }
            centres[index] = geometry.centre;
            mesh_.areas_[index] = geometry.area;
        };
        forFaceGeometries(
            part_.points, part_.faces, [&](label first, std::span<const FaceGeometry> block)
            { std::ranges::for_each(block, [&](const FaceGeometry& one) { place(first++, one); }); });
        emptyArea = overRanks(emptyArea, sumOp<vector>());
        for (int direction = 0; direction < 3; ++direction)
        {
            mesh_.solvedDirections_[direction] = emptyArea[direction] <= scalar(1e-6) * emptyArea.norm();
        }
        return centres;
    }

    void checkCells(const CellGeometry& cells) const
    {
        // For each cell, the sum of its outward areas and, last, that of their sizes.
        Array<Eigen::Vector4f> sums(mesh_.nCells_, Eigen::Vector4f::Zero());
        for (std::size_t face = 0; face < mesh_.owner_.size(); ++face)
        {
            const Eigen::Vector3f area = mesh_.areas_[face].cast<float>();
            const float size = area.lpNorm<1>();
            if (mesh_.owner_[face] < mesh_.nCells_)
            {
                sums[mesh_.owner_[face]] += Eigen::Vector4f(area[0], area[1], area[2], size);
            }
            if (face < mesh_.neighbour_.size() && mesh_.neighbour_[face] < mesh_.nCells_)
            {
                sums[mesh_.neighbour_[face]] -= Eigen::Vector4f(area[0], area[1], area[2], -size);
            }
        }
        for (localIndex cell = 0; cell < mesh_.nCells_; ++cell)
        {
            const auto fault = [&](const std::string& cause)
            {
                const vector& at = cells.centres[cell];
                return Error("cell {} near ({:g} {:g} {:g}) is {}", mesh_.globalCells_[cell], at[0], at[1],
                             at[2], cause);
            };
            if (!(cells.volumes[cell] > 0))
            {
                throw fault(fmt::format("inverted or flat: its volume is {:g}", cells.volumes[cell]));
            }
            if (sums[cell].head<3>().lpNorm<1>() > sums[cell][3] / 1000)
            {
                throw fault(
                    "not closed: one of its faces is turned over, or has the wrong owner or neighbour");
            }
        }
    }

    void measureCells(std::span<const vector> faceCentres)
    {
        CellGeometry cells =
            cellGeometry(mesh_.nCells_, faceCentres, mesh_.areas_, mesh_.owner_, mesh_.neighbour_);
        checkCells(cells);
        mesh_.owner_.resize(mesh_.neighbour_.size());
        mesh_.areas_.resize(mesh_.neighbour_.size());
        mesh_.volumes_ = std::move(cells.volumes);
        mesh_.centres_.resize(mesh_.nSlots());
        std::ranges::copy(cells.centres, mesh_.centres_.begin());
        std::ranges::copy(faceCentres.subspan(mesh_.nInternalFaces_, mesh_.nFaces() - mesh_.nInternalFaces_),
                          mesh_.centres_.begin() + mesh_.slot(mesh_.nInternalFaces_));
        mesh_.ghostPlan_->exchange(std::span(mesh_.centres_));
        for (const GhostImage& image : mesh_.images_)
        {
            vector beyond = mesh_.centres_[image.ghost] - image.farFaceCentre;
            if (image.rotation)
            {
                beyond = *image.rotation * beyond;
                mesh_.rotations_.push_back({image.ghost, *image.rotation});
            }
            mesh_.centres_[image.ghost] = image.nearFaceCentre + beyond;
        }
    }

    /// Takes the overlaps' areas from the faces that they are parts of, which leaves each cell closed.
    void measureOverlaps()
    {
        std::ranges::sort(coupling_.overlaps, {},
                          [](const auto& overlap) { return std::pair(overlap.face, overlap.order); });
        for (const detail::InterfaceOverlap& overlap : coupling_.overlaps)
        {
            const localIndex whole = mesh_.files_.faces[overlap.face].index;
            mesh_.owner_[overlap.index] = mesh_.owner_[whole];
            mesh_.overlaps_.push_back({overlap.index, whole, overlap.slip});
        }
        for (auto part = mesh_.overlaps_.begin(); part != mesh_.overlaps_.end();)
        {
            const localIndex face = part->boundaryFace;
            vector& rest = mesh_.areas_[face];
            const vector rounding = std::numeric_limits<scalar>::epsilon() * rest;
            for (; part != mesh_.overlaps_.end() && part->boundaryFace == face; ++part)
            {
                rest -= mesh_.areas_[part->face];
            }
            // A face that is wholly covered keeps its normal.
            rest = rest.norm() < 256 * rounding.norm() ? rounding : rest;
        }
    }

    void measureDeltas(std::span<const vector> faceCentres)
    {
        const localIndex nFaces = mesh_.nFaces();
        mesh_.weights_.resize(nFaces);
        mesh_.conductances_.resize(nFaces);
        vector2D worstSquared = vector2D::Zero(); // of skewness and of non-orthogonality
        const auto measureInternal = [&](localIndex face, const vector& delta)
        {
            const scalar area = mesh_.magSf(face);
            const vector normal = mesh_.normal(face);
            const scalar along = normal.dot(mesh_.delta(face));
            const scalar far = normal.dot(mesh_.centres_[mesh_.neighbour_[face]] - faceCentres[face]);
            const scalar both = std::abs(far) + std::abs(along - far);
            mesh_.weights_[face] = both > 0 ? std::abs(far) / both : scalar(0.5);
            // The floor keeps a face that is nearly parallel to its delta from ruling the matrix.
            mesh_.conductances_[face] = area / std::max(normal.dot(delta), scalar(0.05) * delta.norm());
            worstSquared =
                worstSquared.cwiseMax(vector2D((faceCentres[face] - mesh_.Cf(face)).squaredNorm(),
                                               (delta - normal.dot(delta) * normal).squaredNorm()));
        };
        std::vector<bool> measured(nFaces);
        for (const FaceOverlap& overlap : mesh_.overlaps_)
        {
            // As in OpenFOAM, diffusion takes the two faces as lying centre on centre.
            measureInternal(overlap.face, mesh_.delta(overlap.face) - overlap.slip);
            const localIndex rest = overlap.boundaryFace;
            mesh_.weights_[rest] = 0;
            mesh_.conductances_[rest] = mesh_.magSf(rest) / mesh_.delta(rest).norm();
            measured[overlap.face] = measured[rest] = true;
        }
        for (localIndex face = 0; face < nFaces; ++face)
        {
            if (measured[face])
            {
                continue;
            }
            if (face < mesh_.nInternalFaces_)
            {
                measureInternal(face, mesh_.delta(face));
                continue;
            }
            mesh_.weights_[face] = 0;
            mesh_.conductances_[face] =
                mesh_.magSf(face) / std::abs(mesh_.normal(face).dot(mesh_.delta(face)));
        }

        worstSquared = overRanks(worstSquared, maxOp<vector2D>());
        const scalar extent = mesh_.lowerBound_.cwiseAbs().cwiseMax(mesh_.upperBound_.cwiseAbs()).maxCoeff();
        const scalar rounding = 16 * std::numeric_limits<scalar>::epsilon() * extent;
        mesh_.orthogonal_ = std::sqrt(worstSquared[1]) <= rounding;
        if (std::sqrt(worstSquared[0]) > rounding)
        {
            mesh_.faceCentres_.assign(faceCentres.begin(), faceCentres.begin() + nFaces);
        }
    }

    GhostedMesh& mesh_;
    const PolyMesh& part_;
    const ProcAddressing& addressing_;
    detail::Coupling coupling_;
};

GhostedMesh::GhostedMesh(const PolyMesh& mesh, const ProcAddressing& addressing, Communicator comm,
                         bool reproducible)
    : comm_(comm), reproducible_(reproducible)
{
    Builder(*this, mesh, addressing).build();
    shape_ = std::make_shared<detail::StoredShape>(mesh, addressing, files_);
}

} // namespace halocline
