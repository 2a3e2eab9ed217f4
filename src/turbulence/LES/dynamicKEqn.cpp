#include <turbulence/detail/KEqn.hpp>

namespace halocline
{
namespace
{

/// kEqn with coefficients that each cell takes from the smallest resolved eddies (Kim and Menon 1995).
class DynamicKEqn : public detail::KEqn
{
public:
    DynamicKEqn(volVectorField& U, const surfaceScalarField& phi, const Dictionary& coefficients)
        : KEqn(U, phi, coefficients)
    {
        coefficients.choose("filter", {"simple"});
        for (const char* key : {"Ck", "Ce"})
        {
            if (coefficients.found(key))
            {
                coefficients.warn(key, fmt::format("{} has no effect, since dynamicKEqn works it out", key));
            }
        }
    }

private:
    /// The eddies between the mesh's filter and the test filter, which is twice as wide.
    struct TestScales
    {
        TestScales(const volVectorField& U, CellField<symmTensor> itsStrain)
            : strain(std::move(itsStrain)),
              meanStrain(fvc::average(strain)),
              stress(fvc::average(sqr(U)) - sqr(fvc::average(U))),
              energy(pointwise(
                  "KK", [](const symmTensor& tau) { return simd::max(tr(tau) / 2, scalar(1e-15)); }, stress))
        {
        }

        CellField<symmTensor> strain;
        CellField<symmTensor> meanStrain;
        CellField<symmTensor> stress;
        CellField<scalar> energy;
    };

    /// As in OpenFOAM, the stress takes the cell's width on the boundary, though the dissipation does not.
    CellField<scalar> width() const
    {
        CellField<scalar> result = delta();
        extrapolate(result);
        return result;
    }

    /// The quotient of the two after filtering, where it is positive.
    static CellField<scalar> fitted(const CellField<scalar>& above, const CellField<scalar>& below)
    {
        return pointwise(
            {}, [](scalar a, scalar b) { return simd::max(a, 0) / (b + std::numeric_limits<scalar>::min()); },
            fvc::average(above), fvc::average(below));
    }

    /// The least-squares fit of the model's stress to the resolved one.
    void correctNut(const TestScales& scales)
    {
        const auto resolved = fvc::average(dev(scales.stress));
        const auto modelled = fvc::average(pointwise(
            {}, [](scalar width, scalar energy, const symmTensor& strain) -> symmTensor
            { return -2 * width * std::sqrt(energy) * strain; }, width(), scales.energy, scales.meanStrain));
        nut_ = pointwise(
            "nut", [](scalar Ck, scalar k, scalar width) { return Ck * std::sqrt(k) * width; },
            fitted((resolved && modelled) / 2, magSqr(modelled)), k_, delta());
        nut_.correctBoundaryConditions();
    }

    // As in OpenFOAM, the first viscosity alone keeps the trace of the strain.
    void validate() override { correctNut(TestScales(U_, symm(*fvc::sharedGrad(U_)))); }

    void advance() override
    {
        const TestScales scales(U_, dev(symm(*fvc::sharedGrad(U_))));
        const auto Ce =
            fitted(nuEff() * (fvc::average(magSqr(scales.strain)) - magSqr(scales.meanStrain)),
                   pointwise(
                       {}, [](scalar energy, scalar width)
                       { return energy * std::sqrt(energy) / (2 * width); }, scales.energy, delta()));
        const auto lossRate = pointwise(
            "lossRate", [](scalar ofCell, scalar k, scalar width) { return ofCell * std::sqrt(k) / width; },
            Ce, k_, delta());
        solveK(lossRate);
        correctNut(scales);
    }
};

const bool dynamicKEqnAdded = LESModel::Table::add<DynamicKEqn>("dynamicKEqn");

} // namespace
} // namespace halocline
