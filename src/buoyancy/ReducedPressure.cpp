#include <buoyancy/ReducedPressure.hpp>

#include <Pstream/Pstream.hpp>
#include <buoyancy/Gravity.hpp>
#include <fields/flowDimensions.hpp>
#include <finiteVolume/fvc.hpp>

namespace halocline
{

ReducedPressure::ReducedPressure(volScalarField& p_rgh, const volScalarField& density,
                                 const SolutionControl& control)
    : p_rgh_(p_rgh),
      density_(density),
      p_("p", p_rgh.dimensions(), CellField<scalar>(p_rgh.mesh(), {}, 0)),
      minusGhf_(onFaces<scalar>(p_rgh.mesh(), {"ghf", dimKinematicPressure},
                                [&mesh = p_rgh.mesh(), &gravity = p_rgh.mesh().shared<Gravity>()](
                                    localIndex face, localIndex, localIndex)
                                { return -gravity.gh(mesh.Cf(face)); }))
{
    const FvMesh& mesh = p_rgh.mesh();

    // Relaxation starts from it, in whichever step the flow is first solved.
    p_rgh.oldTime();
    if (p_rgh.needsReference())
    {
        const Dictionary& settings = control.settings();
        const bool ownKeys = !settings.found("pRefValue") && settings.found(p_rgh.name() + "RefValue");
        reference_ = readReferenceCell(mesh, ownKeys ? p_rgh.name() : "p", settings);
    }
    // A second shift would move the last bits, and set a restart apart.
    mesh.reproducible() && mesh.time().index() > 0 ? setStaticPressure() : update();
}

FaceField<scalar> ReducedPressure::buoyancy() const
{
    return fvc::snGradFlux(minusGhf_, density_);
}

CellField<vector> ReducedPressure::netForce(const FaceField<scalar>& force) const
{
    const FvMesh& mesh = p_rgh_.mesh();
    auto pressureForce = fvc::snGradFlux(dimensionedScalar("1", {}, scalar{1}), p_rgh_);

    // Relaxation moves the boundary values, but not the gradient that balances the force there.
    for (const auto& condition : p_rgh_.conditions())
    {
        const Patch& patch = condition->patch();
        for (localIndex face = patch.start; face < patch.end(); ++face)
        {
            const FaceRule<scalar> rule = condition->rule(face - patch.start);
            pressureForce[face] =
                mesh.conductances()[face] * ((rule.slope - 1) * p_rgh_[mesh.owner()[face]] + rule.offset);
        }
    }
    return fvc::reconstruct(force - std::move(pressureForce));
}

void ReducedPressure::setStaticPressure()
{
    const FvMesh& mesh = p_.mesh();
    forEach({0, p_.size()},
            [gravity = mesh.shared<Gravity>(), centres = mesh.C().data(), reduced = p_rgh_.data(),
             densities = density_.data(), values = p_.data()](std::ptrdiff_t slot)
            { values[slot] = reduced[slot] + densities[slot] * gravity.gh(centres[slot]); });
    updateGhosts(p_); // across a cyclic patch a ghost lies at another height than its cell
}

void ReducedPressure::update()
{
    if (p_rgh_.needsReference())
    {
        const FvMesh& mesh = p_.mesh();
        const localIndex cell = reference_.cell;
        scalar shift = cell < 0 ? 0
                                : reference_.value - p_rgh_[cell] -
                                      density_[cell] * mesh.shared<Gravity>().gh(mesh.C()[cell]);
        reduce(shift, sumOp<scalar>(), UPstream::msgType(), mesh.comm());
        forEach({0, p_rgh_.size()},
                [shift, values = p_rgh_.data()](std::ptrdiff_t slot) { values[slot] += shift; });
    }
    setStaticPressure();
}

} // namespace halocline
