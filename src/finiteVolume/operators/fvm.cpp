#include <finiteVolume/fvm.hpp>

#include <finiteVolume/detail/Diffusion.hpp>
#include <finiteVolume/detail/TimeLevels.hpp>
#include <finiteVolume/fvc.hpp>

#include <bit>

namespace halocline::fvm
{
namespace
{

/// Calls `visit(faces, the rules of their values)` for each block of a condition's patch.
template<class T, class Visit>
void forRuleBlocks(const BoundaryCondition<T>& condition, const Visit& visit)
{
    const Patch& patch = condition.patch();
    FaceRule<T> rules[faceBlockSize];
    forBlocks(patch.size, faceBlockSize,
              [&](IndexRange part)
              {
                  condition.rules(part.begin, std::span(rules, part.size()));
                  visit(IndexRange{patch.start + part.begin, patch.start + part.end}, rules);
              });
}

using DensityLevels = detail::TimeLevels<scalar, Place::cells>;

struct Ones
{
    scalar operator[](std::ptrdiff_t /*cell*/) const { return 1; }
};

template<class T>
void addDdt(FvMatrix<T>& matrix, scalar sign, const DdtScheme& scheme, std::optional<DensityLevels> density)
{
    if (scheme.nOldTimes() == 0)
    {
        return;
    }
    const FvMesh& mesh = matrix.psi().mesh();
    detail::TimeLevels levels(matrix.psi(), scheme.nOldTimes());
    const DdtScheme::Coefficients rates =
        detail::ratesOf(scheme, "ddt0", levels, density ? &*density : nullptr);
    const CellField<scalar>* localFactors = detail::localFactorsOf(scheme);
    const auto localVolumes = localFactors != nullptr
                                  ? pointwise({}, std::multiplies(), *localFactors, fvc::V(mesh)).share()
                                  : nullptr;
    matrix.addCellTerm(
        [=, &mesh](IndexRange cells, scalar* diag, T* source)
        {
            const scalar* volumes = localVolumes ? localVolumes->data() : mesh.V().data();
            const auto addLevel = [&](auto* sums, scalar rate, auto values, auto DensityLevels::* level)
            {
                const scalar* densities = density ? ((*density).*level)->data() : nullptr;
                forEach(cells,
                        [=, factor = sign * rate](std::ptrdiff_t cell)
                        {
                            sums[cell] += factor * volumes[cell] *
                                          (densities != nullptr ? densities[cell] : 1) * values[cell];
                        });
            };
            addLevel(diag, rates.present, Ones(), &DensityLevels::present);
            addLevel(source, rates.old, levels.old->data(), &DensityLevels::old);
            if (levels.oldOld)
            {
                addLevel(source, -rates.oldOld, levels.oldOld->data(), &DensityLevels::oldOld);
            }
        });
}

void addConvection(localIndex size, const scalar* out, const scalar* weights, bool bounded, scalar* upper,
                   scalar* lower, scalar* unbalanced)
{
    forEach({0, size},
            [=, bounding = static_cast<scalar>(bounded)](std::ptrdiff_t i)
            {
                const scalar fromOwner = weights[i] * out[i];
                upper[i] += out[i] - fromOwner;
                lower[i] -= fromOwner;
                unbalanced[i] += bounding * out[i];
            });
}

template<class T>
void addDiv(FvMatrix<T>& matrix, scalar sign, const FaceField<scalar>& flux, const std::string& term)
{
    const VolField<T>& psi = matrix.psi();
    const FvMesh& mesh = psi.mesh();
    auto convection = schemesOf(mesh).convection<T>(term);
    const bool bounded = convection.bounded;
    const std::shared_ptr scheme = std::move(convection.scheme);
    const FaceValuesKernel shares = scheme->ownerShares(flux, psi);
    const CorrectionKernel<T> correction = scheme->corrections(flux, psi);
    const auto add = [scheme, shares, correction, sign, bounded, flux = flux.share()](FaceSums<T>& sums)
    {
        scalar weights[faceBlockSize];
        scalar signedFlux[faceBlockSize];
        const scalar* out = flux->data() + sums.faces.begin;
        if (sign != 1)
        {
            std::transform(out, out + sums.faces.size(), signedFlux,
                           [sign](scalar value) { return sign * value; });
            out = signedFlux;
        }
        shares(sums.faces, weights);
        addConvection(sums.faces.size(), out, weights, bounded, sums.upper, sums.lower, sums.unbalanced);
        if (correction)
        {
            correction(sums.faces, out, sums.outflow);
        }
    };
    using Term = FaceTerm<T>;
    matrix.addFaceTerm(
        {add, Term::Couplings::general, correction ? Term::Outflow::sourceOnly : Term::Outflow::none});
    for (const auto& condition : psi.conditions())
    {
        if (std::ranges::all_of(flux.on(condition->patch()), [](scalar out) { return out == 0; }))
        {
            continue;
        }
        forRuleBlocks(*condition,
                      [&](IndexRange faces, const FaceRule<T>* rules)
                      {
                          for (localIndex face = faces.begin; face < faces.end; ++face, ++rules)
                          {
                              const scalar out = sign * flux[face];
                              matrix.addToDiagonal(mesh.owner()[face], bounded ? -out : 0);
                              matrix.addBoundaryOutflow(face, {out * rules->slope, out * rules->offset});
                          }
                      });
    }
}

/// Also multiplies `values` by `sign`.
void addConduction(localIndex size, scalar sign, scalar* values, const scalar* conductances, scalar* upper,
                   scalar* lower)
{
    forEach({0, size},
            [=](std::ptrdiff_t i)
            {
                values[i] *= sign;
                const scalar coupling = values[i] * conductances[i];
                upper[i] += coupling;
                lower[i] += coupling;
            });
}

std::uint64_t identityOfCouplings(const FvMesh& mesh, std::uint64_t coefficient,
                                  std::span<const scalar> conductances, double sign)
{
    const bool usual = conductances.data() == mesh.conductances().data();
    const std::array parts{coefficient, usual ? 0 : fingerprint(std::as_bytes(conductances)),
                           std::bit_cast<std::uint64_t>(sign)};
    return fingerprint(std::as_bytes(std::span(parts)));
}

template<class T>
void addBoundaryDiffusion(FvMatrix<T>& matrix, scalar sign, const detail::Diffusion<T>& diffusion)
{
    const VolField<T>& psi = matrix.psi();
    const scalar* conductances = diffusion.conductances.data();
    const T* tangential = diffusion.tangentialFlux ? diffusion.tangentialFlux->data() : nullptr;
    for (const auto& condition : psi.conditions())
    {
        if (condition->hasZeroGradient() && tangential == nullptr)
        {
            continue;
        }
        const auto add = [&](IndexRange faces, const FaceRule<T>* rules)
        {
            scalar coefficients[faceBlockSize];
            diffusion.coefficient.values(faces, coefficients);
            for (localIndex face = faces.begin; face < faces.end; ++face, ++rules)
            {
                const scalar coupling = sign * coefficients[face - faces.begin] * conductances[face];
                const T across = tangential != nullptr ? T(sign * tangential[face]) : zero<T>();
                matrix.addBoundaryOutflow(
                    face, {coupling * (rules->slope - filledWith<T>(1)), coupling * rules->offset + across});
            }
        };
        forRuleBlocks(*condition, add);
    }
    diffusion.forWedgeFluxes(psi, [&](localIndex face, const T& flux)
                             { matrix.addBoundaryOutflow(face, {zero<T>(), sign * flux}); });
}

template<class T>
void addLaplacian(FvMatrix<T>& matrix, scalar sign, const Diffusivity& diffusivity, const std::string& term)
{
    const VolField<T>& psi = matrix.psi();
    const FvMesh& mesh = psi.mesh();
    const bool identified = matrix.mayReuseCouplings();
    const auto diffusion = std::make_shared<const detail::Diffusion<T>>(
        detail::Diffusion<T>::ofTerm(diffusivity, psi, term, identified));
    const auto& tangentialFlux = diffusion->tangentialFlux;
    const auto add = [diffusion, sign](FaceSums<T>& sums)
    {
        const IndexRange faces = sums.faces;
        scalar values[faceBlockSize];
        diffusion->coefficient.values(faces, values);
        addConduction(faces.size(), sign, values, diffusion->conductances.data() + faces.begin, sums.upper,
                      sums.lower);
        if (diffusion->correction)
        {
            diffusion->correction(faces, values, sums.outflow);
        }
        for (localIndex i = 0; diffusion->tangentialFlux && i < faces.size(); ++i)
        {
            sums.outflow[i] += sign * simd::load(diffusion->tangentialFlux->data() + faces.begin + i);
        }
    };
    using Term = FaceTerm<T>;
    matrix.addFaceTerm(
        {add, Term::Couplings::symmetric,
         diffusion->correction || tangentialFlux ? Term::Outflow::partOfFlux : Term::Outflow::none,
         identified
             ? identityOfCouplings(mesh, diffusion->coefficient.identity, diffusion->conductances, sign)
             : 0});

    addBoundaryDiffusion(matrix, sign, *diffusion);
}

template<bool ExplicitIfNegative, class T>
Terms<T> proportional(const CellField<scalar>& rate, VolField<T>& psi)
{
    psi.requireMeshOf(rate);
    const auto add = [rate = rate.share()](FvMatrix<T>& matrix, scalar sign)
    {
        matrix.addCellTerm(
            [rate, sign, values = matrix.psi().data()](IndexRange cells, scalar* diag, T* source)
            {
                forEach(cells,
                        [=, rates = rate->data(), volumes = rate->mesh().V().data()](std::ptrdiff_t cell)
                        {
                            const scalar volume = sign * volumes[cell];
                            diag[cell] +=
                                volume * (ExplicitIfNegative ? simd::max(rates[cell], 0) : rates[cell]);
                            if constexpr (ExplicitIfNegative)
                            {
                                source[cell] -= volume * simd::min(rates[cell], 0) * values[cell];
                            }
                        });
            });
    };
    const std::string name =
        fmt::format("{}({},{})", ExplicitIfNegative ? "SuSp" : "Sp", rate.name(), psi.name());
    return {psi, productOf(name, rate.quantity(), psi.quantity()), add};
}

} // namespace

template<class T>
Terms<T> ddt(VolField<T>& psi, const std::string& term)
{
    const Quantity quantity = detail::ddtQuantity(nullptr, psi.quantity());
    return {psi, quantity, [entry = term.empty() ? quantity.name : term](FvMatrix<T>& matrix, scalar sign)
            { addDdt(matrix, sign, *detail::ddtSchemeOf(matrix.psi().mesh(), entry), std::nullopt); }};
}

template<class T>
Terms<T> ddt(const volScalarField& density, VolField<T>& psi, const std::string& term)
{
    psi.requireMeshOf(density);
    const Quantity quantity = detail::ddtQuantity(&density.quantity(), psi.quantity());
    const std::shared_ptr scheme = detail::ddtSchemeOf(psi.mesh(), term.empty() ? quantity.name : term);
    return {psi, quantity,
            [scheme, levels = DensityLevels(density, scheme->nOldTimes())](FvMatrix<T>& matrix, scalar sign)
            { addDdt(matrix, sign, *scheme, levels); }};
}

template<class T>
Terms<T> div(const FaceField<scalar>& flux, VolField<T>& psi, const std::string& term)
{
    psi.requireMeshOf(flux);
    const Quantity quantity = productOf({}, flux.quantity(), psi.quantity())
                                  .derived("div(" + flux.name() + ',' + psi.name() + ')', {0, -3});
    return {psi, quantity,
            [flux = flux.share(), entry = term.empty() ? quantity.name : term](
                FvMatrix<T>& matrix, scalar sign) { addDiv(matrix, sign, *flux, entry); }};
}

template<class T>
Terms<T> laplacian(const Diffusivity& diffusivity, VolField<T>& psi, const std::string& term)
{
    const Quantity quantity = detail::laplacianQuantity(diffusivity, psi.quantity());
    return {psi, quantity,
            [diffusivity, entry = term.empty() ? quantity.name : term](FvMatrix<T>& matrix, scalar sign)
            { addLaplacian(matrix, sign, diffusivity, entry); }};
}

template<class T>
Terms<T> Sp(const CellField<scalar>& rate, VolField<T>& psi)
{
    return proportional<false>(rate, psi);
}

template<class T>
Terms<T> SuSp(const CellField<scalar>& rate, VolField<T>& psi)
{
    return proportional<true>(rate, psi);
}

#define HALOCLINE_INSTANTIATE(T)                                                                             \
    template Terms<T> ddt(VolField<T>&, const std::string&);                                                 \
    template Terms<T> ddt(const volScalarField&, VolField<T>&, const std::string&);                          \
    template Terms<T> div(const FaceField<scalar>&, VolField<T>&, const std::string&);                       \
    template Terms<T> laplacian(const Diffusivity&, VolField<T>&, const std::string&);                       \
    template Terms<T> Sp(const CellField<scalar>&, VolField<T>&);                                            \
    template Terms<T> SuSp(const CellField<scalar>&, VolField<T>&);
HALOCLINE_FOR_FIELD_TYPES(HALOCLINE_INSTANTIATE)
#undef HALOCLINE_INSTANTIATE

} // namespace halocline::fvm
