#include <multiphase/ContactAngle.hpp>

#include <numbers>

namespace halocline
{

ContactAngle::ContactAngle(CellField<scalar>& field, const Patch& patch, const Dictionary& settings)
    : BoundaryCondition(field, patch, settings, {}),
      gradient_(settings.found("gradient") ? settings.getField<scalar>("gradient", patch.size)
                                           : Array<scalar>(patch.size, 0))
{
    const std::vector<std::string> limits{"none", "gradient", "zeroGradient", "alpha"};
    limit_ = static_cast<Limit>(std::ranges::find(limits, settings.choose("limit", limits)) - limits.begin());
}

scalar ContactAngle::readAngle(const Dictionary& settings, const std::string& key)
{
    const auto angle = settings.get<scalar>(key);
    if (!(angle >= 0 && angle <= 180))
    {
        throw settings.error(key, fmt::format("{} must be from 0 to 180 degrees", key));
    }
    return angle;
}

vector ContactAngle::turn(localIndex i, const vector& found, scalar least)
{
    const vector wall = normal(i);
    const vector present = found / (found.norm() + least);
    const scalar angle = theta(i, present) * std::numbers::pi_v<scalar> / 180;

    // The new normal lies in the plane of the wall's and the present one.
    const scalar cosine = std::clamp<scalar>(present.dot(wall), -1, 1);
    const scalar sine = std::sqrt(std::max(1 - cosine * cosine, std::numeric_limits<scalar>::epsilon()));
    vector turned = std::cos(angle) * wall + std::sin(angle) / sine * (present - cosine * wall);
    turned /= turned.norm() + least;
    gradient_[i] = wall.dot(turned) * found.norm();
    return turned;
}

void ContactAngle::update()
{
    for (localIndex i = 0; i < patch().size; ++i)
    {
        if (limit_ == Limit::gradient)
        {
            const scalar reached = std::clamp<scalar>(value(i) + gradient_[i] / deltaCoeff(i), 0, 1);
            gradient_[i] = deltaCoeff(i) * (reached - value(i));
        }
        else if (limit_ == Limit::zeroGradient)
        {
            gradient_[i] = 0;
        }
    }
}

FaceRule<scalar> ContactAngle::rule(localIndex i) const
{
    const scalar step = gradient_[i] / deltaCoeff(i);
    if (const scalar reached = cellValue(i) + step; limit_ == Limit::alpha && (reached < 0 || reached > 1))
    {
        return {0, std::clamp<scalar>(reached, 0, 1)};
    }
    return {1, step};
}

namespace
{

class ConstantContactAngle : public ContactAngle
{
public:
    ConstantContactAngle(CellField<scalar>& field, const Patch& patch, const Dictionary& settings)
        : ContactAngle(field, patch, settings), theta0_(readAngle(settings, "theta0"))
    {
    }

protected:
    scalar theta(localIndex /*i*/, const vector& /*interfaceNormal*/) const override { return theta0_; }

private:
    scalar theta0_;
};

/// The angle departs from its static value as the contact line advances or recedes.
class DynamicContactAngle : public ConstantContactAngle
{
public:
    DynamicContactAngle(CellField<scalar>& field, const Patch& patch, const Dictionary& settings)
        : ConstantContactAngle(field, patch, settings),
          range_(readAngle(settings, "thetaA") - readAngle(settings, "thetaR")),
          speedScale_(settings.get<scalar>("uTheta"))
    {
    }

private:
    scalar theta(localIndex i, const vector& interfaceNormal) const override
    {
        const scalar still = ConstantContactAngle::theta(i, interfaceNormal);
        if (speedScale_ <= 0)
        {
            return still;
        }
        const auto& U = mesh().lookupField<volVectorField>("U");
        const vector wall = normal(i);
        const vector along = interfaceNormal - wall.dot(interfaceNormal) * wall;
        const scalar speed = along.dot(U[cell(i)] - U.on(patch())[i]) / (along.norm() + scalar(1e-15));
        return still + range_ * std::tanh(speed / speedScale_);
    }

    scalar range_;
    scalar speedScale_;
};

/// openfoam.org's one name for all models, of which this is the constant one.
class AnyContactAngle : public ConstantContactAngle
{
public:
    AnyContactAngle(CellField<scalar>& field, const Patch& patch, const Dictionary& settings)
        : ConstantContactAngle(field, patch, settings)
    {
        if (settings.getOr<scalar>("uTheta", 0) != 0)
        {
            throw settings.error("uTheta",
                                 "only a constant contactAngle is supported; see dynamicAlphaContactAngle");
        }
    }
};

const bool contactAnglesAdded =
    BoundaryCondition<scalar>::Table::add<AnyContactAngle>("contactAngle") &&
    BoundaryCondition<scalar>::Table::add<ConstantContactAngle>("constantAlphaContactAngle") &&
    BoundaryCondition<scalar>::Table::add<DynamicContactAngle>("dynamicAlphaContactAngle");

} // namespace
} // namespace halocline
