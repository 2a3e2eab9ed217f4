#pragma once

#include <fields/Field.hpp>

#include <functional>

namespace halocline
{
namespace detail
{

template<class A>
concept AnyField =
    std::derived_from<std::remove_cvref_t<A>,
                      Field<typename std::remove_cvref_t<A>::value_type, std::remove_cvref_t<A>::place>>;

template<class A>
concept Number = std::is_arithmetic_v<std::remove_cvref_t<A>>;

template<class A, class B>
concept FieldOperands = (AnyField<A> && (AnyField<B> || Number<B>)) || (Number<A> && AnyField<B>);

/// The type that holds the value of a number or an Eigen expression.
template<class E>
using Plain =
    std::conditional_t<std::is_arithmetic_v<E>, scalar,
                       std::conditional_t<requires { requires E::SizeAtCompileTime == 3; }, vector, tensor>>;

template<class A>
decltype(auto) entryOf(const A& operand, localIndex index)
{
    if constexpr (Number<A>)
    {
        return static_cast<scalar>(operand);
    }
    else
    {
        return operand[index];
    }
}

template<class A>
std::string nameOfOperand(const A& operand)
{
    if constexpr (Number<A>)
    {
        return fmt::format("{}", operand);
    }
    else
    {
        return operand.name();
    }
}

/// Writes into an operand that is a temporary, so that a chain of operators makes one field.
template<class A, class B, class Operation>
auto combine(A&& a, char symbol, B&& b, Operation operation)
{
    const auto& field = std::get<AnyField<A> ? 0 : 1>(std::tie(a, b));
    using Value = Plain<std::remove_cvref_t<decltype(operation(entryOf(a, 0), entryOf(b, 0)))>>;
    using Result = Field<Value, std::remove_cvref_t<decltype(field)>::place>;
    const auto fill = [&](Result& result)
    {
        result.rename('(' + nameOfOperand(a) + symbol + nameOfOperand(b) + ')');
        const localIndex size = result.size();
        for (localIndex index = 0; index < size; ++index)
        {
            result[index] = operation(entryOf(a, index), entryOf(b, index));
        }
        return std::move(result);
    };
    if constexpr (std::is_same_v<A, Result>)
    {
        return fill(a);
    }
    else if constexpr (std::is_same_v<B, Result>)
    {
        return fill(b);
    }
    else
    {
        Result result(field.mesh());
        return fill(result);
    }
}

} // namespace detail

/// The field of `formula(first[i], rest[i]...)`, in one pass and with no temporaries.
template<class Formula, class T, Place Where, class... Rest>
auto pointwise(std::string name, Formula formula, const Field<T, Where>& first,
               const Field<Rest, Where>&... rest)
{
    using Value = detail::Plain<std::remove_cvref_t<decltype(formula(first[0], rest[0]...))>>;
    Field<Value, Where> result(first.mesh(), std::move(name));
    const localIndex size = result.size();
    for (localIndex index = 0; index < size; ++index)
    {
        result[index] = formula(first[index], rest[index]...);
    }
    return result;
}

// A result is named as OpenFOAM names it, such as (1|A(U)), because fvSchemes refers to it so.

template<class A, class B>
    requires detail::FieldOperands<A, B>
auto operator+(A&& a, B&& b)
{
    return detail::combine(std::forward<A>(a), '+', std::forward<B>(b), std::plus<>());
}

template<class A, class B>
    requires detail::FieldOperands<A, B>
auto operator-(A&& a, B&& b)
{
    return detail::combine(std::forward<A>(a), '-', std::forward<B>(b), std::minus<>());
}

template<class A, class B>
    requires detail::FieldOperands<A, B>
auto operator*(A&& a, B&& b)
{
    return detail::combine(std::forward<A>(a), '*', std::forward<B>(b), std::multiplies<>());
}

template<class A, class B>
    requires detail::FieldOperands<A, B>
auto operator/(A&& a, B&& b)
{
    return detail::combine(std::forward<A>(a), '|', std::forward<B>(b), std::divides<>());
}

template<detail::AnyField A>
auto operator-(A&& a)
{
    return -1 * std::forward<A>(a);
}

} // namespace halocline
