#pragma once

// Operators for reductions. On Eigen types they work by component, and on lists element by element.

#include <Pstream/detail/traits.hpp>

#include <cmath>

namespace halocline
{
namespace detail
{

enum class NativeOp : std::uint8_t
{
    sum,
    multiply,
    min,
    max,
    logicalAnd,
    logicalOr,
    bitAnd,
    bitOr,
    bitXor
};

template<class T>
struct Components
{
    using type = T;
};

template<EigenFixed T>
struct Components<T>
{
    using type = typename T::Scalar;
};

template<class T>
using ComponentOf = typename Components<T>::type;

template<class T>
concept Bits = !std::is_floating_point_v<ComponentOf<T>>;

/// A list that an operator takes element by element. Texts, sets and lists with a sum of their own are not.
template<class T, NativeOp Op>
concept ElementWise =
    Iterable<T> && !View<T> && !requires { typename T::traits_type; } &&
    !requires { typename T::key_type; } && !(Op == NativeOp::sum && requires(T list) { list + list; }) &&
    !(Op == NativeOp::multiply && requires(T list) { list* list; });

/// A set of which the operator, having no meaning of its own there, takes the union.
template<class T, NativeOp Op>
concept United = std::same_as<typename T::key_type, typename T::value_type> &&
                 ((Op == NativeOp::sum && !requires(T set) { set + set; }) ||
                  (Op == NativeOp::bitOr && !requires(T set) { set | set; }));

[[noreturn]] void refuseUnequalOperands(std::size_t first, std::size_t second);

template<NativeOp Op, class T>
constexpr T evaluate(const T& a, const T& b)
{
    using enum NativeOp;
    if constexpr (EigenPlain<T>)
    {
        T result = a;
        for (std::ptrdiff_t i = 0; i < a.size(); ++i)
        {
            result.data()[i] = evaluate<Op>(a.data()[i], b.data()[i]);
        }
        return result;
    }
    else if constexpr (ElementWise<T, Op>)
    {
        if (a.size() != b.size())
        {
            refuseUnequalOperands(a.size(), b.size());
        }
        T result = a;
        auto other = b.begin();
        for (auto&& element : result)
        {
            const typename T::value_type& theirs = *other++;
            element = evaluate<Op, typename T::value_type>(element, theirs);
            if constexpr (std::is_floating_point_v<typename T::value_type>)
            {
                // A comparison keeps only its first operand's NaN.
                element = std::isnan(theirs) ? theirs : element;
            }
        }
        return result;
    }
    else if constexpr (United<T, Op>)
    {
        T result = a;
        result.insert(b.begin(), b.end());
        return result;
    }
    else if constexpr (Op == sum)
    {
        return a + b;
    }
    else if constexpr (Op == logicalAnd || (Op == multiply && std::is_same_v<T, bool>))
    {
        return a && b;
    }
    else if constexpr (Op == multiply)
    {
        return a * b;
    }
    else if constexpr (Op == min)
    {
        return b < a ? b : a;
    }
    else if constexpr (Op == max)
    {
        return a < b ? b : a;
    }
    else if constexpr (Op == logicalOr)
    {
        return a || b;
    }
    else
    {
        return Op == bitAnd ? a & b : Op == bitOr ? a | b : a ^ b;
    }
}

template<NativeOp Op, class T>
struct BinaryOp
{
    using value_type = T;
    static constexpr NativeOp native = Op;

