#pragma once

#include <core/Registry.hpp>
#include <fields/Field.hpp>

namespace halocline
{

/// A face's value as `cmptMultiply(slope, value of its cell) + offset`.
template<class T>
struct FaceRule
{
    T slope;  ///< The share of the cell's value, by component
    T offset; ///< The rest

    /// The face's value.
    T at(const T& cellValue) const { return cmptMultiply(slope, cellValue) + offset; }
};

/// What solvers need to know of a condition.
struct ConditionTraits
{
    /// Whether it sets the field's level, on some faces at least.
    bool fixesValue = false;

    /// Whether the face values follow an assignment to the field. Where they do, the pressure
    /// equation finds the flux; where they do not, the condition gives it.
    bool assignable = true;

    /// Whether the outflow may be scaled to balance the inflow, where no pressure is fixed.
    bool adjustableOutflow = !fixesValue;

    /// Whether its entry is written with `value`.
    bool writesValue = true;
};

/// The condition on one patch of one field. Values, gradients and matrix coefficients all follow from
/// rule(). A new one has a constructor like Table's, and registers with `Table::add<MyCondition>("name")`.
template<class T>
class BoundaryCondition
{
public:
    /// The conditions that a case can name.
    using Table = Registry<BoundaryCondition, CellField<T>&, const Patch&, const Dictionary&>;

    BoundaryCondition(const BoundaryCondition&) = delete;
    BoundaryCondition& operator=(const BoundaryCondition&) = delete;
    virtual ~BoundaryCondition() = default;

    /// Looks at the time and at other fields, once before each solve. It is called on every rank,
    /// with or without faces, so it may be collective.
    virtual void update() {}

    /// The rule for face `i` of the patch.
    virtual FaceRule<T> rule(localIndex i) const = 0;

    /// The rules for the faces from `first` on. An override only saves a call a face, and must agree with
    /// rule().
    virtual void rules(localIndex first, std::span<FaceRule<T>> found) const
    {
        std::ranges::generate(found, [&] { return rule(first++); });
    }

    /// True promises that every face has its cell's value, which lets operators pass over the patch.
    virtual bool hasZeroGradient() const { return false; }

    /// Puts whatever has changed since settings() was read into the entry that is about to be written, so
    /// that a restart goes on from it. Values for each face go in with Dictionary::setField. Not collective.
    virtual void writeState(Dictionary& /*entry*/) const {}

    /// Called on every rank when a step has ended. A condition that the solver has not served throws here.
    virtual void checkStep() {}

    /// Sets the face values from the cells'.
    void evaluate()
    {
        T* const faces = values().data();
        const T* const cells = field_.data();
        const localIndex* const owners = mesh().owner().data() + patch_.start;
        if (hasZeroGradient())
        {
            std::transform(owners, owners + patch_.size, faces,
                           [cells](localIndex cell) { return cells[cell]; });
            return;
        }
        constexpr localIndex blockSize = 64;
        FaceRule<T> found[blockSize];
        for (localIndex first = 0; first < patch_.size; first += blockSize)
        {
            const localIndex size = std::min(blockSize, patch_.size - first);
            rules(first, std::span(found, size));
            for (localIndex i = 0; i < size; ++i)
            {
                faces[first + i] = found[i].at(cells[owners[first + i]]);
            }
        }
    }

    /// Where it holds.
    const Patch& patch() const { return patch_; }

    /// What kind it is.
    const ConditionTraits& traits() const { return traits_; }

    /// The entry as it was read; it is written back with writeState() and the present values.
    const Dictionary& settings() const { return settings_; }

protected:
    /// The face values are the entry's `value` by now, or else those of the cells.
    BoundaryCondition(CellField<T>& field, const Patch& patch, Dictionary settings, ConditionTraits traits)
        : field_(field), patch_(patch), settings_(std::move(settings)), traits_(traits)
    {
    }

    /// The field's mesh.
    const FvMesh& mesh() const { return field_.mesh(); }

    /// The field on the patch.
    std::span<T> values() { return field_.on(patch_); }

    /// The field on face `i`.
    const T& value(localIndex i) const { return field_.on(patch_)[i]; }

