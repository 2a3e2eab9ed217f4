#include "Scratch.hpp"

#include <io/FieldFile.hpp>
#include <io/TimeFolders.hpp>

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <numeric>
#include <random>

namespace halocline::test
{
namespace
{

constexpr WriteOptions everyFormat[] = {{false, false}, {false, true}, {true, false}, {true, true}};

Array<vector> randomVectors(std::size_t count)
{
    std::mt19937 random(7);
    std::uniform_real_distribution<scalar> mantissa(-1, 1);
    Array<vector> values(count);
    for (vector& value : values)
    {
        for (int i = 0; i < 3; ++i)
        {
            value[i] = std::ldexp(mantissa(random), static_cast<int>(random() % 200) - 100);
        }
    }
    return values;
}

FieldFile vectorField(const Array<vector>& values)
{
    FieldFile field{"U", "volVectorField", {}};
    field.content.set("dimensions", Dimensions{0, 1, -1});
    field.content.setField<vector>("internalField", values);
    field.content.editDict("boundaryField").editDict("none").setField<vector>("value", {});
    return field;
}

template<class T>
std::string rawBytes(std::initializer_list<T> values)
{
    return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

} // namespace

TEST(Files, FieldsKeepTheirBitsWholeAndInSlices)
{
    const Scratch folder;
    const Array<vector> values = randomVectors(3 * 4096 + 5);
    for (const WriteOptions& options : everyFormat)
    {
        vectorField(values).write(folder.path(), options);
        EXPECT_EQ(std::filesystem::exists(folder / "U"), !options.compressed);
        const FieldFile whole = FieldFile::read(folder / "U");
        EXPECT_TRUE(whole.content.getField<vector>("internalField", values.size()) == values);
        EXPECT_TRUE(
            whole.content.subDict("boundaryField").subDict("none").getField<vector>("value", 0).empty());

        const NumberList list =
            *FieldFile::read(folder / "U", Lists::deferred).content.findList("internalField");
        ASSERT_TRUE(list.isDeferred());
        for (const auto& [begin, end] : {std::pair(0, 1), {4095, 8193}, {12288, 12293}, {12293, 12293}})
        {
            EXPECT_TRUE(list.slice(begin, end).toArray<vector>() ==
                        Array<vector>(values.begin() + begin, values.begin() + end));
        }
    }
}

TEST(Files, AsciiValuesFollowWritePrecision)
{
    const Scratch folder;
    vectorField({vector(1.23456789, -1e-7, 1234567), vector(0, 0.5, 100)})
        .write(folder.path(), {.precision = 4});
    EXPECT_NE(folder.read("U").find("nonuniform List<vector> 2((1.235 -1e-07 1.235e+06) (0 0.5 100));"),
              std::string::npos);
}

TEST(Files, BinaryWidthsComeFromTheHeader)
{
    const Scratch folder;
    const auto header = [](const std::string& arch) { return "FoamFile { format binary; " + arch + " }\n"; };
    const Array<label> expected{')', ';'};
    folder.write("plain", header("") + "2(" + rawBytes<std::int32_t>({')', ';'}) + ")");
    EXPECT_EQ(readListFile(folder / "plain", ItemType::labels).toArray<label>(), expected);
    const std::string wide = header("arch \"LSB;label=64;scalar=32\";");
    folder.write("wide", wide + "2\n(" + rawBytes<std::int64_t>({')', ';'}) + ")");
    EXPECT_EQ(readListFile(folder / "wide", ItemType::labels).toArray<label>(), expected);
    folder.write("floats", wide + "1(" + rawBytes<float>({1.5, 2, 3}) + ")");
    EXPECT_EQ(readListFile(folder / "floats", ItemType::vectors).scalars()[0], 1.5);

    folder.write("huge", wide + "1(" + rawBytes<std::int64_t>({1LL << 40}) + ")");
    EXPECT_TRUE(sizeof(label) == 8 ||
                refuses([&] { readListFile(folder / "huge", ItemType::labels); }, {"32-bit"}));
    folder.write("big", header("arch \"MSB;label=32;scalar=64\";") + "0");
    EXPECT_TRUE(refuses([&] { readListFile(folder / "big", ItemType::labels); }, {"byte order"}));
    folder.write("short", header("") + "2000000000(1234)");
    EXPECT_TRUE(
        refuses([&] { readListFile(folder / "short", ItemType::tensors); }, {"short:2", "cut short"}));
}

TEST(Files, RowsReadWholeAndInSlices)
{
    const Scratch folder;
    Array<label> offsets{0};
    for (label row = 0; row < 5000; ++row)
    {
        offsets.push_back(offsets.back() + 3 + row % 11);
    }
    Array<label> values(offsets.back());
    std::iota(values.begin(), values.end(), 0);
    for (const WriteOptions& options : everyFormat)
    {
        writeRowsFile(folder / "faces", offsets, values, options);
        const LabelRows whole = readRowsFile(folder / "faces");
        EXPECT_TRUE(whole.offsets == offsets && whole.values == values);
        const LabelRows part = readRowsFile(folder / "faces", 4400, 4402);
        EXPECT_EQ(part.offsets, (Array<label>{0, 3, 7}));
        EXPECT_EQ(part.values.at(0), offsets[4400]);
        EXPECT_TRUE(refuses([&] { readRowsFile(folder / "faces", 0, 5001); }, {"5000"}));
    }
}

TEST(Files, AFieldCutAtAnyByteIsRefusedByName)
{
    const Scratch folder;
    for (const WriteOptions& options : everyFormat)
    {
        vectorField(randomVectors(3)).write(folder / "1", options);
        const std::string name = options.compressed ? "1/U.gz" : "1/U";
        const std::string bytes = folder.read(name);
        EXPECT_EQ(whyNotWhole(folder / "1"), "");
        for (std::size_t length = 0; length < (options.compressed ? bytes.size() : bytes.rfind('}') + 1);
             ++length)
        {
            folder.write(name, bytes.substr(0, length));
            ASSERT_TRUE(refuses([&] { FieldFile::read(folder / "1/U"); }, {name})) << length;
            ASSERT_NE(whyNotWhole(folder / "1"), "") << length;
        }
    }
}

TEST(Files, AFailedWriteLeavesTheOldFile)
{
    const Scratch folder;
    Array<vector> values = randomVectors(2000);
    vectorField(values).write(folder.path(), {});
    const std::string before = folder.read("U");

    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    const rlimit small{4096, limit.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    for (const WriteOptions& options : everyFormat)
    {
        setrlimit(RLIMIT_FSIZE, &small);
        const auto result = refuses([&] { vectorField(values).write(folder.path(), options); },
                                    {"U: cannot write", "too large"});
        setrlimit(RLIMIT_FSIZE, &limit);
        EXPECT_TRUE(result);
    }
    std::signal(SIGXFSZ, handler);

    values[1999].x() = std::numeric_limits<scalar>::quiet_NaN();
    EXPECT_TRUE(
        refuses([&] { vectorField(values).write(folder.path(), {true}); }, {"internalField", "not finite"}));
    EXPECT_EQ(folder.read("U"), before);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, ListsFieldsAndTimesWithoutStrays)
{
    const Scratch folder;
    vectorField(randomVectors(2)).write(folder / "0", {});
    for (const char* name : {"U~", "#U#", ".U.swp", "U.orig", "U.bak", "U copy", "alpha.water"})
    {
        folder.write(std::string("0/") + name, folder.read("0/U"));
    }
    folder.write("0/settings", "speed 10;");
    folder.write("0/other", "FoamFile { class dictionary; }");
    folder.write("0/commented", "/*" + std::string(20000, '-') + "*/" + folder.read("0/U"));
    std::filesystem::create_symlink("U", folder / "0/linked");
    EXPECT_EQ(listFields(folder / "0"), (Words{"U", "alpha.water", "commented", "linked"}));

    for (const char* name : {"10", "2", "1e-05", "-1", "0.orig", "nan", "3.incomplete", ".4.staging"})
    {
        std::filesystem::create_directory(folder / name);
    }
    folder.write("5", "a file");
    EXPECT_EQ(listTimes(folder.path()),
              (std::vector<Instant>{{-1, "-1"}, {0, "0"}, {1e-5, "1e-05"}, {2, "2"}, {10, "10"}}));
}

TEST(Files, AStagedFolderAppearsOnlyWhenCommitted)
{
    const Scratch folder;
    folder.write("1/U", "old");
    folder.write("1/p.gz", "old");
    folder.write("1/uniform/kept", "old");
    writeTextFile(StagedDirectory(folder / "1").path() / "U", "abandoned");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);

    folder.write(".1.staging/stray", "left by a kill");
    StagedDirectory merged(folder / "1");
    writeTextFile(merged.path() / "p", "new");
    EXPECT_FALSE(std::filesystem::exists(folder / "1/p"));
    merged.commit(StagedDirectory::Existing::merge);
    EXPECT_EQ(folder.read("1/U") + folder.read("1/p") + folder.read("1/uniform/kept"), "oldnewold");
    EXPECT_FALSE(std::filesystem::exists(folder / "1/p.gz") || std::filesystem::exists(folder / "1/stray"));

    // What a kill leaves on a file system that cannot swap folders.
    std::filesystem::rename(folder / "1", folder / ".1.replaced");
    StagedDirectory::clearLeftovers(folder.path());
    EXPECT_EQ(folder.read("1/U"), "old");

    StagedDirectory(folder / "1").commit();
    EXPECT_TRUE(std::filesystem::is_empty(folder / "1"));
}

TEST(Files, AWriteProtectedFolderIsNotReplaced)
{
    namespace fs = std::filesystem;
    const Scratch folder;
    folder.write("1/U", "old");
    fs::permissions(folder.path(), fs::perms::all);
    fs::permissions(folder / "1", fs::perms(0555));
    // Nothing is protected from root, so ask as another user.
    const uid_t user = getuid();
    const bool ordinary = user != 0 || setreuid(1, 0) == 0;
    EXPECT_TRUE(!ordinary || refuses([&] { StagedDirectory(folder / "1").commit(); }, {"/1: cannot write"}));
    ASSERT_EQ(setreuid(user, -1), 0);
    fs::permissions(folder / "1", fs::perms::owner_all);
    if (!ordinary)
    {
        GTEST_SKIP() << "this root cannot become another user";
    }
    EXPECT_EQ(folder.read("1/U"), "old");
}

} // namespace halocline::test
