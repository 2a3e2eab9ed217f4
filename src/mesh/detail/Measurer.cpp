#include <mesh/detail/Measurer.hpp>

#include <Pstream/reduce.hpp>

#include <algorithm>
#include <limits>

namespace halocline
{

void GhostedMesh::Measurer::measure()
{
    const Array<vector> faceCentres = measureFaces();
    measureCells(faceCentres);
    measureOverlaps();
    measureDeltas(faceCentres);
}

Array<vector> GhostedMesh::Measurer::measureFaces()
{
    Array<vector> centres(part_.nFaces() + overlaps_.size());
    mesh_.areas_.resize(centres.size());
    for (const detail::InterfaceOverlap& overlap : overlaps_)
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
    emptyArea = returnReduce(emptyArea, sumOp<vector>(), mesh_.comm_);
    for (int direction = 0; direction < 3; ++direction)
    {
        mesh_.solvedDirections_[direction] = emptyArea[direction] <= scalar(1e-6) * emptyArea.norm();
    }
    return centres;
}

void GhostedMesh::Measurer::checkCells(const CellGeometry& cells) const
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
            return Error("cell {} near ({:g} {:g} {:g}) is {}", mesh_.globalCells_[cell], at[0], at[1], at[2],
                         cause);
        };
        if (!(cells.volumes[cell] > 0))
        {
            throw fault(fmt::format("inverted or flat: its volume is {:g}", cells.volumes[cell]));
        }
        if (sums[cell].head<3>().lpNorm<1>() > sums[cell][3] / 1000)
        {
            throw fault("not closed: one of its faces is turned over, or has the wrong owner or neighbour");
        }
    }
}

void GhostedMesh::Measurer::measureCells(std::span<const vector> faceCentres)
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

void GhostedMesh::Measurer::measureOverlaps()
{
    std::ranges::sort(overlaps_, {},
                      [](const auto& overlap) { return std::pair(overlap.face, overlap.order); });
    for (const detail::InterfaceOverlap& overlap : overlaps_)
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

void GhostedMesh::Measurer::measureDeltas(std::span<const vector> faceCentres)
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
        worstSquared = worstSquared.cwiseMax(vector2D((faceCentres[face] - mesh_.Cf(face)).squaredNorm(),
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
        mesh_.conductances_[face] = mesh_.magSf(face) / std::abs(mesh_.normal(face).dot(mesh_.delta(face)));
    }

    worstSquared = returnReduce(worstSquared, maxOp<vector2D>(), mesh_.comm_);
    const scalar extent = mesh_.lowerBound_.cwiseAbs().cwiseMax(mesh_.upperBound_.cwiseAbs()).maxCoeff();
    const scalar rounding = 16 * std::numeric_limits<scalar>::epsilon() * extent;
    mesh_.orthogonal_ = std::sqrt(worstSquared[1]) <= rounding;
    if (std::sqrt(worstSquared[0]) > rounding)
    {
        mesh_.faceCentres_.assign(faceCentres.begin(), faceCentres.begin() + nFaces);
    }
}

} // namespace halocline