    /// The cell beside face `i`.
    localIndex cell(localIndex i) const { return mesh().owner()[patch_.start + i]; }

    /// The field in that cell.
    const T& cellValue(localIndex i) const { return field_[cell(i)]; }

    /// The outward unit normal of face `i`.
    vector normal(localIndex i) const { return mesh().normal(patch_.start + i); }

    /// One over that cell's distance from the face.
    scalar deltaCoeff(localIndex i) const { return mesh().deltaCoeff(patch_.start + i); }

    /// The field that the entry `key` names, or else the one called `key`.
    template<class FieldType>
    const FieldType& lookup(const std::string& key) const
    {
        return mesh().template lookupField<FieldType>(settings_.getOr(key, key));
    }

private:
    CellField<T>& field_;
    const Patch& patch_;
    Dictionary settings_;
    ConditionTraits traits_;
};

/// A base for conditions that set the face values themselves, in update().
template<class T>
class FixedCondition : public BoundaryCondition<T>
{
public:
    /// The face's present value.
    FaceRule<T> rule(localIndex i) const final { return {zero<T>(), this->value(i)}; }

    /// The same for several faces.
    void rules(localIndex first, std::span<FaceRule<T>> found) const final
    {
        std::ranges::generate(found, [&] { return FixedCondition::rule(first++); });
    }

protected:
    /// The values start from the entry's `value`.
    FixedCondition(CellField<T>& field, const Patch& patch, const Dictionary& settings,
                   ConditionTraits traits = {.fixesValue = true, .assignable = false})
        : BoundaryCondition<T>(field, patch, settings, traits)
    {
    }
};

/// A base for conditions that blend a fixed value (fraction 1) with a zero gradient (fraction 0).
template<class T>
class MixedCondition : public BoundaryCondition<T>
{
public:
    FaceRule<T> rule(localIndex i) const final
    {
        return {filledWith<T>(1 - fraction_[i]), fraction_[i] * reference_[i]};
    }

protected:
    /// Starts from one fraction on all faces.
    MixedCondition(CellField<T>& field, const Patch& patch, const Dictionary& settings,
                   ConditionTraits traits, Array<T> reference, scalar fraction)
        : BoundaryCondition<T>(field, patch, settings, traits),
          reference_(std::move(reference)),
          fraction_(patch.size, fraction)
    {
    }

    Array<T> reference_;     ///< The fixed value of each face
    Array<scalar> fraction_; ///< Its share on each face
};

/// A base for conditions that fix the gradient along the outward normal. A solver may set it:
/// `dynamic_cast<GradientCondition<scalar>&>(T.condition("hot")).gradient()`.
template<class T>
class GradientCondition : public BoundaryCondition<T>
{
public:
    /// One for each face. Not collective.
    std::span<T> gradient() { return gradient_; }

    /// The cell's value, carried to the face along the gradient.
    FaceRule<T> rule(localIndex i) const final
    {
        return {filledWith<T>(1), gradient_[i] / this->deltaCoeff(i)};
    }

    /// Writes `gradient`.
    void writeState(Dictionary& entry) const override { entry.setField<T>("gradient", gradient_); }

protected:
    /// Starts from `gradient`.
    GradientCondition(CellField<T>& field, const Patch& patch, const Dictionary& settings, Array<T> gradient)
        : BoundaryCondition<T>(field, patch, settings, {}), gradient_(std::move(gradient))
    {
    }

private:
    Array<T> gradient_;
};

/// Registers `Condition<scalar>` and `Condition<vector>`.
template<template<class> class Condition>
bool addCondition(const std::string& name)
{
    return BoundaryCondition<scalar>::Table::add<Condition<scalar>>(name) &&
           BoundaryCondition<vector>::Table::add<Condition<vector>>(name);
}

/// Registers the condition for symmetric tensors and tensors too.
template<template<class> class Condition>
bool addConditionOfAnyRank(const std::string& name)
{
    return addCondition<Condition>(name) &&
           BoundaryCondition<symmTensor>::Table::add<Condition<symmTensor>>(name) &&
           BoundaryCondition<tensor>::Table::add<Condition<tensor>>(name);
}

} // namespace halocline