    constexpr T operator()(const T& a, const T& b) const { return evaluate<Op>(a, b); }
};

template<class Op>
struct InPlaceOp : Op
{
    constexpr void operator()(typename Op::value_type& a, const typename Op::value_type& b) const
    {
        a = Op::operator()(a, b);
    }
};

/// Folds `b` into `a`, whether the operator returns its result or works in place.
template<class Op, class T>
void combine(const Op& op, T& a, const T& b)
{
    if constexpr (std::is_void_v<decltype(op(a, b))>)
    {
        op(a, b);
    }
    else
    {
        a = op(a, b);
    }
}

template<class T>
auto squaredSize(const T& value)
{
    if constexpr (EigenPlain<T>)
    {
        return value.squaredNorm();
    }
    else
    {
        return static_cast<long double>(value) * value;
    }
}

} // namespace detail

/// Adds.
template<class T>
using sumOp = detail::BinaryOp<detail::NativeOp::sum, T>;

/// Another name for sumOp.
template<class T>
using plusOp = sumOp<T>;

/// Multiplies.
template<class T>
using multiplyOp = detail::BinaryOp<detail::NativeOp::multiply, T>;

/// The least, by component and by element.
template<class T>
using minOp = detail::BinaryOp<detail::NativeOp::min, T>;

/// The greatest, by component and by element.
template<class T>
using maxOp = detail::BinaryOp<detail::NativeOp::max, T>;

/// True if all are.
template<class T>
using andOp = detail::BinaryOp<detail::NativeOp::logicalAnd, T>;

/// True if any is.
template<class T>
using orOp = detail::BinaryOp<detail::NativeOp::logicalOr, T>;

/// The bits that all have.
template<detail::Bits T>
using bitAndOp = detail::BinaryOp<detail::NativeOp::bitAnd, T>;

/// The bits that any has.
template<detail::Bits T>
using bitOrOp = detail::BinaryOp<detail::NativeOp::bitOr, T>;

/// The bits that an odd number have.
template<detail::Bits T>
using bitXorOp = detail::BinaryOp<detail::NativeOp::bitXor, T>;

/// The whole value of least magnitude; the lowest rank's among equals.
template<class T>
struct minMagSqrOp
{
    using value_type = T; ///< What it reduces

    /// The smaller.
    T operator()(const T& a, const T& b) const
    {
        return detail::squaredSize(b) < detail::squaredSize(a) ? b : a;
    }
};

/// The whole value of greatest magnitude; the lowest rank's among equals.
template<class T>
struct maxMagSqrOp
{
    using value_type = T; ///< What it reduces

    /// The larger.
    T operator()(const T& a, const T& b) const
    {
        return detail::squaredSize(a) < detail::squaredSize(b) ? b : a;
    }
};

/// On pairs of a value and its place: the least value, and the least place among equals.
template<class T, class Place = int>
struct minLocOp
{
    using value_type = std::pair<T, Place>; ///< What it reduces

    /// The lesser.
    value_type operator()(const value_type& a, const value_type& b) const { return b < a ? b : a; }
};

/// On pairs of a value and its place: the greatest value, and the least place among equals.
template<class T, class Place = int>
struct maxLocOp
{
    using value_type = std::pair<T, Place>; ///< What it reduces

    /// The greater.
    value_type operator()(const value_type& a, const value_type& b) const
    {
        return a.first < b.first || (a.first == b.first && b.second < a.second) ? b : a;
    }
};

/// sumOp in place.
template<class T>
using plusEqOp = detail::InPlaceOp<sumOp<T>>;

/// multiplyOp in place.
template<class T>
using multiplyEqOp = detail::InPlaceOp<multiplyOp<T>>;

/// minOp in place.
template<class T>
using minEqOp = detail::InPlaceOp<minOp<T>>;

/// maxOp in place.
template<class T>
using maxEqOp = detail::InPlaceOp<maxOp<T>>;

/// andOp in place.
template<class T>
using andEqOp = detail::InPlaceOp<andOp<T>>;

/// orOp in place.
template<class T>
using orEqOp = detail::InPlaceOp<orOp<T>>;

/// bitAndOp in place.
template<detail::Bits T>
using bitAndEqOp = detail::InPlaceOp<bitAndOp<T>>;

/// bitOrOp in place.
template<detail::Bits T>
using bitOrEqOp = detail::InPlaceOp<bitOrOp<T>>;

/// bitXorOp in place.
template<detail::Bits T>
using bitXorEqOp = detail::InPlaceOp<bitXorOp<T>>;

/// minMagSqrOp in place.
template<class T>
using minMagSqrEqOp = detail::InPlaceOp<minMagSqrOp<T>>;

/// maxMagSqrOp in place.
template<class T>
using maxMagSqrEqOp = detail::InPlaceOp<maxMagSqrOp<T>>;

/// Overwrites.
template<class T>
struct eqOp
{
    using value_type = T; ///< What it assigns

    /// Assigns.
    void operator()(T& a, const T& b) const { a = b; }
};

} // namespace halocline
