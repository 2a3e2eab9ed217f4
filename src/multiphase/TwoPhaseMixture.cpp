#include <multiphase/TwoPhaseMixture.hpp>

#include <buoyancy/ReducedPressure.hpp>
#include <fields/algebra.hpp>
#include <fields/dimensionSets.hpp>
#include <finiteVolume/FvSchemes.hpp>
#include <finiteVolume/fvc.hpp>
#include <multiphase/detail/PhaseSettings.hpp>

namespace halocline
{
namespace
{

constexpr Dimensions dimSurfaceTension{1, 0, -2};

/// openfoam.org's cases name the phases in a file of their own, and give each another.
bool hasPhaseFiles(const FvMesh& mesh)
{
    return mesh.hasDictionary("constant/phaseProperties");
}

std::string mixtureFileName(const FvMesh& mesh)
{
    return hasPhaseFiles(mesh) ? "constant/phaseProperties" : "constant/transportProperties";
}

std::string phaseFileName(const std::string& phase)
{
    return "constant/physicalProperties." + phase;
}

scalar readSurfaceTension(const Dictionary& file)
{
    const Dictionary* model = file.findDict("sigma");
    if (model != nullptr)
    {
        model->choose("type", {"constant"});
    }
    const Dictionary& holder = model != nullptr ? *model : file;
    const scalar sigma = holder.getDimensioned("sigma", dimSurfaceTension);
    if (!(sigma >= 0))
    {
        throw holder.error("sigma", "sigma cannot be negative");
    }
    return sigma;
}

/// Whether fvSchemes names a scheme for the field's gradient, and does not leave it to the defaults.
bool hasOwnGradientScheme(const volScalarField& field)
{
    const auto names = [&](const char* section, const std::string& operation)
    {
        const Dictionary* entries = schemesOf(field.mesh()).file().findDict(section);
        return entries != nullptr && entries->peekEntry(operation + '(' + field.name() + ')') != nullptr;
    };
    return names("gradSchemes", "grad") || names("snGradSchemes", "snGrad");
}

/// The viscosity changes with the fraction, and not whenever the turbulence model asks.
class KeptViscosity : public ViscosityModel
{
public:
    explicit KeptViscosity(const CellField<scalar>& values) : values_(values) {}

