#pragma once

#include <io/detail/InputFile.hpp>

#include <charconv>

namespace halocline::detail
{

/// How a file stores lists, as its header says.
struct FileLayout
{
    bool binary = false;
    std::size_t labelBytes = 4;
    std::size_t scalarBytes = 8;
};

/// A place in a file's bytes. Copy it to look ahead.
struct Scanner
{
    std::shared_ptr<const InputFile> file;
    const char* at;
    const char* end;
    int line = 1;
    FileLayout layout{};

    /// Where the pages that are still held begin.
    const char* held = at;

    static bool isSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

    std::string_view rest() const { return {at, static_cast<std::size_t>(end - at)}; }
    char peek(std::size_t ahead = 0) const { return ahead < rest().size() ? at[ahead] : '\0'; }
    Error error(std::string_view cause) const { return FileLocation{file->name(), line}.error(cause); }

    /// Skips white space and comments, and returns the next character.
    char skipSpace()
    {
        for (; at != end; ++at)
        {
            if (*at == '\n')
            {
                line += line < std::numeric_limits<int>::max() ? 1 : 0;
            }
            else if (!isSpace(*at) && (*at != '/' || !skipComment()))
            {
                return *at;
            }
        }
        return '\0';
    }

    bool accept(char c)
    {
        const bool found = skipSpace() == c;
        at += found ? 1 : 0;
        return found;
    }

    /// Whether a number that stops at `stop` is a whole token.
    bool endsNumber(const char* stop) const
    {
        const char c = stop == end ? ' ' : *stop;
        return isSpace(c) || c == ')' || c == '(' || c == ';' || c == '{' || c == '}' || c == '[' ||
               c == ']' || c == '/' || c == '"';
    }

    /// Reads a number if one comes next.
    template<class T>
    bool readNumber(T& value)
    {
        const char* start = peek() == '+' ? at + 1 : at;
        const auto [stop, failure] = std::from_chars(start, end, value);
        if constexpr (std::is_floating_point_v<T>)
        {
            if (failure == std::errc::result_out_of_range && endsNumber(stop))
            {
                value = static_cast<T>(underflowed(stop));
                at = stop;
                return true;
            }
        }
        const bool found = failure == std::errc() && endsNumber(stop);
        at = found ? stop : at;
        return found;
    }

    /// Moves on to `place`, counting lines.
    void skipTo(const char* place);

    /// Keeps the memory of a mapped file small while a long list is read.
    void releaseBehind()
    {
        file->release(held, at);
        held = at;
    }

private:
    /// Stops on a comment's last character.
    bool skipComment();

    /// The value of a number that is too small for its type. Throws for one that is too large.
    double underflowed(const char* stop) const;
};

} // namespace halocline::detail
