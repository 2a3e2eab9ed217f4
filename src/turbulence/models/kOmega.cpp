#include <turbulence/detail/TwoEquationModel.hpp>
#include <turbulence/wallFunctions.hpp>

namespace halocline
{
namespace
{

/// Wilcox 1998, without the corrections for free shear flows.
class KOmega : public detail::TwoEquationModel
{
public:
    KOmega(volVectorField& U, const surfaceScalarField& phi, const Dictionary& coefficients)
        : TwoEquationModel(U, phi, coefficients),
          betaStar_(coefficient("betaStar", 0.09)),
          beta_(coefficient("beta", 0.072)),
          gamma_(coefficient("gamma", 0.52)),
          alphaK_(coefficient("alphaK", 0.5)),
          alphaOmega_(coefficient("alphaOmega", 0.5)),
          omegaMin_(coefficient("omegaMin", 1e-15)),
          omega_(mesh_, "omega", {0, 0, -1})
    {
        bound(omega_, omegaMin_);
    }

private:
    void validate() override
    {
        nut_ = k_ / omega_;
        nut_.correctBoundaryConditions();
    }

    void solveEquations() override
    {
        const auto divU = fvc::div(phi_, Ghosts::unread);
        const auto [gradU, GbyNu, G, wallCells] = findProduction(omega_);

        fvScalarMatrix omegaEqn = transport(omega_, eddyDiffusivity("DomegaEff", alphaOmega_),
                                            gamma_ * GbyNu - fvm::SuSp(2 * gamma_ / 3 * divU, omega_) -
                                                fvm::Sp(beta_ * omega_, omega_));
        omegaEqn.fixValues(wallCells);
        solveBounded(omegaEqn, omegaMin_);

        solveK(eddyDiffusivity("DkEff", alphaK_), G, divU, betaStar_ * omega_);
        validate();
    }

    const scalar &betaStar_, &beta_, &gamma_, &alphaK_, &alphaOmega_, &omegaMin_;
    volScalarField omega_;
};

const bool kOmegaAdded = RASModel::Table::add<KOmega>("kOmega");

} // namespace
} // namespace halocline
