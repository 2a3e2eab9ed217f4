#include <turbulence/TurbulenceModel.hpp>

#include <Pstream/Pstream.hpp>
#include <fields/reductions.hpp>
#include <io/FoamFile.hpp>

namespace halocline
{

std::unique_ptr<TurbulenceModel> TurbulenceModel::New(volVectorField& U, const surfaceScalarField& phi)
{
    const FvMesh& mesh = U.mesh();
    const bool renamed = fileExists(mesh.time().caseFolder() / "constant/momentumTransport");
    const Dictionary properties =
        mesh.readDictionary(renamed ? "constant/momentumTransport" : "constant/turbulenceProperties");
    if (properties.choose("simulationType", {"laminar", "RAS"}) == "laminar")
    {
        const Dictionary laminar = properties.subDictOrEmpty("laminar");
        laminar.chooseOr(laminar.found("model") ? "model" : "laminarModel", {"Stokes"}, "Stokes");
        return std::make_unique<TurbulenceModel>(U, phi);
    }

    Dictionary settings = properties.subDict("RAS");
    const std::string name =
        settings.choose(settings.found("model") ? "model" : "RASModel", RASModel::Table::names());
    settings.refuseMisspelt({"turbulence", name + "Coeffs"});
    settings.chooseOr("viscosityModel", {"Newtonian"}, "Newtonian");
    Info << "Selecting RAS turbulence model " << name << "\n\n";
    settings.merge(settings.subDictOrEmpty(name + "Coeffs"));
    std::unique_ptr<TurbulenceModel> model = RASModel::Table::create(name, U, phi, settings);
    // Wall functions iterate from the last nut, so one more evaluation would set a restart apart.
    if (!mesh.reproducible() || mesh.time().index() == 0)
    {
        model->validate();
    }
    return model;
}

TurbulenceModel::TurbulenceModel(volVectorField& U, const surfaceScalarField& phi)
    : mesh_(U.mesh()), U_(U), phi_(phi), nu_(readDiffusivity(mesh_, "nu").value)
{
}

Terms<vector> TurbulenceModel::divDevReff(volVectorField& U) const
{
    return {U, [this, &U](fvVectorMatrix& matrix, scalar sign)
            {
                const CellField<scalar> viscosity = nuEff();
                const auto transposedStress = pointwise(
                    "(nuEff*dev2(T(grad(" + U.name() + "))))", [](scalar nu, const tensor& gradU) -> tensor
                    { return nu * (gradU.transpose() - 2 * gradU.trace() / 3 * tensor::Identity()); },
                    viscosity, fvc::grad(U));
                matrix.add(fvm::laplacian(viscosity, U) + fvc::div(transposedStress), -sign);
            }};
}

RASModel::RASModel(volVectorField& U, const surfaceScalarField& phi, const Dictionary& coefficients)
    : TurbulenceModel(U, phi),
      nut_(mesh_, "nut", dimViscosity),
      active_(coefficients.getOr("turbulence", true))
{
}

CellField<scalar> RASModel::nuEff() const
{
    return pointwise("nuEff", [this](scalar nut) { return nut + nu_; }, nut_);
}

void RASModel::correct()
{
    if (active_)
    {
        solveEquations();
    }
}

void RASModel::refuseSwitch(const Dictionary& coefficients, const std::string& name)
{
    if (coefficients.getOr(name, false))
    {
        throw coefficients.error(name, fmt::format("the option {} is not supported", name));
    }
}

void RASModel::solveBounded(fvScalarMatrix& equation, scalar least)
{
    equation.solve();
    bound(equation.psi(), least);
}

void RASModel::bound(volScalarField& field, scalar least)
{
    const scalar lowest = gMin(field);
    if (lowest >= least)
    {
        return;
    }
    Info << fmt::format("bounding {}, min: {:g} max: {:g} average: {:g}\n", field.name(), lowest, gMax(field),
                        gAverage(field));
    const auto around =
        fvc::average(pointwise(field.name(), [&](scalar value) { return std::max(value, least); }, field));
    for (localIndex slot = 0; slot < field.size(); ++slot)
    {
        const bool isCell = slot < field.mesh().nCells();
        field[slot] = std::max(isCell && field[slot] <= 0 ? around[slot] : field[slot], least);
    }
    updateGhosts(field);

    // A file holds no value for these faces, so they must be what a restart works out from the cells.
    for (const auto& condition : field.conditions())
    {
        if (!condition->traits().writesValue)
        {
            condition->evaluate();
        }
    }
}

scalar RASModel::productionByNu(const tensor& gradU)
{
    return gradU.cwiseProduct(gradU + gradU.transpose()).sum() - 2 * gradU.trace() * gradU.trace() / 3;
}

} // namespace halocline
