#pragma once

#include <filesystem>
#include <string_view>

struct gzFile_s;

namespace halocline::detail
{

/// A file that is written under a hidden name and takes its own only when it is complete.
class OutputFile
{
public:
    OutputFile(std::filesystem::path path, bool compressed);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    void write(std::string_view bytes);
    void commit();

private:
    std::filesystem::path path_;
    std::filesystem::path temporary_;
    bool compressed_;
    gzFile_s* file_ = nullptr;
};

/// Makes a folder and those above it.
void makeFolders(const std::filesystem::path& folder);

} // namespace halocline::detail
