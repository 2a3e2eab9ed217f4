#pragma once

#include <core/Registry.hpp>
#include <fields/Field.hpp>

#include <optional>

// The kinds of scheme that fvSchemes names. A new one has a constructor like its Table's, which reads
// its arguments from the stream, and registers with `Table::add<MyScheme>("name")`.
// Whatever takes a field is collective.
namespace halocline
{

/// The gradient of a vector has d(U_j)/d(x_i) in row i and column j.
template<class T>
using Gradient = std::conditional_t<std::is_arithmetic_v<T>, vector, tensor>;

inline vector outer(const vector& direction, scalar value)
{
    return direction * value;
}

inline tensor outer(const vector& direction, const vector& value)
{
    return direction * value.transpose();
}

/// The change of a field over the step `direction`.
inline scalar along(const vector& direction, const vector& gradient)
{
    return direction.dot(gradient);
}

inline vector along(const vector& direction, const tensor& gradient)
{
    return gradient.transpose() * direction;
}

class DdtScheme
{
public:
    using Table = Registry<DdtScheme, const FvMesh&, TokenStream&>;
    static constexpr const char* kind = "ddt scheme";

    /// The derivative is `present * x - old * x.oldTime() + oldOld * x.oldOldTime()`.
    struct Coefficients
    {
        scalar present = 0;
        scalar old = 0;
        scalar oldOld = 0;
    };

    virtual ~DdtScheme() = default;

    /// How many old times it uses, once a run has that many.
    virtual int nOldTimes() const = 0;
    virtual Coefficients coefficients(const Time& time, bool hasOldOldTime) const = 0;
};

template<class T>
class GradScheme
{
public:
    using Table = Registry<GradScheme, const FvMesh&, TokenStream&>;
    static constexpr const char* kind = "gradient scheme";

    virtual ~GradScheme() = default;

    /// Only the owned cells of the result need be set.
    virtual CellField<Gradient<T>> cellGradient(const CellField<T>& field) const = 0;
};

/// The gradient normal to a face, times its area: `conductance * (neighbour - owner) + correction`.
template<class T>
class SnGradScheme
{
public:
    using Table = Registry<SnGradScheme, const FvMesh&, TokenStream&>;
    static constexpr const char* kind = "surface-normal gradient scheme";

    virtual ~SnGradScheme() = default;
    virtual std::span<const scalar> conductances() const = 0;

    /// Zero on the boundary.
    virtual std::optional<FaceField<T>> correction(const CellField<T>& /*field*/) const
    {
        return std::nullopt;
    }
};

/// The value that a flux carries through an internal face: `w * owner + (1 - w) * neighbour + correction`.
template<class T>
class ConvectionScheme
{
public:
    using Table = Registry<ConvectionScheme, const FvMesh&, TokenStream&>;
    static constexpr const char* kind = "convection scheme";

    virtual ~ConvectionScheme() = default;

    /// The result may lie in the scheme, and lasts until the next call.
    virtual std::span<const scalar> weights(const FaceField<scalar>& flux, const CellField<T>& field) = 0;

    /// Zero on the boundary.
    virtual std::optional<FaceField<T>> correction(const FaceField<scalar>& /*flux*/,
                                                   const CellField<T>& /*field*/) const
    {
        return std::nullopt;
    }
};

/// Makes the scheme that comes next in `tokens`.
template<class Scheme>
std::unique_ptr<Scheme> readScheme(const FvMesh& mesh, TokenStream& tokens)
{
    return Scheme::Table::create(tokens.choose(Scheme::kind, Scheme::Table::names()), mesh, tokens);
}

/// Registers `Scheme<scalar>` and `Scheme<vector>`.
template<template<class> class Scheme>
bool addScheme(const std::string& name)
{
    return Scheme<scalar>::Table::template add<Scheme<scalar>>(name) &&
           Scheme<vector>::Table::template add<Scheme<vector>>(name);
}

} // namespace halocline
