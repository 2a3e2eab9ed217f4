#pragma once

#include <finiteVolume/SolutionControl.hpp>
#include <finiteVolume/fvc.hpp>
#include <finiteVolume/fvm.hpp>

// What the pressure-velocity solvers share. Whatever takes a field is collective.
namespace halocline
{

inline constexpr Dimensions dimVelocity{0, 1, -1};
inline constexpr Dimensions dimKinematicPressure{0, 2, -2};
inline constexpr Dimensions dimViscosity{0, 2, -1};
inline constexpr Dimensions dimFlux{0, 3, -1};

/// A diffusivity such as nu, from constant/transportProperties or constant/physicalProperties.
NamedScalar readDiffusivity(const FvMesh& mesh, const std::string& name);

/// Gives HbyA the boundary values that the conditions of U impose.
CellField<vector> constrainHbyA(CellField<vector> HbyA, const volVectorField& U);

/// Where no boundary fixes the pressure, scales the outflow to match the inflow.
void adjustPhi(FaceField<scalar>& phi, const volVectorField& U, const volScalarField& p);

/// Puts SIMPLEC's `rAtU` in the place of `rAU`, and changes HbyA and its flux so that the converged
/// solution stays the same.
void makeConsistent(CellField<scalar> rAtU, const volScalarField& p, const CellField<vector>& gradP,
                    CellField<scalar>& rAU, CellField<vector>& HbyA, FaceField<scalar>& phiHbyA);

/// Pins the level of a field that no boundary fixes, at `<name>RefCell`, which is a cell of the whole
/// mesh, or at `<name>RefPoint`.
class ReferenceLevel
{
public:
    ReferenceLevel(const volScalarField& field, const Dictionary& settings);

    void applyTo(fvScalarMatrix& equation) const;

private:
    localIndex cell_ = -1;
    scalar value_ = 0;
};

/// Logs the mean and the largest Courant number, and returns the latter.
scalar reportCourantNumber(const FaceField<scalar>& phi);

/// Logs how far the fluxes are from balancing.
void reportContinuityErrors(const FaceField<scalar>& phi);

/// Follows controlDict's adjustTimeStep, maxCo and maxDeltaT.
void adjustDeltaT(Time& time, scalar courantNumber);

} // namespace halocline
