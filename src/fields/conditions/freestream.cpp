#include <fields/VolField.hpp>
#include <fields/conditions/InletOutlet.hpp>

namespace halocline
{
namespace
{

template<class T>
Array<T> freestreamValue(const Patch& patch, const Dictionary& settings)
{
    if (settings.found("freestreamBC") || settings.getOr("supersonic", false))
    {
        throw settings.error("freestreamBC and supersonic are not supported");
    }
    return settings.getField<T>("freestreamValue", patch.size);
}

template<class T>
class Freestream : public InletOutletCondition<T>
{
public:
    Freestream(CellField<T>& field, const Patch& patch, const Dictionary& settings)
        : InletOutletCondition<T>(field, patch, settings, freestreamValue<T>(patch, settings), 1)
    {
    }
};

/// Blends by the flow's angle: the velocity is fixed where it heads straight in, and the pressure
/// where it heads straight out.
template<class T>
class FreestreamByAngle : public MixedCondition<T>
{
public:
    FreestreamByAngle(CellField<T>& field, const Patch& patch, const Dictionary& settings)
        : MixedCondition<T>(field, patch, settings, {.fixesValue = true, .assignable = false},
                            freestreamValue<T>(patch, settings), 1)
    {
    }

    void update() override
    {
        const auto velocity = this->template lookup<volVectorField>("U").on(this->patch());
        const scalar fixedWhenLeaving = std::is_arithmetic_v<T> ? 1 : -1;
        for (localIndex i = 0; i < this->patch().size; ++i)
        {
            this->fraction_[i] = (1 + fixedWhenLeaving * this->normal(i).dot(velocity[i].normalized())) / 2;
        }
    }
};

const bool freestreamConditionsAdded =
    addCondition<Freestream>("freestream") &&
    BoundaryCondition<vector>::Table::add<FreestreamByAngle<vector>>("freestreamVelocity") &&
    BoundaryCondition<scalar>::Table::add<FreestreamByAngle<scalar>>("freestreamPressure");

} // namespace
} // namespace halocline
