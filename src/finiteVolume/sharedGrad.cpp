#include <finiteVolume/sharedGrad.hpp>

#include <Pstream/Activity.hpp>
#include <fields/Economies.hpp>
#include <fields/checks.hpp>
#include <finiteVolume/FvSchemes.hpp>
#include <finiteVolume/FvSolution.hpp>
#include <finiteVolume/detail/GradientStencil.hpp>
#include <finiteVolume/detail/cachedGradients.hpp>
#include <finiteVolume/detail/pendingChanges.hpp>
#include <finiteVolume/detail/wedges.hpp>
#include <finiteVolume/startingGradient.hpp>

namespace halocline::fvc
{
namespace
{

/// The latest gradient of each field by each scheme.
template<class T>
class KeptGradients
{
public:
    struct Kept
    {
        std::uint64_t version = 0;
        std::int64_t lastStep = 0;

        /// Whether it was made before the field's conditions were last updated.
        bool predatesUpdate = false;
        bool hasBoundary = false;
        std::optional<CellField<Gradient<T>>> gradient;
    };

    explicit KeptGradients(const FvMesh& mesh) : time_(mesh.time()) {}

    Kept& find(const std::string& key)
    {
        // One that the last step did not ask for is not worth its memory.
        std::erase_if(kept_, [&](const auto& entry) { return entry.second.lastStep + 1 < time_.index(); });
        Kept& kept = kept_[key];
        kept.lastStep = time_.index();
        return kept;
    }

    void clear() { kept_.clear(); }

    void forget(const std::string& field)
    {
        std::erase_if(kept_,
                      [prefix = field + ' '](const auto& entry) { return entry.first.starts_with(prefix); });
    }

private:
    const Time& time_;
    std::map<std::string, Kept> kept_;
};

/// For each field that prepareGrads has seen, the schemes that have been asked of it in that state.
template<class T>
struct Forecasts
{
    struct Forecast
    {
        std::uint64_t version = 0;
        std::map<std::string, std::shared_ptr<const GradScheme<T>>> schemeByKey;
    };

    explicit Forecasts(const FvMesh& /*mesh*/) {}

    std::map<std::string, Forecast> ofField;
};

struct CachedTerms
{
    explicit CachedTerms(const FvMesh& mesh)
        : entry(!mesh.reproducible() && mesh.hasDictionary("system/fvSolution")
                    ? mesh.shared<FvSolution>().settings().subDictOrEmpty("cache")
                    : Dictionary())
    {
    }

    bool lists(const std::string& term) const { return entry.found(term) && entry.getOr("active", true); }

    Dictionary entry;
};

/// Entries that spell the same scheme share their result.
std::string gradientKey(std::string key, const TokenStream& scheme)
{
    for (std::size_t i = 0; scheme.peek(i).kind != Token::Kind::end; ++i)
    {
        const Token& token = scheme.peek(i);
        key += ' ' + (token.isNumber() ? fmt::format("{}", token.real) : token.text);
    }
    return key;
}

template<class T>
typename KeptGradients<T>::Kept& keptByDefaultScheme(const CellField<T>& field)
{
    const TokenStream scheme = schemesOf(field.mesh()).entry("gradSchemes", "grad(" + field.name() + ')');
    return field.mesh().template shared<KeptGradients<T>>().find(gradientKey(field.name(), scheme));
}

/// The velocity whose conditions have yet to agree with the values that were read, if any.
struct StartingVelocity
{
    explicit StartingVelocity(const FvMesh& /*mesh*/) {}

