#pragma once

#include <fields/loops.hpp>
#include <multiphase/MULES.hpp>

namespace halocline::detail
{

/// Finds the share of each face's correction that keeps its two cells within bounds. A face's share is the
/// least that its donor may give and its receiver may take, so shares are kept by cell, and only the cells
/// whose bounds are at risk iterate. Collective.
class CorrectionLimiter
{
public:
    /// The bounds come from `psi`, and the correction starts from `predicted`. A boundary face is limited
    /// where `flux + correction` leaves; with no `flux`, nowhere.
    CorrectionLimiter(const MULES::Controls& controls, const volScalarField& psi,
                      std::span<const scalar> inertia, CellField<scalar>& predicted,
                      FaceField<scalar>& correction, const FaceField<scalar>* flux);

    /// Limits the correction, and adds it to the owned cells of the prediction.
    void apply();

private:
    /// A number for a cell's incoming corrections, and one for its outgoing ones.
    using Ways = vector2D;

    /// A cell that cannot take all its corrections: what it may gain and lose, as fluxes, and what they
    /// bring.
    struct Tight
    {
        Ways room;
        Ways wanted;
        localIndex cell;
    };

    void describeBoundary(const FaceField<scalar>* flux);
    void survey();
    void tighten();
    void exchange();

    const MULES::Controls& controls_;
    const volScalarField& psi_;
    const FvMesh& mesh_;
    std::span<const scalar> inertia_;
    CellField<scalar>& predicted_;
    FaceField<scalar>& correction_;

    /// By boundary face.
    std::vector<char> fixesValue_;
    std::vector<char> limited_;

    /// What each cell allows.
    Array<Ways> shares_;
    Array<Tight> tight_;

    /// The cells that any correction reaches.
    Array<localIndex> active_;
};

} // namespace halocline::detail
