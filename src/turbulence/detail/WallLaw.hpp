#pragma once

#include <fields/VolField.hpp>

namespace halocline::detail
{

/// The law of the wall on one patch (Launder and Spalding 1974), with the constants of its entry.
class WallLaw
{
public:
    /// The flow next to one face.
    struct Flow
    {
        scalar y;
        scalar nut;

        /// The cell's velocity relative to the wall, and the size of its gradient along the normal.
        vector slip;
        scalar shearRate;
    };

    /// Refuses a patch that is no wall.
    WallLaw(const FvMesh& mesh, const Patch& patch, const Dictionary& settings,
            const std::string& defaultBlending);

    /// Collective on first use.
    std::vector<Flow> flows() const;

    /// Joins a viscous and a logarithmic value as the entry's `blending` says.
    scalar blend(scalar viscous, scalar logarithmic, bool inSublayer) const;

    scalar nu;
    scalar kappa;
    scalar E;

    /// The fourth root of Cmu, which turns the root of k into a friction velocity.
    scalar Cmu25;

    /// Where the two laws cross.
    scalar yPlusLam = 11;

private:
    enum class Blending
    {
        stepwise,
        max,
        binomial
    };

    const FvMesh& mesh_;
    const Patch& patch_;
    Blending blending_;
    scalar exponent_ = 2;
};

/// The conditions that set epsilon or omega, and the production of k, in the cells along a wall.
class DissipationWallFunction : public FixedCondition<scalar>
{
public:
    /// Collective. Applies all such conditions of `dissipation`, averaging where a cell has several
    /// wall faces. The result is not 0 in the cells that were set.
    static CellField<scalar> setWallCells(volScalarField& dissipation, CellField<scalar>& production,
                                          const CellField<scalar>& k);

    void update() final;

protected:
    DissipationWallFunction(CellField<scalar>& field, const Patch& patch, const Dictionary& settings,
                            const std::string& defaultBlending);

    virtual scalar wallValue(scalar k, scalar y, bool inSublayer) const = 0;

    WallLaw law_;
    bool lowReCorrection_;
};

} // namespace halocline::detail
