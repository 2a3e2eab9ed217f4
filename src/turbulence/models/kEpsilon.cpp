#include <turbulence/TurbulenceModel.hpp>
#include <turbulence/detail/WallLaw.hpp>

namespace halocline
{
namespace
{

/// Launder and Spalding 1974.
class KEpsilon : public RASModel
{
public:
    KEpsilon(volVectorField& U, const surfaceScalarField& phi, const Dictionary& coefficients)
        : RASModel(U, phi, coefficients),
          Cmu_(coefficients.getOr<scalar>("Cmu", 0.09)),
          C1_(coefficients.getOr<scalar>("C1", 1.44)),
          C2_(coefficients.getOr<scalar>("C2", 1.92)),
          C3_(coefficients.getOr<scalar>("C3", 0)),
          sigmak_(coefficients.getOr<scalar>("sigmak", 1)),
          sigmaEps_(coefficients.getOr<scalar>("sigmaEps", 1.3)),
          kMin_(coefficients.getOr<scalar>("kMin", 1e-15)),
          epsilonMin_(coefficients.getOr<scalar>("epsilonMin", 1e-15)),
          k_(mesh_, "k", {0, 2, -2}),
          epsilon_(mesh_, "epsilon", {0, 2, -3})
    {
        bound(k_, kMin_);
        bound(epsilon_, epsilonMin_);
    }

private:
    void validate() override
    {
        nut_ = pointwise(
            "nut", [this](scalar k, scalar epsilon) { return Cmu_ * k * k / epsilon; }, k_, epsilon_);
        nut_.correctBoundaryConditions();
    }

    CellField<scalar> diffusivity(std::string name, scalar sigma) const
    {
        return pointwise(std::move(name), [&](scalar nut) { return nut / sigma + nu_; }, nut_);
    }

    void solveEquations() override
    {
        const auto divU = fvc::div(phi_);
        const auto GbyNu = pointwise("GbyNu", productionByNu, fvc::grad(U_));
        auto G = nut_ * GbyNu;
        const auto wallCells = detail::DissipationWallFunction::setWallCells(epsilon_, G, k_);

        fvScalarMatrix epsilonEqn(fvm::ddt(epsilon_) + fvm::div(phi_, epsilon_) -
                                      fvm::laplacian(diffusivity("DepsilonEff", sigmaEps_), epsilon_) ==
                                  C1_ * Cmu_ * GbyNu * k_ - fvm::SuSp((2 * C1_ / 3 - C3_) * divU, epsilon_) -
                                      fvm::Sp(C2_ * epsilon_ / k_, epsilon_));
        epsilonEqn.relax();
        epsilonEqn.fixValues(wallCells);
        solveBounded(epsilonEqn, epsilonMin_);

        fvScalarMatrix kEqn(fvm::ddt(k_) + fvm::div(phi_, k_) -
                                fvm::laplacian(diffusivity("DkEff", sigmak_), k_) ==
                            G - fvm::SuSp(2.0 / 3 * divU, k_) - fvm::Sp(epsilon_ / k_, k_));
        kEqn.relax();
        solveBounded(kEqn, kMin_);
        validate();
    }

    scalar Cmu_, C1_, C2_, C3_, sigmak_, sigmaEps_, kMin_, epsilonMin_;
    volScalarField k_;
    volScalarField epsilon_;
};

const bool kEpsilonAdded = RASModel::Table::add<KEpsilon>("kEpsilon");

} // namespace
} // namespace halocline
