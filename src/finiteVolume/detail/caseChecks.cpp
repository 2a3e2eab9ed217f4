#include <finiteVolume/detail/caseChecks.hpp>

#include <Pstream/output.hpp>
#include <Pstream/reduce.hpp>
#include <Pstream/warning.hpp>
#include <finiteVolume/detail/frameSources.hpp>
#include <fmt/ranges.h>

namespace halocline::detail
{

void refuseUnhandledFeatures(Simulation& run, const std::vector<CaseFeature>& handled)
{
    const auto readUnhandled = [&](CaseFeature feature, const char* folder, const char* name)
    {
        const std::string path = std::filesystem::path(folder) / run.settings().region / name;
        CaseDictionaries& files = run.time().dictionaries();
        return std::ranges::count(handled, feature) == 0 && files.has(path) ? files.read(path) : Dictionary();
    };
    for (const auto& [feature, folder, name] : {std::tuple(CaseFeature::fvOptions, "constant", "fvOptions"),
                                                std::tuple(CaseFeature::fvOptions, "system", "fvOptions"),
                                                std::tuple(CaseFeature::fvOptions, "constant", "fvModels"),
                                                std::tuple(CaseFeature::fvOptions, "system", "fvConstraints"),
                                                std::tuple(CaseFeature::MRF, "constant", "MRFProperties")})
    {
        const Dictionary file = readUnhandled(feature, folder, name);
        for (const Entry& entry : file.entries())
        {
            if (entry.isDict() && entry.dictionary.getOr("active", true))
            {
                run.refuse(file.error(entry.key, fmt::format("{} is not supported by this solver, and '{}' "
                                                             "would change the solution",
                                                             name, entry.key)));
            }
        }
    }
    for (const char* folder : {"constant", "system"})
    {
        const Dictionary file = readUnhandled(CaseFeature::MRF, folder, "fvOptions");
        for (const Entry& entry : file.entries())
        {
            if (isFrameSource(entry) && entry.dictionary.getOr("active", true) &&
                std::ranges::count(handled, CaseFeature::fvOptions) > 0)
            {
                run.refuse(file.error(entry.key, "a rotating frame is not supported by this solver"));
            }
        }
    }
    const Dictionary motion = readUnhandled(CaseFeature::movingMesh, "constant", "dynamicMeshDict");
    if (!motion.empty() && motion.getOr<std::string>("dynamicFvMesh", "") != "staticFvMesh")
    {
        run.refuse(motion.error("dynamicFvMesh", "a moving mesh is not supported by this solver"));
    }
}

void warnOfLibraries(const Dictionary& controlDict)
{
    const auto isOpenFoams = [](const Token& token)
    {
        return !token.isText() ||
               matchesPattern(
                   "(lib)?(atmosphericModels|fvOptions|fvModels|fvConstraints|forces|sampling|"
                   "(field|solver|utility)FunctionObjects|turbulenceModels|"
                   "incompressible(Turbulence|RAS|LES|Transport)Models?|OpenFOAM|finiteVolume|meshTools|"
                   "decompositionMethods|(scotch|ptscotch|metis)Decomp)(\\.so|\\.dylib|\\.dll)?",
                   token.text);
    };
    const Entry* entry = controlDict.findEntry("libs");
    if (entry == nullptr)
    {
        return;
    }
    std::vector<std::string> others = entry->isDict() ? entry->dictionary.keys() : std::vector<std::string>();
    for (std::size_t i = 0; !entry->isDict() && i < entry->tokens->size(); ++i)
    {
        if (const Token& token = (*entry->tokens)[i]; !isOpenFoams(token))
        {
            others.push_back(token.text);
        }
    }
    if (!others.empty())
    {
        warning("controlDict's libs are not loaded, since a case is only data: {}. See -lib",
                fmt::join(others, ", "));
    }
}

void describeMesh(const FvMesh& mesh, std::span<const vector> points)
{
    // The upper bound, the lower one negated, and how far any internal face looks along each axis.
    std::array<vector, 3> most;
    most.fill(vector::Constant(std::numeric_limits<scalar>::lowest()));
    for (const vector& point : points)
    {
        most[0] = most[0].cwiseMax(point);
        most[1] = most[1].cwiseMax(-point);
    }
    const bool flat = std::ranges::count(mesh.solvedDirections(), false) > 0;
    for (localIndex face = 0; flat && face < mesh.nInternalFaces(); ++face)
    {
        most[2] = most[2].cwiseMax(mesh.normal(face).cwiseAbs());
    }
    reduce(std::span(most[0].data(), 9), maxOp<scalar>(), UPstream::msgType(), mesh.comm());

    const auto text = [](const vector& v)
    { return fmt::format("({:g} {:g} {:g})", v[0] + 0, v[1] + 0, v[2] + 0); };
    std::string solved;
    std::string doubtful;
    for (int axis = 0; axis < 3; ++axis)
    {
        const std::string name{' ', "xyz"[axis]};
        solved += mesh.solvedDirections()[axis] ? name : "";
        doubtful += !mesh.solvedDirections()[axis] && most[2][axis] > 0.5 ? name : "";
    }
    Info << fmt::format("Bounding box {} {}; solved directions:{}\n", text(-most[1]), text(most[0]),
                        solved.empty() ? " none" : solved);
    if (!doubtful.empty())
    {
        warning("the mesh is several cells thick along{}, but empty patches face that way, so it is not "
                "solved for. "
                "Was a patch left out of blockMeshDict?",
                doubtful);
    }
}

} // namespace halocline::detail
