// The conditions that depend on nothing but the field itself and the time.

#include <fields/BoundaryCondition.hpp>
#include <fields/PatchFunction.hpp>
#include <fields/transforms.hpp>

#include <Eigen/Geometry>

#include <numbers>

namespace halocline
{
namespace
{

template<class T>
class FixedValue : public FixedCondition<T>
{
public:
    FixedValue(CellField<T>& field, const Patch& patch, const Dictionary& settings)
        : FixedCondition<T>(field, patch, settings)
    {
        std::ranges::copy(settings.getField<T>("value", patch.size), this->values().begin());
    }
};

template<class T>
class UniformFixedValue : public FixedCondition<T>
{
public:
    UniformFixedValue(CellField<T>& field, const Patch& patch, const Dictionary& settings)
        : FixedCondition<T>(field, patch, settings), function_(field.mesh(), patch, settings, "uniformValue")
    {
        if (!settings.found("value"))
        {
            UniformFixedValue::update();
        }
    }

    void update() override { std::ranges::copy(function_(), this->values().begin()); }

private:
    PatchFunction<T> function_;
};

class NoSlip : public FixedCondition<vector>
{
public:
    NoSlip(CellField<vector>& field, const Patch& patch, const Dictionary& settings)
        : FixedCondition(field, patch, settings,
                         {.fixesValue = true, .assignable = false, .writesValue = false})
    {
        std::ranges::fill(values(), vector::Zero());
    }
};

/// The velocity of a solid rotation, without the part that would cross the wall.
class RotatingWallVelocity : public FixedCondition<vector>
{
public:
    RotatingWallVelocity(CellField<vector>& field, const Patch& patch, const Dictionary& settings)
        : FixedCondition(field, patch, settings),
          origin_(settings.get<vector>("origin")),
          axis_(settings.get<vector>("axis").normalized()),
          inRpm_(settings.found("rpm") && !settings.found("omega")),
          omega_(settings, inRpm_ ? "rpm" : "omega")
    {
        if (axis_.isZero())
        {
            throw settings.error("axis", "the axis needs a direction");
        }
        if (!settings.found("value"))
        {
            RotatingWallVelocity::update();
        }
    }

    void update() override
    {
        const vector spin =
            omega_(mesh().time().value()) * (inRpm_ ? std::numbers::pi_v<scalar> / 30 : 1) * axis_;
        for (localIndex i = 0; i < patch().size; ++i)
        {
            const vector velocity = spin.cross(mesh().Cf(patch().start + i) - origin_);
            values()[i] = velocity - normal(i) * normal(i).dot(velocity);
        }
    }

private:
    vector origin_;
    vector axis_;
    bool inRpm_;
    TimeFunction<scalar> omega_;
};

/// Holds whatever is assigned to it; an equation cannot be solved with it.
template<class T>
class Calculated : public FixedCondition<T>
{
public:
    Calculated(CellField<T>& field, const Patch& patch, const Dictionary& settings)
        : FixedCondition<T>(field, patch, settings, {.fixesValue = true})
    {
    }
};

template<class T>
class ZeroGradient : public BoundaryCondition<T>
{
public:
    ZeroGradient(CellField<T>& field, const Patch& patch, const Dictionary& settings)
        : BoundaryCondition<T>(field, patch, settings,
                               {.writesValue = settings.get<std::string>("type") != "zeroGradient"})
    {
    }

    FaceRule<T> rule(localIndex /*i*/) const final { return {filledWith<T>(1), zero<T>()}; }
    void rules(localIndex first, std::span<FaceRule<T>> found) const final
    {
        std::ranges::fill(found, rule(first));
    }
    bool hasZeroGradient() const final { return true; }
};

template<class T>
class FixedGradient : public GradientCondition<T>
{
public:
    FixedGradient(CellField<T>& field, const Patch& patch, const Dictionary& settings)
        : GradientCondition<T>(field, patch, settings, settings.getField<T>("gradient", patch.size))
    {
    }
};

template<class T>
class UniformFixedGradient : public GradientCondition<T>
{
public:
    UniformFixedGradient(CellField<T>& field, const Patch& patch, const Dictionary& settings)
        : GradientCondition<T>(field, patch, settings, Array<T>(patch.size)),
          function_(field.mesh(), patch, settings, "uniformGradient")
    {
        settings.ignore({"gradient"});
        UniformFixedGradient::update();
    }

    void update() override { std::ranges::copy(function_(), this->gradient().begin()); }

private:
    PatchFunction<T> function_;
};

/// Blends a fixed value (valueFraction 1) with a fixed gradient (valueFraction 0).
template<class T>
class Mixed : public BoundaryCondition<T>
{
public:
    Mixed(CellField<T>& field, const Patch& patch, const Dictionary& settings)
        : BoundaryCondition<T>(field, patch, settings, {.fixesValue = true, .assignable = false}),
          value_(settings.getField<T>("refValue", patch.size)),
          gradient_(settings.getField<T>("refGradient", patch.size)),
          fraction_(settings.getField<scalar>("valueFraction", patch.size))
    {
        this->evaluate();
    }

