#include <Pstream/output.hpp>
#include <io/Arguments.hpp>
#include <mesh/MeshFiles.hpp>
#include <mesh/block/blockMesh.hpp>

using namespace halocline;
namespace fs = std::filesystem;

namespace
{

void makeMesh(const Arguments& arguments)
{
    const fs::path& folder = arguments.caseFolder();
    const fs::path target = folder / "constant" / "polyMesh";
    const fs::path control = folder / "system" / "controlDict";
    const WriteOptions options =
        fileExists(control) ? WriteOptions::from(Dictionary::read(control)) : WriteOptions();

    // Old cases keep the dictionary among the mesh's files.
    fs::path file = folder / (arguments.found("dict") ? arguments.text("dict") : "system/blockMeshDict");
    if (!arguments.found("dict") && !fileExists(file) && fileExists(target / "blockMeshDict"))
    {
        file = target / "blockMeshDict";
    }
    const PolyMesh mesh = blockMesh(Dictionary::read(file));

    StagedDirectory staged(target);
    writePolyMesh(staged.path(), mesh, options);
    std::error_code noOldMesh;
    for (const fs::path& old : fs::directory_iterator(target, noOldMesh))
    {
        if (old.filename().string().starts_with("blockMeshDict"))
        {
            fs::copy(old, staged.path() / old.filename());
        }
    }
    staged.commit();

    Info << fmt::format("  nPoints: {}\n  nCells: {}\n  nFaces: {}\n  nInternalFaces: {}\n",
                        mesh.points.size(), mesh.nCells, mesh.nFaces(), mesh.nInternalFaces());
    for (const PolyPatch& patch : mesh.patches)
    {
        Info << fmt::format("  patch {} ({}): {} faces\n", patch.name, patch.type, patch.size);
    }
    for (const Zone& zone : mesh.cellZones)
    {
        Info << fmt::format("  zone {}: {} cells\n", zone.name, zone.members.size());
    }
    Info << "End\n";
}

} // namespace

int main(int argc, char** argv)
{
    return runProgram(argc, argv,
                      {.name = "blockMesh",
                       .summary = "Makes constant/polyMesh from the blocks in system/blockMeshDict.",
                       .options = {{"dict", "FILE", "Another blockMeshDict, from the case's folder"}}},
                      makeMesh);
}
