#include <turbulence/detail/WallTree.hpp>

#include <algorithm>

namespace halocline::detail
{

WallPiece WallPiece::of(const vector& a, const vector& b, const vector& c)
{
    return {{{{a[0], a[1], a[2]}, {b[0], b[1], b[2]}, {c[0], c[1], c[2]}}}};
}

Eigen::AlignedBox<scalar, 3> WallPiece::box() const
{
    return Eigen::AlignedBox<scalar, 3>(corner(0)).extend(corner(1)).extend(corner(2));
}

scalar WallPiece::squaredDistance(const vector& point) const
{
    if (corners[0] == corners[1] && corners[0] == corners[2])
    {
        return (point - corner(0)).squaredNorm();
    }
    const vector normal = (corner(1) - corner(0)).cross(corner(2) - corner(0));
    bool overFace = normal.squaredNorm() > 0;
    scalar toEdges = std::numeric_limits<scalar>::max();
    for (int i = 0; i < 3; ++i)
    {
        const vector edge = corner((i + 1) % 3) - corner(i);
        const vector offset = point - corner(i);
        overFace = overFace && edge.cross(offset).dot(normal) >= 0;
        const scalar share =
            edge.isZero(0) ? 0 : std::clamp<scalar>(offset.dot(edge) / edge.squaredNorm(), 0, 1);
        toEdges = std::min(toEdges, (offset - share * edge).squaredNorm());
    }
    const scalar height = normal.dot(point - corner(0));
    const scalar found = overFace ? height * height / normal.squaredNorm() : toEdges;
    // Rounding must not bring a piece nearer than its box, or the result would depend on the tree.
    return std::max(found, box().squaredExteriorDistance(point));
}

WallTree::WallTree(std::vector<WallPiece> pieces) : pieces_(std::move(pieces)), boxes_(2 * pieces_.size() + 2)
{
    build(1, 0, pieces_.size());
}

void WallTree::build(std::size_t node, std::size_t begin, std::size_t end)
{
    for (std::size_t piece = begin; piece < end; ++piece)
    {
        boxes_[node].extend(pieces_[piece].box());
    }
    if (end - begin <= leafSize)
    {
        return;
    }
    int axis = 0;
    boxes_[node].sizes().maxCoeff(&axis);
    const std::size_t middle = (begin + end) / 2;
    std::nth_element(pieces_.data() + begin, pieces_.data() + middle, pieces_.data() + end,
                     [axis](const WallPiece& a, const WallPiece& b)
                     { return a.corners[0][axis] < b.corners[0][axis]; });
    build(2 * node, begin, middle);
    build(2 * node + 1, middle, end);
}

void WallTree::search(std::size_t node, std::size_t begin, std::size_t end, const vector& point,
                      scalar& best) const
{
    if (end - begin <= leafSize)
    {
        for (std::size_t piece = begin; piece < end; ++piece)
        {
            best = std::min(best, pieces_[piece].squaredDistance(point));
        }
        return;
    }
    const std::array<std::size_t, 3> bounds{begin, (begin + end) / 2, end};
    const std::array<scalar, 2> gaps{boxes_[2 * node].squaredExteriorDistance(point),
                                     boxes_[2 * node + 1].squaredExteriorDistance(point)};
    const std::size_t nearer = gaps[1] < gaps[0] ? 1 : 0;
    for (const std::size_t child : {nearer, 1 - nearer})
    {
        if (gaps[child] <= best * (1 + 8 * std::numeric_limits<scalar>::epsilon()))
        {
            search(2 * node + child, bounds[child], bounds[child + 1], point, best);
        }
    }
}

scalar WallTree::distance(const vector& point) const
{
    auto best = scalar(1e30);
    search(1, 0, pieces_.size(), point, best);
    return std::sqrt(best);
}

} // namespace halocline::detail
