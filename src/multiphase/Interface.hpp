#pragma once

#include <fields/VolField.hpp>

namespace halocline
{

/// The normal and the curvature of the surface that a phase fraction describes (Brackbill, Kothe and Zemach
/// 1992). All but the accessors are collective.
class Interface
{
public:
    /// `alpha` must outlive it. The normal is that of the fraction after `nSmoothings` means over faces.
    explicit Interface(volScalarField& alpha, int nSmoothings = 0);

    /// Follows the fraction, and gives the walls that have a contact angle their gradient.
    void correct();

    /// Whether a wall has a contact angle. Each correct() then moves the wall's values a little further.
    bool meetsWalls() const { return meetsWalls_; }

    /// The flux through each face of the unit normal, which points into the first phase.
    const surfaceScalarField& nHatf() const { return nHatf_; }

    /// `-div(nHat)`, which is positive on a drop of the first phase.
    CellField<scalar> curvature() const;

    /// The force `sigma * curvature * grad(alpha)` on faces: its normal part times the area.
    FaceField<scalar> tension(const dimensionedScalar& sigma) const;

private:
    friend class TwoPhaseMixture;

    void correctBoundary(const CellField<vector>& gradient);

    /// Adds tension() to a force, on the boundary alone.
    void addBoundaryTension(const CellField<scalar>& sigmaK, FaceField<scalar>& force) const;

    volScalarField& alpha_;
    int nSmoothings_;

    /// A smaller gradient counts as no interface.
    scalar leastGradient_;
    bool meetsWalls_;
    surfaceScalarField nHatf_;
};

} // namespace halocline
