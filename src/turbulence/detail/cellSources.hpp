#pragma once

#include <finiteVolume/FvMatrix.hpp>

namespace halocline::detail
{

/// A cell's source of a field: `gain - lossRate * value`, with the loss implicit.
struct CellSource
{
    scalar gain;
    scalar lossRate;

    /// With a further loss that may be negative, and is then explicit, as in fvm::SuSp.
    CellSource lessEitherWay(scalar rate, scalar value) const
    {
        return {gain - simd::min(rate, 0) * value, lossRate + simd::max(rate, 0)};
    }
};

/// The term whose CellSource is `formula(fields[cell]...)`. It is worked out as the matrix is assembled, and
/// so needs no field for any of its parts. Not collective.
template<class Formula, class... T>
Terms<scalar> cellSources(volScalarField& psi, Formula formula, const CellField<T>&... fields)
{
    const auto add = [formula, ... kept = fields.share()](fvScalarMatrix& matrix, scalar sign)
    {
        matrix.addCellTerm(
            [formula, sign, volumes = matrix.psi().mesh().V().data(), kept...](IndexRange cells, scalar* diag,
                                                                               scalar* source)
            {
                forEach(cells,
                        [=, ... values = kept->data()](std::ptrdiff_t cell)
                        {
                            const CellSource found = formula(values[cell]...);
                            diag[cell] -= sign * volumes[cell] * found.lossRate;
                            source[cell] -= sign * volumes[cell] * found.gain;
                        });
            });
    };
    return {psi, {"sources(" + psi.name() + ')'}, add};
}

} // namespace halocline::detail
