#include <io/detail/Values.hpp>

#include <algorithm>

namespace halocline::detail
{
namespace
{

/// Collects items from tokens.
struct ItemCollector
{
    ItemType type;
    Array<scalar> scalars{};
    Array<label> labels{};

    void read(TokenStream& tokens)
    {
        if (type >= ItemType::labels)
        {
            labels.push_back(type == ItemType::bools ? label{tokens.read<bool>()} : tokens.read<label>());
            return;
        }
        if (isTuple(type))
        {
            tokens.expect('(');
        }
        for (int i = 0; i < componentsOf(type); ++i)
        {
            scalars.push_back(tokens.read<scalar>());
        }
        if (isTuple(type))
        {
            tokens.expect(')');
        }
    }

    NumberList finish()
    {
        return type >= ItemType::labels ? NumberList(std::move(labels), type)
                                        : NumberList(type, std::move(scalars));
    }
};

template<class T>
Array<T> repeatComponents(std::span<const T> item, globalLabel count)
{
    Array<T> components(item.size() * count);
    for (std::size_t i = 0; i < components.size(); ++i)
    {
        components[i] = i < item.size() ? item[i] : components[i - item.size()];
    }
    return components;
}

} // namespace

std::optional<bool> switchValue(const Token& token)
{
    if (token.isInteger())
    {
        return token.integer != 0;
    }
    static constexpr std::string_view words[] = {"false", "true", "off", "on", "no", "yes",
                                                 "none",  "any",  "f",   "t",  "n",  "y"};
    const auto* word = std::find(std::begin(words), std::end(words), token.text);
    return token.isText() && word != std::end(words) ? std::optional((word - words) % 2 == 1) : std::nullopt;
}

Tokens itemTokens(const NumberList& list)
{
    if (list.isDeferred())
    {
        return itemTokens(list.slice(0, list.size()));
    }
    Tokens tokens;
    if (list.holdsLabels())
    {
        for (const label item : list.labels())
        {
            appendTokens(tokens, item);
        }
        return tokens;
    }
    const bool tuple = isTuple(list.type());
    for (auto rest = list.scalars(); !rest.empty(); rest = rest.subspan(list.components()))
    {
        if (tuple)
        {
            tokens.push_back(Token::symbol('('));
        }
        for (const scalar component : rest.first(list.components()))
        {
            appendTokens(tokens, component);
        }
        if (tuple)
        {
            tokens.push_back(Token::symbol(')'));
        }
    }
    return tokens;
}

NumberList readItem(TokenStream& tokens, ItemType type)
{
    ItemCollector collector{type};
    collector.read(tokens);
    return collector.finish();
}

NumberList readItems(TokenStream& tokens, ItemType type)
{
    ItemCollector collector{type};
    tokens.readList([&](TokenStream& items) { collector.read(items); });
    return collector.finish();
}

NumberList repeated(NumberList item, globalLabel size)
{
    const ItemType type = item.type();
    auto source = [item = std::move(item)](globalLabel begin, globalLabel end)
    {
        return item.holdsLabels() ? NumberList(repeatComponents(item.labels(), end - begin), item.type())
                                  : NumberList(item.type(), repeatComponents(item.scalars(), end - begin));
    };
    return NumberList::deferred(type, size, std::move(source));
}

std::string wrongCount(std::int64_t announced, std::int64_t found)
{
    return fmt::format("the list announces {} entries but has {}", announced, found);
}

const Token* findSwallowedKey(const Tokens& tokens, std::string_view key)
{
    if (tokens.empty() || tokens.front().line == tokens.back().line)
    {
        return nullptr;
    }
    int depth = 0;
    for (std::size_t i = 1; i < tokens.size(); ++i)
    {
        depth += int{tokens[i - 1].is('(')} - int{tokens[i - 1].is(')')};
        if (depth == 0 && tokens[i].isText() && tokens[i].line > tokens[i - 1].line &&
            (key.empty() || tokens[i].text == key))
        {
            return &tokens[i];
        }
    }
    return nullptr;
}

} // namespace halocline::detail
