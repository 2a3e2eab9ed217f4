#include <fields/transforms.hpp>

#include <fields/checks.hpp>
#include <fields/detail/FieldJumps.hpp>
#include <fields/loops.hpp>

namespace halocline
{

template<class T>
T transformed([[maybe_unused]] const tensor& map, const T& value)
{
    if constexpr (std::is_arithmetic_v<T>)
    {
        return value;
    }
    else if constexpr (VectorValue<T>)
    {
        return transformed(map, value);
    }
    else if constexpr (SymmTensorValue<T>)
    {
        return asSymmTensor(transformed(map, asTensor(value)));
    }
    else if constexpr (RankTwoValue<T>)
    {
        return map * value * map.transpose();
    }
    else
    {
        using Value = std::conditional_t<T::ColsAtCompileTime == 6, symmTensor, tensor>;
        const Value* derivatives = derivativesIn<Value>(value);
        T result;
        for (int i = 0; i < 3; ++i)
        {
            const auto row = transformed<Value>(map, map(i, 0) * derivatives[0] + map(i, 1) * derivatives[1] +
                                                         map(i, 2) * derivatives[2]);
            result.row(i) = Eigen::Matrix<scalar, 1, T::ColsAtCompileTime>(row.data());
        }
        return result;
    }
}

template<class T>
void extrapolateBoundary(CellField<T>& field)
{
    const FvMesh& mesh = field.mesh();
    const UpcomingCells upcoming(mesh);
    for (const Patch& patch : mesh.patches())
    {
        const bool mirrored = !std::is_arithmetic_v<T> && patch.isSymmetry();
        const std::span<T> faces = field.on(patch);
        const T* const cells = field.data();
        const localIndex* const owners = mesh.owner().data() + patch.start;
        const auto fill = [&](const auto& valueOf)
        {
            for (localIndex i = 0; i < patch.size; ++i)
            {
                upcoming.prefetchOwner(patch.start + i, cells);
                faces[i] = valueOf(patch.start + i, cells[owners[i]]);
            }
        };
        if (mirrored)
        {
            fill([&](localIndex face, const T& inside) { return symmetricPart(mesh.normal(face), inside); });
        }
        else if (!std::is_arithmetic_v<T> && patch.rotation)
        {
            fill([turn = *patch.rotation](localIndex /*face*/, const T& inside)
                 { return transformed(turn, inside); });
        }
        else
        {
            fill([](localIndex /*face*/, const T& inside) { return inside; });
        }
    }
}

template<class T>
void updateGhosts(CellField<T>& field)
{
    checkValues(field, "updateGhosts");
    const Activity activity("updateGhosts", field.name());
    updateGhostsDuring(field, [] {});
    if constexpr (std::is_arithmetic_v<T>)
    {
        if (const auto* jumps = detail::FieldJumps::of(field))
        {
            jumps->addToGhosts(field);
        }
    }
}

template<class T>
void extrapolate(CellField<T>& field)
{
    checkResult(field);
    const Activity activity("extrapolate", field.name());
    updateGhostsDuring(field, [&] { extrapolateBoundary(field); });
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HALOCLINE_INSTANTIATE(T)                                                                             \
    template T transformed(const tensor&, const T&);                                                         \
    template void extrapolateBoundary(CellField<T>&);                                                        \
    template void updateGhosts(CellField<T>&);                                                               \
    template void extrapolate(CellField<T>&);
// NOLINTEND(bugprone-macro-parentheses)
HALOCLINE_FOR_FIELD_TYPES(HALOCLINE_INSTANTIATE)
HALOCLINE_INSTANTIATE(Gradient<symmTensor>)
HALOCLINE_INSTANTIATE(Gradient<tensor>)
#undef HALOCLINE_INSTANTIATE

} // namespace halocline
