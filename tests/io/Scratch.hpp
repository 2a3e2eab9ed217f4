#pragma once

#include <core/Error.hpp>

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <functional>

namespace halocline::test
{

/// A temporary folder, with a space in its name.
class Scratch
{
public:
    Scratch()
    {
        std::string name = (std::filesystem::temp_directory_path() / "halocline io-XXXXXX").string();
        path_ = mkdtemp(name.data());
    }

    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() { std::filesystem::remove_all(path_); }

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

    std::filesystem::path write(const std::string& name, const std::string& text) const // NOLINT(*-nodiscard)
    {
        std::filesystem::create_directories((path_ / name).parent_path());
        std::ofstream(path_ / name, std::ios::binary) << text;
        return path_ / name;
    }

    std::string read(const std::string& name) const
    {
        std::ifstream file(path_ / name, std::ios::binary);
        return {std::istreambuf_iterator<char>(file), {}};
    }

private:
    std::filesystem::path path_;
};

/// Whether `action` throws an Error whose text holds every phrase.
inline testing::AssertionResult refuses(const std::function<void()>& action,
                                        const std::vector<std::string>& phrases)
{
    try
    {
        action();
    }
    catch (const Error& failure)
    {
        for (const std::string& phrase : phrases)
        {
            if (std::string_view(failure.what()).find(phrase) == std::string_view::npos)
            {
                return testing::AssertionFailure() << "'" << phrase << "' is not in: " << failure.what();
            }
        }
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "nothing was thrown; expected " << phrases.at(0);
}

using Words = std::vector<std::string>;

} // namespace halocline::test
