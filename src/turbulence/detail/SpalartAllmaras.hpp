#pragma once

#include <turbulence/TurbulenceModel.hpp>
#include <turbulence/detail/inverseSixthRoot.hpp>
#include <turbulence/wallDistance.hpp>

namespace halocline::detail
{

/// Spalart and Allmaras 1994, without the trip terms.
class SpalartAllmaras : public RASModel
{
public:
    SpalartAllmaras(volVectorField& U, const surfaceScalarField& phi, const Dictionary& coefficients)
        : RASModel(U, phi, coefficients),
          sigma_(coefficient("sigmaNut", 0.66666)),
          kappa_(coefficient("kappa", 0.41)),
          Cb1_(coefficient("Cb1", 0.1355)),
          Cb2_(coefficient("Cb2", 0.622)),
          Cw2_(coefficient("Cw2", 0.3)),
          Cw3_(coefficient("Cw3", 2)),
          Cv1_(coefficient("Cv1", 7.1)),
          Cs_(coefficient("Cs", 0.3)),
          y_(wallDistance(mesh_)),
          nuTilda_(mesh_, "nuTilda", dimViscosity)
    {
        refuseSwitch(coefficients, "ft2");
    }

    /// By Bradshaw's relation between the shear stress and the energy.
    CellField<scalar> k() const override
    {
        auto result = pointwise(
            "k",
            [this](const tensor& gradU, scalar nuTilda, scalar nu)
            {
                const scalar strain = std::sqrt((gradU + gradU.transpose()).squaredNorm() / 2);
                return std::cbrt(fv1(nuTilda, nu)) * nuTilda * strain / scalar(0.3);
            },
            *fvc::sharedGrad(U_), nuTilda_, nu());
        result.setDimensions({0, 2, -2});
        return result;
    }

protected:
    /// What stands for the wall distance, which detached-eddy models shorten.
    virtual const CellField<scalar>& lengthScale() { return y_; }

    scalar Cw1() const { return Cb1_ / (kappa_ * kappa_) + (1 + Cb2_) / sigma_; }

    static scalar cube(scalar x) { return x * x * x; }

    scalar fv1(scalar nuTilda, scalar nu) const { return cube(nuTilda) / (cube(nuTilda) + cube(Cv1_ * nu)); }

    scalar modifiedVorticity(const tensor& gradU, scalar nuTilda, scalar y, scalar nu) const
    {
        const auto square = [&](int i, int j)
        { return (gradU(i, j) - gradU(j, i)) * (gradU(i, j) - gradU(j, i)); };
        const scalar vorticity = std::sqrt(square(0, 1) + square(0, 2) + square(1, 2));
        const scalar fv2 = 1 - nuTilda / (nu + nuTilda * fv1(nuTilda, nu));
        return simd::max(vorticity + fv2 * nuTilda / (kappa_ * kappa_ * y * y), Cs_ * vorticity);
    }

    scalar destructionRate(scalar Stilda, scalar nuTilda, scalar y) const
    {
        const scalar r =
            simd::min(nuTilda / (simd::max(Stilda, scalar(1e-15)) * kappa_ * kappa_ * y * y), 10);
        const scalar g = r + Cw2_ * (cube(r * r) - r);
        const scalar fw = g * inverseSixthRoot((cube(g * g) + cube(Cw3_ * Cw3_)) / (1 + cube(Cw3_ * Cw3_)));
        return Cw1() * fw * nuTilda / (y * y);
    }

    void validate() override
    {
        nut_ = pointwise(
            "nut", [this](scalar nuTilda, scalar nu) { return nuTilda * fv1(nuTilda, nu); }, nuTilda_, nu());
        nut_.correctBoundaryConditions();
    }

    void solveEquations() override
    {
        const CellField<scalar>& length = lengthScale();
        const auto Stilda = pointwise(
            "Stilda", [this](const auto&... values) { return modifiedVorticity(values...); },
            *fvc::sharedGrad(U_, {}, Ghosts::unread), nuTilda_, length, nu());
        const auto destruction = pointwise(
            "destruction", [this](auto... values) { return destructionRate(values...); }, Stilda, nuTilda_,
            length);
        const auto diffusivity = pointwise(
            "DnuTildaEff", [this](scalar nuTilda, scalar nu) { return (nuTilda + nu) / sigma_; }, nuTilda_,
            nu());
        const auto spreading = pointwise(
            "spreading", [this](const vector& gradient) { return Cb2_ / sigma_ * gradient.squaredNorm(); },
            *fvc::sharedGrad(nuTilda_, {}, Ghosts::unread));

        fvScalarMatrix equation = transport(
            nuTilda_, diffusivity, Cb1_ * Stilda * nuTilda_ - fvm::Sp(destruction, nuTilda_) + spreading);
        solveBounded(equation, 0);
        nuTilda_.correctBoundaryConditions();
        validate();
    }

    const scalar &sigma_, &kappa_, &Cb1_, &Cb2_, &Cw2_, &Cw3_, &Cv1_, &Cs_;
    const CellField<scalar>& y_;
    volScalarField nuTilda_;
};

} // namespace halocline::detail
