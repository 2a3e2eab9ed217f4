#include <turbulence/TurbulenceModel.hpp>

#include <Pstream/Activity.hpp>
#include <Pstream/Pstream.hpp>
#include <fields/reductions.hpp>
#include <finiteVolume/startingGradient.hpp>
#include <turbulence/LESModel.hpp>

namespace halocline
{
namespace
{

std::string freeModelName(const FvMesh& mesh)
{
    std::string name = "turbulenceProperties";
    while (mesh.findObject<RegisteredObject>(name) != nullptr)
    {
        name += '+';
    }
    return name;
}

scalar newtonianViscosity(const TransportModel& transport)
{
    return transport.constant().value_or(std::numeric_limits<scalar>::quiet_NaN());
}

struct ModelChoice
{
    /// laminar, RAS or LES.
    std::string kind;
    std::string name;

    /// The model's entry, with its coefficients merged in.
    Dictionary settings;

    bool namesViscosity() const
    {
        return name != "Stokes" && settings.getOr<std::string>("viscosityModel", "Newtonian") != "Newtonian";
    }
};

ModelChoice chooseModel(const Dictionary& properties)
{
    const std::vector<std::string> kinds{"laminar", "RAS", "LES"};
    const std::string kind = properties.choose("simulationType", kinds);
    for (const std::string& other : kinds)
    {
        properties.ignore({other == kind ? "simulationType" : other});
    }
    const bool laminar = kind == "laminar";
    Dictionary settings = laminar ? properties.subDictOrEmpty(kind) : properties.subDict(kind);
    const std::vector<std::string> names =
        laminar         ? std::vector<std::string>{"Stokes", "generalisedNewtonian", "generalizedNewtonian"}
        : kind == "RAS" ? RASModel::Table::names()
                        : LESModel::Table::names();
    const std::string key = settings.found("model") ? "model" : kind + "Model";
    const std::string name = laminar ? settings.chooseOr(key, names, "Stokes") : settings.choose(key, names);
    if (laminar)
    {
        settings.ignore({"turbulence"});
        properties.ignore({"RASModel", "turbulence", "printCoeffs"});
    }
    for (const std::string& other : names)
    {
        settings.ignore({other == name ? "printCoeffs" : other + "Coeffs"});
    }
    Dictionary coefficients = settings.subDictOrEmpty(name + "Coeffs");
    if (key == "LESModel")
    {
        // openfoam.com takes it from the LES entry alone.
        coefficients.remove("Ce");
    }
    // Beside such a dictionary, only what all models share has an effect.
    for (const std::string& other : settings.keys())
    {
        if (settings.found(name + "Coeffs", Match::exact) && !laminar &&
            !matchesPattern(".*(Coeffs|Min|Model)|model|turbulence|delta|Ce", other) &&
            (kind != "LES" || other != "kappa"))
        {
            settings.remove(other);
        }
    }
    settings.merge(coefficients);
    if (name.starts_with("generali"))
    {
        settings.choose("viscosityModel", ViscosityModel::Table::names());
    }
    return {kind, name, settings};
}

/// Up to OpenFOAM 2.4 the model's entry was a file of its own, which a steady case had alone.
struct ModelFile
{
    explicit ModelFile(const FvMesh& mesh)
        : name(mesh.hasDictionary("constant/momentumTransport") ? "constant/momentumTransport"
                                                                : "constant/turbulenceProperties")
    {
        if (!mesh.hasDictionary(name) && mesh.hasDictionary("constant/RASProperties"))
        {
            ofKind = "RAS";
        }
        else if (const auto type = mesh.readDictionary(name).getOr<std::string>("simulationType", "");
                 type == "RASModel" || type == "LESModel")
        {
            ofKind = type.substr(0, 3);
        }
        name = ofKind.empty() ? name : "constant/" + ofKind + "Properties";
    }

    /// In today's form.
    Dictionary properties(const Dictionary& file) const
    {
        if (ofKind.empty())
        {
            return file;
        }
        Dictionary result(file.location());
        const bool laminar = file.get<std::string>(ofKind + "Model") == "laminar";
        result.set("simulationType", laminar ? "laminar" : ofKind);
        result.setDict(ofKind, file);
        // Such files list the coefficients of every model.
        for (const std::string& key : file.keys())
        {
            if (laminar || (key.ends_with("Coeffs") &&
                            !key.starts_with(file.get<std::string>(ofKind + "Model") + "Coeffs")))
            {
                file.ignore({key});
            }
        }
        return result;
    }