    CellField<scalar> nu() const override { return values_; }

private:
    const CellField<scalar>& values_;
};

} // namespace

TwoPhaseMixture::Phase TwoPhaseMixture::readPhase(const FvMesh& mesh, const std::string& name,
                                                  const Dictionary& entry)
{
    const scalar rho = entry.getDimensioned("rho", dimDensity);
    if (!(rho > 0))
    {
        throw entry.error("rho", "rho must be positive");
    }
    return {name, rho, ViscosityModel::New(mesh, entry)};
}

TwoPhaseMixture::Properties TwoPhaseMixture::readProperties(const FvMesh& mesh, const Dictionary& file)
{
    const auto names = file.get<std::vector<std::string>>("phases");
    if (names.size() != 2 || names[0] == names[1])
    {
        throw file.error("phases", "there must be two different phases");
    }
    Properties read{.phases = {}, .sigma = readSurfaceTension(file)};
    for (std::size_t i = 0; i < 2; ++i)
    {
        read.phases[i] = readPhase(mesh, names[i],
                                   hasPhaseFiles(mesh) ? mesh.readDictionary(phaseFileName(names[i]))
                                                       : file.subDict(names[i]));
    }
    return read;
}

TwoPhaseMixture::TwoPhaseMixture(const FvMesh& mesh)
    : properties_(readProperties(mesh, mesh.readDictionary(mixtureFileName(mesh)))),
      alpha1_(mesh, "alpha." + properties_.phases[0].name, dimless),
      alpha2_("alpha." + properties_.phases[1].name, 1 - alpha1_),
      nu_(viscosity()),
      transport_(mesh, std::make_unique<KeptViscosity>(nu_)),
      interface_(alpha1_, detail::PhaseSettings(detail::PhaseSettings::entryOf(alpha1_)).nSmoothings),
      rho_(mesh.hasFieldFile("rho_0") ? volScalarField(mesh, "rho", dimDensity) : volScalarField(density()))
{
    // A scheme with two old times needs the density's to restart.
    const Token scheme = schemesOf(mesh).entry("ddtSchemes", "ddt(rho,U)").peek();
    rho_.setWritten(scheme.is("backward") || scheme.is("CrankNicolson"));
    rho_ = density();
    watches_.push_back(mesh.watchDictionary(mixtureFileName(mesh),
                                            [this, &mesh](const Dictionary& file)
                                            {
                                                Properties edited = readProperties(mesh, file);
                                                if (!std::ranges::equal(edited.phases, properties_.phases, {},
                                                                        &Phase::name, &Phase::name))
                                                {
                                                    throw file.error("phases", "other phases need a restart");
                                                }
                                                properties_ = std::move(edited);
                                            }));
    for (std::size_t i = 0; i < 2 && hasPhaseFiles(mesh); ++i)
    {
        const std::string name = properties_.phases[i].name;
        watches_.push_back(mesh.watchDictionary(phaseFileName(name),
                                                [this, &mesh, i, name](const Dictionary& file)
                                                { properties_.phases[i] = readPhase(mesh, name, file); }));
    }
}

CellField<scalar> TwoPhaseMixture::density() const
{
    auto result = pointwise(
        "rho", [rho1 = rho1(), rho2 = rho2()](scalar alpha1, scalar alpha2)
        { return alpha1 * rho1 + alpha2 * rho2; }, alpha1_, alpha2_);
    result.setDimensions(dimDensity);
    return result;
}

// It is the dynamic viscosity that is the mean by volume.
CellField<scalar> TwoPhaseMixture::viscosity() const
{
    const auto mean = [rho1 = rho1(), rho2 = rho2()](scalar alpha, scalar nu1, scalar nu2)
    {
        const scalar share = simd::min(simd::max(alpha, 0), 1);
        return (share * rho1 * nu1 + (1 - share) * rho2 * nu2) / (share * rho1 + (1 - share) * rho2);
    };
    const ViscosityModel& first = *properties_.phases[0].viscosity;
    const ViscosityModel& second = *properties_.phases[1].viscosity;
    if (const auto nu1 = first.constant(), nu2 = second.constant(); nu1 && nu2)
    {
        return pointwise(
            "nu", [mean, a = *nu1, b = *nu2](scalar alpha) { return mean(alpha, a, b); }, alpha1_);
    }
    const CellField<scalar> nu1 = first.nu();
    return pointwise("nu", mean, alpha1_, nu1, second.nu());
}

FaceField<scalar> TwoPhaseMixture::withSurfaceTension(FaceField<scalar> force) const
{
    if (properties_.sigma == 0)
    {
        return force;
    }
    return std::move(force) + interface_.tension({"sigma", dimSurfaceTension, properties_.sigma});
}

FaceField<scalar> TwoPhaseMixture::buoyancyAndTension(const ReducedPressure& pressure) const
{
    // A contact angle moves the fraction on its wall after the density has been taken.
    if (interface_.meetsWalls() || hasOwnGradientScheme(alpha1_) || hasOwnGradientScheme(rho_))
    {
        return withSurfaceTension(pressure.buoyancy());
    }
    auto pressureJump = dimensionedScalar("deltaRho", dimDensity, rho1() - rho2()) * pressure.minusGhf();
    pressureJump.rename(pressure.minusGhf().name()); // which fvSchemes may refer to
    if (properties_.sigma == 0)
    {
        return fvc::snGradFlux(pressureJump, alpha1_);
    }
    const auto sigmaK =
        dimensionedScalar("sigma", dimSurfaceTension, properties_.sigma) * interface_.curvature();
    const auto capillary = fvc::interpolate(sigmaK);
    forEach({0, alpha1_.mesh().nInternalFaces()}, [jumps = pressureJump.data(), added = capillary.data()](
                                                      std::ptrdiff_t face) { jumps[face] += added[face]; });
    auto force = fvc::snGradFlux(pressureJump, alpha1_);
    interface_.addBoundaryTension(sigmaK, force);
    return force;
}

void TwoPhaseMixture::correctInterface()
{
    alpha2_ = 1 - alpha1_;
    interface_.correct();
}

void TwoPhaseMixture::correct()
{
    rho_ = density();
    nu_ = viscosity();
    transport_.correct();
    if (interface_.meetsWalls())
    {
        interface_.correct();
    }
}

} // namespace halocline
