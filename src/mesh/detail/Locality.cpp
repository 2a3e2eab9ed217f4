#include <mesh/detail/Locality.hpp>

#include <Pstream/Pstream.hpp>

#include <limits>

namespace halocline::detail
{
namespace
{

/// Whether most faces join cells with distant numbers. In a block, at most one face in three does.
bool isScrambled(const PolyMesh& mesh, std::span<const globalLabel> globalCells, const Coupling& coupling,
                 Communicator comm)
{
    const auto nCells =
        returnReduce(globalLabel{mesh.nCells}, sumOp<globalLabel>(), UPstream::msgType(), comm);
    const globalLabel distant = std::max<globalLabel>(nCells / 64, 1024);
    globalLabel majority = 0;
    const auto vote = [&](globalLabel a, globalLabel b) { majority += std::abs(a - b) > distant ? 1 : -1; };
    for (label face = 0; face < mesh.nInternalFaces(); ++face)
    {
        vote(globalCells[mesh.owner[face]], globalCells[mesh.neighbour[face]]);
    }
    for (const Coupling::Face& coupled : coupling.faces)
    {
        if (!coupled.flipped)
        {
            vote(globalCells[mesh.owner[coupled.face]], coupling.ghostCells[coupled.ghost - mesh.nCells]);
        }
    }
    return returnReduce(majority, sumOp<globalLabel>(), UPstream::msgType(), comm) > 0;
}

/// Interleaves the bits of a position in the unit cube (Morton 1966).
globalLabel mortonKey(const vector& position)
{
    constexpr int nBits = 20;
    const Eigen::Matrix<globalLabel, 3, 1> grid = (position * ((1 << nBits) - 1)).cast<globalLabel>();
    globalLabel key = 0;
    for (int bit = nBits - 1; bit >= 0; --bit)
    {
        key = key << 3 | (grid[2] >> bit & 1) << 2 | (grid[1] >> bit & 1) << 1 | (grid[0] >> bit & 1);
    }
    return key;
}

} // namespace

Array<globalLabel> localityKeys(const PolyMesh& mesh, std::span<const globalLabel> globalCells,
                                const Coupling& coupling, const vector& lowerBound, const vector& upperBound,
                                Communicator comm)
{
    Array<globalLabel> keys(globalCells.begin(), globalCells.end());
    if (!isScrambled(mesh, globalCells, coupling, comm))
    {
        return keys;
    }

    // The middle of a cell's bounding box, unlike a sum, is the same in any order of its faces.
    const scalar huge = std::numeric_limits<scalar>::max();
    Array<std::pair<vector, vector>> boxes(mesh.nCells, {vector::Constant(huge), vector::Constant(-huge)});
    const auto enclose = [&](label cell, label face)
    {
        auto& [lower, upper] = boxes[cell];
        for (const label point : mesh.faces[face])
        {
            lower = lower.cwiseMin(mesh.points[point]);
            upper = upper.cwiseMax(mesh.points[point]);
        }
    };
    for (label face = 0; face < mesh.nFaces(); ++face)
    {
        enclose(mesh.owner[face], face);
        if (face < mesh.nInternalFaces())
        {
            enclose(mesh.neighbour[face], face);
        }
    }
    const scalar side = (upperBound - lowerBound).maxCoeff();
    for (label cell = 0; cell < mesh.nCells; ++cell)
    {
        keys[cell] = mortonKey(((boxes[cell].first + boxes[cell].second) / 2 - lowerBound) / side);
    }
    return keys;
}

} // namespace halocline::detail
