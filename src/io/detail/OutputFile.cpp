#include <io/detail/OutputFile.hpp>

#include <io/detail/InputFile.hpp>

#include <unistd.h>
#include <zlib.h>

namespace halocline::detail
{

void makeFolders(const std::filesystem::path& folder)
{
    std::error_code failure;
    if (!folder.empty() && !std::filesystem::create_directories(folder, failure) && failure)
    {
        throw Error("{}: cannot make the folder: {}", folder.string(), failure.message());
    }
}

OutputFile::OutputFile(std::filesystem::path path, bool compressed)
    : path_(std::move(path)),
      temporary_(path_.parent_path() / ("." + path_.filename().string() + ".tmp")),
      compressed_(compressed)
{
    makeFolders(path_.parent_path());
    // Level 1 is several times faster than the default, for files a tenth larger. 'T' means no compression.
    file_ = gzopen(temporary_.c_str(), compressed ? "wbe1" : "wbeT");
    if (file_ == nullptr)
    {
        throw systemError(path_, "write the file");
    }
}

OutputFile::~OutputFile()
{
    if (file_ != nullptr)
    {
        gzclose(file_);
    }
    if (!temporary_.empty())
    {
        unlink(temporary_.c_str());
    }
}

void OutputFile::write(std::string_view bytes)
{
    if (gzfwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size())
    {
        throw systemError(path_, "write the file");
    }
}

void OutputFile::commit()
{
    const std::filesystem::path target = compressed_ ? gzipped(path_) : path_;
    if (gzclose(std::exchange(file_, nullptr)) != Z_OK || rename(temporary_.c_str(), target.c_str()) != 0)
    {
        throw systemError(path_, "write the file");
    }
    temporary_.clear();
    unlink((compressed_ ? path_ : gzipped(path_)).c_str());
}

} // namespace halocline::detail
