#include "meshes.hpp"

#include <Pstream/support.hpp>
#include <mesh/PointLocator.hpp>

#include <Eigen/Geometry>

namespace halocline::tests
{
namespace
{

/// The cell that holds a point, from the parity of the triangles that a ray crosses; -1 if there is none.
globalLabel cellByRay(const PolyMesh& mesh, const vector& point)
{
    const vector ray(0.5377, 0.8622, -0.3188);
    std::vector<int> crossings(mesh.nCells);
    for (label face = 0; face < mesh.nFaces(); ++face)
    {
        const std::span<const label> corners = mesh.faces[face];
        vector apex = -point;
        std::ranges::for_each(corners, [&](label corner) { apex += mesh.points[corner] / 4; });
        for (int i = 0; i < 4; ++i)
        {
            const vector b = mesh.points[corners[i]] - point;
            const vector c = mesh.points[corners[(i + 1) % 4]] - point;
            const vector across = b.cross(c);
            const scalar side = apex.dot(across);
            if (side * ray.dot(across) > 0 && side * ray.dot(apex.cross(b)) > 0 &&
                side * ray.dot(c.cross(apex)) > 0)
            {
                ++crossings[mesh.owner[face]];
                if (face < mesh.nInternalFaces())
                {
                    ++crossings[mesh.neighbour[face]];
                }
            }
        }
    }
    const auto odd = std::ranges::find_if(crossings, [](int count) { return count % 2 == 1; });
    return odd == crossings.end() ? -1 : odd - crossings.begin();
}

std::vector<vector> scatteredPoints(int count, unsigned seed, scalar least, scalar most)
{
    std::mt19937 random(seed);
    std::uniform_real_distribution<scalar> draw(least, most);
    std::vector<vector> points(count);
    std::ranges::generate(points, [&] { return vector{draw(random), draw(random), draw(random)}; });
    return points;
}

TEST(PointLocator, AgreesWithRaysThroughWarpedCells)
{
    const SplitMesh split(warpedCube(false), 11);
    const int rank = UPstream::myProcNo();
    const std::vector<vector> points =
        scatteredPoints(rank == 1 ? 0 : 60 / UPstream::nProcs(), rank, -0.05, 1.05);
    const LocatedPoints located = PointLocator(split.part).locate(points);
    const std::vector<globalLabel> sampled = located.sample(split.part.globalCells(), -1);
    const std::vector<vector> echoed = located.answer(located.positions(), vector::Zero());
    for (std::size_t i = 0; i < points.size(); ++i)
    {
        const globalLabel cell = cellByRay(split.source, points[i]);
        EXPECT_EQ(located.globalCells()[i], cell);
        EXPECT_EQ(sampled[i], cell);
        EXPECT_EQ(located.owners()[i].rank, cell < 0 ? -1 : split.rankOfCell[cell]);
        EXPECT_EQ(echoed[i], cell < 0 ? vector(0, 0, 0) : points[i]);
    }
    EXPECT_TRUE(std::ranges::equal(located.send(points), located.positions()));
}

TEST(PointLocator, LeavesNoGapsAndMatchesTheSerialOwner)
{
    const SplitMesh split(warpedCube(false), 12);
    const std::vector<vector> points = scatteredPoints(3000, UPstream::myProcNo(), 0, 1);
    const LocatedPoints located = PointLocator(split.part).locate(points);
    EXPECT_EQ(std::ranges::count(located.globalCells(), -1), 0);
    EXPECT_TRUE(
        std::ranges::equal(located.globalCells(), PointLocator(split.whole).locate(points).globalCells()));
    EXPECT_EQ(returnReduce(located.cells().size(), sumOp<std::size_t>()), 3000 * UPstream::nProcs());
}

TEST(PointLocator, GivesACornerToItsLowestCell)
{
    for (const PolyMesh& source : {warpedCube(true), quarterRing()})
    {
        const SplitMesh split(source, 13);
        std::vector<globalLabel> lowest(source.points.size(), source.nCells);
        for (label face = 0; face < source.nFaces(); ++face)
        {
            for (const label point : source.faces[face])
            {
                lowest[point] = std::min<globalLabel>(lowest[point], source.owner[face]);
            }
        }
        const PointLocator locator(split.part);
        EXPECT_TRUE(std::ranges::equal(locator.locate(source.points).globalCells(), lowest));
        const auto cells = locator.findCells(source.points);
        for (std::size_t i = 0; i < cells.size(); ++i)
        {
            const localIndex cell = cells[i].value_or(-2);
            EXPECT_EQ(cell < 0 ? cell : split.part.globalCells()[cell],
                      split.rankOfCell[lowest[i]] == UPstream::myProcNo() ? lowest[i] : -1);
        }
    }
}

TEST(PointLocator, GivesTheCentreOfAWarpedFaceToItsOwner)
{
    PolyMesh source = warpedCube(false);
    for (vector& point : source.points)
    {
        point[2] += scalar(0.2) * point[0] * point[0] * point[1] * point[1];
    }
    const SplitMesh split(source, 15);
    std::vector<vector> centres(source.nFaces());
    for (label face = 0; face < source.nFaces(); ++face)
    {
        centres[face] = faceGeometry(source.points, source.faces[face]).centre;
    }
    EXPECT_TRUE(std::ranges::equal(PointLocator(split.part).locate(centres).globalCells(), source.owner));
}

TEST(PointLocator, TakesTheNearestCellIfAsked)
{
    const SplitMesh split(quarterRing(), 14);
    std::vector<vector> points = scatteredPoints(20, UPstream::myProcNo(), -1, 3);
    points.emplace_back(0, std::numeric_limits<scalar>::quiet_NaN(), 0);
    const PointLocator locator(split.part);
    const LocatedPoints inside = locator.locate(points);
    const LocatedPoints near = locator.locate(points, PointLocator::Outside::nearest);
    EXPECT_EQ(near.globalCells().back(), -1);
    const std::span<const vector> centres = split.whole.C().first(split.whole.nCells());
    for (int i = 0; i < 20; ++i)
    {
        const auto nearest = std::ranges::min_element(centres, {}, [&](const vector& centre)
                                                      { return (centre - points[i]).norm(); });
        EXPECT_EQ(near.globalCells()[i], inside.globalCells()[i] >= 0
                                             ? inside.globalCells()[i]
                                             : split.whole.globalCells()[nearest - centres.begin()]);
    }
}

TEST(PointLocator, AnswersRanksThatHaveNoMesh)
{
    const GhostedMesh mesh(quarterRing(), {}, UPstream::selfComm, false);
    const int last = UPstream::nProcs() - 1;
    const PointLocator locator(UPstream::myProcNo() == last ? &mesh : nullptr, UPstream::worldComm);
    const LocatedPoints located = locator.locate(mesh.C().subspan(5, 1));
    EXPECT_EQ(located.owners()[0], (RemoteIndex{last, 5}));
}

} // namespace
} // namespace halocline::tests
