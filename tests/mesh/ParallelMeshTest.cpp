#include "meshes.hpp"

#include <Pstream/support.hpp>
#include <mesh/CellOverlap.hpp>
#include <mesh/Geometry.hpp>
#include <mesh/PointInterpolation.hpp>
#include <mesh/SharedFaces.hpp>
#include <mesh/SharedPoints.hpp>

#include <numbers>
#include <set>

namespace halocline::tests
{
namespace
{

const scalar nearly = 1000 * std::numeric_limits<scalar>::epsilon();

TEST(Geometry, MeasuresFacesAbreastAsItDoesSingly)
{
    // Runs of regular polygons of radius 1, which tilt as they rise.
    Array<vector> points;
    FaceList faces;
    for (int face = 0; face < 300; ++face)
    {
        const int size = 3 + face / 7 % 5;
        for (int corner = 0; corner < size; ++corner)
        {
            const double angle = 2 * std::numbers::pi * corner / size;
            faces.points.push_back(static_cast<label>(points.size()));
            points.emplace_back(std::cos(angle), std::sin(angle) * std::cos(face),
                                face + std::sin(angle) * std::sin(face));
        }
        faces.offsets.push_back(static_cast<label>(points.size()));
    }
    label next = 0;
    const auto check = [&](label first, std::span<const FaceGeometry> block)
    {
        EXPECT_EQ(first, next);
        for (const FaceGeometry& found : block)
        {
            const auto size = static_cast<double>(faces[next].size());
            EXPECT_NEAR(found.area.norm(), size / 2 * std::sin(2 * std::numbers::pi / size), nearly);
            EXPECT_LT((found.centre - vector(0, 0, next)).norm(), nearly);
            const FaceGeometry single = faceGeometry(points, faces[next++]);
            EXPECT_TRUE(found.area == single.area && found.centre == single.centre);
        }
    };
    forFaceGeometries(points, faces, check);
    EXPECT_EQ(next, faces.size());
}

/// A point's place on the periodic unit cube.
std::array<long, 3> onTorus(const vector& point)
{
    const auto wrapped = [](scalar x) { return std::lround(x * 1e4) % 10000; };
    return {wrapped(point[0]), wrapped(point[1]), wrapped(point[2])};
}

/// The cells of the whole periodic cube at each of its points.
std::map<std::array<long, 3>, std::set<globalLabel>> cellsOnTorus(const PolyMesh& mesh)
{
    std::map<std::array<long, 3>, std::set<globalLabel>> cells;
    for (label face = 0; face < mesh.nFaces(); ++face)
    {
        for (const label point : mesh.faces[face])
        {
            cells[onTorus(mesh.points[point])].insert(
                {mesh.owner[face], (face < mesh.nInternalFaces() ? mesh.neighbour : mesh.owner)[face]});
        }
    }
    return cells;
}

template<class Formula>
auto atSlots(const GhostedMesh& mesh, const Formula& formula)
{
    std::vector<decltype(formula(vector()))> values;
    std::ranges::transform(mesh.C(), std::back_inserter(values), formula);
    return values;
}

TEST(RunTimeMesh, KeepsItsShapeZonesAndGroups)
{
    const SplitMesh split(warpedCube(false), 1);
    const GhostedMesh& mesh = split.part;
    for (localIndex face = 0; face < mesh.nFaces(); ++face)
    {
        const std::vector<label> corners(mesh.facePoints()[face].begin(), mesh.facePoints()[face].end());
        EXPECT_EQ(faceGeometry(mesh.points(), corners).area, mesh.Sf()[face]);
    }
    for (localIndex cell = 0; cell < mesh.nCells(); ++cell)
    {
        EXPECT_EQ(mesh.cellFaces()[cell].size(), 6);
        EXPECT_EQ(mesh.cellPoints()[cell].size(), 8);
        EXPECT_EQ(std::ranges::binary_search(mesh.cellZone("thirds").members, cell),
                  mesh.globalCells()[cell] % 3 == 0);
    }
    vector area = vector::Zero();
    const Zone& zone = mesh.faceZone("thirds");
    for (std::size_t i = 0; i < zone.members.size(); ++i)
    {
        const auto face = static_cast<localIndex>(zone.members[i]);
        area += (mesh.ownsFace(face) ? 1 : 0) * (zone.flipped[i] ? -1 : 1) * mesh.Sf()[face];
    }
    reduce(area, sumOp<vector>());
    for (label face = 0; face < split.source.nFaces(); face += 3)
    {
        area -= faceGeometry(split.source.points, split.source.faces[face]).area;
    }
    EXPECT_LT(area.norm(), nearly);
    EXPECT_TRUE(refuses([&] { mesh.cellZone("halves"); }, "thirds"));
    EXPECT_EQ(mesh.findPatchID("side2"), 2);
    EXPECT_EQ(mesh.findPatchID("side"), -1);
    EXPECT_TRUE(mesh.patches()[1].inGroup("box") && !mesh.patches()[0].inGroup("box"));
    EXPECT_EQ(split.whole.whichPatch(split.whole.patches()[3].start), 3);
}

TEST(RunTimeMesh, KnowsItsGhostsOwners)
{
    const SplitMesh split(warpedCube(true), 2);
    const GhostedMesh& mesh = split.part;
    const std::span<const globalLabel> ghosts = mesh.globalCells().subspan(mesh.nCells());
    EXPECT_TRUE(
        std::ranges::equal(mesh.ghostOwners(), findOwners(mesh.globalCells().first(mesh.nCells()), ghosts)));
    for (std::size_t i = 0; i < ghosts.size(); ++i)
    {
        EXPECT_EQ(mesh.ghostOwners()[i].rank, split.rankOfCell[ghosts[i]]);
    }
}

TEST(SharedFaces, BothSidesSeeEachOther)
{
    const SplitMesh split(quarterRing(), 3);
    const GhostedMesh& mesh = split.part;
    const SharedFaces shared(mesh);
    std::vector<std::string> names(mesh.nFaces());
    std::vector<vector> centres(mesh.nFaces(), vector::Zero());
    std::vector<scalar> flux(mesh.nFaces());
    const auto ownCell = [&](const CoupledFace& coupled)
    { return mesh.globalCells()[std::min(mesh.owner()[coupled.face], mesh.neighbour()[coupled.face])]; };
    const auto swirl = [&](localIndex face)
    { return vector(-mesh.Cf(face)[1], mesh.Cf(face)[0], 0).dot(mesh.Sf()[face]); };
    for (const CoupledFace& coupled : mesh.coupledFaces())
    {
        names[coupled.face] = fmt::format("{} ", ownCell(coupled));
        centres[coupled.face] = mesh.Cf(coupled.face);
        flux[coupled.face] =
            ownCell(coupled) < mesh.globalCells()[coupled.ghost] ? 2 * swirl(coupled.face) : 0;
    }
    shared.combine(names, sumOp<std::string>());
    shared.swap(centres);
    shared.averageFlux(flux);
    for (const CoupledFace& coupled : mesh.coupledFaces())
    {
        const auto [low, high] = std::minmax({ownCell(coupled), mesh.globalCells()[coupled.ghost]});
        EXPECT_EQ(names[coupled.face], fmt::format("{} {} ", low, high));
        EXPECT_LT((centres[coupled.face] - mesh.Cf(coupled.face)).norm(), nearly);
        EXPECT_NEAR(flux[coupled.face], swirl(coupled.face), nearly);
    }
    EXPECT_EQ(split.whole.coupledFaces().size(), 8);
}

TEST(SharedPoints, SumsAreThoseOfTheWholeTorus)
{
    for (const bool addressed : {true, false})
    {
        const SplitMesh split(warpedCube(true), addressed ? 4 : 5, addressed);
        const GhostedMesh& mesh = split.part;
        std::vector<globalLabel> sums(mesh.points().size());
        for (localIndex cell = 0; cell < mesh.nCells(); ++cell)
        {
            const globalLabel number =
                split.addressing
                    .cells[std::ranges::find(mesh.files().cells, cell) - mesh.files().cells.begin()];
            std::ranges::for_each(mesh.cellPoints()[cell],
                                  [&](localIndex point) { sums[point] += 1000 + number; });
        }
        const SharedPoints shared(mesh);
        shared.combine(sums, plusEqOp<globalLabel>());
        const auto model = cellsOnTorus(split.source);
        int owned = 0;
        for (localIndex point = 0; point < std::ssize(sums); ++point)
        {
            const std::set<globalLabel>& cells = model.at(onTorus(mesh.points()[point]));
            EXPECT_EQ(sums[point], std::accumulate(cells.begin(), cells.end(), globalLabel{8000}));
            owned += shared.owns(point) ? 1 : 0;
        }
        EXPECT_EQ(returnReduce(owned, sumOp<int>()), 5 * 4 * 3);
    }
}

TEST(CellOverlap, LayersAreThoseOfASerialSearch)
{
    const SplitMesh split(warpedCube(true), 6);
    // Cells are numbered along x, then y, then z.
    const auto distance = [](globalLabel a, globalLabel b, CellOverlap::Across across)
    {
        int steps = 0;
        for (const int size : {5, 4, 3})
        {
            const auto apart = static_cast<int>(std::abs(a % size - b % size));
            const int shortest = std::min(apart, size - apart);
            steps = across == CellOverlap::Across::faces ? steps + shortest : std::max(steps, shortest);
            a /= size;
            b /= size;
        }
        return steps;
    };
    for (const auto across : {CellOverlap::Across::faces, CellOverlap::Across::points})
    {
        const CellOverlap overlap(split.part, 3, across);
        const std::span<const globalLabel> cells = overlap.globalCells();
        EXPECT_TRUE(std::ranges::equal(overlap.extend(split.part.globalCells()), cells));
        for (globalLabel cell = 0; cell < 60; ++cell)
        {
            int layer = 4;
            std::ranges::for_each(split.addressing.cells,
                                  [&](label own) { layer = std::min(layer, distance(cell, own, across)); });
            const auto place = std::ranges::find(cells, cell) - cells.begin();
            EXPECT_GE(place, layer == 0 ? 0 : overlap.layerEnd(layer - 1));
            EXPECT_LT(place, layer == 4 ? 61 : overlap.layerEnd(layer));
        }
        EXPECT_EQ(overlap.neighbours().size(), overlap.layerEnd(2));
        for (localIndex cell = 0; cell < overlap.neighbours().size(); ++cell)
        {
            const auto touches = [&](localIndex other)
            { return distance(cells[cell], cells[other], across) == 1; };
            EXPECT_EQ(std::ranges::count_if(overlap.neighbours()[cell], touches),
                      across == CellOverlap::Across::faces ? 6 : 26);
        }
    }
}

TEST(PointInterpolation, GivesTheSerialBits)
{
    const auto formula = [](const vector& x)
    { return vector(std::sin(3 * x[1]), x[0] * x[2], std::exp(x[0])); };
    for (const PolyMesh& source : {warpedCube(true), warpedCube(false), quarterRing()})
    {
        const SplitMesh split(source, 7);
        const Array<vector> serial =
            PointInterpolation(split.whole).interpolate(atSlots(split.whole, formula));
        const Array<vector> values = PointInterpolation(split.part).interpolate(atSlots(split.part, formula));
        for (std::size_t point = 0; point < values.size(); ++point)
        {
            EXPECT_EQ(values[point], serial[split.addressing.points[point]]);
        }
    }
}

TEST(PointInterpolation, WeighsByInverseDistance)
{
    const SplitMesh split(warpedCube(false), 8);
    const auto formula = [](const vector& x) { return x.squaredNorm(); };
    const std::vector<scalar> slots = atSlots(split.part, formula);
    const Array<scalar> values = PointInterpolation(split.part).interpolate(slots);
    const Array<vector> centres = cellCentres(split.source);
    const auto cellsAt = cellsOnTorus(split.source);
    for (std::size_t point = 0; point < values.size(); ++point)
    {
        std::vector<vector> donors;
        for (label face = split.source.nInternalFaces(); face < split.source.nFaces(); ++face)
        {
            if (std::ranges::count(split.source.faces[face], split.addressing.points[point]) != 0)
            {
                donors.push_back(faceGeometry(split.source.points, split.source.faces[face]).centre);
            }
        }
        const vector& at = split.part.points()[point];
        if (donors.empty())
        {
            std::ranges::transform(cellsAt.at(onTorus(at)), std::back_inserter(donors),
                                   [&](globalLabel cell) { return centres[cell]; });
        }
        vector2D sums = vector2D::Zero();
        std::ranges::for_each(donors, [&](const vector& donor)
                              { sums += vector2D(formula(donor), 1) / (donor - at).norm(); });
        EXPECT_NEAR(values[point], sums[0] / sums[1], nearly);
    }

    std::vector<localIndex> cells(split.part.nCells());
    std::iota(cells.begin(), cells.end(), 0);
    std::vector<vector> positions;
    positions.reserve(cells.size());
    for (const localIndex cell : cells)
    {
        positions.emplace_back(split.part.C()[cell] + vector(0.03, -0.02, 0.04));
    }
    const Array<scalar> sampled = PointInterpolation(split.part, cells, positions).interpolate(slots);
    for (const localIndex cell : cells)
    {
        const CellPointWeights weights(split.part, cell, positions[cell]);
        EXPECT_LT((weights(split.part.C(), split.part.points()) - positions[cell]).norm(), nearly);
        EXPECT_NEAR(sampled[cell], weights(slots, values), nearly);
    }
}

TEST(PointInterpolation, TurnsVectorsAcrossARotation)
{
    const SplitMesh split(quarterRing(), 9);
    const auto radial = [](const vector& x) { return vector(x[0], x[1], 0); };
    const Array<vector> values = PointInterpolation(split.part).interpolate(atSlots(split.part, radial));
    for (std::size_t point = 0; point < values.size(); ++point)
    {
        EXPECT_LT((values[point].normalized() - radial(split.part.points()[point]).normalized()).norm(),
                  nearly);
    }
}

} // namespace
} // namespace halocline::tests
