#include <turbulence/wallDistance.hpp>

#include <Pstream/Pstream.hpp>
#include <finiteVolume/detail/FvSchemes.hpp>
#include <turbulence/detail/WallTree.hpp>

namespace halocline
{
namespace
{

using detail::WallPiece;
using detail::WallTree;
using Box = Eigen::AlignedBox<scalar, 3>;

template<class T>
std::vector<T> fromEveryRank(T mine, Communicator comm)
{
    std::vector<T> all(UPstream::nProcs(comm));
    all[UPstream::myProcNo(comm)] = std::move(mine);
    Pstream::allGatherList(all, UPstream::msgType(), comm);
    return all;
}

WallTree treeOf(const std::vector<std::vector<WallPiece>>& lists)
{
    std::vector<WallPiece> pieces;
    for (const auto& list : lists)
    {
        pieces.insert(pieces.end(), list.begin(), list.end());
    }
    return WallTree(std::move(pieces));
}

/// Collective. Sets each of `cells` to its distance from the nearest of all ranks' pieces. A small sample
/// of the walls bounds how far away that can be, and a rank receives only the pieces within that reach.
void measure(CellField<scalar>& distances, const std::vector<localIndex>& cells,
             const std::vector<WallPiece>& pieces)
{
    const FvMesh& mesh = distances.mesh();
    constexpr std::size_t sampleSize = 16;
    std::vector<WallPiece> sample;
    for (std::size_t piece = 0; piece < pieces.size(); piece += pieces.size() / sampleSize + 1)
    {
        sample.push_back(pieces[piece]);
    }
    const WallTree sampled = treeOf(fromEveryRank(std::move(sample), mesh.comm()));
    Box reach;
    for (const localIndex cell : cells)
    {
        const vector radius = vector::Constant(scalar(1.01) * sampled.distance(mesh.C()[cell]));
        reach.extend(mesh.C()[cell] - radius).extend(mesh.C()[cell] + radius);
    }

    std::vector<std::vector<WallPiece>> sent;
    for (const auto& [lower, upper] :
         fromEveryRank(std::pair<vector, vector>(reach.min(), reach.max()), mesh.comm()))
    {
        const Box wanted(lower, upper);
        std::ranges::copy_if(pieces, std::back_inserter(sent.emplace_back()),
                             [&](const WallPiece& piece) { return wanted.intersects(piece.box()); });
    }
    std::vector<std::vector<WallPiece>> received;
    Pstream::exchange(sent, received, UPstream::msgType(), mesh.comm());
    const WallTree tree = treeOf(received);
    for (const localIndex cell : cells)
    {
        distances[cell] = tree.distance(mesh.C()[cell]);
    }
}

struct WallDistance
{
    explicit WallDistance(const FvMesh& mesh) : y(mesh, "y")
    {
        const bool exact =
            detail::schemesOf(mesh)
                .file()
                .subDictOrEmpty("wallDist")
                .chooseOr("method", {"meshWave", "exactDistance"}, "meshWave") == "exactDistance";
        std::vector<WallPiece> centres;
        std::vector<WallPiece> triangles;
        std::vector<bool> atWall(mesh.nCells());
        for (const Patch& patch : mesh.patches())
        {
            for (localIndex face = patch.start; patch.isWall() && face < patch.end(); ++face)
            {
                const vector& centre = mesh.C()[mesh.slot(face)];
                const std::vector<vector>& polygon = patch.polygons[face - patch.start];
                centres.push_back(WallPiece::of(centre, centre, centre));
                for (std::size_t i = 0; i < polygon.size(); ++i)
                {
                    triangles.push_back(WallPiece::of(centre, polygon[i], polygon[(i + 1) % polygon.size()]));
                }
                atWall[mesh.owner()[face]] = true;
            }
        }
        std::vector<localIndex> toTriangles;
        std::vector<localIndex> toCentres;
        for (localIndex cell = 0; cell < mesh.nCells(); ++cell)
        {
            (exact || atWall[cell] ? toTriangles : toCentres).push_back(cell);
        }
        measure(y, toTriangles, triangles);
        measure(y, toCentres, centres);
        extrapolate(y);
        for (const Patch& patch : mesh.patches())
        {
            if (patch.isWall())
            {
                // Not quite 0, since the models divide by it.
                std::ranges::fill(y.on(patch), scalar(1e-15));
            }
        }
    }

    CellField<scalar> y;
};

} // namespace

const CellField<scalar>& wallDistance(const FvMesh& mesh)
{
    return mesh.shared<WallDistance>().y;
}

} // namespace halocline
