#include <io/detail/Lexer.hpp>

#include <io/detail/ListReader.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>

namespace halocline::detail
{
namespace
{

constexpr std::size_t longestWord = 4096;

bool isControl(char c)
{
    return static_cast<unsigned char>(c) < ' ' || c == '\x7f';
}

/// Parentheses that pair up belong to a word, as in div(phi,U); in `uniform(0 0 0)` they do not.
std::size_t wordLength(std::string_view text)
{
    std::size_t depth = 0;
    std::size_t outside = 0;
    for (std::size_t i = 0; i < std::min(text.size(), longestWord + 1); ++i)
    {
        const char c = text[i];
        const bool comment =
            c == '/' && (text.substr(i).starts_with("//") || text.substr(i).starts_with("/*"));
        if (isControl(c) || comment || std::string_view(" \";{}").find(c) != std::string_view::npos ||
            (depth == 0 && (c == ')' || c == '[' || c == ']')))
        {
            break;
        }
        depth += c == '(' ? 1 : c == ')' ? -1 : 0;
        outside = depth == 0 ? i + 1 : outside;
    }
    return outside;
}

/// Text pasted from the web or a PDF brings spaces that would join a keyword and so hide its entry.
bool holdsHiddenSpace(std::string_view word)
{
    constexpr std::array spaces{"\u00A0", "\u2002", "\u2003", "\u2009",
                                "\u200B", "\u202F", "\u3000", "\uFEFF"};
    return std::ranges::any_of(spaces,
                               [&](const char* space) { return word.find(space) != std::string_view::npos; });
}

std::size_t widthIn(std::string_view arch, std::string_view key, std::size_t fallback, const Scanner& scanner)
{
    const std::size_t place = arch.find(key);
    const std::string_view bits = place == std::string_view::npos ? "" : arch.substr(place + key.size(), 2);
    if (!bits.empty() && bits != "32" && bits != "64")
    {
        throw scanner.error(fmt::format("arch \"{}\": only widths of 32 and 64 bits can be read", arch));
    }
    return bits.empty() ? fallback : bits == "32" ? 4 : 8;
}

} // namespace

bool isPlainWord(std::string_view text)
{
    return !text.empty() && text.size() <= longestWord && wordLength(text) == text.size() &&
           (std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '_' ||
            (text[0] & 0x80) != 0) &&
           text.find_first_of("/'\\") == std::string_view::npos;
}

std::size_t findClosing(std::string_view text, char close)
{
    std::size_t depth = 0;
    for (std::size_t i = 0; i < text.size(); ++i)
    {
        depth += text[i] == text[0] ? 1 : 0;
        if (text[i] == close && --depth == 0)
        {
            return i;
        }
    }
    return std::string_view::npos;
}

Lexer::Lexer(const std::shared_ptr<const InputFile>& file, Lists lists)
    : scanner_{file, file->bytes().data(), file->bytes().data() + file->bytes().size()}, lists_(lists)
{
    constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
    scanner_.at += scanner_.rest().starts_with(byteOrderMark) ? byteOrderMark.size() : 0;
}

std::optional<FileHeader> Lexer::readHeader()
{
    constexpr std::string_view keyword = "FoamFile";
    scanner_.skipSpace();
    if (scanner_.rest().substr(0, wordLength(scanner_.rest())) != keyword)
    {
        return std::nullopt;
    }
    scanner_.at += keyword.size();
    if (!scanner_.accept('{'))
    {
        throw scanner_.error("expected '{' after FoamFile");
    }
    Dictionary header(locate(scanner_.line), "FoamFile");
    while (!scanner_.accept('}'))
    {
        const Token key = next();
        const Token value = next();
        if (key.isWord() && value.is('{'))
        {
            --scanner_.at;
            readEnclosed('{', '}');
            continue;
        }
        if (!key.isWord() || !(value.is(';') || scanner_.accept(';')))
        {
            throw locate(key.line).error(scanner_.rest().empty()
                                             ? "the file ends inside its header: it is cut short"
                                             : "a ';' or the '}' is missing in the FoamFile header");
        }
        header.setEntry({key.text, locate(key.line), std::make_shared<Tokens>(1, Token::string(value.text))});
    }
    FileLayout& layout = scanner_.layout;
    layout.binary = header.chooseOr("format", {"ascii", "binary"}, "ascii") == "binary";
    if (layout.binary)
    {
        const auto arch = header.getOr<std::string>("arch", "");
        layout.labelBytes = widthIn(arch, "label=", 4, scanner_);
        layout.scalarBytes = widthIn(arch, "scalar=", 8, scanner_);
        if (arch.starts_with("MSB") != (std::endian::native == std::endian::big))
        {
            throw header.error("arch",
                               "binary data of another byte order cannot be read; convert it to ASCII");
        }
    }
    return FileHeader{header.getOr<std::string>("class", ""), header.getOr<std::string>("note", "")};
}

Token Lexer::next()
{
    scanner_.skipSpace();
    const int line = scanner_.line;
    Token token = readToken();
    token.line = line;
    return token;
}

Token Lexer::readToken()
{
    const char c = scanner_.peek();
    if (scanner_.rest().empty())
    {
        return {};
    }
    if (isControl(c))
    {
        throw scanner_.error(fmt::format("unexpected byte {:#04x}: the file is damaged, is UTF-16, or holds "
                                         "binary data that its header does not announce",
                                         static_cast<int>(c)));
    }
    if (std::string_view("(){}[];,").find(c) != std::string_view::npos)
    {
        return Token::symbol(*scanner_.at++);
    }
    if (c == '"')
    {
        return readString();
    }
    if (c == '#' && scanner_.peek(1) == '{')
    {
        return readVerbatim();
    }
    if (c == '$' || (c == '-' && scanner_.peek(1) == '$'))
    {
        return readMacro();
    }
    if (auto number = readNumber())
    {
        return std::move(*number);
    }
    return readWord();
}

std::optional<Token> Lexer::readNumber()
{
    const char* start = scanner_.at;
    const char lead = scanner_.peek(*start == '-' || *start == '+' ? 1 : 0);
    if ((lead < '0' || lead > '9') && lead != '.')
    {
        return std::nullopt;
    }
    Token token;
    // As an integer, -0 would lose its sign.
    if (!scanner_.rest().starts_with("-0") && scanner_.readNumber(token.integer))
    {
        token.kind = Token::Kind::integer;
        token.real = static_cast<double>(token.integer);
    }
    else if (scanner_.readNumber(token.real))
    {
        token.kind = Token::Kind::real;
    }
    else
    {
        return std::nullopt;
    }
    token.text.assign(start, scanner_.at);
    return token;
}

Token Lexer::readWord()
{
    const std::size_t length = wordLength(scanner_.rest());
    if (length > longestWord)
    {
        throw scanner_.error(fmt::format("a word is longer than the limit of {} characters", longestWord));
    }
    const std::string_view word = scanner_.rest().substr(0, length);
    if (holdsHiddenSpace(word))
    {
        throw scanner_.error(
            fmt::format("'{}' holds a no-break or other special space; type a plain one", word));
    }
    const std::size_t close = word.find('>');
    const auto type = word.starts_with("List<") && close != std::string_view::npos
                          ? itemTypeNamed(word.substr(5, close - 5))
                          : std::nullopt;
    if (!type)
    {
        const std::string_view taken = word.starts_with('#') ? word.substr(0, word.find('(')) : word;
        scanner_.at += taken.size();
        return Token::word(std::string(taken));
    }
    scanner_.at += close + 1;
    if (auto list = readPlainList(scanner_, *type, lists_))
    {
        return {.kind = Token::Kind::list, .list = std::make_shared<NumberList>(std::move(*list))};
    }
    return Token::word(std::string(word.substr(0, close + 1)));
}

Token Lexer::readString()
{
    std::string text;
    for (const char* at = scanner_.at + 1; at != scanner_.end && *at != '\n'; ++at)
    {
        const std::string_view rest(at, scanner_.end - at);
        if (*at == '"')
        {
            scanner_.skipTo(at + 1);
            return Token::string(std::move(text));
        }
        if (rest.starts_with("\\\n") || rest.starts_with("\\\r\n"))
        {
            at += rest.find('\n');
            continue;
        }
        // Backslashes other than the one before a quote stay, since patterns need them.
        if (rest.starts_with("\\\\"))
        {
            text += *at++;
        }
        else if (rest.starts_with("\\\""))
        {
            ++at;
        }
        text += *at;
    }
    throw scanner_.error("this string's '\"' is never closed");
}

Token Lexer::readVerbatim()
{
    const std::string_view rest = scanner_.rest();
    const std::size_t close = rest.find("#}", 2);
    if (close == std::string_view::npos)
    {
        throw scanner_.error("this '#{' is never closed");
    }
    scanner_.skipTo(scanner_.at + close + 2);
    return {.kind = Token::Kind::verbatim, .text = std::string(rest.substr(2, close - 2))};
}

Token Lexer::readMacro()
{
    const char* start = scanner_.at;
    while (const std::size_t length = wordLength(scanner_.rest()))
    {
        scanner_.at += length;
        if (scanner_.at[-1] != '$' || scanner_.peek() != '{')
        {
            break;
        }
        readEnclosed('{', '}');
    }
    return Token::word({start, scanner_.at});
}

std::string Lexer::readEnclosed(char open, char close)
{
    scanner_.skipSpace();
    const std::string_view rest = scanner_.rest();
    const std::size_t length = rest.starts_with(open) ? findClosing(rest, close) : std::string_view::npos;
    if (length == std::string_view::npos)
    {
        throw scanner_.error(fmt::format("this '{}' is never closed", open));
    }
    scanner_.skipTo(scanner_.at + length + 1);
    return std::string(rest.substr(1, length - 1));
}

} // namespace halocline::detail
