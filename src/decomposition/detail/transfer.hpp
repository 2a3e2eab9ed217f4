#pragma once

#include <decomposition/detail/CaseSource.hpp>
#include <decomposition/detail/ProcessorUpdate.hpp>
#include <decomposition/detail/Recipe.hpp>
#include <io/Arguments.hpp>

// The work of decomposePar, reconstructPar and redistributePar. All of it is collective.
namespace halocline::decomposition
{

/// Refuses to go on if the case has processor folders. `option` is the one that replaces them.
void refuseProcessorFolders(const std::filesystem::path& caseFolder, std::string_view option);

struct SplitOptions
{
    ProcessorUpdate::Old old = ProcessorUpdate::Old::remove;

    /// Also writes each cell's part, as constant/cellDecomposition and as the field cellDist.
    bool cellDist = false;

    /// Copies the folder 0 into each part as it is, for a mesh that is yet to be refined in parallel.
    bool copyZero = false;

    /// Waits for the disk before the old folders go, where they may hold the only copy of a run.
    bool sync = false;
};

/// Writes new processor folders with the mesh and the given times.
void writeParts(CaseSource& source, const Recipe& recipe, const std::vector<Instant>& times,
                const SplitOptions& options);

/// Writes the given times into the processor folders that are there. For one rank only.
void writePartFields(WholeSource& source, const std::vector<Instant>& times);

/// Writes the given times as whole-case files, and the mesh if the case has no whole one. `patterns` selects
/// fields, or all if it is empty. A time that is not whole is left out, and refused after the others.
void writeWhole(PartsSource& source, const std::vector<Instant>& times,
                const std::vector<std::string>& patterns);

/// The times that the command line selects, -newTimes included.
std::vector<Instant> timesToJoin(const Arguments& arguments, const PartsSource& source);

} // namespace halocline::decomposition
