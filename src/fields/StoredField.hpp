#pragma once

#include <fields/Field.hpp>

#include <optional>

namespace halocline
{

/// A field that is part of a run's state: it has dimensions, old times and a file.
template<class T, Place Where>
class StoredField : public Field<T, Where>, public RegisteredField
{
public:
    const Dimensions& dimensions() const { return dimensions_; }

    /// The values at the end of the last step. They are kept from the first call on.
    const Field<T, Where>& oldTime() const;

    /// The values a step before those, kept likewise; null until there are any.
    const Field<T, Where>* oldOldTime() const;

protected:
    StoredField(Field<T, Where> values, const Dimensions& dimensions);

    /// Collective. Reads the values, and the old ones that a run with a three-level scheme left.
    void readValues(const FieldFile& file);

    /// The entry of a patch in the file, without its values.
    virtual Dictionary patchSettings(std::size_t patch) const;
    virtual bool writesValueOn(std::size_t patch) const;

private:
    void storeOldTimes() override;
    void appendFiles(std::vector<FieldFile>& files) const override;

    Dimensions dimensions_;
    mutable std::optional<Field<T, Where>> old_;
    std::optional<Field<T, Where>> oldOld_;
    mutable bool keepsOldOld_ = false;
};

/// A field on faces that changes sign with the face's orientation, such as the flux phi.
class SurfaceField : public StoredField<scalar, Place::faces>
{
public:
    /// Collective. Reads the field if the present time has it, and takes `initial` otherwise.
    SurfaceField(const std::string& name, const Dimensions& dimensions, FaceField<scalar> initial);

    /// Keeps its own name.
    SurfaceField& operator=(FaceField<scalar> values);
};

using surfaceScalarField = SurfaceField;

} // namespace halocline
