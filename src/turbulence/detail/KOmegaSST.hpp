#pragma once

#include <turbulence/detail/TwoEquationModel.hpp>
#include <turbulence/detail/blendingTanh.hpp>
#include <turbulence/wallDistance.hpp>
#include <turbulence/wallFunctions.hpp>

namespace halocline::detail
{

/// Menter, Kuntz and Langtry 2003.
class KOmegaSST : public TwoEquationModel
{
public:
    KOmegaSST(volVectorField& U, const surfaceScalarField& phi, const Dictionary& coefficients)
        : TwoEquationModel(U, phi, coefficients),
          alphaK_(blended("alphaK", 0.85, 1)),
          alphaOmega_(blended("alphaOmega", 0.5, 0.856)),
          gamma_(blended("gamma", 5.0 / 9, 0.44)),
          beta_(blended("beta", 0.075, 0.0828)),
          betaStar_(coefficient("betaStar", 0.09)),
          a1_(coefficient("a1", 0.31)),
          b1_(coefficient("b1", 1)),
          c1_(coefficient("c1", 10)),
          omegaMin_(coefficient("omegaMin", 1e-15)),
          y_(wallDistance(mesh_)),
          omega_(mesh_, "omega", {0, 0, -1})
    {
        refuseSwitch(coefficients, "F3");
        refuseSwitch(coefficients, "decayControl");
        bound(omega_, omegaMin_);
    }

protected:
    /// A constant with one value near walls and another in the free stream.
    struct Blended
    {
        scalar operator()(scalar F1) const { return F1 * (near - free) + free; }

        const scalar& near;
        const scalar& free;
    };

    Blended blended(const std::string& name, scalar near, scalar free)
    {
        return {coefficient(name + '1', near), coefficient(name + '2', free)};
    }

    static scalar strainRate(scalar GbyNu, const tensor& gradU)
    {
        const scalar dilatation = gradU(0, 0) + gradU(1, 1) + gradU(2, 2);
        return std::sqrt(std::abs(GbyNu + scalar(2.0 / 3) * dilatation * dilatation));
    }

    static scalar strainRate(const tensor& gradU) { return strainRate(productionByNu(gradU), gradU); }

    scalar blendF1(scalar k, scalar omega, scalar y, scalar nu, scalar crossDiffusion) const
    {
        const scalar inner = simd::max(std::sqrt(k) * y, 500 * betaStar_ * nu) / (betaStar_ * omega * y * y);
        const scalar outer = 4 * alphaOmega_.free * k / (simd::max(crossDiffusion, scalar(1e-10)) * y * y);
        const scalar argument = simd::min(inner, outer);
        return blendingTanh(argument * argument * argument * argument);
    }

    /// The denominator of the eddy viscosity, which limits the shear stress in boundary layers.
    scalar limitedOmega(scalar k, scalar omega, scalar y, scalar nu, scalar strain) const
    {
        const scalar argument =
            simd::max(2 * std::sqrt(k) * y, 500 * betaStar_ * nu) / (betaStar_ * omega * y * y);
        return simd::max(omega, b1_ / a1_ * blendingTanh(argument * argument) * strain);
    }

    void correctNut(const CellField<scalar>& strain)
    {
        nut_ = pointwise(
            "nut", [this](scalar k, auto... others) { return k / limitedOmega(k, others...); }, k_, omega_,
            y_, nu(), strain);
        nut_.correctBoundaryConditions();
    }

    static CellField<scalar> strainOf(const CellField<tensor>& gradU)
    {
        return pointwise("S", [](const tensor& gradient) { return strainRate(gradient); }, gradU);
    }

    void validate() override { correctNut(strainOf(*fvc::sharedGrad(U_))); }

    /// For the models that build on this one.
    virtual void adjustBlending(CellField<scalar>& /*F1*/) const {}

    /// Likewise. The source of k is `production - decay * k`.
    virtual void adjustEnergySources(CellField<scalar>& /*production*/, CellField<scalar>& /*decay*/,
                                     const CellField<scalar>& /*F1*/,
                                     const CellField<tensor>& /*gradU*/) const
    {
    }

    /// The production of omega is at most this multiple of its loss.
    virtual scalar omegaProductionLimit() const { return c1_; }

    void solveEquations() override
    {
        const auto divU = fvc::div(phi_, Ghosts::unread);
        CellField<scalar> strain(mesh_, "S");
        const auto [gradU, GbyNu, G, wallCells] =
            findProduction(omega_, Ghosts::needed,
                           [strains = strain.data()](std::ptrdiff_t slot, scalar rate, const tensor& gradient)
                           { strains[slot] = strainRate(rate, gradient); });

        const auto crossDiffusion = pointwise(
            "CDkOmega", [this](const vector& gradK, const vector& gradOmega, scalar omega)
            { return 2 * alphaOmega_.free * gradK.dot(gradOmega) / omega; }, *fvc::sharedGrad(k_),
            *fvc::sharedGrad(omega_), omega_);
        auto F1 = pointwise(
            "F1", [this](auto... values) { return blendF1(values...); }, k_, omega_, y_, nu(),
            crossDiffusion);
        adjustBlending(F1);
        const auto diffusivity = [&](std::string name, const Blended& alpha)
        {
            return pointwise(
                std::move(name), [alpha](scalar blend, scalar nut, scalar nu)
                { return alpha(blend) * nut + nu; }, F1, nut_, nu());
        };
        const auto omegaSource =
            [this, limit = omegaProductionLimit()](scalar blend, scalar unlimited, scalar dilatation,
                                                   scalar cross, scalar k, scalar omega, auto... others)
        {
            const scalar gain =
                simd::min(unlimited, limit * betaStar_ * omega * limitedOmega(k, omega, others...));
            return CellSource{gamma_(blend) * gain, beta_(blend) * omega}
                .lessEitherWay(scalar(2.0 / 3) * gamma_(blend) * dilatation, omega)
                .lessEitherWay((blend - 1) * cross / omega, omega);
        };
        {
            fvScalarMatrix omegaEqn = transport(omega_, diffusivity("DomegaEff", alphaOmega_),
                                                cellSources(omega_, omegaSource, F1, GbyNu, divU,
                                                            crossDiffusion, k_, omega_, y_, nu(), strain));
            omegaEqn.fixValues(wallCells);
            solveBounded(omegaEqn, omegaMin_);
        }

        auto production = pointwise(
            "Pk", [this](scalar unlimited, scalar k, scalar omega)
            { return simd::min(unlimited, c1_ * betaStar_ * k * omega); }, G, k_, omega_);
        auto decay = betaStar_ * omega_;
        adjustEnergySources(production, decay, F1, *gradU);
        solveK(diffusivity("DkEff", alphaK_), production, divU, decay);
        correctNut(strain);
    }

    Blended alphaK_, alphaOmega_, gamma_, beta_;
    const scalar &betaStar_, &a1_, &b1_, &c1_, &omegaMin_;
    const CellField<scalar>& y_;
    volScalarField omega_;
};

} // namespace halocline::detail
