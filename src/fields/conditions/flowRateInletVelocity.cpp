#include <fields/BoundaryCondition.hpp>
#include <fields/TimeFunction.hpp>
#include <fields/reductions.hpp>

namespace halocline
{
namespace
{

/// The uniform normal velocity that carries a given flow.
class FlowRateInletVelocity : public FixedCondition<vector>
{
public:
    FlowRateInletVelocity(CellField<vector>& field, const Patch& patch, const Dictionary& settings)
        : FixedCondition(field, patch, settings),
          rate_(settings, settings.found("massFlowRate") ? "massFlowRate" : "volumetricFlowRate"),
          ratePerSpeed_(totalArea() * (settings.found("massFlowRate") ? settings.get<scalar>("rhoInlet") : 1))
    {
        if (settings.getOr("extrapolateProfile", false))
        {
            throw settings.error("extrapolateProfile", "extrapolateProfile is not supported");
        }
        if (!settings.found("value"))
        {
            FlowRateInletVelocity::update();
        }
    }

    void update() override
    {
        const scalar speed = rate_(mesh().time().value()) / ratePerSpeed_;
        for (localIndex i = 0; i < patch().size; ++i)
        {
            values()[i] = -speed * normal(i);
        }
    }

private:
    scalar totalArea() const
    {
        std::vector<scalar> areas(patch().size);
        for (localIndex i = 0; i < patch().size; ++i)
        {
            areas[i] = mesh().magSf(patch().start + i);
        }
        return gSum<scalar>(areas, mesh().comm());
    }

    TimeFunction<scalar> rate_;
    scalar ratePerSpeed_;
};

const bool flowRateAdded =
    BoundaryCondition<vector>::Table::add<FlowRateInletVelocity>("flowRateInletVelocity");

} // namespace
} // namespace halocline
