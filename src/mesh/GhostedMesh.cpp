#include <mesh/GhostedMesh.hpp>

#include <Pstream/Pstream.hpp>
#include <mesh/detail/Locality.hpp>
#include <mesh/detail/Measurer.hpp>
#include <mesh/detail/StoredShape.hpp>
#include <mesh/detail/wedgeRotation.hpp>

#include <algorithm>
#include <limits>
#include <numeric>

namespace halocline
{

/// Numbers the cells, ghosts and faces, and has them measured.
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
        Measurer(mesh_, part_, coupling_.overlaps).measure();
    }

private:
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
        mesh_.lowerBound_ = returnReduce(lower, minOp<vector>(), mesh_.comm_);
        mesh_.upperBound_ = returnReduce(upper, maxOp<vector>(), mesh_.comm_);
    }

    /// Returns the locality key of each owned and ghost cell.
    Array<globalLabel> numberCells()
    {
        const auto nCells = mesh_.nCells_ = static_cast<localIndex>(part_.nCells);
        mesh_.nGlobalCells_ = returnReduce(globalLabel{nCells}, sumOp<globalLabel>(), mesh_.comm_);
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