    const volVectorField* field = nullptr;
};

/// On the boundary, the part along the normal is the condition's.
template<class T>
void setBoundaryGradient(CellField<Gradient<T>>& gradient, const CellField<T>& field)
{
    extrapolateBoundary(gradient);
    const FvMesh& mesh = field.mesh();
    forFaces(mesh, {mesh.nInternalFaces(), mesh.nFaces()},
             [&, upcoming = UpcomingCells(mesh)](localIndex face, localIndex owner, localIndex slot)
             {
                 upcoming.prefetchOwner(face, field.data());
                 const vector& area = mesh.Sf()[face];
                 auto found = PackedGradient<T>::load(&gradient[slot]);
                 const auto wanted =
                     mesh.conductances()[face] * (simd::load(&field[slot]) - simd::load(&field[owner]));
                 const scalar squaredArea = std::max(area.squaredNorm(), std::numeric_limits<scalar>::min());
                 found.add(area, 1 / squaredArea * (wanted - found.along(area)));
                 found.store(&gradient[slot], scalar{1});
             });
    detail::forWedgeChords(field,
                           [&](localIndex face, const T& excess)
                           {
                               auto found = PackedGradient<T>::load(&gradient[mesh.slot(face)]);
                               found.add(mesh.normal(face), mesh.deltaCoeff(face) * simd::pack(excess));
                               found.store(&gradient[mesh.slot(face)], scalar{1});
                           });
    if constexpr (std::is_same_v<T, vector>)
    {
        if (const volVectorField* U = mesh.shared<StartingVelocity>().field; U == &field)
        {
            for (const auto& [face, change] : detail::pendingChanges(*U))
            {
                gradient[mesh.slot(face)] += outer(mesh.normal(face), vector(mesh.deltaCoeff(face) * change));
            }
        }
    }
}

/// Makes room for a gradient whose cells are about to be set.
template<class T>
Gradient<T>* renew(typename KeptGradients<T>::Kept& kept, const FvMesh& mesh, std::uint64_t version)
{
    kept = {.version = version, .lastStep = kept.lastStep, .gradient = std::nullopt};
    CellField<Gradient<T>>& gradient = kept.gradient.emplace(mesh);
    std::ranges::fill(gradient.values().subspan(mesh.nCells(), mesh.nGhosts()), Gradient<T>::Zero());
    return gradient.data();
}

template<class T>
void addForecastWork(const CellField<T>& field, std::vector<std::function<void(IndexRange)>>& work)
{
    const FvMesh& mesh = field.mesh();
    auto& [version, schemeByKey] = mesh.shared<Forecasts<T>>().ofField[field.name()];
    version = field.version();
    for (const auto& [key, scheme] : std::exchange(schemeByKey, {}))
    {
        auto& kept = mesh.shared<KeptGradients<T>>().find(key);
        if (!kept.gradient || kept.version != version)
        {
            work.emplace_back([scheme, kernel = scheme->kernel(field),
                               gradients = renew<T>(kept, mesh, version)](IndexRange cells)
                              { kernel(cells, gradients); });
        }
    }
}

template<class T>
SharedGradient<T> findGradient(const CellField<T>& field, const std::string& term, Ghosts ghosts,
                               bool readsBoundary)
{
    checkOperand(field, "fvc::grad");
    const Activity activity("fvc::grad", field.name());
    const ScopedTimer timer("gradient", field.name());
    const FvMesh& mesh = field.mesh();
    Quantity quantity = field.quantity().derived("grad(" + field.name() + ')', {0, -1});
    const TokenStream entry = schemesOf(mesh).entry("gradSchemes", term.empty() ? quantity.name : term);
    const std::string key = gradientKey(field.name(), entry);
    auto* hold = detail::GradientHold<T>::of(field);

    // What the cache holds must have the boundary values of its own time.
    const bool withBoundary =
        readsBoundary || !std::is_arithmetic_v<T> || mesh.shared<CachedTerms>().lists(quantity.name);
    const std::string heldAs = withBoundary ? key : key + " inside";
    if (hold != nullptr && hold->gradients.contains(heldAs))
    {
        return hold->gradients[heldAs];
    }
    const std::shared_ptr<const GradScheme<T>> scheme =
        schemesOf(mesh).scheme<GradScheme<T>>("gradSchemes", term.empty() ? quantity.name : term);

    typename KeptGradients<T>::Kept unkept;
    const bool keeps = scheme->isLocal() && mesh.findField<RegisteredField>(field.name()) != nullptr;
    auto& kept = keeps ? mesh.shared<KeptGradients<T>>().find(key) : unkept;
    const std::uint64_t version = keeps ? detail::GradientHold<T>::versionOf(field) : 0;
    if (!kept.gradient || kept.version != version)
    {
        const GradientKernel<T> kernel = scheme->kernel(field);
        kernel({0, mesh.nCells()}, renew<T>(kept, mesh, version));
    }
    auto& forecasts = mesh.shared<Forecasts<T>>().ofField;
    if (const auto found = forecasts.find(field.name());
        found != forecasts.end() && found->second.version == version)
    {
        found->second.schemeByKey.try_emplace(key, scheme);
    }
    CellField<Gradient<T>>& gradient = *kept.gradient;
    gradient.setQuantity(std::move(quantity));
    const auto finishBoundary = [&, fresh = withBoundary && !std::exchange(kept.hasBoundary, true)]
    {
        if (fresh)
        {
            setBoundaryGradient(gradient, field);
        }
    };

    // A rank cannot know whether its neighbours' fields have changed, so even a kept gradient is exchanged.
    ghosts == Ghosts::needed ? updateGhostsDuring(gradient, finishBoundary) : finishBoundary();
    return hold != nullptr && ghosts == Ghosts::needed ? hold->gradients[heldAs] = gradient.share()
                                                       : gradient.share();
}

} // namespace

void prepareGrads(const CellField<vector>& U, std::initializer_list<const CellField<scalar>*> scalars)
{
    const ScopedTimer timer("gradients");
    std::vector<std::function<void(IndexRange)>> work;
    addForecastWork(U, work);
    for (const CellField<scalar>* field : scalars)
    {
        U.requireMeshOf(*field);
        addForecastWork(*field, work);
    }
    forBlocks(U.mesh().nCells(), detail::gradientBlockSize,
              [&](IndexRange cells)
              {
                  for (const auto& part : work)
                  {
                      part(cells);
                  }
              });
}

template<class T>
SharedGradient<T> sharedGrad(const CellField<T>& field, const std::string& term, Ghosts ghosts)
{
    return findGradient(field, term, ghosts, true);
}

void withStartingGradient(const volVectorField& U, const std::function<void()>& work)
{
    const FvMesh& mesh = U.mesh();
    const auto leave = [](StartingVelocity* starting) { starting->field = nullptr; };
    const std::unique_ptr<StartingVelocity, decltype(leave)> starting(&mesh.shared<StartingVelocity>());
    starting->field = &U;
    work();
    if (!mesh.shared<CachedTerms>().lists("grad(" + U.name() + ')'))
    {
        mesh.shared<KeptGradients<vector>>().clear();
    }
}

} // namespace halocline::fvc

