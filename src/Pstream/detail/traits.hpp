#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <utility>

namespace halocline
{
namespace detail
{

class Encoder;

// Eigen types are known by their members, which spares every user of Pstream the Eigen headers.
template<class T>
concept EigenExpression = requires { typename T::PlainObject; };

template<class T>
concept EigenPlain = std::same_as<T, typename T::PlainObject>;

template<class T>
concept EigenFixed = EigenPlain<T> && (T::SizeAtCompileTime > 0);

template<class T>
concept TupleLike = requires { std::tuple_size<T>::value; };

template<class T>
concept Optional = requires(T value) { value.has_value(), value.reset(), value.emplace(); };

template<class T>
concept Iterable = !EigenExpression<T> && requires(T& value) { value.begin(), value.size(); };

template<class T>
concept View = std::ranges::enable_borrowed_range<T>;

template<class T>
concept HasHook = requires(Encoder& archive, T& value) { serialise(archive, value); };

template<class T>
inline constexpr bool isContiguous =
    std::is_trivially_destructible_v<T> && !std::is_polymorphic_v<T> && !std::is_pointer_v<T> && !View<T> &&
    !HasHook<T> && (!EigenExpression<T> || EigenFixed<T>);

template<class T, std::size_t Size>
inline constexpr bool isContiguous<std::array<T, Size>> = isContiguous<T>;

template<TupleLike T>
    requires(!Iterable<T> && !HasHook<T>)
inline constexpr bool isContiguous<T> = []<std::size_t... I>(std::index_sequence<I...>)
{
    return ((!std::is_reference_v<std::tuple_element_t<I, T>> &&
             isContiguous<std::remove_cv_t<std::tuple_element_t<I, T>>>) &&
            ...);
}(std::make_index_sequence<std::tuple_size_v<T>>());

template<Optional T>
inline constexpr bool isContiguous<T> =
    std::is_trivially_destructible_v<T> && isContiguous<typename T::value_type>;

} // namespace detail

/// A type that travels as its bytes: numbers, enums, fixed Eigen types, and arrays and plain structs
/// of them. A struct that holds a pointer needs the `serialise` hook of streams.hpp.
template<class T>
concept Contiguous = detail::isContiguous<std::remove_cv_t<T>>;

namespace detail
{

template<class Range>
using ElementOf = std::remove_cvref_t<decltype(*std::declval<Range&>().begin())>;

/// A span, vector, array or string of contiguous elements.
template<class Range>
concept Block = Iterable<std::remove_cvref_t<Range>> && Contiguous<ElementOf<Range>> &&
                std::contiguous_iterator<decltype(std::declval<Range&>().begin())>;

std::string demangle(const std::type_info& type);

/// Says what a type holds, so that `std::vector<int>` and `std::span<int>` read alike.
template<class T>
std::string typeName()
{
    if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool> && !std::is_same_v<T, char>)
    {
        const char* kind = std::is_floating_point_v<T> ? "float" : std::is_signed_v<T> ? "int" : "uint";
        return kind + std::to_string(8 * sizeof(T));
    }
    else if constexpr (EigenPlain<T> && !HasHook<T>)
    {
        const auto extent = [](int size) { return size < 0 ? std::string("n") : std::to_string(size); };
        return "matrix<" + typeName<typename T::Scalar>() + ", " + extent(T::RowsAtCompileTime) + ", " +
               extent(T::ColsAtCompileTime) + (T::IsRowMajor ? ", by rows>" : ">");
    }
    else if constexpr (TupleLike<T> && Iterable<T> && !HasHook<T>)
    {
        return "array<" + typeName<ElementOf<T>>() + ", " + std::to_string(std::tuple_size_v<T>) + ">";
    }
    else if constexpr (TupleLike<T> && !HasHook<T>)
    {
        // A pair and a tuple lie differently in memory, so lists of them must not read alike.
        std::string name = requires { typename T::first_type; } ? "pair<" : "tuple<";
        [&]<std::size_t... I>(std::index_sequence<I...>)
        {
            ((name.append(I == 0 ? "" : ", ") += typeName<std::remove_cvref_t<std::tuple_element_t<I, T>>>()),
             ...);
        }(std::make_index_sequence<std::tuple_size_v<T>>());
        return name + ">";
    }
    else if constexpr (Optional<T> && !HasHook<T>)
    {
        return "optional<" + typeName<typename T::value_type>() + ">";
    }
    else if constexpr (Iterable<T> && !Contiguous<T> && !HasHook<T>)
    {
        using Element = std::remove_cv_t<typename T::value_type>;
        return std::is_same_v<Element, char> ? "string" : "list<" + typeName<Element>() + ">";
    }
    else
    {
        return demangle(typeid(T));
    }
}

/// A hash of a type's name, which is all that travels.
using TypeCode = std::uint32_t;

TypeCode registerType(const std::string& name);

template<class T>
TypeCode typeCode();

/// Registers at start-up, so that a rank can name a type that only other ranks have sent.
template<class T>
inline const TypeCode registeredType = typeCode<T>();

template<class T>
TypeCode typeCode()
{
    static const TypeCode code = (static_cast<void>(&registeredType<T>), registerType(typeName<T>()));
    return code;
}

} // namespace detail
} // namespace halocline