    std::string name;
    std::string ofKind;
};

/// What fvc::average gives one cell, of the field raised to `least`.
scalar boundedMeanAround(const CellField<scalar>& field, localIndex cell, scalar least)
{
    const FvMesh& mesh = field.mesh();
    scalar sum = 0;
    scalar surface = 0;
    for (const CellSide& side : mesh.shared<CellSides>()[cell])
    {
        const scalar area = mesh.magSf(static_cast<localIndex>(side.face()));
        sum += area * simd::lerp(std::abs(side.owned() - mesh.weights()[side.face()]),
                                 std::max(field.data()[side.other()], least), std::max(field[cell], least));
        surface += area;
    }
    return 1 / surface * sum;
}

} // namespace

std::unique_ptr<TurbulenceModel> TurbulenceModel::select(volVectorField& U, const surfaceScalarField& phi,
                                                         const std::string& density)
{
    const FvMesh& mesh = U.mesh();
    const ModelFile file(mesh);
    const Dictionary content = mesh.readDictionary(file.name);
    content.audit();
    const auto sameDensity = [density](const Dictionary& settings)
    { return density.empty() || settings.getOr<std::string>("density", "uniform") == density; };
    if (!density.empty())
    {
        content.ignore({"density"});
    }
    const ModelChoice choice = chooseModel(file.properties(content));
    if (choice.namesViscosity())
    {
        transportOf(mesh).generalise(choice.settings);
    }
    std::unique_ptr<TurbulenceModel> model;
    if (choice.kind == "laminar")
    {
        model = std::make_unique<TurbulenceModel>(U, phi);
    }
    else
    {
        Info << "Selecting " << choice.kind << " turbulence model " << choice.name << "\n\n";
        model = choice.kind == "RAS" ? RASModel::Table::create(choice.name, U, phi, choice.settings)
                                     : LESModel::Table::create(choice.name, U, phi, choice.settings);
    }
    // Wall functions iterate from the last nut, so one more evaluation would set a restart apart.
    // With a variable density, OpenFOAM's first step takes nut as it was read.
    if (density != "variable" && (!mesh.reproducible() || mesh.time().index() == 0))
    {
        const auto validate = [&] { model->validate(); };
        mesh.time().index() == 0 ? fvc::withStartingGradient(U, validate) : validate();
        if (auto* nut = mesh.findObject<volScalarField>("nut"); nut != nullptr && choice.kind != "laminar")
        {
            fvOptionsOf(mesh).correct(*nut);
        }
    }
    model->watch_ = mesh.watchDictionary(
        file.name,
        [file, sameDensity, running = choice.name, general = choice.namesViscosity(),
         &self = *model](const Dictionary& fresh)
        {
            const ModelChoice wanted = chooseModel(file.properties(fresh));
            if (wanted.name != running || wanted.namesViscosity() != general || !sameDensity(fresh))
            {
                throw fresh.error("simulationType", "another model needs a restart");
            }
            if (general)
            {
                self.transport_.generalise(wanted.settings);
            }
            self.rereadModel(wanted.settings);
        });
    return model;
}

std::unique_ptr<TurbulenceModel> TurbulenceModel::New(const volScalarField& rho, volVectorField& U,
                                                      const surfaceScalarField& rhoPhi,
                                                      const surfaceScalarField& phi)
{
    const Dictionary file = U.mesh().readDictionary(ModelFile(U.mesh()).name);
    if (file.chooseOr("density", {"uniform", "variable"}, "uniform") == "uniform")
    {
        return select(U, phi, "uniform");
    }
    auto model = select(U, phi, "variable");
    model->rho_ = &rho;
    model->rhoPhi_ = &rhoPhi;
    return model;
}

std::unique_ptr<TurbulenceModel> TurbulenceModel::New(volVectorField& U, const surfaceScalarField& phi)
{
    return select(U, phi, {});
}

TurbulenceModel::TurbulenceModel(volVectorField& U, const surfaceScalarField& phi)
    : RegisteredObject(U.mesh(), freeModelName(U.mesh())),
      mesh_(U.mesh()),
      U_(U),
      phi_(phi),
      nu_(newtonianViscosity(transportOf(mesh_))),
      transport_(transportOf(mesh_))
{
}

CellField<scalar> TurbulenceModel::nuEff() const
{
    CellField<scalar> result = nu();
    result.rename("nuEff");
    return result;
}

CellField<scalar> TurbulenceModel::k() const
{
    return {mesh_, "k", dimensionedScalar("k", {0, 2, -2}, scalar{0})};
}

void TurbulenceModel::correct()
{
    transport_.correct();
    nu_ = newtonianViscosity(transport_);
}

Terms<vector> TurbulenceModel::divDevReff(volVectorField& U) const
{
    return {U,
            {"divDevReff(" + U.name() + ')', U.dimensions() * Dimensions{0, 0, -1}},
            [this, &U](fvVectorMatrix& matrix, scalar sign)
            {
                const CellField<scalar> viscosity = nuEff();
                fvm::viscousStress(viscosity, U).addTo(matrix, -sign);
            }};
}

Terms<vector> TurbulenceModel::divDevRhoReff(const CellField<scalar>& rho, volVectorField& U) const
{
    return {
        U, productOf({}, rho.quantity(), U.quantity()).derived("divDevRhoReff(" + U.name() + ')', {0, 0, -1}),
        [this, rho = rho.share(), &U](fvVectorMatrix& matrix, scalar sign)
        {
            const CellField<scalar> viscosity = *rho * nuEff();
            fvm::viscousStress(viscosity, U).addTo(matrix, -sign);
        }};
}

RASModel::RASModel(volVectorField& U, const surfaceScalarField& phi, const Dictionary& coefficients)
    : TurbulenceModel(U, phi),
      nut_(mesh_, "nut", dimViscosity),
      entry_(coefficients),
      active_(coefficients.getOr("turbulence", true))
{
}

const scalar& RASModel::coefficient(const std::string& name, scalar fallback)
{
    return followed_.try_emplace(name, Coefficient{fallback, entry_.getOr(name, fallback)})
        .first->second.value;
}

std::optional<scalar> RASModel::findCoefficient(const std::string& name) const
{
    const auto found = followed_.find(name);
    return found != followed_.end() ? found->second.value : entry_.find<scalar>(name);
}

void RASModel::rereadModel(const Dictionary& settings)
{
    active_ = settings.getOr("turbulence", true);
    for (auto& [name, followed] : followed_)
    {
        followed.value = settings.getOr(name, followed.fallback);
    }
}

CellField<scalar> RASModel::nuEff() const
{
    return eddyDiffusivity("nuEff", 1);
}

CellField<scalar> RASModel::k() const
{
    return mesh_.lookupField<volScalarField>("k");
}

CellField<scalar> RASModel::eddyDiffusivity(std::string name, scalar share) const
{
    auto result =
        pointwise(std::move(name), [share](scalar nut, scalar nu) { return share * nut + nu; }, nut_, nu());
    result.setDimensions(dimViscosity);
    return result;
}

void RASModel::correct()
{
    const ScopedTimer timer("turbulence");
    TurbulenceModel::correct();
    if (active_)
    {
        solveEquations();
        fvOptionsOf(mesh_).correct(nut_);
    }
}

void RASModel::refuseSwitch(const Dictionary& coefficients, const std::string& name)
{
    if (coefficients.getOr(name, false))
    {
        throw coefficients.error(name, fmt::format("the option {} is not supported", name));
    }
}

fvScalarMatrix RASModel::transport(volScalarField& field, const CellField<scalar>& diffusivity,
                                   Terms<scalar> sources) const
{
    const auto weighted = [&](const volScalarField& rho)
    {
        return fvm::ddt(rho, field) + fvm::div(*rhoPhi_, field) - fvm::laplacian(rho * diffusivity, field) ==
               rho * std::move(sources) + fvm::sources(rho, field);
    };
    const auto unweighted = [&]
    {
        return fvm::ddt(field) + fvm::div(phi_, field) - fvm::laplacian(diffusivity, field) ==
               std::move(sources) + fvm::sources(field);
    };
    fvScalarMatrix equation(rho_ != nullptr ? weighted(*rho_) : unweighted());
    relaxAndConstrain(equation);
    return equation;
}

void RASModel::solveBounded(fvScalarMatrix& equation, scalar least)
{
    solveAndCorrect(equation);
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
    std::vector<std::pair<localIndex, scalar>> refilled;
    for (localIndex cell = 0; cell < field.mesh().nCells(); ++cell)
    {
        if (field[cell] <= 0)
        {
            refilled.emplace_back(cell, boundedMeanAround(field, cell, least));
        }
    }
    for (const auto& [cell, value] : refilled)
    {
        field[cell] = value;
    }
    forEach({0, field.size()}, [least, values = field.data()](std::ptrdiff_t slot)
            { values[slot] = std::max(values[slot], least); });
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

} // namespace halocline
