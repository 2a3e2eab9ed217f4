#pragma once

#include <finiteVolume/SolutionControl.hpp>
#include <finiteVolume/referenceCell.hpp>

namespace halocline
{

/// The pressure of a fluid under gravity, which is solved for as `p_rgh = p - rho g.x`. Its gradient and the
/// body forces meet on faces, where they can cancel exactly, so that a fluid at rest stays at rest (Rusche
/// 2002). A force on faces is its normal part times the area. All but the accessors are collective.
class ReducedPressure
{
public:
    /// Makes the field `p`. Where no boundary fixes p_rgh, `pRefCell` or `pRefPoint` and `pRefValue` set the
    /// level of p. The fields must outlive this.
    ReducedPressure(volScalarField& p_rgh, const volScalarField& density, const SolutionControl& control);

    /// What is solved for.
    volScalarField& p_rgh() const { return p_rgh_; }

    /// Where the level is set.
    const ReferenceCell& reference() const { return reference_; }

    /// `-g.x` on faces.
    const FaceField<scalar>& minusGhf() const { return minusGhf_; }

    /// The force `-g.x grad(rho)` on faces.
    FaceField<scalar> buoyancy() const;

    /// `force - grad(p_rgh)` in cells, for a momentum predictor.
    CellField<vector> netForce(const FaceField<scalar>& force) const;

    /// Brings p up to date, and shifts both pressures to the reference.
    void update();

private:
    void setStaticPressure();

    volScalarField& p_rgh_;
    const volScalarField& density_;
    volScalarField p_;
    FaceField<scalar> minusGhf_;
    ReferenceCell reference_;
};

} // namespace halocline
