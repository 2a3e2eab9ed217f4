#include <fields/checks.hpp>

#include <core/vectorise.hpp>
#include <fields/VolField.hpp>
#include <fields/detail/patchNames.hpp>

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

namespace halocline
{
namespace
{

bool allFinite(std::span<const scalar> numbers)
{
    // One more than an exponent of all ones carries into the sign.
    using Bits = std::conditional_t<sizeof(scalar) == 8, std::uint64_t, std::uint32_t>;
    constexpr auto exponent = std::bit_cast<Bits>(std::numeric_limits<scalar>::infinity());
    constexpr auto one = std::bit_cast<Bits>(std::numeric_limits<scalar>::min());
    Bits carries = 0;
    simd::dispatch(
        [&](auto /*registers*/)
        {
            Bits all = 0;
            for (const scalar number : numbers)
            {
                all |= (std::bit_cast<Bits>(number) & exponent) + one;
            }
            carries = all;
        });
    return !std::signbit(std::bit_cast<scalar>(carries));
}

std::span<const scalar> numbersAt(const FieldNumbers& field, std::size_t index, std::size_t count = 1)
{
    return {field.numbers + index * field.width, count * field.width};
}

std::string describeNumbers(std::span<const scalar> numbers)
{
    return numbers.size() == 1 ? fmt::format("{}", numbers[0]) : fmt::format("({})", fmt::join(numbers, " "));
}

std::string_view nameOf(const FieldNumbers& field)
{
    return field.name.empty() ? "a field without a name" : std::string_view(field.name);
}

} // namespace

std::vector<const FvMesh*>& detail::SearchedMesh::all()
{
    // Never destroyed, since a static mesh may outlive it.
    static auto& meshes = *new std::vector<const FvMesh*>;
    return meshes;
}

std::string describeCell(const GhostedMesh& mesh, localIndex cell)
{
    const vector& at = mesh.C()[cell];
    return fmt::format("cell {} at ({:g} {:g} {:g})", mesh.globalCells()[cell], at[0], at[1], at[2]);
}

void detail::requireFinite(const FieldNumbers& field, std::string_view reader)
{
    const FvMesh& mesh = field.mesh;
    const localIndex count = field.onCells ? mesh.nCells() : mesh.nInternalFaces();
    if (allFinite(numbersAt(field, 0, count)))
    {
        return;
    }
    std::vector<localIndex> faults;
    for (localIndex i = 0; i < count; ++i)
    {
        // A processor face is its owner's to report.
        if (!allFinite(numbersAt(field, i)) && (field.onCells || mesh.ownsFace(i)))
        {
            faults.push_back(i);
        }
    }
    if (faults.empty())
    {
        return;
    }
    const auto cellOf = [&](localIndex i) { return field.onCells ? i : mesh.owner()[i]; };
    const localIndex first =
        std::ranges::min(faults, {}, [&](localIndex i) { return mesh.globalCells()[cellOf(i)]; });
    throw Error("a value is not finite at time {}: {}, {}{} at {}, is {} {} {}{}", mesh.time().name(),
                nameOf(field), reader.empty() ? "made" : "read by ", reader, callersPlace(),
                describeNumbers(numbersAt(field, first)), field.onCells ? "in" : "on a face of",
                describeCell(mesh, cellOf(first)),
                faults.size() > 1 ? fmt::format(", and in {} more places on this rank", faults.size() - 1)
                                  : "");
}

void detail::requireFreshGhosts(const FieldNumbers& field, std::string_view operation)
{
    requireFinite(field, operation);
    const FvMesh& mesh = field.mesh;
    const std::size_t nValues = mesh.nCells() + mesh.nGhosts();
    Array<scalar> fresh(nValues * field.width);
    const auto fetchAs = [&]<class T>(std::type_identity<T>)
    {
        if (field.width == nComponents<T>)
        {
            const Activity activity(operation, field.name);
            mesh.ghostPlan().exchange(std::span(reinterpret_cast<const T*>(field.numbers), nValues),
                                      std::span(reinterpret_cast<T*>(fresh.data()), nValues));
        }
        return field.width == nComponents<T>;
    };
    if (!(fetchAs(std::type_identity<scalar>()) || fetchAs(std::type_identity<vector>()) ||
          fetchAs(std::type_identity<symmTensor>()) || fetchAs(std::type_identity<tensor>())))
    {
        return;
    }

    const std::span<const scalar> ghosts = numbersAt(field, mesh.nCells(), mesh.nGhosts());
    if (std::ranges::equal(ghosts, std::span<const scalar>(fresh).last(ghosts.size())))
    {
        return;
    }

    // A formula of the position, or of one component, rightly differs across a cyclic. A stored field does
    // only by the rotation, or by a jump.
    const auto* scalars = mesh.findField<volScalarField>(field.name);
    const bool stored = mesh.findField<RegisteredField>(field.name) != nullptr &&
                        (scalars == nullptr || scalars->jumpOffsets().empty());
    const auto alike = [](scalar a, scalar b)
    {
        return std::abs(a - b) <= 64 * std::numeric_limits<scalar>::epsilon() * std::abs(a) ||
               !std::isfinite(a);
    };
    for (const CoupledFace& coupled : mesh.coupledFaces())
    {
        const std::span<const scalar> owners(fresh.data() + std::size_t{1} * coupled.ghost * field.width,
                                             field.width);
        const std::span<const scalar> ghost = numbersAt(field, coupled.ghost);
        const bool comparable =
            coupled.image < 0 || (stored && (field.width == 1 || !mesh.images()[coupled.image].rotation));
        if (comparable && !std::ranges::equal(owners, ghost, alike))
        {
            throw Error("stale ghosts at time {}: {} at {} reads {}, whose {} has been changed to {} on rank "
                        "{}, while its ghost "
                        "on rank {} still has {}. After changing cells by hand, call "
                        "correctBoundaryConditions() or updateGhosts() on all ranks",
                        mesh.time().name(), operation, callersPlace(), nameOf(field),
                        describeCell(mesh, coupled.ghost), describeNumbers(owners), coupled.twin.rank,
                        UPstream::myProcNo(mesh.comm()), describeNumbers(ghost));
        }
    }
}

} // namespace halocline
