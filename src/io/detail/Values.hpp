#pragma once

#include <io/TokenStream.hpp>

namespace halocline::detail
{

/// Nothing unless the token spells on or off.
std::optional<bool> switchValue(const Token& token);

/// The items of a list, one after another, without parentheses around them all.
Tokens itemTokens(const NumberList& list);

/// Reads one item, or a list of them, from tokens.
NumberList readItem(TokenStream& tokens, ItemType type);
NumberList readItems(TokenStream& tokens, ItemType type);

/// `size` times the one item of `item`, as a deferred list.
NumberList repeated(NumberList item, globalLabel size);

/// Whether items are written in parentheses.
inline bool isTuple(ItemType type)
{
    return type != ItemType::scalars && type < ItemType::labels;
}

std::string wrongCount(std::int64_t announced, std::int64_t found);

/// The first token that looks like the key of an entry swallowed by a missing ';': a word outside all
/// parentheses that begins a line, and equals `key` unless that is empty.
const Token* findSwallowedKey(const Tokens& tokens, std::string_view key = {});

} // namespace halocline::detail
