#pragma once

#include <turbulence/TurbulenceModel.hpp>
#include <turbulence/detail/cellSources.hpp>
#include <turbulence/wallFunctions.hpp>

namespace halocline::detail
{

/// The turbulent energy k and its equation, which the k-epsilon and k-omega models share. Collective.
class TwoEquationModel : public RASModel
{
protected:
    TwoEquationModel(volVectorField& U, const surfaceScalarField& phi, const Dictionary& coefficients)
        : RASModel(U, phi, coefficients), k_(mesh_, "k", {0, 2, -2}), kMin_(coefficient("kMin", 1e-15))
    {
        bound(k_, kMin_);
    }

    /// What the mean flow gives to the turbulence.
    struct Production
    {
        SharedGradient<vector> gradU;
        CellField<scalar> GbyNu;
        CellField<scalar> G;

        /// Not 0 where a wall function has set G and the dissipation.
        const CellField<scalar>& wallCells;
    };

    /// Also sets the dissipation at walls. That comes first, so that all gradients can be found together.
    /// `alsoUse(slot, GbyNu, gradU)` joins the pass over the gradient.
    template<class Use>
    Production findProduction(volScalarField& dissipation, Ghosts ghostsOfGradU, const Use& alsoUse) const
    {
        CellField<scalar> G(mesh_, "G", 0);
        const auto& wallCells = DissipationWallFunction::setWallCells(dissipation, G, k_);
        fvc::prepareGrads(U_, {&k_, &dissipation});
        auto gradU = fvc::sharedGrad(U_, {}, ghostsOfGradU);
        CellField<scalar> GbyNu(mesh_, "GbyNu");
        forEach({0, G.size()},
                [alsoUse, values = G.data(), nWalls = wallCells.data(), nut = nut_.data(),
                 gradients = gradU->data(), rates = GbyNu.data()](std::ptrdiff_t slot)
                {
                    const scalar rate = productionByNu(gradients[slot]);
                    alsoUse(slot, rate, gradients[slot]);
                    values[slot] += simd::ifLess(0, nWalls[slot], 0, nut[slot] * rate);
                    rates[slot] = rate;
                });
        checkResult(G);
        return {std::move(gradU), std::move(GbyNu), std::move(G), wallCells};
    }

    Production findProduction(volScalarField& dissipation) const
    {
        return findProduction(dissipation, Ghosts::unread, [](std::ptrdiff_t, scalar, const tensor&) {});
    }

    /// k dissipates by `lossRate * k`.
    void solveK(const CellField<scalar>& diffusivity, const CellField<scalar>& production,
                const CellField<scalar>& divU, const CellField<scalar>& lossRate)
    {
        const auto source = [](scalar gain, scalar loss, scalar dilatation, scalar k)
        { return CellSource{gain, loss}.lessEitherWay(scalar(2.0 / 3) * dilatation, k); };
        fvScalarMatrix kEqn =
            transport(k_, diffusivity, cellSources(k_, source, production, lossRate, divU, k_));
        solveBounded(kEqn, kMin_);
    }

    volScalarField k_;

private:
    const scalar& kMin_;
};

} // namespace halocline::detail
