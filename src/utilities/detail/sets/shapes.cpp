#include <utilities/detail/sets/sources.hpp>

#include <utilities/detail/sets/Shape.hpp>

namespace halocline::utilities
{
namespace
{

Shape::Box boxAround(const vector& centre, scalar radius)
{
    return {centre.array() - std::abs(radius), centre.array() + std::abs(radius)};
}

Shape readBoxes(const Dictionary& settings)
{
    std::vector<std::pair<vector, vector>> boxes;
    if (settings.found("boxes"))
    {
        TokenStream tokens = settings.stream("boxes");
        tokens.readList(
            [&](TokenStream& list)
            {
                const auto lower = list.read<vector>();
                boxes.emplace_back(lower, list.read<vector>());
            });
        tokens.expectEnd();
    }
    else if (settings.found("min") && !settings.found("box"))
    {
        const auto lower = settings.get<vector>("min");
        boxes.emplace_back(lower, settings.found("span") && !settings.found("max")
                                      ? vector(lower + settings.get<vector>("span"))
                                      : settings.get<vector>("max"));
    }
    else
    {
        TokenStream tokens = settings.stream("box");
        const auto lower = tokens.read<vector>();
        boxes.emplace_back(lower, tokens.read<vector>());
        tokens.expectEnd();
    }
    const auto holds = [](const std::pair<vector, vector>& box, const vector& point)
    { return (point.array() >= box.first.array()).all() && (point.array() <= box.second.array()).all(); };
    if (!std::ranges::all_of(boxes, [&](const auto& box) { return holds(box, box.first); }))
    {
        settings.warn(spelling(settings, {"box", "boxes", "min"}),
                      "a box whose first corner is not its lowest holds nothing");
    }
    Shape::Box bounds;
    for (const auto& [lower, upper] : boxes)
    {
        bounds.extend(lower).extend(upper);
    }
    return {[=](const vector& point)
            { return std::ranges::any_of(boxes, [&](const auto& box) { return holds(box, point); }); },
            bounds, boxes.size() == 1};
}

Shape readRotatedBox(const Dictionary& settings)
{
    tensor edges;
    edges << settings.get<vector>("i"), settings.get<vector>("j"), settings.get<vector>("k");
    if (edges.determinant() == 0)
    {
        throw settings.error("k", "the edges i, j and k lie in one plane");
    }
    const auto origin = settings.get<vector>("origin");
    const auto holds = [origin, inverse = tensor(edges.inverse())](const vector& point)
    {
        const vector along = inverse * (point - origin);
        return along.minCoeff() >= 0 && along.maxCoeff() <= 1;
    };
    return {holds,
            {origin + edges.cwiseMin(0).rowwise().sum(), origin + edges.cwiseMax(0).rowwise().sum()},
            true};
}

Shape readSphere(const Dictionary& settings)
{
    const auto centre = settings.get<vector>(spelling(settings, {"origin", "centre"}));
    const auto outer = settings.get<scalar>("radius");
    const auto inner = settings.getOr<scalar>("innerRadius", 0);
    const auto holds = [=](const vector& point)
    {
        const scalar squared = (point - centre).squaredNorm();
        return squared <= outer * outer && (inner <= 0 || squared > inner * inner);
    };
    return {holds, boxAround(centre, outer), inner <= 0};
}

/// A cylinder, a tube or a truncated cone.
Shape readRound(const Dictionary& settings)
{
    const auto start = settings.get<vector>(spelling(settings, {"point1", "p1"}));
    const vector axis = settings.get<vector>(spelling(settings, {"point2", "p2"})) - start;
    if (axis.isZero(0))
    {
        throw settings.error(spelling(settings, {"point2", "p2"}), "the axis has no length");
    }
    const auto first = settings.get<scalar>(spelling(settings, {"radius", "outerRadius", "radius1"}));
    const auto last = settings.get<scalar>(spelling(settings, {"radius", "outerRadius", "radius2"}));
    const auto inner = settings.getOr<scalar>("innerRadius", 0);
    const auto holds = [=](const vector& point)
    {
        const scalar along = (point - start).dot(axis) / axis.squaredNorm();
        const scalar squared = (point - start - along * axis).squaredNorm();
        const scalar outer = first + along * (last - first);
        return along > 0 && along < 1 && squared < outer * outer && (inner <= 0 || squared > inner * inner);
    };
    return {holds, boxAround(start, first).merged(boxAround(start + axis, last)),
            inner <= 0 && first * last >= 0};
}

Shape readHalfSpace(const Dictionary& settings)
{
    return {[origin = settings.get<vector>("point"), normal = settings.get<vector>("normal")](
                const vector& point) { return (point - origin).dot(normal) > 0; },
            boxAround(vector::Zero(), std::numeric_limits<scalar>::max()), true};
}

} // namespace

void addShapeSources(Sources& sources)
{
    for (const auto& [shape, read] : {std::pair("box", &readBoxes),
                                      {"rotatedBox", &readRotatedBox},
                                      {"sphere", &readSphere},
                                      {"cylinder", &readRound},
                                      {"cylinderAnnulus", &readRound},
                                      {"truncatedCone", &readRound},
                                      {"clipPlane", &readHalfSpace}})
    {
        for (const auto& [target, items] :
             {std::pair("ToCell", Items::cells), {"ToFace", Items::faces}, {"ToPoint", Items::points}})
        {
            sources[std::string(shape) + target] =
                [read = read, items = items](const SetStore& sets, const Dictionary& settings)
            {
                const Shape region = read(settings);
                return items == Items::cells   ? cellsIn(region, sets)
                       : items == Items::faces ? facesIn(region, sets)
                                               : pointsIn(region, sets);
            };
        }
    }
}

} // namespace halocline::utilities
