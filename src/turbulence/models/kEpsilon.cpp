// The k-epsilon models, which differ in the eddy viscosity and in the sources of epsilon.

#include <turbulence/detail/TwoEquationModel.hpp>

#include <numbers>

namespace halocline
{
namespace
{

class KEpsilonFamily : public detail::TwoEquationModel
{
protected:
    KEpsilonFamily(volVectorField& U, const surfaceScalarField& phi, const Dictionary& coefficients,
                   double sigmak, double sigmaEps)
        : TwoEquationModel(U, phi, coefficients),
          epsilon_(mesh_, "epsilon", {0, 2, -3}),
          sigmak_(coefficient("sigmak", sigmak)),
          sigmaEps_(coefficient("sigmaEps", sigmaEps)),
          epsilonMin_(coefficient("epsilonMin", 1e-15))
    {
        bound(epsilon_, epsilonMin_);
    }

    /// The source of epsilon is `gain - (lossRate + dilatation * div(U)) * epsilon`.
    struct Sources
    {
        CellField<scalar> gain;
        CellField<scalar> lossRate;
        scalar dilatation;
    };

    virtual Sources dissipationSources(const CellField<scalar>& GbyNu) const = 0;

    CellField<scalar> decayRate(scalar factor) const
    {
        return pointwise(
            "decay", [factor](scalar epsilon, scalar k) { return factor * epsilon / k; }, epsilon_, k_);
    }

    void correctNut(scalar Cmu)
    {
        nut_ =
            pointwise("nut", [Cmu](scalar k, scalar epsilon) { return Cmu * k * k / epsilon; }, k_, epsilon_);
        nut_.correctBoundaryConditions();
    }

    volScalarField epsilon_;

private:
    void solveEquations() final
    {
        const auto divU = fvc::div(phi_, Ghosts::unread);
        const auto [gradU, GbyNu, G, wallCells] = findProduction(epsilon_);

        const Sources sources = dissipationSources(GbyNu);
        const auto source =
            [share = sources.dilatation](scalar gain, scalar loss, scalar dilatation, scalar epsilon)
        { return detail::CellSource{gain, loss}.lessEitherWay(share * dilatation, epsilon); };
        fvScalarMatrix epsilonEqn =
            transport(epsilon_, eddyDiffusivity("DepsilonEff", 1 / sigmaEps_),
                      detail::cellSources(epsilon_, source, sources.gain, sources.lossRate, divU, epsilon_));
        epsilonEqn.fixValues(wallCells);
        solveBounded(epsilonEqn, epsilonMin_);

        solveK(eddyDiffusivity("DkEff", 1 / sigmak_), G, divU, decayRate(1));
        validate();
    }

    const scalar &sigmak_, &sigmaEps_, &epsilonMin_;
};

/// Launder and Spalding 1974.
class KEpsilon : public KEpsilonFamily
{
public:
    KEpsilon(volVectorField& U, const surfaceScalarField& phi, const Dictionary& coefficients)
        : KEpsilonFamily(U, phi, coefficients, 1, 1.3),
          Cmu_(coefficient("Cmu", 0.09)),
          C1_(coefficient("C1", 1.44)),
          C2_(coefficient("C2", 1.92)),
          C3_(coefficient("C3", 0))
    {
    }

private:
    void validate() override { correctNut(Cmu_); }

    Sources dissipationSources(const CellField<scalar>& GbyNu) const override
    {
        const auto gain = [factor = C1_ * Cmu_](scalar S2, scalar k) { return factor * S2 * k; };
        return {pointwise("gain", gain, GbyNu, k_), decayRate(C2_), 2 * C1_ / 3 - C3_};
    }

    const scalar &Cmu_, &C1_, &C2_, &C3_;
};

/// Yakhot, Orszag, Thangam, Gatski and Speziale 1992.
class RngKEpsilon : public KEpsilonFamily
{
public:
    RngKEpsilon(volVectorField& U, const surfaceScalarField& phi, const Dictionary& coefficients)
        : KEpsilonFamily(U, phi, coefficients, 0.71942, 0.71942),
          Cmu_(coefficient("Cmu", 0.0845)),
          C1_(coefficient("C1", 1.42)),
          C2_(coefficient("C2", 1.68)),
          C3_(coefficient("C3", 0)),
          eta0_(coefficient("eta0", 4.38)),
          beta_(coefficient("beta", 0.012))
    {
    }

private:
    void validate() override { correctNut(Cmu_); }

    Sources dissipationSources(const CellField<scalar>& GbyNu) const override
    {
        const auto gain = [this](scalar S2, scalar k, scalar epsilon)
        {
            const scalar eta = std::sqrt(std::abs(S2)) * k / epsilon;
            return (C1_ - eta * (1 - eta / eta0_) / (1 + beta_ * eta * eta * eta)) * Cmu_ * S2 * k;
        };
        return {pointwise("gain", gain, GbyNu, k_, epsilon_), decayRate(C2_), 2 * C1_ / 3 - C3_};
    }

    const scalar &Cmu_, &C1_, &C2_, &C3_, &eta0_, &beta_;
};

/// Shih, Liou, Shabbir, Yang and Zhu 1995.
class RealizableKE : public KEpsilonFamily
{
public:
    RealizableKE(volVectorField& U, const surfaceScalarField& phi, const Dictionary& coefficients)
        : KEpsilonFamily(U, phi, coefficients, 1, 1.2), A0_(coefficient("A0", 4)), C2_(coefficient("C2", 1.9))
    {
    }

private:
    scalar eddyViscosity(const tensor& gradU, scalar k, scalar epsilon) const
    {
        constexpr scalar root6 = std::numbers::sqrt2 * std::numbers::sqrt3;
        const tensor S = (gradU + gradU.transpose()) / 2 - gradU.trace() / 3 * tensor::Identity();
        const scalar cubed = S.squaredNorm() * S.norm();
        const scalar W = cubed > 0 ? (S * S).cwiseProduct(S).sum() / cubed : 0;
        const scalar As = root6 * std::cos(std::acos(std::clamp<scalar>(root6 * W, -1, 1)) / 3);
        const scalar Us = std::sqrt(S.squaredNorm() + (gradU - gradU.transpose()).squaredNorm() / 4);
        return k * k / (A0_ * epsilon + As * Us * k);
    }

    void validate() override
    {
        nut_ = pointwise(
            "nut", [this](const auto&... values) { return eddyViscosity(values...); }, *fvc::sharedGrad(U_),
            k_, epsilon_);
        nut_.correctBoundaryConditions();
    }

    Sources dissipationSources(const CellField<scalar>& GbyNu) const override
    {
        const auto gain = [](scalar S2, scalar k, scalar epsilon)
        {
            const scalar S = std::sqrt(std::abs(S2));
            return std::max(S * k / (S * k + 5 * epsilon), scalar(0.43)) * S * epsilon;
        };
        const auto lossRate = [this](scalar k, scalar epsilon, scalar nu)
        { return C2_ * epsilon / (k + std::sqrt(nu * epsilon)); };
        return {pointwise("gain", gain, GbyNu, k_, epsilon_),
                pointwise("lossRate", lossRate, k_, epsilon_, nu()), 0};
    }

    const scalar &A0_, &C2_;
};

const bool kEpsilonModelsAdded = RASModel::Table::add<KEpsilon>("kEpsilon") &&
                                 RASModel::Table::add<RngKEpsilon>("RNGkEpsilon") &&
                                 RASModel::Table::add<RealizableKE>("realizableKE");

} // namespace
} // namespace halocline
