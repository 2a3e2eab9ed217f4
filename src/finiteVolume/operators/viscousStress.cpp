#include <finiteVolume/FvSchemes.hpp>
#include <finiteVolume/detail/FaceLookahead.hpp>
#include <finiteVolume/detail/cachedGradients.hpp>
#include <finiteVolume/detail/pendingChanges.hpp>
#include <finiteVolume/fvm.hpp>
#include <finiteVolume/sharedGrad.hpp>

namespace halocline::fvm
{
namespace
{

/// `Sf & interpolate(viscosity * dev2(T(gradU)))`, without making that tensor field.
struct TransposedStress
{
    const vector* areas;
    const scalar* weights;
    const scalar* viscosities;
    const tensor* gradients;
    detail::FaceLookahead ahead;

    void ask(std::ptrdiff_t face) const
    {
        detail::FaceLookahead::byFace(face, areas);
        ahead.bySlot(face, gradients, viscosities);
    }

    simd::Packed<vector> operator()(std::ptrdiff_t face, std::ptrdiff_t owner, std::ptrdiff_t neighbour) const
    {
        const scalar nearShare = weights[face] * viscosities[owner];
        const scalar farShare = (1 - weights[face]) * viscosities[neighbour];
        const auto near = PackedGradient<vector>::load(gradients + owner);
        const auto far = PackedGradient<vector>::load(gradients + neighbour);
        return through(face, {nearShare * near.x + farShare * far.x, nearShare * near.y + farShare * far.y,
                              nearShare * near.z + farShare * far.z});
    }

    simd::Packed<vector> through(std::ptrdiff_t face, const PackedGradient<vector>& gradient) const
    {
        const auto& [x, y, z] = gradient;
        const auto area = simd::load(areas + face);
        return simd::dots(x, y, z, area) - scalar(2.0 / 3) * (x.lanes[0] + y.lanes[1] + z.lanes[2]) * area;
    }
};

/// A condition that has just been updated may ask for another value than its face has. As in OpenFOAM, the
/// gradient along the normal follows at once.
void addPendingStress(fvVectorMatrix& matrix, scalar sign, const CellField<scalar>& viscosity)
{
    const FvMesh& mesh = viscosity.mesh();
    const volVectorField& U = matrix.psi();
    if (detail::hasCachedGradient(U))
    {
        return;
    }
    for (const auto& [face, change] : detail::pendingChanges(U))
    {
        // dev2(T(n * change)) & n is a third of the change's normal part.
        const vector normal = mesh.normal(face);
        matrix.addToSource(mesh.owner()[face], -sign * viscosity[mesh.slot(face)] *
                                                   mesh.conductances()[face] * normal.dot(change) / 3 *
                                                   normal);
    }
}

void addTransposedStress(fvVectorMatrix& matrix, scalar sign, const CellField<scalar>& viscosity)
{
    const FvMesh& mesh = viscosity.mesh();
    addPendingStress(matrix, sign, viscosity);
    const auto gradient = fvc::sharedGrad(matrix.psi());
    const TransposedStress stress{mesh.Sf().data(), mesh.weights().data(), viscosity.data(), gradient->data(),
                                  detail::FaceLookahead(mesh)};
    const auto add = [stress, sign, gradient, viscosity = viscosity.share()](FaceSums<vector>& sums)
    {
        detail::streamFaces(
            viscosity->mesh(), sums.faces, [&](std::ptrdiff_t face) { stress.ask(face); },
            [=, outflow = +sums.outflow, first = sums.faces.begin](std::ptrdiff_t face, std::ptrdiff_t owner,
                                                                   std::ptrdiff_t neighbour)
            { outflow[face - first] += sign * stress(face, owner, neighbour); });
    };
    matrix.addFaceTerm({add, FaceTerm<vector>::Couplings::none, FaceTerm<vector>::Outflow::sourceOnly});
    forFaces(mesh, {mesh.nInternalFaces(), mesh.nFaces()},
             [&](localIndex face, localIndex owner, localIndex slot)
             {
                 const auto onFace =
                     stress.through(face, PackedGradient<vector>::load(stress.gradients + slot));
                 matrix.addToSource(owner, simd::unpack<vector>(-sign * viscosity[slot] * onFace));
             });
}

} // namespace

Terms<vector> viscousStress(const CellField<scalar>& viscosity, VolField<vector>& U,
                            const std::string& stressTerm)
{
    const std::string name = "div((" + viscosity.name() + "*dev2(T(grad(" + U.name() + ")))))";
    const auto add = [viscosity = viscosity.share(),
                      entry = stressTerm.empty() ? name : stressTerm](fvVectorMatrix& matrix, scalar sign)
    {
        schemesOf(viscosity->mesh()).requireGaussLinear(entry);
        addTransposedStress(matrix, sign, *viscosity);
    };
    return laplacian(viscosity, U) + Terms<vector>(U, {name}, add);
}

} // namespace halocline::fvm
