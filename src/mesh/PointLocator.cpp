#include <mesh/PointLocator.hpp>

#include <Pstream/Activity.hpp>
#include <Pstream/collectives.hpp>
#include <mesh/detail/CellFinder.hpp>
#include <mesh/detail/RankFinder.hpp>

#include <algorithm>

namespace halocline
{
namespace
{

using detail::Box;

/// A rank's best cell for a point. The least claim wins.
struct CellClaim
{
    /// 0 for a cell that holds the point.
    scalar distance = std::numeric_limits<scalar>::infinity();
    globalLabel globalCell = -1;
    localIndex cell = -1;

    bool beats(const CellClaim& other) const
    {
        return std::tie(distance, globalCell) < std::tie(other.distance, other.globalCell);
    }
};

} // namespace

struct PointLocator::Trees
{
    Trees(const GhostedMesh* mesh, Communicator comm, Location where)
        : mesh(mesh),
          cells(mesh != nullptr ? std::make_unique<detail::CellFinder>(*mesh) : nullptr),
          ranks(cells ? cells->outline() : std::span<const Box>(), comm, where)
    {
    }

    /// Sets `found` to the ranks that may have the point's cell.
    void findRanks(const vector& point, Outside outside, std::vector<localIndex>& found) const
    {
        found.clear();
        if (point.allFinite())
        {
            ranks.findTouching(Box::around(point, outside == Outside::nearest ? ranks.reachFrom(point) : 0),
                               found);
        }
    }

    std::vector<CellClaim> claim(std::span<const vector> points,
                                 std::span<const std::uint8_t> takeNearest) const
    {
        std::vector<CellClaim> claims(points.size());
        const std::vector<localIndex> holders = cells ? cells->find(points) : std::vector<localIndex>();
        for (std::size_t i = 0; i < holders.size(); ++i)
        {
            if (holders[i] >= 0)
            {
                claims[i] = {0, mesh->globalCells()[holders[i]], holders[i]};
            }
            else if (!takeNearest.empty() && takeNearest[i] != 0)
            {
                const localIndex cell = cells->findNearest(points[i]);
                claims[i] = {(mesh->C()[cell] - points[i]).norm(), mesh->globalCells()[cell], cell};
            }
        }
        return claims;
    }

    const GhostedMesh* mesh;
    std::unique_ptr<detail::CellFinder> cells;
    detail::RankFinder ranks;
};

PointLocator::PointLocator(const GhostedMesh& mesh, Location where) : PointLocator(&mesh, mesh.comm(), where)
{
}

PointLocator::PointLocator(const GhostedMesh* mesh, Communicator askers, Location where) : comm_(askers)
{
    const ScopedTimer timer("point location", "trees");
    trees_ = std::make_shared<Trees>(mesh, askers, where);
}

LocatedPoints PointLocator::locate(std::span<const vector> points, Outside outside, Location where) const
{
    // A search for the nearest cell involves more ranks and cells, so only lost points get one.
    std::vector<RemoteIndex> firstOwners;
    if (outside == Outside::nearest)
    {
        firstOwners = locate(points, Outside::lost, where).owners_;
    }
    const Activity activity("PointLocator::locate");
    const ScopedTimer timer("point location");
    std::vector<int> ranks;
    std::vector<localIndex> askedPoints;
    std::vector<vector> asked;
    std::vector<std::uint8_t> takeNearest;
    ranks.reserve(points.size());
    askedPoints.reserve(points.size());
    asked.reserve(points.size());
    std::vector<localIndex> found;
    for (localIndex point = 0; point < std::ssize(points); ++point)
    {
        const bool lost = outside == Outside::nearest && firstOwners[point].rank < 0;
        trees_->findRanks(points[point], lost ? Outside::nearest : Outside::lost, found);
        for (const int rank : found)
        {
            ranks.push_back(rank);
            askedPoints.push_back(point);
            asked.push_back(points[point]);
            takeNearest.push_back(lost ? 1 : 0);
        }
    }

    LocatedPoints located(Migration(ranks, comm_, where));
    const Migration& questions = located.questions_;
    const std::vector<vector> arrived = questions.send(asked, 1, where);
    const std::vector<CellClaim> ownClaims = trees_->claim(arrived, questions.send(takeNearest, 1, where));
    const std::vector<CellClaim> claims = questions.answer(ownClaims, 1, where);

    located.wonQuestions_.assign(points.size(), -1);
    located.owners_.resize(points.size());
    located.globalCells_.assign(points.size(), -1);
    std::vector<std::uint8_t> won(claims.size(), 0);
    for (localIndex question = 0; question < std::ssize(claims); ++question)
    {
        const localIndex point = askedPoints[question];
        localIndex& best = located.wonQuestions_[point];
        if (const CellClaim& claim = claims[question]; claim.beats(best < 0 ? CellClaim() : claims[best]))
        {
            won[best < 0 ? question : best] = 0;
            won[question] = 1;
            best = question;
            located.owners_[point] = {ranks[question], claim.cell};
            located.globalCells_[point] = claim.globalCell;
        }
    }
    won = questions.send(won, 1, where);
    for (localIndex question = 0; question < std::ssize(won); ++question)
    {
        if (won[question] != 0)
        {
            located.heldQuestions_.push_back(question);
            located.cells_.push_back(ownClaims[question].cell);
            located.positions_.push_back(arrived[question]);
        }
    }
    return located;
}

std::vector<std::optional<localIndex>> PointLocator::findCells(std::span<const vector> points,
                                                               Location where) const
{
    constexpr globalLabel none = std::numeric_limits<globalLabel>::max();
    const std::vector<CellClaim> claims = trees_->claim(points, {});
    std::vector<globalLabel> winners(points.size());
    std::ranges::transform(claims, winners.begin(),
                           [](const CellClaim& claim) { return claim.cell < 0 ? none : claim.globalCell; });
    reduce(winners, minOp<globalLabel>(), comm_, where);
    std::vector<std::optional<localIndex>> cells(points.size());
    for (std::size_t i = 0; i < points.size(); ++i)
    {
        if (winners[i] != none)
        {
            cells[i] = winners[i] == claims[i].globalCell ? claims[i].cell : -1;
        }
    }
    return cells;
}

void LocatedPoints::requireCount(std::size_t given, std::size_t points, std::string_view relation,
                                 Location where)
{
    if (given != points)
    {
        throw Error("LocatedPoints at {}:{}: {} values are given, but this rank {} {} points",
                    where.file_name(), where.line(), given, relation, points);
    }
}

} // namespace halocline
