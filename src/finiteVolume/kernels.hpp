#pragma once

#include <fields/loops.hpp>
#include <fields/transforms.hpp>

#include <functional>

// Kernels: work on a block of faces or cells, small enough that several terms can take their turns on it
// while it is in the cache. A kernel keeps alive what it reads. Running one is never collective.
namespace halocline
{

/// The most faces that a kernel is given at once.
inline constexpr localIndex faceBlockSize = 1024;

/// Asks for the block of face values that follows the one at `block`, for a loop too short to do so itself.
[[gnu::always_inline]] inline void prefetchNextBlock(const scalar* block)
{
    constexpr localIndex perCacheLine = 64 / sizeof(scalar);
    for (localIndex i = 0; i < faceBlockSize; i += perCacheLine)
    {
        simd::prefetch(block + faceBlockSize + i);
    }
}

/// Sets `values[i]` for face `faces.begin + i`.
using FaceValuesKernel = std::function<void(IndexRange faces, scalar* values)>;

/// Adds `factors[i]` times a correction to `sums[i]`, for internal face `faces.begin + i`. Empty for no
/// correction.
template<class T>
using CorrectionKernel = std::function<void(IndexRange faces, const scalar* factors, simd::Packed<T>* sums)>;

/// Sets `gradients[cell]` for each of some owned cells.
template<class T>
using GradientKernel = std::function<void(IndexRange cells, Gradient<T>* gradients)>;

/// The kernel of `formula(face, owner, neighbour)`. `owners` are kept alive with it.
template<class Formula, class... Owners>
FaceValuesKernel faceValuesKernel(const FvMesh& mesh, Formula formula, const Owners&... owners)
{
    return [&mesh, formula, kept = std::tuple(owners...)](IndexRange faces, scalar* values)
    {
        forFaces(mesh, faces, [=](localIndex face, localIndex owner, localIndex neighbour)
                 { values[face - std::ptrdiff_t{faces.begin}] = formula(face, owner, neighbour); });
    };
}

/// The kernel of `formula(face, owner, neighbour)`, which gives a simd::Packed<T>. `owners` are kept alive
/// with it.
template<class T, class Formula, class... Owners>
CorrectionKernel<T> correctionKernel(const FvMesh& mesh, Formula formula, const Owners&... owners)
{
    return [&mesh, formula, kept = std::tuple(owners...)](IndexRange faces, const scalar* factors,
                                                          simd::Packed<T>* sums)
    {
        forFaces(mesh, faces,
                 [=](localIndex face, localIndex owner, localIndex neighbour)
                 {
                     const std::ptrdiff_t i = face - std::ptrdiff_t{faces.begin};
                     sums[i] += factors[i] * formula(face, owner, neighbour);
                 });
    };
}

/// The kernel of a correction that is at hand on all faces.
template<class T>
CorrectionKernel<T> correctionKernel(const std::optional<FaceField<T>>& correction)
{
    if (!correction)
    {
        return {};
    }
    return correctionKernel<T>(
        correction->mesh(), [values = correction->data()](localIndex face, localIndex, localIndex)
        { return simd::load(values + face); }, correction->share());
}

/// The correction on all faces, zero on the boundary; nothing for an empty kernel.
template<class T>
std::optional<FaceField<T>> evaluateCorrection(const FvMesh& mesh, const CorrectionKernel<T>& kernel);

/// A gradient as kernels compute with it.
template<class T>
struct PackedGradient
{
    simd::Packed<T> x{}; ///< The derivative along x
    simd::Packed<T> y{}; ///< The derivative along y
    simd::Packed<T> z{}; ///< The derivative along z

    /// Reads an item of a field.
    static PackedGradient load(const Gradient<T>* item)
    {
        const T* derivatives = derivativesIn<T>(*item);
        return {simd::load(derivatives), simd::load(derivatives + 1), simd::load(derivatives + 2)};
    }

    /// Writes an item, times `factor`: a number, or one for each component of T.
    template<class Factor>
    void store(Gradient<T>* item, const Factor& factor) const
    {
        T* derivatives = derivativesIn<T>(*item);
        simd::store(derivatives, factor * x);
        simd::store(derivatives + 1, factor * y);
        simd::store(derivatives + 2, factor * z);
    }

    /// Adds the outer product.
    void add(const vector& direction, const simd::Packed<T>& value)
    {
        x += direction[0] * value;
        y += direction[1] * value;
        z += direction[2] * value;
    }

    /// The change over a step.
    simd::Packed<T> along(const vector& step) const { return step[0] * x + step[1] * y + step[2] * z; }

    /// The change from one point to another.
    simd::Packed<T> between(const vector& from, const vector& to) const
    {
        return (to[0] - from[0]) * x + (to[1] - from[1]) * y + (to[2] - from[2]) * z;
    }
};

/// Sums outer products into a gradient. That of a scalar fills one register.
template<class T>
struct GradientSum : PackedGradient<T>
{
};

/// Sums outer products into a gradient. That of a scalar fills one register.
template<>
struct GradientSum<scalar>
{
    /// The sum so far.
    simd::Packed<vector> sum{};

    /// `direction` is an item of a field or an Array.
    void add(const vector& direction, scalar value) { sum += value * simd::load(&direction); }

    /// Writes an item, times `factor`.
    void store(vector* item, scalar factor) const { simd::store(item, factor * sum); }
};

} // namespace halocline
