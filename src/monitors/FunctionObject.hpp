#pragma once

#include <core/Registry.hpp>
#include <fields/FvMesh.hpp>

#include <fstream>

namespace halocline
{

/// An entry of controlDict's `functions`. A new one has a constructor like Table's, which gets its name
/// and settings, and registers with `Table::add<MyFunction>("type")`. Both calls are collective.
class FunctionObject
{
public:
    using Table = Registry<FunctionObject, const FvMesh&, const std::string&, const Dictionary&>;

    virtual ~FunctionObject() = default;

    /// Called at the end of each step that the entry's writeControl selects.
    virtual void write() = 0;
};

/// The names, sorted, of the mesh's fields that fit the entry `fields`. It warns of a name that fits none.
std::vector<std::string> selectFields(const FvMesh& mesh, const std::string& function,
                                      const Dictionary& settings);

/// A table in postProcessing/<function>/<time>, which the master alone writes. Not collective.
class ResultFile
{
public:
    /// If an earlier run left this file, the new one has the time in its name too.
    ResultFile(const FvMesh& mesh, const std::string& function, const std::string& name,
               const std::string& header);

    /// Adds a line that begins with the present time, and flushes it.
    void addRow(const std::string& columns);

    /// The number in exponent form, with the case's writePrecision.
    std::string number(scalar value) const;

private:
    void append(const std::string& text);

    const FvMesh& mesh_;
    std::filesystem::path path_;
    std::ofstream stream_;
};

} // namespace halocline
