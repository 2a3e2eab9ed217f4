#pragma once

#include <fields/VolField.hpp>
#include <finiteVolume/sharedGrad.hpp>

namespace halocline::detail
{

/// Collective. fvc::sharedGrad for a loop over internal faces: the values on the boundary may be unset.
template<class T>
SharedGradient<T> gradientInside(const CellField<T>& field, const std::string& term = {});

/// Collective. `field.updateConditions()`, as an equation begins. As in OpenFOAM, a gradient that
/// fvSolution's `cache` lists is not made again for the boundary values that this changes; except with
/// -reproducible, since a restart would not have it.
template<class T>
void updateConditionsBehindCache(VolField<T>& field);

/// Whether that cache holds a gradient of the field from before that update. Not collective.
template<class T>
bool hasCachedGradient(const VolField<T>& field);

/// Frees the field's kept gradients, for one who knows that it has changed. Not collective.
template<class T>
void forgetGradients(const CellField<T>& field);

/// In a run that economises, vouches that no rank changes the field while this lives. Its gradients are then
/// checked and exchanged once. All ranks must make it alike.
template<class T>
class GradientHold
{
public:
    explicit GradientHold(const CellField<T>& field);
    GradientHold(const GradientHold&) = delete;
    GradientHold& operator=(const GradientHold&) = delete;
    ~GradientHold();

    /// The innermost one of the field, or null.
    static GradientHold* of(const CellField<T>& field);

    /// The field's, which is found once while it is held.
    static std::uint64_t versionOf(const CellField<T>& field);

    /// Those that have their ghosts, by scheme.
    std::map<std::string, SharedGradient<T>> gradients;

private:
    struct Innermost;

    const CellField<T>& field_;
    GradientHold* outer_;
    std::uint64_t version_ = 0;
};

} // namespace halocline::detail
