#pragma once

#include <fields/FvMesh.hpp>

#include <algorithm>

namespace halocline
{

enum class Place
{
    /// A value in each slot of the mesh: owned cells, ghosts and boundary faces.
    cells,
    faces
};

/// Plain values on a mesh. Every operation leaves ghosts and boundary values up to date, so a
/// formula that is applied to all entries needs no communication.
/// The name selects schemes: the gradient of "p" takes the entry grad(p).
template<class T, Place Where>
class Field
{
public:
    using value_type = T;
    static constexpr Place place = Where;

    /// The values are not initialised.
    explicit Field(const FvMesh& mesh, std::string name = {})
        : mesh_(&mesh), name_(std::move(name)), values_(Where == Place::cells ? mesh.nSlots() : mesh.nFaces())
    {
    }

    Field(const FvMesh& mesh, std::string name, const T& value) : Field(mesh, std::move(name))
    {
        std::ranges::fill(values_, value);
    }

    const FvMesh& mesh() const { return *mesh_; }
    const std::string& name() const { return name_; }
    void rename(std::string name) { name_ = std::move(name); }

    localIndex size() const { return static_cast<localIndex>(values_.size()); }
    T& operator[](localIndex index) { return values_[index]; }
    const T& operator[](localIndex index) const { return values_[index]; }
    std::span<T> values() { return values_; }
    std::span<const T> values() const { return values_; }

    std::span<T> on(const Patch& patch) { return values().subspan(startOf(patch), patch.size); }
    std::span<const T> on(const Patch& patch) const { return values().subspan(startOf(patch), patch.size); }

    /// Takes the other's values and gives it ours, without a copy.
    void swapValues(Field& other) noexcept { values_.swap(other.values_); }

private:
    localIndex startOf(const Patch& patch) const
    {
        return Where == Place::cells ? mesh_->slot(patch.start) : patch.start;
    }

    const FvMesh* mesh_;
    std::string name_;
    Array<T> values_;
};

template<class T>
using CellField = Field<T, Place::cells>;

template<class T>
using FaceField = Field<T, Place::faces>;

/// Collective. Refreshes the ghosts after a change to owned cells. T is scalar, vector or tensor.
template<class T>
void updateGhosts(CellField<T>& field);

/// Collective. The same, and gives each boundary face its cell's value, mirrored on symmetry patches.
template<class T>
void extrapolate(CellField<T>& field);

inline scalar mag(scalar value)
{
    return std::abs(value);
}

inline scalar mag(const vector& value)
{
    return value.norm();
}

/// The product by component.
inline scalar cmptMultiply(scalar a, scalar b)
{
    return a * b;
}

inline vector cmptMultiply(const vector& a, const vector& b)
{
    return a.cwiseProduct(b);
}

/// A value with all components equal.
template<class T>
T filledWith(scalar component)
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

} // namespace halocline
