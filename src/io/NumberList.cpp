#include <io/NumberList.hpp>

#include <core/Error.hpp>

#include <array>

namespace halocline
{
namespace
{

struct ItemTraits
{
    std::string_view name;
    int components;
};

constexpr std::array<ItemTraits, 8> itemTraits{{{"scalar", 1},
                                                {"vector2D", 2},
                                                {"vector", 3},
                                                {"sphericalTensor", 1},
                                                {"symmTensor", 6},
                                                {"tensor", 9},
                                                {"label", 1},
                                                {"bool", 1}}};

/// A list of `size` items whose memory `fill` sets.
template<class Fill>
NumberList filledList(ItemType type, std::size_t size, const Fill& fill)
{
    if (type >= ItemType::labels)
    {
        Array<label> items(size);
        fill(reinterpret_cast<char*>(items.data()));
        return NumberList(std::move(items), type);
    }
    Array<scalar> components(size * componentsOf(type));
    fill(reinterpret_cast<char*>(components.data()));
    return {type, std::move(components)};
}

} // namespace

std::string_view nameOf(ItemType type)
{
    return itemTraits[static_cast<std::size_t>(type)].name;
}

std::optional<ItemType> itemTypeNamed(std::string_view name)
{
    for (std::size_t i = 0; i < itemTraits.size(); ++i)
    {
        if (itemTraits[i].name == name)
        {
            return static_cast<ItemType>(i);
        }
    }
    return std::nullopt;
}

int componentsOf(ItemType type)
{
    return itemTraits[static_cast<std::size_t>(type)].components;
}

NumberList::NumberList(ItemType type, Array<scalar> components)
    : type_(type), size_(static_cast<globalLabel>(components.size()) / componentsOf(type))
{
    if (holdsLabels() || components.size() % componentsOf(type) != 0)
    {
        throw Error("NumberList: {} scalars do not make a List<{}>", components.size(), nameOf(type));
    }
    data_ = components.data();
    owner_ = std::make_shared<Array<scalar>>(std::move(components));
}

NumberList::NumberList(Array<label> items, ItemType type)
    : type_(type),
      size_(static_cast<globalLabel>(items.size())),
      data_(items.data()),
      owner_(std::make_shared<Array<label>>(std::move(items)))
{
    if (!holdsLabels())
    {
        throw Error("NumberList: labels do not make a List<{}>", nameOf(type));
    }
}

NumberList NumberList::deferred(ItemType type, globalLabel size, Source source)
{
    NumberList list(type, nullptr, size);
    list.source_ = std::make_shared<Source>(std::move(source));
    return list;
}

std::size_t NumberList::itemBytes() const
{
    return holdsLabels() ? sizeof(label) : sizeof(scalar) * components();
}

std::span<const scalar> NumberList::scalars() const
{
    if (holdsLabels() || isDeferred())
    {
        throw Error("NumberList: this List<{}> holds no scalars in memory", nameOf(type_));
    }
    return {static_cast<const scalar*>(data_), static_cast<std::size_t>(size_ * components())};
}

std::span<const label> NumberList::labels() const
{
    if (!holdsLabels() || isDeferred())
    {
        throw Error("NumberList: this List<{}> holds no labels in memory", nameOf(type_));
    }
    return {static_cast<const label*>(data_), static_cast<std::size_t>(size_)};
}

NumberList NumberList::slice(globalLabel begin, globalLabel end) const
{
    if (begin < 0 || begin > end || end > size_)
    {
        throw Error("NumberList: items {} to {} are not among its {}", begin, end, size_);
    }
    if (isDeferred())
    {
        NumberList items = (*source_)(begin, end);
        if (items.size() != end - begin || items.itemBytes() != itemBytes() || items.isDeferred())
        {
            throw Error("NumberList: asked for {} of {}, the source gave {} of {}", end - begin,
                        nameOf(type_), items.size(), nameOf(items.type()));
        }
        return items;
    }
    const std::size_t bytes = itemBytes();
    return filledList(
        type_, end - begin, [&](char* to)
        { std::copy_n(static_cast<const char*>(data_) + begin * bytes, (end - begin) * bytes, to); });
}

NumberList NumberList::select(std::span<const label> indices) const
{
    if (isDeferred())
    {
        return slice(0, size_).select(indices);
    }
    const std::size_t bytes = itemBytes();
    const auto gather = [&](char* to)
    {
        for (const label index : indices)
        {
            if (index < 0 || index >= size_)
            {
                throw Error("NumberList: item {} is not among its {}", index, size_);
            }
            to = std::copy_n(static_cast<const char*>(data_) + index * bytes, bytes, to);
        }
    };
    return filledList(type_, indices.size(), gather);
}

bool NumberList::isUniform() const
{
    const auto* bytes = static_cast<const char*>(data_);
    return size_ > 0 && !isDeferred() &&
           std::memcmp(bytes, bytes + itemBytes(), (size_ - 1) * itemBytes()) == 0;
}

void NumberList::copyTo(ItemType wanted, void* destination) const
{
    const bool fits = holdsLabels() == (wanted >= ItemType::labels) && components() == componentsOf(wanted);
    if (!fits && size_ > 0)
    {
        throw Error("NumberList: a List<{}> cannot be read as a List<{}>", nameOf(type_), nameOf(wanted));
    }
    auto* to = static_cast<char*>(destination);
    if (!isDeferred())
    {
        std::copy_n(static_cast<const char*>(data_), size_ * itemBytes(), to);
        return;
    }
    // Pieces that stay in cache, so that the list is never held twice.
    constexpr globalLabel piece = 16384;
    for (globalLabel begin = 0; begin < size_; begin += piece)
    {
        slice(begin, std::min(begin + piece, size_)).copyTo(wanted, to + begin * itemBytes());
    }
}

} // namespace halocline
