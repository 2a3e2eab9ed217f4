#include <io/detail/InputFile.hpp>

#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <cstdio>

namespace halocline::detail
{
namespace
{

/// Smaller files are copied: users edit them during runs, and a mapped file that shrinks ends the process.
constexpr std::size_t smallestMapped = 1 << 18;

struct CloseFile
{
    void operator()(std::FILE* file) const { std::fclose(file); }
    void operator()(gzFile file) const { gzclose(file); }
};

std::string existingName(const std::filesystem::path& path)
{
    for (const auto& candidate : {path, gzipped(path)})
    {
        std::error_code ignored;
        if (std::filesystem::is_regular_file(candidate, ignored))
        {
            return candidate.string();
        }
    }
    throw Error("{}: there is no such file", path.string());
}

/// Hands over the file piece by piece, inflated if it is gzipped, for as long as `take` returns true.
void readPieces(const std::string& name, std::size_t pieceSize,
                const std::function<bool(std::string_view)>& take)
{
    const std::unique_ptr<gzFile_s, CloseFile> file(gzopen(name.c_str(), "rbe"));
    if (!file)
    {
        throw systemError(name, "open the file");
    }
    Array<char> piece(pieceSize);
    int count = 0;
    while ((count = gzread(file.get(), piece.data(), static_cast<unsigned>(piece.size()))) > 0)
    {
        if (!take({piece.data(), static_cast<std::size_t>(count)}))
        {
            return;
        }
    }
    int status = Z_OK;
    gzerror(file.get(), &status);
    if (status == Z_ERRNO)
    {
        throw systemError(name, "read the file");
    }
    if (status != Z_OK)
    {
        throw Error("{}: the gzipped data is {}", name, status == Z_BUF_ERROR ? "cut short" : "damaged");
    }
}

} // namespace

std::filesystem::path gzipped(const std::filesystem::path& path)
{
    return path.string() + ".gz";
}

Error systemError(const std::filesystem::path& path, std::string_view action)
{
    const int code = errno;
    return {"{}: cannot {}: {}", path.string(), action, std::generic_category().message(code)};
}

InputFile::InputFile(std::string text, const std::string& name)
    : name_(std::make_shared<std::string>(name)), text_(std::move(text))
{
}

InputFile::InputFile(const std::filesystem::path& path, Lists lists)
    : name_(std::make_shared<std::string>(existingName(path)))
{
    const std::size_t size = std::filesystem::file_size(*name_);
    const bool compressed = name_->ends_with(".gz");
    if (size < smallestMapped || (compressed && lists == Lists::loaded))
    {
        readPieces(*name_, 1 << 16,
                   [&](std::string_view piece)
                   {
                       text_ += piece;
                       return true;
                   });
        return;
    }
    const std::unique_ptr<std::FILE, CloseFile> file(compressed ? std::tmpfile()
                                                                : std::fopen(name_->c_str(), "rbe"));
    if (!file)
    {
        throw systemError(*name_, compressed ? "make a temporary file to inflate it" : "open the file");
    }
    if (compressed)
    {
        readPieces(*name_, 1 << 16, [&](std::string_view piece)
                   { return std::fwrite(piece.data(), 1, piece.size(), file.get()) == piece.size(); });
        if (std::fflush(file.get()) != 0 || std::ferror(file.get()) != 0)
        {
            throw systemError(*name_, "inflate it into a temporary file");
        }
    }
    map(fileno(file.get()), compressed ? std::ftell(file.get()) : size);
}

InputFile::~InputFile()
{
    if (!mapped_.empty())
    {
        munmap(const_cast<char*>(mapped_.data()), mapped_.size());
    }
}

std::shared_ptr<InputFile> InputFile::start(const std::filesystem::path& path, std::size_t bytes)
{
    const std::string name = existingName(path);
    std::string text;
    readPieces(name, bytes,
               [&](std::string_view piece)
               {
                   text = piece;
                   return false;
               });
    return std::make_shared<InputFile>(std::move(text), name);
}

void InputFile::map(int descriptor, std::size_t size)
{
    void* address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (address == MAP_FAILED)
    {
        throw systemError(*name_, "map the file");
    }
    mapped_ = {static_cast<const char*>(address), size};
}

void InputFile::release(const char* begin, const char* end) const
{
    if (!mapped_.empty() && end - begin >= getpagesize())
    {
        const char* page = begin - (begin - mapped_.data()) % getpagesize();
        madvise(const_cast<char*>(page), end - page, MADV_DONTNEED);
    }
}

} // namespace halocline::detail
