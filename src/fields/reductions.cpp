#include <fields/reductions.hpp>

#include <Pstream/Activity.hpp>
#include <Pstream/Pstream.hpp>
#include <fields/checks.hpp>
#include <fields/detail/patchNames.hpp>

#include <limits>

namespace halocline
{
namespace
{

template<class T, class Op>
T foldLists(std::initializer_list<std::span<const T>> lists, const T& start, Op op, Communicator comm)
{
    // Separate chains let the processor overlap the comparisons.
    std::array<T, 4> partial;
    partial.fill(start);
    for (const auto list : lists)
    {
        std::size_t i = 0;
        for (; i + partial.size() <= list.size(); i += partial.size())
        {
            for (std::size_t chain = 0; chain < partial.size(); ++chain)
            {
                partial[chain] = op(partial[chain], list[i + chain]);
            }
        }
        for (; i < list.size(); ++i)
        {
            partial[0] = op(partial[0], list[i]);
        }
    }
    return returnReduce(op(op(partial[0], partial[1]), op(partial[2], partial[3])), op, UPstream::msgType(),
                        comm);
}

template<class T>
using NumberIn = detail::ComponentOf<T>;

template<class T>
T extremeValue(NumberIn<T> component)
{
    if constexpr (std::is_arithmetic_v<T>)
    {
        return component;
    }
    else
    {
        return T::Constant(component);
    }
}

template<class T>
T leastOf(std::initializer_list<std::span<const T>> lists, Communicator comm)
{
    return foldLists(lists, extremeValue<T>(std::numeric_limits<NumberIn<T>>::max()), minOp<T>(), comm);
}

template<class T>
T greatestOf(std::initializer_list<std::span<const T>> lists, Communicator comm)
{
    return foldLists(lists, extremeValue<T>(std::numeric_limits<NumberIn<T>>::lowest()), maxOp<T>(), comm);
}

// Ghosts are left out: across a rotation they hold values that no cell has.
template<class T>
std::span<const T> ownedValues(const CellField<T>& field)
{
    return field.values().first(field.mesh().nCells());
}

template<class T>
std::span<const T> boundaryValues(const CellField<T>& field)
{
    return field.values().subspan(field.mesh().nCells() + field.mesh().nGhosts());
}

template<class T>
std::vector<T> valuesOnOwnedFaces(const FaceField<T>& field)
{
    std::vector<T> values;
    for (localIndex face = 0; face < field.size(); ++face)
    {
        if (field.mesh().ownsFace(face))
        {
            values.push_back(field[face]);
        }
    }
    return values;
}

} // namespace

template<class T>
T gSum(std::span<const T> values, Communicator comm)
{
    const Activity activity = detail::reductionOf("gSum", values);
    if constexpr (std::is_integral_v<T>)
    {
        return foldLists({values}, T{0}, sumOp<T>(), comm);
    }
    else
    {
        return static_cast<T>(exactSum(values, UPstream::msgType(), comm));
    }
}

template<class T>
T gAverage(std::span<const T> values, Communicator comm)
{
    const Activity activity = detail::reductionOf("gAverage", values);
    const auto count = returnReduce(static_cast<globalLabel>(values.size()), sumOp<globalLabel>(),
                                    UPstream::msgType(), comm);
    return gSum(values, comm) / static_cast<scalar>(std::max<globalLabel>(count, 1));
}

template<class T>
T gMin(std::span<const T> values, Communicator comm)
{
    const Activity activity = detail::reductionOf("gMin", values);
    return leastOf({values}, comm);
}

template<class T>
T gMax(std::span<const T> values, Communicator comm)
{
    const Activity activity = detail::reductionOf("gMax", values);
    return greatestOf({values}, comm);
}

template<class T>
T gSum(const CellField<T>& field)
{
    checkValues(field, "gSum");
    const Activity activity("gSum", field.name());
    return gSum(ownedValues(field), field.mesh().comm());
}

template<class T>
T gAverage(const CellField<T>& field)
{
    checkValues(field, "gAverage");
    const Activity activity("gAverage", field.name());
    return gSum(ownedValues(field), field.mesh().comm()) / static_cast<scalar>(field.mesh().nGlobalCells());
}

template<class T>
T gMin(const CellField<T>& field)
{
    checkValues(field, "gMin");
    const Activity activity("gMin", field.name());
    return leastOf({ownedValues(field), boundaryValues(field)}, field.mesh().comm());
}

template<class T>
T gMax(const CellField<T>& field)
{
    checkValues(field, "gMax");
    const Activity activity("gMax", field.name());
    return greatestOf({ownedValues(field), boundaryValues(field)}, field.mesh().comm());
}

template<class T>
T gSum(const FaceField<T>& field)
{
    checkValues(field, "gSum");
    const Activity activity("gSum", field.name());
    return gSum(valuesOnOwnedFaces(field), field.mesh().comm());
}

template<class T>
T gAverage(const FaceField<T>& field)
{
    checkValues(field, "gAverage");
    const Activity activity("gAverage", field.name());
    return gAverage(valuesOnOwnedFaces(field), field.mesh().comm());
}

template<class T>
T gMin(const FaceField<T>& field)
{
    checkValues(field, "gMin");
    const Activity activity("gMin", field.name());
    return gMin(field.values(), field.mesh().comm());
}

template<class T>
T gMax(const FaceField<T>& field)
{
    checkValues(field, "gMax");
    const Activity activity("gMax", field.name());
    return gMax(field.values(), field.mesh().comm());
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HALOCLINE_INSTANTIATE_ONE(function, T)                                                               \
    template T function(std::span<const T>, Communicator);                                                   \
    template T function(const CellField<T>&);                                                                \
    template T function(const FaceField<T>&);
#define HALOCLINE_INSTANTIATE(T)                                                                             \
    HALOCLINE_INSTANTIATE_ONE(gSum, T)                                                                       \
    HALOCLINE_INSTANTIATE_ONE(gAverage, T)                                                                   \
    HALOCLINE_INSTANTIATE_ONE(gMin, T) HALOCLINE_INSTANTIATE_ONE(gMax, T)
// NOLINTEND(bugprone-macro-parentheses)
HALOCLINE_FOR_FIELD_TYPES(HALOCLINE_INSTANTIATE)
#undef HALOCLINE_INSTANTIATE
#undef HALOCLINE_INSTANTIATE_ONE

template label gSum(std::span<const label>, Communicator);
template label gMin(std::span<const label>, Communicator);
template label gMax(std::span<const label>, Communicator);

} // namespace halocline
