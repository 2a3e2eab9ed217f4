// Stands in for a solver: reads a case's mesh and fields, saves this rank's part as decomposePar would in
// the folder `parts`, and writes the fields back unchanged one step later.

#include <Pstream/UPstream.hpp>
#include <decomposition/openCase.hpp>
#include <io/Arguments.hpp>
#include <mesh/MeshFiles.hpp>

using namespace halocline;

int main(int argc, char** argv)
{
    return runProgram(
        argc, argv, {.name = "passThroughStore", .summary = "", .parallel = true},
        [](const Arguments& arguments)
        {
            const std::filesystem::path& folder = arguments.caseFolder();
            const auto saved = folder / "parts" / fmt::format("processor{}", UPstream::myProcNo());
            Time time(folder);
            const auto store = openCase(folder);
            const MeshPart part = store->readMesh();
            writePolyMesh(saved / "constant/polyMesh", part.mesh, time.writeOptions());
            writeProcAddressing(saved / "constant/polyMesh", part.addressing, time.writeOptions());

            store->start(time);
            std::vector<FieldFile> fields;
            for (const std::string& name : listFields(folder / time.name()))
            {
                fields.push_back(store->readField(time.name(), name));
                fields.back().write(saved / time.name(), time.writeOptions());
            }
            time.advance();
            store->write(time, fields);
        });
}
