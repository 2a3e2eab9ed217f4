#include <monitors/FunctionObject.hpp>

#include <Pstream/Pstream.hpp>

#include <cstring>
#include <set>

namespace halocline
{

std::vector<std::string> selectFields(const FvMesh& mesh, const std::string& function,
                                      const Dictionary& settings)
{
    std::set<std::string> selected;
    for (const std::string& pattern : settings.get<std::vector<std::string>>("fields"))
    {
        std::vector<std::string> names = mesh.fieldNames();
        std::erase_if(names, [&](const std::string& name) { return !matchesPattern(pattern, name); });
        if (names.empty())
        {
            Info << fmt::format("Warning: {}: this solver has no field '{}'\n", function, pattern);
        }
        selected.insert(names.begin(), names.end());
    }
    return {selected.begin(), selected.end()};
}

ResultFile::ResultFile(const FvMesh& mesh, const std::string& function, const std::string& name,
                       const std::string& header)
    : mesh_(mesh), path_(mesh.time().caseFolder() / "postProcessing" / function / mesh.time().name() / name)
{
    if (!UPstream::master(mesh.comm()))
    {
        return;
    }
    create_directories(path_.parent_path());
    if (path_.has_extension() && exists(path_))
    {
        path_.replace_filename(
            fmt::format("{}_{}{}", path_.stem().string(), mesh.time().name(), path_.extension().string()));
    }
    stream_.open(path_);
    append(header);
}

void ResultFile::addRow(const std::string& columns)
{
    if (UPstream::master(mesh_.comm()))
    {
        append(fmt::format("{:<13}{}\n", mesh_.time().name(), columns));
    }
}

std::string ResultFile::number(scalar value) const
{
    return fmt::format("{:.{}e}", value, mesh_.time().writeOptions().precision);
}

void ResultFile::append(const std::string& text)
{
    if (!(stream_ << text << std::flush))
    {
        throw Error("cannot write {}: {}", path_.string(), std::strerror(errno));
    }
}

} // namespace halocline
