#include <multiphase/PhaseEquation.hpp>

#include <Pstream/Activity.hpp>
#include <Pstream/Pstream.hpp>
#include <fields/dimensionSets.hpp>
#include <fields/subCycle.hpp>
#include <finiteVolume/FvSchemes.hpp>
#include <finiteVolume/fvc.hpp>
#include <finiteVolume/timeSchemes.hpp>
#include <multiphase/detail/PhaseSettings.hpp>

namespace halocline
{
namespace
{

const std::string carriedTerm = "div(phi,alpha)";
const std::string compressedTerm = "div(phirb,alpha)";

/// Whether the term's entry is `Gauss <scheme> ...`.
bool namesScheme(const FvMesh& mesh, const std::string& term, std::string_view scheme)
{
    return schemesOf(mesh).entry("divSchemes", term).peek(1).is(scheme);
}

std::string correctionName(const volScalarField& alpha)
{
    return "alphaPhiCorr" + alpha.name().substr(alpha.name().find('.'));
}

} // namespace

/// What stays the same through the sub-cycles and correctors of one step.
struct PhaseEquation::Step
{
    MULES mules;

    /// CrankNicolson's weight of the new time, and the flux of volume at that time.
    scalar newShare;
    std::shared_ptr<const FaceField<scalar>> phi;
    std::optional<FaceField<scalar>> compressionSpeed;
};

PhaseEquation::PhaseEquation(TwoPhaseMixture& mixture, const surfaceScalarField& phi)
    : mixture_(mixture),
      alpha_(mixture.alpha1()),
      phi_(phi),
      settings_(std::make_unique<detail::PhaseSettings>(detail::PhaseSettings::entryOf(alpha_))),
      alphaPhi_("alphaPhi0" + alpha_.name().substr(alpha_.name().find('.')), dimFlux,
                phi * fvc::interpolate(alpha_)),
      rhoPhi_("rhoPhi", dimMass / dimTime, phi * fvc::interpolate(mixture.rho())),
      resumed_(phi.mesh().hasFieldFile(alphaPhi_.name()))
{
    const FvMesh& mesh = phi.mesh();
    // CrankNicolson's first steps do not ask for these, and neither does a flow that is frozen at first.
    alphaPhi_.oldTime();
    mixture.rho().oldTime();

    // It is made anew before its first use in a step, unless local time steps or a condition take it.
    rhoPhi_.setWritten(mesh.reproducible());
    if (settings_->reusesCorrection && mesh.hasFieldFile(correctionName(alpha_)))
    {
        lastCorrection_.emplace(mesh, correctionName(alpha_));
    }
    watch_ = mesh.watchDictionary(
        "system/fvSolution",
        [this](const Dictionary& file)
        {
            const Dictionary& part =
                file.found("select") ? file.subDict(file.get<std::string>("select")) : file;
            const Dictionary& entry = part.subDict("solvers").subDict(alpha_.name());
            const detail::PhaseSettings edited(entry);
            if (edited.cAlpha.has_value() != settings_->cAlpha.has_value() ||
                edited.nSmoothings != settings_->nSmoothings)
            {
                throw entry.error(
                    "adding or removing cAlpha, or another nAlphaSmoothCurvature, needs a restart");
            }
            *settings_ = edited;
        });
}

PhaseEquation::~PhaseEquation() = default;

scalar PhaseEquation::newTimeShare() const
{
    const FvMesh& mesh = phi_.mesh();
    const std::string term = "ddt(alpha)";
    schemesOf(mesh)
        .entry("ddtSchemes", term)
        .choose("ddt scheme of a phase fraction", {"CrankNicolson", "Euler", "localEuler"});
    const std::optional<scalar> offCentre = offCentring(mesh, term);
    if (offCentre && settings_->nSubCycles > 1)
    {
        throw detail::PhaseSettings::entryOf(alpha_).error("nAlphaSubCycles",
                                                           "CrankNicolson cannot take sub-cycles");
    }
    const bool hasOldFlux = resumed_ || mesh.time().index() > mesh.time().startIndex() + 1;
    return 1 / (1 + (hasOldFlux ? offCentre.value_or(0) : 0));
}

std::optional<FaceField<scalar>> PhaseEquation::compressionSpeed() const
{
    const FvMesh& mesh = phi_.mesh();
    if (namesScheme(mesh, carriedTerm, "interfaceCompression"))
    {
        return std::nullopt;
    }
    if (!settings_->cAlpha)
    {
        detail::PhaseSettings::entryOf(alpha_).get<scalar>("cAlpha"); // says that it is missing
    }
    const scalar cAlpha = settings_->cAlpha.value_or(0);
    FaceField<scalar> speed(mesh);
    forEach({0, mesh.nInternalFaces()},
            [factor = cAlpha * (1 - settings_->icAlpha), flux = phi_.data(), areas = mesh.Sf().data(),
             speeds = speed.data()](std::ptrdiff_t face)
            {
                const scalar area = std::sqrt(areas[face].squaredNorm());
                speeds[face] =
                    factor * std::abs(flux[face]) / simd::max(area, std::numeric_limits<scalar>::min());
            });
    if (settings_->icAlpha > 0)
    {
        const auto& U = mesh.lookupField<volVectorField>("U");
        for (localIndex face = 0; face < mesh.nInternalFaces(); ++face)
        {
            const localIndex owner = mesh.owner()[face];
            const localIndex neighbour = mesh.neighbour()[face];
            const scalar weight = mesh.weights()[face];
            speed[face] +=
                cAlpha * settings_->icAlpha * simd::lerp(weight, U[owner].norm(), U[neighbour].norm());
        }
    }
    std::ranges::fill(speed.values().subspan(mesh.nInternalFaces()), 0);
    return speed;
}

FaceField<scalar> PhaseEquation::accurateFlux(const Step& step) const
{
    const FvMesh& mesh = phi_.mesh();
    auto flux = fvc::flux(*step.phi, alpha_, carriedTerm);
    if (!step.compressionSpeed)
    {
        return flux;
    }
    const FaceField<scalar>& nHatf = mixture_.interface().nHatf();
    if (!namesScheme(mesh, compressedTerm, "linear"))
    {
        // The second phase moves against the normal, and the first the other way in its place.
        const auto displaced =
            fvc::flux(-(*step.compressionSpeed * nHatf), mixture_.alpha2(), compressedTerm);
        return std::move(flux) + fvc::flux(-displaced, alpha_, compressedTerm);
    }
    schemesOf(mesh).convection<scalar>(compressedTerm); // checks the entry, and lets edits of it be tried
    forFaces(mesh, {0, mesh.nInternalFaces()},
             [fluxes = flux.data(), speeds = step.compressionSpeed->data(), normals = nHatf.data(),
              weights = mesh.weights().data(),
              values = alpha_.data()](localIndex face, localIndex owner, localIndex neighbour)
             {
                 const scalar alpha = simd::lerp(weights[face], values[owner], values[neighbour]);
                 fluxes[face] += speeds[face] * normals[face] * (1 - alpha) * alpha;
             });
    return flux;
}

FaceField<scalar> PhaseEquation::solveExplicitly(const Step& step)
{
    for (int corrector = 1;; ++corrector)
    {
        auto flux = accurateFlux(step);
        step.mules.explicitSolve(alpha_, *step.phi, flux);
        mixture_.correctInterface();
        if (corrector == settings_->nCorrectors)
        {
            return flux;
        }
    }
}

FaceField<scalar> PhaseEquation::solveSemiImplicitly(const Step& step)
{
    auto flux = step.mules.predict(alpha_, *step.phi);
    const auto upwindFlux = settings_->reusesCorrection ? std::optional(flux) : std::nullopt;
    if (upwindFlux && lastCorrection_)
    {
        step.mules.correct(alpha_, flux, *lastCorrection_);
        flux += *lastCorrection_;
    }
    mixture_.correctInterface();

    for (int corrector = 0; corrector < settings_->nCorrectors; ++corrector)
    {
        const auto accurate = accurateFlux(step);
        auto correction = accurate - flux;
        const auto before = corrector > 0 ? std::optional<CellField<scalar>>(alpha_) : std::nullopt;
        step.mules.correct(alpha_, accurate, correction);

        // Later correctors go half the way, or they would swing.
        if (before)
        {
            alpha_ = pointwise({}, [](scalar a, scalar b) { return (a + b) / 2; }, alpha_, *before);
        }
        forEach({0, flux.size()}, [share = before ? scalar(0.5) : 1, fluxes = flux.data(),
                                   corrections = correction.data()](std::ptrdiff_t face)
                { fluxes[face] += share * corrections[face]; });
        mixture_.correctInterface();
    }

    lastCorrection_.reset();
    if (upwindFlux)
    {
        lastCorrection_.emplace(correctionName(alpha_), flux - *upwindFlux).setWritten(true);
    }
    return flux;
}

void PhaseEquation::solve()
{
    const ScopedTimer timer("phase fraction");
    const FvMesh& mesh = phi_.mesh();
    const int nSubCycles = settings_->nSubCycles;
    const scalar newShare = newTimeShare();
    const Step step{MULES(mesh, settings_->limiter, nSubCycles), newShare,
                    newShare == 1 ? phi_.share()
                                  : (newShare * phi_ + (1 - newShare) * phi_.oldTime()).share(),
                    compressionSpeed()};
    const auto solvePart = [&]
    {
        auto flux = settings_->semiImplicit ? solveSemiImplicitly(step) : solveExplicitly(step);
        report();
        return flux;
    };
    if (nSubCycles == 1)
    {
        alphaPhi_ = solvePart();
    }
    else
    {
        std::optional<FaceField<scalar>> sum;
        for (subCycle<volScalarField> part(alpha_, nSubCycles); !(++part).end();)
        {
            sum = sum ? solvePart() + *sum : solvePart();
        }
        alphaPhi_ = std::move(sum.value()) / nSubCycles;
    }
    setMassFlux(step);
    mixture_.correct();
}

void PhaseEquation::setMassFlux(const Step& step)
{
    // Euler's momentum equation takes the fluxes that moved the fraction, and any other those of the new
    // time.
    const FvMesh& mesh = phi_.mesh();
    const bool atNewTime =
        step.newShare < 1 && !schemesOf(mesh).entry("ddtSchemes", "ddt(rho,U)").peek().is("Euler");
    // As in OpenFOAM, the first off-centred step has no older flux of the phase.
    if (atNewTime && (resumed_ || mesh.time().index() > mesh.time().startIndex() + 2))
    {
        alphaPhi_ = (alphaPhi_ - (1 - step.newShare) * alphaPhi_.oldTime()) / step.newShare;
    }
    alphaPhi_.setWritten(offCentring(mesh, "ddt(alpha)").has_value());
    forEach({0, phi_.size()},
            [rho2 = mixture_.rho2(), excess = mixture_.rho1() - mixture_.rho2(), first = alphaPhi_.data(),
             both = atNewTime ? phi_.data() : step.phi->data(), mass = rhoPhi_.data()](std::ptrdiff_t face)
            { mass[face] = excess * first[face] + rho2 * both[face]; });
}

void PhaseEquation::report() const
{
    const FvMesh& mesh = phi_.mesh();
    using Totals = std::array<scalar, 4>; // the phase's volume and the whole one, the least and the most
    const auto join = [](const Totals& a, const Totals& b) -> Totals
    { return {a[0] + b[0], a[1] + b[1], simd::min(a[2], b[2]), simd::max(a[3], b[3])}; };
    Totals found{0, 0, std::numeric_limits<scalar>::max(), std::numeric_limits<scalar>::lowest()};
    for (localIndex cell = 0; cell < mesh.nCells(); ++cell)
    {
        found = join(found, {mesh.V()[cell] * alpha_[cell], mesh.V()[cell], alpha_[cell], alpha_[cell]});
    }
    found = returnReduce(found, join, UPstream::msgType(), mesh.comm());
    Info << fmt::format("Phase-1 volume fraction = {0:.{4}g}  Min({1}) = {2:.{4}g}  Max({1}) = {3:.{4}g}\n",
                        found[0] / found[1], alpha_.name(), found[2], found[3],
                        mesh.time().writeOptions().precision);
}

} // namespace halocline
