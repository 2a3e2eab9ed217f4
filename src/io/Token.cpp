#include <io/Token.hpp>

#include <io/Dictionary.hpp>
#include <io/detail/Lexer.hpp>

#include <bit>

namespace halocline
{

Token Token::symbol(char character)
{
    return {.kind = Kind::punctuation, .text = std::string(1, character)};
}

Token Token::word(std::string text)
{
    return {.kind = Kind::word, .text = std::move(text)};
}

Token Token::string(std::string text)
{
    return {.kind = Kind::string, .text = std::move(text)};
}

std::string Token::describe() const
{
    constexpr std::size_t longest = 60;
    switch (kind)
    {
    case Kind::end:
        return "the end";
    case Kind::integer:
        return fmt::format("'{}'", integer);
    case Kind::real:
        return fmt::format("'{}'", real);
    case Kind::verbatim:
        return "code in #{ #}";
    case Kind::list:
        return fmt::format("a List<{}>", nameOf(list->type()));
    case Kind::dictionary:
        return "a dictionary";
    default:
        return fmt::format("'{}{}'", text.substr(0, longest), text.size() > longest ? "..." : "");
    }
}

void appendTokens(Tokens& tokens, std::string_view text)
{
    tokens.push_back(detail::isPlainWord(text) ? Token::word(std::string(text))
                                               : Token::string(std::string(text)));
}

void appendTokens(Tokens& tokens, Token token)
{
    tokens.push_back(std::move(token));
}

void appendTokens(Tokens& tokens, NumberList list)
{
    tokens.push_back({.kind = Token::Kind::list, .list = std::make_shared<NumberList>(std::move(list))});
}

void appendTokens(Tokens& tokens, const Dimensions& dimensions)
{
    tokens.push_back(Token::symbol('['));
    for (const double exponent : std::bit_cast<std::array<double, 7>>(dimensions))
    {
        appendTokens(tokens, exponent);
    }
    tokens.push_back(Token::symbol(']'));
}

void appendTokens(Tokens& tokens, const Dictionary& dictionary)
{
    tokens.push_back(
        {.kind = Token::Kind::dictionary, .dictionary = std::make_shared<Dictionary>(dictionary)});
}

} // namespace halocline
