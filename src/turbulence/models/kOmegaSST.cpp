#include <turbulence/detail/TwoEquationModel.hpp>
#include <turbulence/detail/WallLaw.hpp>
#include <turbulence/wallDistance.hpp>

namespace halocline
{
namespace
{

/// Menter, Kuntz and Langtry 2003.
class KOmegaSST : public detail::TwoEquationModel
{
public:
    KOmegaSST(volVectorField& U, const surfaceScalarField& phi, const Dictionary& coefficients)
        : TwoEquationModel(U, phi, coefficients),
          alphaK_(coefficients, "alphaK", 0.85, 1),
          alphaOmega_(coefficients, "alphaOmega", 0.5, 0.856),
          gamma_(coefficients, "gamma", 5.0 / 9, 0.44),
          beta_(coefficients, "beta", 0.075, 0.0828),
          betaStar_(coefficients.getOr<scalar>("betaStar", 0.09)),
          a1_(coefficients.getOr<scalar>("a1", 0.31)),
          b1_(coefficients.getOr<scalar>("b1", 1)),
          c1_(coefficients.getOr<scalar>("c1", 10)),
          omegaMin_(coefficients.getOr<scalar>("omegaMin", 1e-15)),
          y_(wallDistance(mesh_)),
          omega_(mesh_, "omega", {0, 0, -1})
    {
        coefficients.refuseMisspelt({"alphaK1", "alphaK2", "alphaOmega1", "alphaOmega2", "gamma1", "gamma2",
                                     "beta1", "beta2", "betaStar", "a1", "b1", "c1", "F3", "decayControl",
                                     "kMin", "omegaMin"});
        refuseSwitch(coefficients, "F3");
        refuseSwitch(coefficients, "decayControl");
        bound(omega_, omegaMin_);
    }

private:
    /// A constant with one value near walls and another in the free stream.
    struct Blended
    {
        Blended(const Dictionary& coefficients, const std::string& name, double nearDefault,
                double freeDefault)
            : near(coefficients.getOr(name + '1', nearDefault)),
              free(coefficients.getOr(name + '2', freeDefault))
        {
        }

        scalar operator()(scalar F1) const { return F1 * (near - free) + free; }

        scalar near;
        scalar free;
    };

    static scalar strainRate(const tensor& gradU)
    {
        return std::sqrt((gradU + gradU.transpose()).squaredNorm() / 2);
    }

    scalar blendF1(scalar k, scalar omega, scalar y, scalar crossDiffusion) const
    {
        const scalar inner = std::max(std::sqrt(k) / (betaStar_ * omega * y), 500 * nu_ / (y * y * omega));
        const scalar outer = 4 * alphaOmega_.free * k / (std::max(crossDiffusion, scalar(1e-10)) * y * y);
        const scalar argument = std::min({inner, outer, scalar(10)});
        return std::tanh(argument * argument * argument * argument);
    }

    /// The denominator of the eddy viscosity, which limits the shear stress in boundary layers.
    scalar limitedOmega(scalar k, scalar omega, scalar y, scalar strain) const
    {
        if (b1_ * strain <= a1_ * omega)
        {
            return omega;
        }
        const scalar argument = std::min<scalar>(
            std::max(2 * std::sqrt(k) / (betaStar_ * omega * y), 500 * nu_ / (y * y * omega)), 100);
        return std::max(omega, b1_ * std::tanh(argument * argument) * strain / a1_);
    }

    void correctNut(const CellField<scalar>& strain)
    {
        nut_ = pointwise(
            "nut", [this](scalar k, scalar omega, scalar y, scalar S)
            { return k / limitedOmega(k, omega, y, S); }, k_, omega_, y_, strain);
        nut_.correctBoundaryConditions();
    }

    void validate() override { correctNut(pointwise("S", strainRate, fvc::grad(U_))); }

    void solveEquations() override
    {
        const auto divU = fvc::div(phi_);
        const auto gradU = fvc::grad(U_);
        const auto strain = pointwise("S", strainRate, gradU);
        const auto GbyNu = pointwise("GbyNu", productionByNu, gradU);
        auto G = nut_ * GbyNu;
        const auto wallCells = detail::DissipationWallFunction::setWallCells(omega_, G, k_);

        const auto crossDiffusion = pointwise(
            "CDkOmega", [this](const vector& gradK, const vector& gradOmega, scalar omega)
            { return 2 * alphaOmega_.free * gradK.dot(gradOmega) / omega; }, fvc::grad(k_), fvc::grad(omega_),
            omega_);
        const auto F1 = pointwise(
            "F1", [this](auto... values) { return blendF1(values...); }, k_, omega_, y_, crossDiffusion);
        const auto diffusivity = [&](std::string name, const Blended& alpha)
        {
            return pointwise(
                std::move(name), [&](scalar blend, scalar nut) { return alpha(blend) * nut + nu_; }, F1,
                nut_);
        };
        const auto gamma = pointwise("gamma", gamma_, F1);
        const auto limitedGbyNu = pointwise(
            "GbyNu", [this](scalar unlimited, scalar k, scalar omega, scalar y, scalar S)
            { return std::min(unlimited, c1_ * betaStar_ * omega * limitedOmega(k, omega, y, S)); }, GbyNu,
            k_, omega_, y_, strain);

        fvScalarMatrix omegaEqn(fvm::ddt(omega_) + fvm::div(phi_, omega_) -
                                    fvm::laplacian(diffusivity("DomegaEff", alphaOmega_), omega_) ==
                                gamma * limitedGbyNu - fvm::SuSp(2.0 / 3 * gamma * divU, omega_) -
                                    fvm::Sp(pointwise("beta", beta_, F1) * omega_, omega_) -
                                    fvm::SuSp((F1 - 1) * crossDiffusion / omega_, omega_));
        omegaEqn.relax();
        omegaEqn.fixValues(wallCells);
        solveBounded(omegaEqn, omegaMin_);

        const auto production = pointwise(
            "Pk", [this](scalar unlimited, scalar k, scalar omega)
            { return std::min(unlimited, c1_ * betaStar_ * k * omega); }, G, k_, omega_);
        solveK(diffusivity("DkEff", alphaK_), production, divU, betaStar_ * omega_);
        correctNut(strain);
    }

    Blended alphaK_, alphaOmega_, gamma_, beta_;
    scalar betaStar_, a1_, b1_, c1_, omegaMin_;
    const CellField<scalar>& y_;
    volScalarField omega_;
};

const bool kOmegaSSTAdded = RASModel::Table::add<KOmegaSST>("kOmegaSST");

} // namespace
} // namespace halocline
