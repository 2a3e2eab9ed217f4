// Built into two libraries whose calls lie at equal offsets, as with two models copied from one template.

#include <fields/reductions.hpp>

#ifdef HEAT
double heat(const halocline::CellField<halocline::scalar>& field)
{
    return 2 * gMax(field); // heat
}
#else
double mass(const halocline::CellField<halocline::scalar>& field)
{
    return 3 * gMax(field); // mass
}
#endif
