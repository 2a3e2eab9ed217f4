#pragma once

#include <linear/detail/matrix/SlicedPattern.hpp>

#include <cmath>

namespace halocline::linear
{

/// A matrix in single precision and difference form: (Ax)_i = rowSum_i x_i + sum_j a_ij (x_j - x_i).
/// With a stored diagonal, rounding would swamp the weak couplings of stretched cells and the row sums
/// that fix the level of pressure. In this form it changes each of them by one part in ten million.
/// Padding rows have a row sum of 1, and all vectors are zero there.
struct Matrix
{
    const SlicedPattern* pattern;
    const float* values;
};

/// About what rounding adds to the sum of a residual's magnitudes, for each unit of the sum of its terms'.
inline constexpr double floatRounding = 3e-8;

/// Whether a coefficient has moved so little that a preconditioner made from it still serves.
inline bool isCloseTo(float now, float then)
{
    return std::abs(now - then) <= 0.05F * std::abs(then);
}

/// One vector for each of the one to three components that are solved together.
using Vectors = std::span<float* const>;

// The kernels that take a Matrix fill the ghosts of x, and are collective over the neighbours.

/// y = Ax
void multiply(const Matrix& matrix, Components components, Vectors x, Vectors y);

/// y = Ax; sums x.y, x.r, the magnitudes of the product's terms, and x.q.
void multiplyAndDot(const Matrix& matrix, const float* rowSum, float* x, const float* r, const float* q,
                    float* y, Tally& tally);

/// y_k = A x_k for two vectors; sums x_0.y_0, x_0.y_1, x_1.y_1, x_0.r, x_1.r and the magnitudes
/// of each product's terms.
void multiplyPairAndDot(const Matrix& matrix, float* rowSum, Vectors x, const float* r, Vectors y,
                        Tally& tally);

// In the rest, n is a whole number of slices.

/// p = z + beta (p - omega v)
void updateDirection(localIndex n, const float* z, float beta, float omega, const float* v, float* p);

/// A direction p = z + beta p, and its product q = w + beta q. With a beta of 0, p and q may be undefined.
/// Rounding p to floats would part it from q by far more than q's own rounding.
struct Turn
{
    const float* z;
    const float* w;
    double beta;
    double* p;
    float* q;
};

/// Makes the turn, and then does as advance() with a step of `alpha * unit`.
void turnAndAdvance(localIndex n, const Turn& turn, float alpha, double unit, double* x, float* r,
                    Tally& tally);

/// x += step p
void addCorrection(localIndex n, double step, const float* p, double* x);

/// x += step p and r -= alpha q; returns through the tally the sum of |r|.
void advance(localIndex n, double step, const float* p, double* x, float alpha, const float* q, float* r,
             Tally& tally);

/// Sums a.b.
void dot(localIndex n, const float* a, const float* b, Tally& tally);

} // namespace halocline::linear