    FaceRule<T> rule(localIndex i) const final
    {
        const scalar rest = 1 - fraction_[i];
        return {filledWith<T>(rest), fraction_[i] * value_[i] + rest * gradient_[i] / this->deltaCoeff(i)};
    }

private:
    Array<T> value_;
    Array<T> gradient_;
    Array<scalar> fraction_;
};

template<class T>
class Mirror : public BoundaryCondition<T>
{
public:
    Mirror(CellField<T>& field, const Patch& patch, const Dictionary& settings)
        : BoundaryCondition<T>(field, patch, settings,
                               {.assignable = patch.isSymmetry(), .writesValue = false})
    {
        const auto type = settings.get<std::string>("type");
        if (type != "slip" && type != patch.type)
        {
            throw settings.error("type", fmt::format("patch '{}' is {} in the mesh, so it cannot take '{}'; "
                                                     "'slip' does the same on any patch",
                                                     patch.name, patch.type, type));
        }
    }

    bool hasZeroGradient() const override { return std::is_arithmetic_v<T>; }

    FaceRule<T> rule([[maybe_unused]] localIndex i) const override
    {
        if constexpr (std::is_arithmetic_v<T>)
        {
            return {1, 0};
        }
        else
        {
            // The components are solved apart, so what couples them goes into the offset.
            const T slope = T::Ones() - powerByRank<T>(this->normal(i).cwiseAbs());
            const T& inside = this->cellValue(i);
            return {slope, symmetricPart(this->normal(i), inside) - cmptMultiply(slope, inside)};
        }
    }
};

/// A side of an axisymmetric mesh, where the cell's value is turned about the axis.
template<class T>
class Wedge : public BoundaryCondition<T>
{
public:
    Wedge(CellField<T>& field, const Patch& patch, const Dictionary& settings)
        : BoundaryCondition<T>(field, patch, settings, {.writesValue = false})
    {
        if (!patch.rotation)
        {
            throw settings.error("type", fmt::format("patch '{}' is no wedge in the mesh", patch.name));
        }
        if constexpr (!std::is_arithmetic_v<T>)
        {
            slope_ -= powerByRank<T>((vector::Ones() - (*patch.rotation * *patch.rotation).diagonal()) / 2);
        }
    }

    FaceRule<T> rule(localIndex i) const final
    {
        if constexpr (std::is_arithmetic_v<T>)
        {
            return {1, 0};
        }
        else
        {
            const T& inside = this->cellValue(i);
            return {slope_, transformed(*this->patch().rotation, inside) - cmptMultiply(slope_, inside)};
        }
    }

    void rules(localIndex first, std::span<FaceRule<T>> found) const final
    {
        std::ranges::generate(found, [&] { return rule(first++); });
    }

    bool hasZeroGradient() const final { return std::is_arithmetic_v<T>; }

private:
    T slope_ = filledWith<T>(1);
};

/// What the overlaps leave of a cyclicAMI patch's faces. Nothing crosses it.
template<class T>
class RestOfOverlaps : public BoundaryCondition<T>
{
public:
    RestOfOverlaps(CellField<T>& field, const Patch& patch, const Dictionary& settings)
        : BoundaryCondition<T>(field, patch, settings, {})
    {
        settings.ignore({"useImplicit", "neighbourValue"});
    }

    FaceRule<T> rule(localIndex /*i*/) const override { return {filledWith<T>(1), zero<T>()}; }
    void writeState(Dictionary& entry) const override { entry.remove("neighbourValue"); }
};

const bool basicConditionsAdded =
    addConditionOfAnyRank<Wedge>("wedge") && addConditionOfAnyRank<RestOfOverlaps>("cyclicAMI") &&
    addConditionOfAnyRank<FixedValue>("fixedValue") &&
    addConditionOfAnyRank<UniformFixedValue>("uniformFixedValue") &&
    BoundaryCondition<vector>::Table::add<NoSlip>("noSlip") &&
    addConditionOfAnyRank<Calculated>("calculated") && addConditionOfAnyRank<ZeroGradient>("zeroGradient") &&
    addConditionOfAnyRank<ZeroGradient>("kqRWallFunction") &&
    addConditionOfAnyRank<FixedGradient>("fixedGradient") && addConditionOfAnyRank<Mirror>("slip") &&
    addConditionOfAnyRank<Mirror>("symmetry") && addConditionOfAnyRank<Mirror>("symmetryPlane") &&
    addConditionOfAnyRank<Mixed>("mixed") && addCondition<UniformFixedGradient>("uniformFixedGradient") &&
    BoundaryCondition<vector>::Table::add<RotatingWallVelocity>("rotatingWallVelocity") &&
    // No mesh moves, so this wall keeps its value.
    BoundaryCondition<vector>::Table::add<FixedValue<vector>>("movingWallVelocity");

} // namespace
} // namespace halocline
