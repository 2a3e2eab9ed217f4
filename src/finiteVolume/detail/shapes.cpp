#include <finiteVolume/detail/shapes.hpp>

#include <fields/TimeFunction.hpp>

#include <Eigen/Geometry>

#include <numbers>

namespace halocline::detail
{
namespace
{

/// A moving shape tests every cell in every step, so `holds(point)` is compiled into the loop.
template<class Holds>
Shape shapeWhere(Holds holds)
{
    return [holds](std::span<const vector> points, const RigidMove& move)
    {
        std::vector<std::uint8_t> inside(points.size());
        std::ranges::transform(points, inside.begin(), [&holds, move](const vector& point)
                               { return holds(move.to + move.turn * (point - move.from)); });
        return inside;
    };
}

/// The first of two spellings that the entry has, or else the first.
const char* keyAmong(const Dictionary& settings, const char* usual, const char* other)
{
    return settings.found(usual) || !settings.found(other) ? usual : other;
}

Shape readBoxes(const Dictionary& settings)
{
    std::vector<std::pair<vector, vector>> boxes;
    const auto readCorners = [&](TokenStream& tokens)
    {
        const auto lower = tokens.read<vector>();
        boxes.emplace_back(lower, tokens.read<vector>());
    };
    if (settings.found("boxes"))
    {
        settings.stream("boxes").readList(readCorners);
    }
    else if (settings.found("min"))
    {
        const auto lower = settings.get<vector>("min");
        boxes.emplace_back(lower, settings.found("span") ? vector(lower + settings.get<vector>("span"))
                                                         : settings.get<vector>("max"));
    }
    else
    {
        TokenStream tokens = settings.stream("box");
        readCorners(tokens);
        tokens.expectEnd();
    }
    return shapeWhere(
        [boxes](const vector& point)
        {
            return std::ranges::any_of(
                boxes, [&](const auto& box)
                { return (point - box.first).minCoeff() >= 0 && (box.second - point).minCoeff() >= 0; });
        });
}

Shape readRotatedBox(const Dictionary& settings)
{
    tensor edges;
    edges << settings.get<vector>("i"), settings.get<vector>("j"), settings.get<vector>("k");
    return shapeWhere(
        [origin = settings.get<vector>("origin"), inverse = tensor(edges.inverse())](const vector& point)
        {
            const vector local = inverse * (point - origin);
            return local.minCoeff() >= 0 && local.maxCoeff() <= 1;
        });
}

Shape readBall(const Dictionary& settings)
{
    return shapeWhere(
        [centre = settings.get<vector>(keyAmong(settings, "origin", "centre")),
         outer = settings.get<scalar>("radius"),
         inner = settings.getOr<scalar>("innerRadius", 0)](const vector& point)
        {
            const scalar squared = (point - centre).squaredNorm();
            return squared <= outer * outer && squared >= inner * inner;
        });
}

/// The radii are those at its two ends.
Shape coneBetween(const Dictionary& settings, const vector2D& outer, const vector2D& inner)
{
    const auto start = settings.get<vector>(keyAmong(settings, "point1", "p1"));
    const vector axis = settings.get<vector>(keyAmong(settings, "point2", "p2")) - start;
    return shapeWhere(
        [=, squaredLength = axis.squaredNorm(), widest = outer.maxCoeff()](const vector& point)
        {
            // Most points are far off, which takes no division or root to see.
            if ((point - start).cross(axis).squaredNorm() > 2 * widest * widest * squaredLength)
            {
                return false;
            }
            const scalar along = (point - start).dot(axis) / squaredLength;
            const scalar radius = (point - start - along * axis).norm();
            const vector2D shares(1 - along, along);
            return along > 0 && along < 1 && radius < outer.dot(shares) && radius >= inner.dot(shares);
        });
}

tensor turnAbout(const vector& axis, scalar angle)
{
    return Eigen::AngleAxis<scalar>(angle, axis).toRotationMatrix();
}

/// Two axes are given, and the second of them is made normal to the first.
tensor axesFromTwo(const Dictionary& rotation)
{
    std::array<std::string, 3> keys{"e1", "e2", "e3"};
    if (rotation.found("axis"))
    {
        keys = {"direction", "", "axis"};
    }
    for (int first = 0; first < 3; ++first)
    {
        const int second = (first + 1) % 3;
        if (rotation.found(keys[first]) && rotation.found(keys[second]))
        {
            const vector exact = readDirection(rotation, keys[first]);
            const vector normal = exact.cross(readDirection(rotation, keys[second]));
            if (normal.norm() < 1e-10)
            {
                throw rotation.error(keys[second], "the two axes are parallel");
            }
            tensor axes;
            axes.col(first) = exact;
            axes.col((first + 2) % 3) = normal.normalized();
            axes.col(second) = normal.normalized().cross(exact);
            return axes;
        }
    }
    throw rotation.error("a coordinate system needs two of e1, e2 and e3, or a rotation");
}

tensor readAxes(const Dictionary& system)
{
    const char* key = keyAmong(system, "rotation", "coordinateRotation");
    const Dictionary* nested = system.findDict(key);
    const Dictionary& rotation = nested != nullptr ? *nested : system;
    const std::string type = rotation.chooseOr(
        nested != nullptr ? "type" : key,
        {"EulerRotation", "axes", "axesRotation", "axisAngle", "cylindrical", "euler", "none"}, "axes");
    const auto unit = [&] { return rotation.getOr("degrees", true) ? std::numbers::pi_v<scalar> / 180 : 1; };
    if (type == "none")
    {
        return tensor::Identity();
    }
    if (type == "axisAngle")
    {
        return turnAbout(readDirection(rotation, "axis"), unit() * rotation.get<scalar>("angle"));
    }
    if (type == "euler" || type == "EulerRotation")
    {
        rotation.refuseUnless("order", "zxz");
        const vector angles = unit() * rotation.get<vector>(keyAmong(rotation, "angles", "rotation"));
        return turnAbout(vector::UnitZ(), angles[0]) * turnAbout(vector::UnitX(), angles[1]) *
               turnAbout(vector::UnitZ(), angles[2]);
    }
    if (type == "cylindrical")
    {
        const vector axis = readDirection(rotation, keyAmong(rotation, "axis", "e3"));
        tensor axes;
        axes << axis.unitOrthogonal(), axis.cross(axis.unitOrthogonal()), axis;
        return axes;
    }
    return axesFromTwo(rotation);
}

} // namespace

std::vector<std::string> shapeNames()
{
    return {"box", "cylinder", "cylinderAnnulus", "rotatedBox", "sphere", "truncatedCone"};
}

Shape readShape(const std::string& type, const Dictionary& settings)
{
    if (type.starts_with("box"))
    {
        return readBoxes(settings);
    }
    if (type.starts_with("rotatedBox"))
    {
        return readRotatedBox(settings);
    }
    if (type.starts_with("sphere"))
    {
        return readBall(settings);
    }
    const auto inner = [&](const char* key) { return settings.getOr<scalar>(key, 0); };
    if (type.starts_with("truncatedCone"))
    {
        return coneBetween(settings, {settings.get<scalar>("radius1"), settings.get<scalar>("radius2")},
                           {inner("innerRadius1"), inner("innerRadius2")});
    }
    return coneBetween(settings,
                       vector2D::Constant(settings.get<scalar>(keyAmong(settings, "radius", "outerRadius"))),
                       vector2D::Constant(inner("innerRadius")));
}

std::function<RigidMove(double)> readShapeMotion(const Dictionary& settings)
{
    const std::string type = settings.choose("solidBodyMotionFunction",
                                             {"linearMotion", "oscillatingLinearMotion", "rotatingMotion"});
    const Dictionary* own = settings.findDict(type + "Coeffs");
    const Dictionary& motion = own != nullptr ? *own : settings;
    if (type == "linearMotion")
    {
        return [velocity = motion.get<vector>("velocity")](double time)
        { return RigidMove{.to = static_cast<scalar>(time) * velocity}; };
    }
    if (type == "rotatingMotion")
    {
        return [origin = motion.get<vector>("origin"), axis = readDirection(motion, "axis"),
                omega = motion.get<scalar>("omega")](double time)
        { return RigidMove{origin, turnAbout(axis, omega * static_cast<scalar>(time)), origin}; };
    }
    motion.refuse({"phaseShift", "verticalShift"});
    return [amplitude = TimeFunction<vector>(motion, "amplitude"),
            omega = TimeFunction<scalar>(motion, "omega")](double time)
    { return RigidMove{.to = static_cast<scalar>(std::sin(omega(time) * time)) * amplitude(time)}; };
}

vector readDirection(const Dictionary& settings, const std::string& key)
{
    const auto direction = settings.get<vector>(key);
    if (direction.isZero(0))
    {
        throw settings.error(key, fmt::format("{} needs a direction", key));
    }
    return direction.normalized();
}

std::function<tensor(const vector&)> readLocalAxes(const Dictionary& settings)
{
    const Dictionary* nested = settings.findDict("coordinateSystem");
    if (nested == nullptr && settings.found("coordinateSystem"))
    {
        throw settings.error("coordinateSystem", "a coordinate system cannot be named: write it out here");
    }
    const Dictionary& system = nested != nullptr ? *nested : settings;
    tensor axes = nested != nullptr || settings.found("e1") || settings.found("e2") ? readAxes(system)
                                                                                    : tensor::Identity();
    const vector origin = system.getOr<vector>("origin", vector::Zero());
    const Dictionary oldRotation = system.subDictOrEmpty("coordinateRotation");
    const bool cylindrical =
        nested != nullptr && (system.chooseOr("type", {"cartesian", "cylindrical"}, "") == "cylindrical" ||
                              oldRotation.getOr<std::string>("type", "") == "cylindrical");
    return [axes, origin, cylindrical](const vector& point) -> tensor
    {
        const vector around = axes.col(2).cross(point - origin);
        if (!cylindrical || around.isZero(0))
        {
            return axes;
        }
        tensor local;
        local << around.normalized().cross(axes.col(2)), around.normalized(), axes.col(2);
        return local;
    };
}

} // namespace halocline::detail
