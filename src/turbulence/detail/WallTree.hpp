#pragma once

#include <core/Tensor.hpp>

#include <Eigen/Geometry>

#include <vector>

namespace halocline::detail
{

/// A triangle of a wall, or a point as a triangle with three equal corners.
struct WallPiece
{
    std::array<std::array<scalar, 3>, 3> corners;

    static WallPiece of(const vector& a, const vector& b, const vector& c);
    vector corner(int i) const { return vector(corners[i].data()); }
    Eigen::AlignedBox<scalar, 3> box() const;
    scalar squaredDistance(const vector& point) const;
};

/// A hierarchy of bounding boxes for nearest-piece queries.
class WallTree
{
public:
    explicit WallTree(std::vector<WallPiece> pieces);

    /// To the nearest piece; 1e15 if there is none.
    scalar distance(const vector& point) const;

private:
    static constexpr std::size_t leafSize = 4;

    void build(std::size_t node, std::size_t begin, std::size_t end);
    void search(std::size_t node, std::size_t begin, std::size_t end, const vector& point,
                scalar& best) const;

    std::vector<WallPiece> pieces_;

    /// Node n has the children 2n and 2n + 1, which halve its range of pieces.
    std::vector<Eigen::AlignedBox<scalar, 3>> boxes_;
};

} // namespace halocline::detail
