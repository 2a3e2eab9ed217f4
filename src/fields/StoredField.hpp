#pragma once

#include <fields/Field.hpp>

#include <functional>
#include <optional>

namespace halocline
{

/// Gives fields their relaxation factors; the reader of fvSolution sets it. Reach it as
/// `mesh.shared<FieldRelaxation>()`. Not collective.
struct FieldRelaxation
{
    /// At first no field has a factor.
    explicit FieldRelaxation(const FvMesh& /*mesh*/) {}

    /// By a field's name.
    std::function<std::optional<scalar>(const std::string&)> factorOf;
};

/// A field that is part of a run's state: it has old times and a file. Members are not collective unless they
/// say so.
template<class T, Place Where>
class StoredField : public Field<T, Where>, public RegisteredField
{
public:
    /// The values with which the present step began. See Simulation::economise.
    const Field<T, Where>& oldTime() const;

    /// The values a step before those. They are kept from the first call on, and are null until there are
    /// any.
    const Field<T, Where>* oldOldTime() const;

    /// Keeps the present values for relax(). Each step does so as it begins, and so does each of PIMPLE's
    /// outer correctors once the field has been asked for them.
    void storePrevIter() const { previous_ = static_cast<const Field<T, Where>&>(*this); }

    /// The values that were last kept.
    const Field<T, Where>& prevIter() const
    {
        keepsPrevious_ = true;
        return previous_ ? *previous_ : oldTime();
    }

    /// Keeps the values for prevIter() and relax().
    void beginIteration() const override;

    /// Moves the field back to `prevIter() + factor * (field - prevIter())`. Collective if it has a
    /// CyclicJump.
    void relax(scalar factor);

    /// The same by the field's factor in fvSolution, if there is one.
    void relax();

    /// Collective. Writes this field alone into the present time's folder.
    void write() const;

protected:
    /// Registers the field under its name.
    StoredField(Field<T, Where> values, const Dimensions& dimensions);

    /// The same for a field that keeps the dimensions it has, and is not written unless asked.
    StoredField(const std::string& name, Field<T, Where> values);

    /// The same under its own name.
    explicit StoredField(Field<T, Where> values);

    /// Collective. Reads the values, and the old ones that a run with a three-level scheme left.
    void readValues(const FieldFile& file);

    /// Takes the values, after checking their mesh and dimensions.
    void takeValues(Field<T, Where>& values);

    /// The entry of a patch in the file, without its values.
    virtual Dictionary patchSettings(std::size_t patch) const;

    /// Whether that entry has the values.
    virtual bool writesValueOn(std::size_t patch) const;

    /// Collective. Called when a step has ended, before its values are written or become old.
    virtual void checkStep() const {}

private:
    template<class FieldType>
    friend class subCycle;

    void shiftOldTimes();
    void storeOldTimes() override;
    void appendFiles(std::vector<FieldFile>& files) const override;

    mutable std::optional<Field<T, Where>> old_;
    std::optional<Field<T, Where>> oldOld_;
    mutable std::optional<Field<T, Where>> previous_;
    bool hasSeenStep_ = false;
    mutable bool keepsOld_ = false;
    mutable bool keepsOldOld_ = false;
    mutable bool keepsPrevious_ = false;
};

/// A stored field on faces. One that is a flux, or is made from one, changes sign with a face's orientation,
/// and its file says so. T is scalar, vector, symmTensor or tensor.
template<class T>
class StoredFaceField : public StoredField<T, Place::faces>
{
public:
    /// Collective. Reads the field at the present time.
    StoredFaceField(const FvMesh& mesh, const std::string& name);

    /// Collective. A flux, which is read if the present time has it, and is `initial` otherwise.
    StoredFaceField(const std::string& name, const Dimensions& dimensions, FaceField<T> initial);

    /// Names a result. It is written only by write(), or after setWritten(true).
    StoredFaceField(const std::string& name, FaceField<T> values)
        : StoredField<T, Place::faces>(name, std::move(values))
    {
    }

    /// The same under the result's own name.
    explicit StoredFaceField(FaceField<T>&& values) : StoredField<T, Place::faces>(std::move(values)) {}

    ~StoredFaceField() override = default;

    /// Assignment, which checks the dimensions and keeps the name. Not collective.
    StoredFaceField& operator=(FaceField<T> values);

    /// The same from another stored field.
    StoredFaceField& operator=(const StoredFaceField& other) { return *this = FaceField<T>(other); }

    /// The same from a constant.
    StoredFaceField& operator=(const Dimensioned<T>& value)
    {
        return *this = FaceField<T>(this->mesh(), value.name(), value);
    }

    /// The same from a plain value.
    StoredFaceField& operator=(const T& value) { return *this = FaceField<T>(this->mesh(), {}, value); }

private:
    StoredFaceField(const FvMesh& mesh, const FieldFile& file);
};

/// A scalar field on faces, such as the flux phi.
class SurfaceField : public StoredFaceField<scalar>
{
public:
    using StoredFaceField::StoredFaceField;

    /// Assigns as StoredFaceField does.
    SurfaceField& operator=(const dimensionedScalar& value)
    {
        return *this = FaceField<scalar>(mesh(), value.name(), value);
    }

    /// Assigns as StoredFaceField does.
    SurfaceField& operator=(scalar value) { return *this = FaceField<scalar>(mesh(), {}, value); }

    /// Assigns as StoredFaceField does.
    SurfaceField& operator=(FaceField<scalar> values);

    /// Assigns as StoredFaceField does.
    SurfaceField& operator=(const SurfaceField& other) { return *this = FaceField<scalar>(other); }
};

using surfaceScalarField = SurfaceField;                    ///< OpenFOAM's name
using surfaceVectorField = StoredFaceField<vector>;         ///< OpenFOAM's name
using surfaceSymmTensorField = StoredFaceField<symmTensor>; ///< OpenFOAM's name
using surfaceTensorField = StoredFaceField<tensor>;         ///< OpenFOAM's name

} // namespace halocline
