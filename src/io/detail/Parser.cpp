#include <io/detail/Parser.hpp>

#include <io/Unit.hpp>
#include <io/detail/Pattern.hpp>
#include <io/detail/Usage.hpp>
#include <io/detail/Values.hpp>

#include <algorithm>

namespace halocline::detail
{
namespace
{

bool isMacro(const Token& token)
{
    return token.isWord() && (token.text.starts_with('$') || token.text.starts_with("-$"));
}

bool isDirective(const Token& token)
{
    return token.isWord() && token.text.starts_with('#');
}

/// The item type of the list that `tokens` begins with, from its `List<T>` or the shape of its first item.
std::optional<ItemType> guessItemType(const TokenStream& tokens)
{
    const Token& first = tokens.peek();
    if (first.isWord())
    {
        const bool isList = first.text.starts_with("List<") && first.text.ends_with('>');
        return isList ? itemTypeNamed(first.text.substr(5, first.text.size() - 6)) : std::nullopt;
    }
    const std::size_t item = first.isInteger() ? 2 : 1;
    if (!tokens.peek(item).is('('))
    {
        return first.isInteger() || first.is('(') ? std::optional(ItemType::scalars) : std::nullopt;
    }
    int components = 0;
    while (tokens.peek(item + 1 + components).isNumber())
    {
        ++components;
    }
    for (const ItemType type :
         {ItemType::vectors, ItemType::symmTensors, ItemType::tensors, ItemType::sphericalTensors})
    {
        if (componentsOf(type) == components)
        {
            return type;
        }
    }
    return std::nullopt;
}

/// Gives `nonuniform` data that was written with macros or without `List<T>` the usual flat form.
void flattenNonuniform(Entry& entry)
{
    TokenStream tokens(entry.tokens, entry.location, entry.key);
    const auto type = tokens.accept("nonuniform") ? guessItemType(tokens) : std::nullopt;
    if (type)
    {
        Tokens flat{entry.tokens->front()};
        appendTokens(flat, readItems(tokens, *type));
        flat.back().line = flat.front().line;
        tokens.expectEnd();
        entry.tokens = std::make_shared<Tokens>(std::move(flat));
    }
}

/// Turns a field's `uniform 1 [bar]` into SI units at once, so that all who carry fields see plain values.
void applyFieldUnit(Entry& entry)
{
    const Tokens& given = *entry.tokens;
    const auto open = std::ranges::find_if(given, [](const Token& token) { return token.is('['); });
    if (open == given.end() || !(given[0].is("uniform") || given[0].is("nonuniform")))
    {
        return;
    }
    TokenStream unit(std::make_shared<Tokens>(open, given.end()), entry.location, entry.key);
    const double factor = readUnit(unit).factor;
    Tokens plain(given.begin(), open);
    while (!unit.atEnd())
    {
        plain.push_back(unit.next());
    }
    for (std::size_t i = 0; i < plain.size(); ++i)
    {
        if (Token& token = plain[i]; token.isList() && !token.list->holdsLabels())
        {
            const NumberList list = token.list->slice(0, token.list->size());
            Array<scalar> scaled(list.scalars().size());
            std::ranges::transform(list.scalars(), scaled.begin(),
                                   [&](scalar x) { return static_cast<scalar>(x * factor); });
            token.list = std::make_shared<NumberList>(list.type(), std::move(scaled));
        }
        else if (token.isNumber() &&
                 !(i + 1 < plain.size() && (plain[i + 1].is('(') || plain[i + 1].is('{'))))
        {
            token = {.kind = Token::Kind::real, .line = token.line, .real = token.real * factor};
        }
    }
    entry.tokens = std::make_shared<Tokens>(std::move(plain));
}

/// Replaces the macros in the formulas of a condition, which is later read and written without the entries
/// around it.
void expandFormulas(Dictionary& dictionary, Scopes& scopes)
{
    const Entry* type = dictionary.peekEntry("type", Match::exact);
    const bool ofFunctionObject =
        type != nullptr && !type->isDict() && !type->tokens->empty() && type->tokens->front().is("exprField");
    if (ofFunctionObject || (!dictionary.peekEntry("valueExpr", Match::exact) &&
                             !dictionary.peekEntry("expression", Match::exact)))
    {
        return;
    }
    for (const char* key : {"valueExpr", "expression", "variables"})
    {
        const Entry* given = dictionary.peekEntry(key, Match::exact);
        if (given == nullptr || given->isDict())
        {
            continue;
        }
        Entry entry = *given;
        Tokens tokens = *entry.tokens;
        for (Token& token : tokens)
        {
            if (token.kind == Token::Kind::string || token.kind == Token::Kind::verbatim)
            {
                token.text = scopes.expandText(token.text, entry.location, true);
            }
        }
        entry.tokens = std::make_shared<Tokens>(std::move(tokens));
        dictionary.setEntry(std::move(entry));
    }
}

} // namespace

Dictionary parseDictionary(Lexer& lexer, char closer)
{
    Dictionary dictionary(lexer.locate(0));
    Scopes scopes(*dictionary.location().file);
    scopes.enter(dictionary, "");
    Parser(lexer, scopes).readEntries(closer, lexer.scanner().line);
    return dictionary;
}

Parser::Parser(Lexer& lexer, Scopes& scopes, const Parser* includer)
    : lexer_(lexer),
      scopes_(scopes),
      includer_(includer),
      mode_(includer != nullptr ? includer->mode_ : Mode::merge),
      nesting_(includer != nullptr ? includer->nesting_ : 0)
{
}

Token Parser::next()
{
    Token token = lexer_.next();
    while (isDirective(token) && runConditional(token))
    {
        token = lexer_.next();
    }
    if (token.kind == Token::Kind::end && !conditions_.empty())
    {
        throw lexer_.locate(conditions_.back()).error("this #if has no #endif");
    }
    return token;
}

void Parser::readEntries(char closer, int openedAt)
{
    for (Token token = next(); !token.is(closer); token = next())
    {
        if (token.kind == Token::Kind::end)
        {
            if (closer == '\0')
            {
                return;
            }
            const std::string& name = scopes_.current().name();
            throw lexer_.locate(openedAt).error(
                fmt::format("the '{}' that closes {} is missing, or the file is cut short", closer,
                            name.empty() ? "the list" : "'" + name + "'"));
        }
        if (isDirective(token) && !token.is("#word"))
        {
            runDirective(token);
        }
        else if (!token.is(';'))
        {
            const bool repeatsHeader = closer == '\0' && token.is("FoamFile");
            readEntry(std::move(token), mode_);
            if (repeatsHeader)
            {
                scopes_.current().remove("FoamFile");
            }
        }
    }
}

void Parser::readEntry(Token key, Mode mode)
{
    const FileLocation where = here(key);
    if (key.isWord() && key.text.starts_with('$') && Scopes::isOneMacro(key.text))
    {
        const Scopes::Meaning meaning = scopes_.resolve(std::string_view(key.text).substr(1), where, true);
        if (meaning.entry != nullptr && meaning.entry->isDict())
        {
            scopes_.current().merge(meaning.entry->dictionary);
            return;
        }
        if (meaning.entry == nullptr && meaning.tokens.empty())
        {
            return;
        }
    }
    if (isMacro(key) || isDirective(key))
    {
        Tokens expanded;
        append(expanded, key);
        if (expanded.empty())
        {
            return;
        }
        if (expanded.size() != 1 || expanded[0].text.empty())
        {
            throw where.error(fmt::format(
                "{} stands where a keyword should, but is neither a word nor a dictionary", key.describe()));
        }
        key = expanded[0];
    }
    if (!key.isText() && !key.isNumber())
    {
        throw where.error(key.is('}') ? "this '}' closes nothing"
                                      : fmt::format("expected a keyword but found {}", key.describe()));
    }
    Entry entry{.key = key.text, .location = where, .usage = std::make_shared<Usage>()};
    try
    {
        entry.pattern = key.kind == Token::Kind::string ? compilePattern(key.text) : nullptr;
    }
    catch (const Error& failure)
    {
        throw where.error(failure.what());
    }
    Token first = next();
    const bool copiesEntry = isMacro(first) && lexer_.scanner().skipSpace() == ';';
    const Entry* source =
        copiesEntry ? scopes_.find(std::string_view(first.text).substr(1), Match::exact) : nullptr;
    if (first.is('{'))
    {
        entry.dictionary = readDictionary(key.text, key.line);
    }
    else if (source != nullptr && source->isDict())
    {
        scopes_.spend(source->dictionary, where);
        entry.dictionary = source->dictionary;
    }
    else
    {
        entry.tokens = std::make_shared<Tokens>(readValue(key, std::move(first)));
        applyFieldUnit(entry);
        flattenNonuniform(entry);
    }
    add(std::move(entry), mode);
}

void Parser::add(Entry entry, Mode mode)
{
    Dictionary& target = scopes_.current();
    const bool exists = target.peekEntry(entry.key, Match::exact) != nullptr;
    if (exists && mode == Mode::refuse)
    {
        throw entry.location.error(
            fmt::format("'{}' is given twice, which #inputMode error forbids", entry.key));
    }
    if (mode == Mode::merge)
    {
        target.merge(std::move(entry));
    }
    else if (!exists || mode == Mode::overwrite)
    {
        target.setEntry(std::move(entry));
    }
}

Dictionary Parser::readDictionary(const std::string& key, int line)
{
    const std::string& outer = scopes_.current().name();
    Dictionary dictionary(lexer_.locate(line), outer.empty() ? key : outer + '/' + key);
    scopes_.enter(dictionary, key);
    readEntries('}', line);
    expandFormulas(dictionary, scopes_);
    scopes_.leave();
    return dictionary;
}

Tokens Parser::readValue(const Token& key, Token token)
{
    Tokens value;
    std::vector<Token> open;
    for (; !open.empty() || !token.is(';'); token = next())
    {
        const bool closesRepeat = token.is('}') && !open.empty() && open.back().is('{');
        if (token.kind == Token::Kind::end || (token.is('}') && !closesRepeat) || token.is(';'))
        {
            if (!open.empty())
            {
                throw here(open.back())
                    .error(fmt::format("entry '{}': this {} is not closed before {} on line {}", key.text,
                                       open.back().describe(), token.describe(), token.line));
            }
            const Token* swallowed = findSwallowedKey(value);
            throw here(swallowed != nullptr ? *(swallowed - 1)
                       : value.empty()      ? key
                                            : value.back())
                .error(
                    fmt::format("entry '{}': a ';' is missing{}", key.text,
                                token.is('}') || swallowed != nullptr ? "" : ", or the file is cut short"));
        }
        const char* at = lexer_.scanner().at;
        const bool opensRepeat =
            token.is('{') && !value.empty() && value.back().isInteger() && !Scanner::isSpace(at[-2]);
        if (token.is('(') || token.is('[') || opensRepeat)
        {
            open.push_back(token);
        }
        else if (token.is(')') || token.is(']') || closesRepeat)
        {
            if (open.empty() || !open.back().is(token.is(')') ? '(' : token.is(']') ? '[' : '{'))
            {
                throw here(token).error(
                    fmt::format("entry '{}': this {} closes nothing", key.text, token.describe()));
            }
            open.pop_back();
        }
        else if (token.is('{'))
        {
            const bool named = !value.empty() && value.back().isText();
            token.dictionary = std::make_shared<Dictionary>(
                readDictionary(named ? value.back().text : key.text, token.line));
            token.kind = Token::Kind::dictionary;
        }
        append(value, std::move(token));
    }
    return value;
}

void Parser::append(Tokens& value, Token token)
{
    if (!isMacro(token) && !isDirective(token))
    {
        value.push_back(std::move(token));
        return;
    }
    const std::size_t start = value.size();
    if (isMacro(token))
    {
        appendTokens(value, scopes_.expandWord(token.text, here(token)));
    }
    else
    {
        appendDirective(value, token);
    }
    // A fault is reported where the value is used.
    for (std::size_t i = start; i < value.size(); ++i)
    {
        value[i].line = token.line;
    }
}

} // namespace halocline::detail
