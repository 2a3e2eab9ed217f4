#pragma once

#include <fields/functions.hpp>
#include <turbulence/LESModel.hpp>

namespace halocline::detail
{

/// Carries the energy below the filter (Yoshizawa 1986).
class KEqn : public LESModel
{
public:
    KEqn(volVectorField& U, const surfaceScalarField& phi, const Dictionary& coefficients)
        : LESModel(U, phi, coefficients), k_(mesh_, "k", {0, 2, -2}), kMin_(coefficient("kMin", 1e-15))
    {
        bound(k_, kMin_);
    }

protected:
    /// k dissipates by `lossRate * k`.
    void solveK(const CellField<scalar>& lossRate)
    {
        const auto production = pointwise(
            "G", [](scalar nut, const tensor& gradU) { return nut * productionByNu(gradU); }, nut_,
            *fvc::sharedGrad(U_));
        fvScalarMatrix kEqn = transport(k_, eddyDiffusivity("DkEff", 1),
                                        production - fvm::SuSp(2.0 / 3 * fvc::div(phi_, Ghosts::unread), k_) -
                                            fvm::Sp(lossRate, k_));
        solveBounded(kEqn, kMin_);
    }

    void validate() override
    {
        nut_ = pointwise(
            "nut", [Ck = Ck_](scalar k, scalar width) { return Ck * std::sqrt(k) * width; }, k_, delta());
        nut_.correctBoundaryConditions();
    }

    void advance() override
    {
        solveK(pointwise(
            "lossRate", [Ce = Ce_](scalar k, scalar width) { return Ce * std::sqrt(k) / width; }, k_,
            delta()));
        validate();
    }

    volScalarField k_;
    const scalar& kMin_;
};

} // namespace halocline::detail
