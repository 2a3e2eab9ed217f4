#pragma once

#include <finiteVolume/incompressible.hpp>

namespace halocline
{

/// The stresses of an incompressible flow. This class is laminar; see RASModel for the others.
/// Everything here is collective.
class TurbulenceModel
{
public:
    /// The model that constant/turbulenceProperties or constant/momentumTransport names.
    static std::unique_ptr<TurbulenceModel> New(volVectorField& U, const surfaceScalarField& phi);

    TurbulenceModel(volVectorField& U, const surfaceScalarField& phi);
    TurbulenceModel(const TurbulenceModel&) = delete;
    TurbulenceModel& operator=(const TurbulenceModel&) = delete;
    virtual ~TurbulenceModel() = default;

    /// The laminar and the eddy viscosity together.
    virtual CellField<scalar> nuEff() const { return {mesh_, "nuEff", nu_}; }

    /// The stresses' term in the momentum equation.
    Terms<vector> divDevReff(volVectorField& U) const;

    /// Solves the model's equations.
    virtual void correct() {}

protected:
    /// Makes the eddy viscosity agree with the fields that were read.
    virtual void validate() {}

    const FvMesh& mesh_;
    const volVectorField& U_;
    const surfaceScalarField& phi_;
    scalar nu_;
};

/// An eddy-viscosity model. A new one has a constructor like Table's, which gets the model's
/// coefficients, and registers with `Table::add<MyModel>("name")`.
class RASModel : public TurbulenceModel
{
public:
    using Table = Registry<RASModel, volVectorField&, const surfaceScalarField&, const Dictionary&>;

    CellField<scalar> nuEff() const final;
    void correct() final;

protected:
    RASModel(volVectorField& U, const surfaceScalarField& phi, const Dictionary& coefficients);

    virtual void solveEquations() = 0;

    /// Refuses a switch of OpenFOAM's model that is on, where ours lacks it.
    static void refuseSwitch(const Dictionary& coefficients, const std::string& name);

    /// Solves, then lifts values below `least`: negative ones to the mean of their neighbours.
    static void solveBounded(fvScalarMatrix& equation, scalar least);
    static void bound(volScalarField& field, scalar least);

    /// The production of turbulent energy over the eddy viscosity.
    static scalar productionByNu(const tensor& gradU);

    volScalarField nut_;

private:
    bool active_;
};

} // namespace halocline
