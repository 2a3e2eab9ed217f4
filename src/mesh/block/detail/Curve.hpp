#pragma once

#include <io/TokenStream.hpp>

#include <functional>

namespace halocline::block
{

/// Blocks are laid out in double precision in every build.
using Point = Eigen::Vector3d;

/// The place on an edge at a share of its length, from 0 to 1.
using Curve = std::function<Point(double)>;

Point readPoint(TokenStream& tokens);

/// The kinds that readCurve takes.
std::vector<std::string> curveKinds();

/// Reads what follows an edge's two vertices.
Curve readCurve(const std::string& kind, const Point& start, const Point& end, TokenStream& tokens);

} // namespace halocline::block
