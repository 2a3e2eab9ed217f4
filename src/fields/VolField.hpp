#pragma once

#include <fields/BoundaryCondition.hpp>
#include <fields/StoredField.hpp>

namespace halocline
{

/// A cell field with boundary conditions: what an equation is solved for. T is scalar or vector.
/// The constructors are collective.
template<class T>
class VolField : public StoredField<T, Place::cells>
{
public:
    /// Reads the field at the present time, and refuses other dimensions than these.
    VolField(const FvMesh& mesh, const std::string& name, const Dimensions& dimensions);

    /// The same for a field that may have any dimensions.
    VolField(const FvMesh& mesh, const std::string& name);

    /// A field that has no file yet. `types` names a condition for each patch; by default, `calculated`.
    VolField(const std::string& name, const Dimensions& dimensions, CellField<T> initial,
             const std::vector<std::string>& types = {});

    /// Keeps its name, its conditions and the values that they fix.
    VolField& operator=(CellField<T> values);

    /// One for each of mesh().patches().
    const std::vector<std::unique_ptr<BoundaryCondition<T>>>& conditions() const { return conditions_; }

    /// Collective. Lets the conditions see the present state, unless they have since the last correction.
    void updateConditions();

    /// Collective. Brings boundary values and ghosts up to date with the cells.
    void correctBoundaryConditions();

    /// Whether no condition sets the field's level.
    bool needsReference() const;

private:
    VolField(const FvMesh& mesh, const FieldFile& file, std::optional<Dimensions> dimensions);

    void addCondition(const Dictionary& entry);
    Dictionary patchSettings(std::size_t patch) const override;
    bool writesValueOn(std::size_t patch) const override;

    std::vector<std::unique_ptr<BoundaryCondition<T>>> conditions_;
    bool conditionsUpdated_ = false;
};

using volScalarField = VolField<scalar>;
using volVectorField = VolField<vector>;

} // namespace halocline
