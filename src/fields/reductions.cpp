#include <fields/reductions.hpp>

#include <Pstream/Pstream.hpp>

#include <limits>

namespace halocline
{
namespace
{

template<class T, class Op>
T foldField(const CellField<T>& field, scalar start, Op op)
{
    T result = filledWith<T>(start);
    const FvMesh& mesh = field.mesh();
    // Ghosts are left out: across a rotation they hold values that no cell has.
    for (const auto part :
         {field.values().first(mesh.nCells()), field.values().subspan(mesh.nCells() + mesh.nGhosts())})
    {
        for (const T& value : part)
        {
            result = op(result, value);
        }
    }
    return returnReduce(result, op, UPstream::msgType(), mesh.comm());
}

} // namespace

template<class T>
T gSum(std::span<const T> values, Communicator comm)
{
    return static_cast<T>(exactSum(values, UPstream::msgType(), comm));
}

template<class T>
T gSum(const CellField<T>& field)
{
    return gSum(field.values().first(field.mesh().nCells()), field.mesh().comm());
}

template<class T>
T gAverage(const CellField<T>& field)
{
    return gSum(field) / static_cast<scalar>(field.mesh().nGlobalCells());
}

template<class T>
T gMin(const CellField<T>& field)
{
    return foldField(field, std::numeric_limits<scalar>::max(), minOp<T>());
}

template<class T>
T gMax(const CellField<T>& field)
{
    return foldField(field, std::numeric_limits<scalar>::lowest(), maxOp<T>());
}

template scalar gSum(std::span<const scalar>, Communicator);
template vector gSum(std::span<const vector>, Communicator);
template scalar gSum(const CellField<scalar>&);
template vector gSum(const CellField<vector>&);
template scalar gAverage(const CellField<scalar>&);
template vector gAverage(const CellField<vector>&);
template scalar gMin(const CellField<scalar>&);
template vector gMin(const CellField<vector>&);
template scalar gMax(const CellField<scalar>&);
template vector gMax(const CellField<vector>&);

} // namespace halocline
