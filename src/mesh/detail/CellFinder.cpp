#include <mesh/detail/CellFinder.hpp>

#include <mesh/Geometry.hpp>

#include <Eigen/Geometry>

#include <algorithm>
#include <bit>
#include <numbers>

namespace halocline::detail
{
namespace
{

/// How far outside a cell a point may lie and still be on its surface.
scalar slackOf(const GhostedMesh& mesh)
{
    const scalar extent = mesh.lowerBound().cwiseAbs().cwiseMax(mesh.upperBound().cwiseAbs()).maxCoeff();
    return std::max(scalar(1e-9) * (mesh.upperBound() - mesh.lowerBound()).norm(),
                    4 * std::numeric_limits<scalar>::epsilon() * extent);
}

/// The points in an order in which each is near the one before: bucket by bucket along a Morton curve.
Array<localIndex> orderByPlace(std::span<const vector> points, const Box& bounds)
{
    const int levels = std::min(static_cast<int>(std::bit_width(points.size())) / 3, 7);
    const int last = (1 << levels) - 1;
    std::vector<std::uint32_t> spread(last + 1);
    for (int i = 1; i <= last; ++i)
    {
        spread[i] = spread[i / 2] << 3 | (i & 1);
    }
    const vector scale = static_cast<scalar>(last + 1) * (bounds.upper - bounds.lower).cwiseInverse();
    Array<std::uint32_t> buckets(points.size(), 0);
    for (std::size_t i = 0; i < points.size(); ++i)
    {
        for (int axis = 0; axis < 3; ++axis)
        {
            const scalar along = (points[i][axis] - bounds.lower[axis]) * scale[axis];
            buckets[i] |= spread[along > 0 ? static_cast<int>(std::min(along, static_cast<scalar>(last))) : 0]
                          << axis;
        }
    }
    const auto list = [&](const auto& add)
    {
        for (localIndex i = 0; i < std::ssize(points); ++i)
        {
            add(buckets[i], i);
        }
    };
    return RowList<localIndex>::collect(std::size_t{1} << 3 * levels, list).values;
}

/// Whether the origin lies on a triangle, to within the slack.
bool touchesOrigin(const std::array<vector, 3>& corners, scalar slack)
{
    const vector normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalized();
    if (std::abs(normal.dot(corners[0])) > slack || normal.isZero())
    {
        return false;
    }
    for (int i = 0; i < 3; ++i)
    {
        const vector edge = corners[(i + 1) % 3] - corners[i];
        if (normal.dot(edge.cross(corners[i])) > slack * edge.norm())
        {
            return false;
        }
    }
    return true;
}

/// Half the solid angle of a triangle, seen from the origin (Van Oosterom and Strackee 1983).
scalar halfSolidAngle(const std::array<vector, 3>& corners)
{
    const auto& [a, b, c] = corners;
    const vector length(a.norm(), b.norm(), c.norm());
    return std::atan2(a.dot(b.cross(c)),
                      length.prod() + a.dot(b) * length[2] + b.dot(c) * length[0] + c.dot(a) * length[1]);
}

} // namespace

CellFinder::CellFinder(const GhostedMesh& mesh)
    : mesh_(mesh), surfaces_(mesh), slack_(slackOf(mesh)), tree_(measure())
{
}

const vector& CellFinder::areaOf(localIndex face) const
{
    return face < mesh_.nFaces() ? (wholeAreas_.empty() ? mesh_.Sf()[face] : wholeAreas_[face])
                                 : emptyAreas_[face - mesh_.nFaces()];
}

std::vector<Box> CellFinder::measure()
{
    const std::span<const vector> points = mesh_.points();
    const RowList<localIndex>& corners = mesh_.facePoints();
    std::vector<label> labels;
    for (localIndex face = mesh_.nFaces(); face < corners.size(); ++face)
    {
        labels.assign(corners[face].begin(), corners[face].end());
        emptyAreas_.push_back(faceGeometry(points, labels).area);
    }
    if (!mesh_.overlaps().empty())
    {
        wholeAreas_.assign(mesh_.Sf().begin(), mesh_.Sf().end());
        for (const FaceOverlap& overlap : mesh_.overlaps())
        {
            wholeAreas_[overlap.boundaryFace] += mesh_.Sf()[overlap.face];
        }
    }
    slabs_.resize(corners.size());
    for (localIndex face = 0; face < corners.size(); ++face)
    {
        const vector& area = areaOf(face);
        Slab slab{std::numeric_limits<scalar>::max(), std::numeric_limits<scalar>::lowest()};
        for (const localIndex corner : corners[face])
        {
            const scalar along = area.dot(points[corner]);
            slab = {std::min(slab.lower, along), std::max(slab.upper, along)};
        }
        const scalar margin = 2 * slack_ * area.lpNorm<1>();
        slabs_[face] = {slab.lower - margin, slab.upper + margin};
    }

    std::vector<Box> boxes(mesh_.nCells());
    for (localIndex cell = 0; cell < mesh_.nCells(); ++cell)
    {
        Box box;
        surfaces_.forFaces(cell,
                           [&](localIndex face, bool /*outward*/)
                           {
                               for (const localIndex corner : corners[face])
                               {
                                   box.add({points[corner], points[corner]});
                               }
                           });
        boxes[cell] = {box.lower.array() - slack_, box.upper.array() + slack_};
        bounds_.add(boxes[cell]);
    }
    const vector middle = bounds_.centre();
    for (const Box& box : boxes)
    {
        const Eigen::Array3i side = (box.centre().array() > middle.array()).cast<int>();
        outline_[side[0] + 2 * side[1] + 4 * side[2]].add(box);
    }
    return boxes;
}

localIndex CellFinder::faceTowards(localIndex cell, const vector& point) const
{
    localIndex furthest = noFace;
    scalar most = 0;
    surfaces_.forFaces(cell,
                       [&](localIndex face, bool outward)
                       {
                           const scalar along = areaOf(face).dot(point);
                           const scalar beyond =
                               outward ? along - slabs_[face].lower : slabs_[face].upper - along;
                           furthest = beyond >= most ? face : furthest;
                           most = std::max(most, beyond);
                       });
    return furthest;
}

localIndex CellFinder::walk(localIndex cell, const vector& point) const
{
    // Beyond this, the tree is quicker.
    constexpr int mostSteps = 8;
    for (int step = 0; step < mostSteps && cell >= 0 && cell < mesh_.nCells(); ++step)
    {
        const localIndex face = faceTowards(cell, point);
        if (face == noFace)
        {
            return cell;
        }
        cell = face < mesh_.nInternalFaces() ? mesh_.owner()[face] + mesh_.neighbour()[face] - cell : -1;
    }
    return -1;
}

bool CellFinder::liesClearOf(localIndex cell, const vector& point) const
{
    const localIndex towards = faceTowards(cell, point);
    const bool outward = towards >= mesh_.nFaces() || mesh_.owner()[towards] == cell;
    const vector normal = (outward ? 1 : -1) * areaOf(towards).normalized();
    const std::span<const vector> points = mesh_.points();
    const RowList<localIndex>& corners = mesh_.facePoints();
    bool clear = true;
    surfaces_.forFaces(cell,
                       [&](localIndex face, bool /*outward*/)
                       {
                           for (const localIndex corner : corners[face])
                           {
                               clear = clear && normal.dot(point - points[corner]) > 2 * slack_;
                           }
                       });
    return clear;
}

bool CellFinder::holds(localIndex cell, const vector& point) const
{
    // The centre of a warped face lies a little beside its triangles.
    bool touches = false;
    surfaces_.forFaces(
        cell, [&](localIndex face, bool /*outward*/)
        { touches = touches || (face < mesh_.nFaces() && (mesh_.Cf(face) - point).norm() <= slack_); });
    surfaces_.forTriangles(
        cell, [&](localIndex, const vector& a, const vector& b, const vector& c)
        { touches = touches || touchesOrigin({a - point, b - point, c - point}, slack_); });
    if (touches)
    {
        return true;
    }
    scalar angle = 0;
    surfaces_.forTriangles(cell, [&](localIndex, const vector& a, const vector& b, const vector& c)
                           { angle += halfSolidAngle({a - point, b - point, c - point}); });
    return angle > std::numbers::pi_v<scalar>;
}

localIndex CellFinder::search(const vector& point, std::vector<localIndex>& candidates) const
{
    tree_.findTouching({point, point}, candidates);
    const auto clearly =
        std::ranges::find_if(candidates, [&](localIndex cell) { return faceTowards(cell, point) == noFace; });
    if (clearly != candidates.end())
    {
        return *clearly;
    }
    std::ranges::sort(candidates, {}, [&](localIndex cell) { return mesh_.globalCells()[cell]; });
    const auto barely = std::ranges::find_if(candidates, [&](localIndex cell)
                                             { return !liesClearOf(cell, point) && holds(cell, point); });
    return barely == candidates.end() ? -1 : *barely;
}

std::vector<localIndex> CellFinder::find(std::span<const vector> points) const
{
    std::vector<localIndex> cells(points.size(), -1);
    std::vector<localIndex> candidates;
    localIndex previous = -1;
    for (const localIndex i : orderByPlace(points, bounds_))
    {
        if (points[i].allFinite())
        {
            const localIndex near = walk(previous, points[i]);
            previous = cells[i] = near >= 0 ? near : search(points[i], candidates);
        }
    }
    return cells;
}

localIndex CellFinder::findNearest(const vector& point) const
{
    const localIndex near = tree_.findNearest(point);
    if (near < 0)
    {
        return -1;
    }
    const auto rank = [&](localIndex cell)
    { return std::pair((mesh_.C()[cell] - point).norm(), mesh_.globalCells()[cell]); };
    std::vector<localIndex> candidates;
    tree_.findTouching(Box::around(point, rank(near).first), candidates);
    candidates.push_back(near);
    return std::ranges::min(candidates, {}, rank);
}

} // namespace halocline::detail
