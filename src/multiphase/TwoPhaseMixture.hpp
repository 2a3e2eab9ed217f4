#pragma once

#include <finiteVolume/TransportModel.hpp>
#include <multiphase/Interface.hpp>

namespace halocline
{

class ReducedPressure;

/// Two incompressible fluids that do not mix, as one whose properties follow the first one's fraction of each
/// cell (Hirt and Nichols 1981). It reads `phases`, each one's `rho` and viscosity model, and `sigma`, and
/// follows their edits. It is the mesh's TransportModel, and owns the fields `alpha.<phase>` and `rho`. All
/// but the accessors are collective.
class TwoPhaseMixture
{
public:
    /// Make it after the velocity, and before the turbulence model.
    explicit TwoPhaseMixture(const FvMesh& mesh);

    /// The first phase's fraction, which is what is solved for.
    volScalarField& alpha1() { return alpha1_; }

    /// The second's.
    const volScalarField& alpha2() const { return alpha2_; }

    /// The first phase's density.
    scalar rho1() const { return properties_.phases[0].rho; }

    /// The second's.
    scalar rho2() const { return properties_.phases[1].rho; }

    /// The mixture's.
    const volScalarField& rho() const { return rho_; }

    /// The surface between the phases.
    const Interface& interface() const { return interface_; }

    /// Adds the force of surface tension to one on faces.
    FaceField<scalar> withSurfaceTension(FaceField<scalar> force) const;

    /// `withSurfaceTension(pressure.buoyancy())` for a pressure that has this mixture's density, as correct()
    /// left it. Both forces lie along the fraction's gradient, which is then taken once.
    FaceField<scalar> buoyancyAndTension(const ReducedPressure& pressure) const;

    /// Lets alpha2 and the interface follow alpha1.
    void correctInterface();

    /// After that, lets the density and the viscosity follow.
    void correct();

private:
    struct Phase
    {
        std::string name;
        scalar rho = 0;
        std::unique_ptr<ViscosityModel> viscosity;
    };

    struct Properties
    {
        std::array<Phase, 2> phases;
        scalar sigma = 0;
    };

    static Phase readPhase(const FvMesh& mesh, const std::string& name, const Dictionary& entry);
    static Properties readProperties(const FvMesh& mesh, const Dictionary& file);
    CellField<scalar> density() const;
    CellField<scalar> viscosity() const;

    Properties properties_;
    volScalarField alpha1_;
    volScalarField alpha2_;
    CellField<scalar> nu_;
    TransportModel transport_;
    Interface interface_;
    volScalarField rho_;
    std::vector<DictionaryWatch> watches_;
};

} // namespace halocline