namespace halocline
{

template<class T>
SharedGradient<T> detail::gradientInside(const CellField<T>& field, const std::string& term)
{
    return fvc::findGradient(field, term, Ghosts::needed, false);
}

template<class T>
void detail::updateConditionsBehindCache(VolField<T>& field)
{
    const FvMesh& mesh = field.mesh();
    const std::string term = "grad(" + field.name() + ')';
    if (!mesh.shared<fvc::CachedTerms>().lists(term))
    {
        return field.updateConditions();
    }
    auto& kept = fvc::keptByDefaultScheme(field);
    kept.predatesUpdate = true;
    const std::span<T> boundary = field.values().subspan(mesh.slot(mesh.nInternalFaces()));
    Array<T> other(boundary.begin(), boundary.end());
    field.updateConditions();
    if (!std::ranges::equal(boundary, other))
    {
        std::ranges::swap_ranges(boundary, other);
        const std::uint64_t before = field.version();
        std::ranges::swap_ranges(boundary, other);

        // One that was only prepared has not been asked for, so OpenFOAM's cache would not hold it.
        kept.version = kept.hasBoundary && kept.version == before ? field.version() : kept.version;
    }
}

template<class T>
bool detail::hasCachedGradient(const VolField<T>& field)
{
    const FvMesh& mesh = field.mesh();
    const std::string term = "grad(" + field.name() + ')';
    if (!mesh.shared<fvc::CachedTerms>().lists(term))
    {
        return false;
    }
    const auto& kept = fvc::keptByDefaultScheme(field);
    return kept.predatesUpdate && kept.version == GradientHold<T>::versionOf(field);
}

template<class T>
void detail::forgetGradients(const CellField<T>& field)
{
    field.mesh().template shared<fvc::KeptGradients<T>>().forget(field.name());
}

template<class T>
struct detail::GradientHold<T>::Innermost
{
    explicit Innermost(const FvMesh& /*mesh*/) {}

    GradientHold* hold = nullptr;
};

template<class T>
detail::GradientHold<T>::GradientHold(const CellField<T>& field)
    : field_(field), outer_(std::exchange(field.mesh().template shared<Innermost>().hold, this))
{
}

template<class T>
detail::GradientHold<T>::~GradientHold()
{
    field_.mesh().template shared<Innermost>().hold = outer_;
}

template<class T>
detail::GradientHold<T>* detail::GradientHold<T>::of(const CellField<T>& field)
{
    const FvMesh& mesh = field.mesh();
    GradientHold* hold = mesh.shared<Innermost>().hold;
    return hold != nullptr && &hold->field_ == &field && mesh.shared<Economies>().begun() ? hold : nullptr;
}

template<class T>
std::uint64_t detail::GradientHold<T>::versionOf(const CellField<T>& field)
{
    GradientHold* hold = of(field);
    if (hold == nullptr)
    {
        return field.version();
    }
    return hold->version_ = hold->version_ != 0 ? hold->version_ : field.version();
}

template bool detail::hasCachedGradient(const VolField<vector>&);

#define HALOCLINE_INSTANTIATE(T)                                                                             \
    template SharedGradient<T> fvc::sharedGrad(const CellField<T>&, const std::string&, Ghosts);             \
    template SharedGradient<T> detail::gradientInside(const CellField<T>&, const std::string&);              \
    template class detail::GradientHold<T>;                                                                  \
    template void detail::forgetGradients(const CellField<T>&);                                              \
    template void detail::updateConditionsBehindCache(VolField<T>&);
HALOCLINE_FOR_FIELD_TYPES(HALOCLINE_INSTANTIATE)
#undef HALOCLINE_INSTANTIATE

} // namespace halocline
