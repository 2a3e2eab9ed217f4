#include "Scratch.hpp"

#include <mesh/MeshFiles.hpp>

namespace halocline::test
{
namespace
{

/// Two tetrahedra that share a face.
struct TwoCells : Scratch
{
    TwoCells()
    {
        write("points", "5((0 0 0) (1 0 0) (0 1 0) (0 0 0.1234567890123) (0 0 -1))");
        write("faces", "7(3(0 2 1) 3(0 1 3) 3(1 2 3) 3(2 0 3) 3(1 0 4) 3(2 1 4) 3(0 2 4))");
        write("owner", "7(0 0 0 0 1 1 1)");
        write("neighbour", "1{1}");
        write("boundary",
              "2(top { type wall; inGroups List<word> 1(lids); nFaces 3; startFace 1; extra 5; }\n"
              "bottom { type patch; nFaces 3; startFace 4; })");
        write("cellZones", "1(upper { type cellZone; cellLabels 1(0); })");
        write("faceZones",
              "1(cut { type faceZone; faceLabels List<label> 2(0 5); flipMap List<bool> 2(true 0); })");
    }
};

} // namespace

TEST(MeshFiles, ComeBackTheSameInEveryFormat)
{
    const PolyMesh mesh = readPolyMesh(TwoCells().path());
    EXPECT_EQ(mesh.nCells, 2);
    const Scratch folder;
    for (const WriteOptions options : {WriteOptions{false, false, 6}, {true, true, 6}})
    {
        writePolyMesh(folder.path(), mesh, options);
        EXPECT_TRUE(readProcAddressing(folder.path(), mesh).cells.empty() != options.binary);
        writeProcAddressing(folder.path(), {{4, 5}, {-1, 2, 3, 4, 5, 6, 7}, {0, 1, 2, 3, 4}, {0, -1}},
                            options);
        const PolyMesh back = readPolyMesh(folder.path());
        EXPECT_TRUE(back.points == mesh.points && back.faces.points == mesh.faces.points);
        EXPECT_TRUE(back.owner == mesh.owner && back.neighbour == mesh.neighbour);
        EXPECT_EQ(back.patches.at(0).groups, Words{"lids"});
        EXPECT_EQ(back.patches.at(0).settings.keys(), Words{"extra"});
        EXPECT_EQ(back.cellZones.at(0).name, "upper");
        EXPECT_EQ(back.faceZones.at(0).flipped, (std::vector{true, false}));
        EXPECT_EQ(readProcAddressing(folder.path(), back).faces.at(0), -1);
    }
}

TEST(MeshFiles, FaultsNameTheFileAndTheItem)
{
    const std::tuple<std::string, std::string, Words> cases[] = {
        {"owner", "7(0 0 0 0 1 1 2000000000)", {"owner: face 6", "out of range", "2 cells"}},
        {"owner", "7(0 0 0 0 1 1 2)", {"owner: face 6", "out of range"}},
        {"owner", "7(0 -1 0 0 1 1 1)", {"owner: face 1", "out of range"}},
        {"owner", "6(0 0 0 0 1 1)", {"7 faces", "6 owners"}},
        {"owner", "2000000000{0}", {"7 faces", "2000000000 owners"}},
        {"points", "4((0 0 0) (1 0 0) (0 1 0) (0 0 1))", {"faces: face 4", "point 4"}},
        {"points", "5((0 0 0) (1 0 0) (0 1 0) (0 0 nan) (0 0 1))", {"point 3"}},
        {"faces", "7(\n3(0 2 1)\n3(0 1))", {"faces:3", "announces 3"}},
        {"boundary", "1(\nall { type wall; nFaces 6; startFace 2; })", {"boundary:2", "startFace"}},
        {"boundary", "1(all { type wall; nFaces 5; startFace 1; })", {"end at face 6", "7"}},
        {"cellZones", "1(z { cellLabels (2); })", {"cellZones", "'z'", "out of range"}}};
    for (const auto& [file, text, phrases] : cases)
    {
        const TwoCells folder;
        folder.write(file, text);
        EXPECT_TRUE(refuses([&] { readPolyMesh(folder.path()); }, phrases)) << text;
    }
}

TEST(MeshFiles, APatchFindsItsEntryByNameThenGroupThenPattern)
{
    const auto field =
        Dictionary::parse(R"x(lid { type a; } moving { type b; } wall { type c; } "[a-p].*" { type d; })x");
    const auto type = [&](const std::string& name, const std::string& kind, const Words& groups = {})
    { return patchEntry(field, {name, kind, 0, 0, groups, {}}).get<std::string>("type"); };
    EXPECT_EQ(type("lid", "wall", {"moving"}), "a");
    EXPECT_EQ(type("belt", "patch", {"moving"}), "b");
    EXPECT_EQ(type("belt", "wall", {"moving"}), "c");
    EXPECT_EQ(type("inlet", "patch"), "d");
    EXPECT_EQ(type("front", "empty"), "empty");
    EXPECT_EQ(type("procBoundary0to1", "processor"), "processor");
    EXPECT_TRUE(refuses([&] { type("top", "patch"); }, {"'top' has no entry", "lid"}));
}

} // namespace halocline::test
