#include <multiphase/Interface.hpp>

#include <Pstream/Activity.hpp>
#include <fields/dimensionSets.hpp>
#include <fields/reductions.hpp>
#include <finiteVolume/FvSchemes.hpp>
#include <finiteVolume/fvc.hpp>
#include <multiphase/ContactAngle.hpp>

namespace halocline
{
namespace
{

/// The gradient along the outward normal that a condition gives its face `i`.
scalar boundaryGradient(const volScalarField& alpha, const BoundaryCondition<scalar>& condition,
                        const ContactAngle* contact, localIndex i)
{
    if (contact != nullptr)
    {
        return contact->gradient(i);
    }
    const localIndex face = condition.patch().start + i;
    const FaceRule<scalar> rule = condition.rule(i);
    return alpha.mesh().deltaCoeff(face) *
           ((rule.slope - 1) * alpha[alpha.mesh().owner()[face]] + rule.offset);
}

} // namespace

Interface::Interface(volScalarField& alpha, int nSmoothings)
    : alpha_(alpha),
      nSmoothings_(nSmoothings),
      leastGradient_(scalar(1e-8) / std::cbrt(gAverage(alpha.mesh().V(), alpha.mesh().comm()))),
      meetsWalls_(
          std::ranges::any_of(alpha.conditions(), [](const auto& condition)
                              { return dynamic_cast<const ContactAngle*>(condition.get()) != nullptr; })),
      nHatf_("nHatf", dimArea, FaceField<scalar>(alpha.mesh(), {}, 0))
{
    // At a contact angle one more correct() would set a restart apart, so the normals are kept for it.
    const bool kept = meetsWalls_ && alpha.mesh().reproducible();
    nHatf_.setWritten(kept);
    if (!kept || !alpha.mesh().hasFieldFile(nHatf_.name()))
    {
        correct();
    }
}

void Interface::correct()
{
    const ScopedTimer timer("interface");
    const FvMesh& mesh = alpha_.mesh();
    std::optional<CellField<scalar>> smoothed;
    for (int pass = nSmoothings_; pass > 0; --pass)
    {
        smoothed = fvc::average(smoothed ? *smoothed : alpha_);
        for (const Patch& patch : mesh.patches())
        {
            std::ranges::copy(alpha_.on(patch), smoothed->on(patch).begin());
        }
    }
    const auto gradient = fvc::sharedGrad(smoothed ? *smoothed : alpha_, "nHat");
    schemesOf(mesh).requireLinearInterpolation("interpolate(grad(" + alpha_.name() + "))");
    forBlocks(mesh.nInternalFaces(), faceBlockSize,
              [&](IndexRange faces)
              {
                  scalar squares[faceBlockSize];
                  scalar* const fluxes = nHatf_.data() + faces.begin;
                  forFaces(mesh, faces,
                           [&, gradients = gradient->data(), weights = mesh.weights().data(),
                            areas = mesh.Sf().data()](localIndex face, localIndex owner, localIndex neighbour)
                           {
                               const auto onFace = simd::lerp(weights[face], simd::load(gradients + owner),
                                                              simd::load(gradients + neighbour));
                               squares[face - faces.begin] = simd::dot(onFace, onFace);
                               fluxes[face - faces.begin] = simd::dot(onFace, simd::load(areas + face));
                           });
                  forEach({0, faces.size()}, [&, least = leastGradient_](std::ptrdiff_t i)
                          { fluxes[i] /= std::sqrt(squares[i]) + least; });
              });
    correctBoundary(*gradient);
}

void Interface::correctBoundary(const CellField<vector>& gradient)
{
    const FvMesh& mesh = alpha_.mesh();
    for (const auto& condition : alpha_.conditions())
    {
        auto* contact = dynamic_cast<ContactAngle*>(condition.get());
        const Patch& patch = condition->patch();
        if (condition->hasZeroGradient())
        {
            std::ranges::fill(nHatf_.on(patch), 0);
            continue;
        }
        for (localIndex i = 0; i < patch.size; ++i)
        {
            const localIndex face = patch.start + i;
            vector found = gradient[mesh.slot(face)];
            const vector outward = mesh.normal(face);
            found += (boundaryGradient(alpha_, *condition, contact, i) - outward.dot(found)) * outward;
            nHatf_[face] =
                mesh.Sf()[face].dot(contact != nullptr ? contact->turn(i, found, leastGradient_)
                                                       : vector(found / (found.norm() + leastGradient_)));
        }
        if (contact != nullptr)
        {
            contact->update();
            contact->evaluate();
        }
    }
}

CellField<scalar> Interface::curvature() const
{
    auto result = -fvc::div(nHatf_);
    result.rename("K");
    return result;
}

FaceField<scalar> Interface::tension(const dimensionedScalar& sigma) const
{
    const auto sigmaK = sigma * curvature();
    auto force = fvc::snGradFlux(sigmaK, alpha_);
    std::ranges::fill(force.values().subspan(alpha_.mesh().nInternalFaces()), 0);
    addBoundaryTension(sigmaK, force);
    return force;
}

void Interface::addBoundaryTension(const CellField<scalar>& sigmaK, FaceField<scalar>& force) const
{
    const FvMesh& mesh = alpha_.mesh();
    for (const auto& condition : alpha_.conditions())
    {
        if (condition->hasZeroGradient())
        {
            continue;
        }
        const auto* contact = dynamic_cast<const ContactAngle*>(condition.get());
        const Patch& patch = condition->patch();
        for (localIndex face = patch.start; face < patch.end(); ++face)
        {
            force[face] += sigmaK[mesh.slot(face)] * mesh.magSf(face) *
                           boundaryGradient(alpha_, *condition, contact, face - patch.start);
        }
    }
}

} // namespace halocline
