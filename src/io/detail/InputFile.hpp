#pragma once

#include <io/Dictionary.hpp>

namespace halocline::detail
{

/// The bytes of a case file: mapped where it is large, and inflated where it is gzipped.
class InputFile
{
public:
    /// Opens `path` or `path`.gz. For deferred lists, gzipped data goes to a temporary file and not to
    /// memory.
    InputFile(const std::filesystem::path& path, Lists lists);
    InputFile(std::string text, const std::string& name);
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;
    ~InputFile();

    /// No more than the first `bytes` of a file.
    static std::shared_ptr<InputFile> start(const std::filesystem::path& path, std::size_t bytes);

    std::string_view bytes() const { return mapped_.empty() ? std::string_view(text_) : mapped_; }
    const std::shared_ptr<const std::string>& name() const { return name_; }

    /// Lets the pages of [begin, end) leave this process's memory. They can still be read.
    void release(const char* begin, const char* end) const;

private:
    void map(int descriptor, std::size_t size);

    std::shared_ptr<const std::string> name_;
    std::string text_;
    std::string_view mapped_;
};

std::filesystem::path gzipped(const std::filesystem::path& path);

/// "path: cannot <action>: <what errno says>".
Error systemError(const std::filesystem::path& path, std::string_view action);

} // namespace halocline::detail
