// The smallest solver: each step adds 1 to the fields a and b. So a field's value must equal its time.

#include <Pstream/collectives.hpp>
#include <Pstream/output.hpp>
#include <io/Arguments.hpp>
#include <mesh/CaseStore.hpp>
#include <mesh/MeshFiles.hpp>

#include <unistd.h>

using namespace halocline;

namespace
{

/// Writes the mesh and the latest fields anew, in the format that controlDict asks for.
void rewrite(const std::filesystem::path& folder, const WriteOptions& options)
{
    writePolyMesh(folder / "constant/polyMesh", readPolyMesh(folder / "constant/polyMesh"), options);
    const std::filesystem::path time = folder / listTimes(folder).back().name;
    for (const std::string& name : listFields(time))
    {
        FieldFile::read(time / name).write(time, options);
    }
}

void count(const Arguments& arguments)
{
    const std::filesystem::path& folder = arguments.caseFolder();
    Time time(folder);
    const auto store = arguments.parallel() ? openDecomposedCase(folder) : openSerialCase(folder);
    const auto cells = static_cast<std::size_t>(store->readMesh().mesh.nCells);
    if (arguments.found("rewrite"))
    {
        rewrite(arguments.parallel() ? folder / fmt::format("processor{}", UPstream::myProcNo()) : folder,
                time.writeOptions());
        return;
    }
    store->start(time, arguments.getOr<std::vector<std::string>>("fields", {"a", "b"}));
    Pout << "pid " << getpid() << " starts at " << time.name() << nl;
    std::vector<FieldFile> fields;
    for (const char* name : {"a", "b"})
    {
        if (store->hasField(time.name(), name))
        {
            fields.push_back(store->readField(time.name(), name));
        }
    }
    while (!fields.empty() && time.loop())
    {
        for (FieldFile& field : fields)
        {
            const scalar value = field.content.getField<scalar>("internalField", cells).front() + 1;
            const Array<scalar> values(cells, value);
            field.content.set("internalField", "nonuniform", NumberList::copyOf<scalar>(values));
        }
        time.poll();
        if (time.writeTime())
        {
            store->write(time, fields);
        }
    }
    Pout << "ends at " << time.name() << nl;
}

} // namespace

int main(int argc, char** argv)
{
    const std::vector<Option> options{{"rewrite", "", "Write the mesh and the latest fields anew"},
                                      {"fields", "LIST", "The fields that a whole time must have"}};
    return runProgram(argc, argv, {"counter", "Counts steps.", true, false, options}, count);
}
