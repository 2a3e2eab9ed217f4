#include "Scratch.hpp"

#include <io/Dictionary.hpp>

namespace halocline::test
{

TEST(Dictionary, ReadsEveryKindOfValue)
{
    const auto d = Dictionary::parse(R"x(
        a 1; b -2.5e-3; c +4; on yes; word 1st; text "say \"x\"; // no comment"; /* gone; */ // gone;
        v (1 2 3); t (1 2 3 4 5 6 7 8 9); names List<word> 1(wall); counted 3(1 2 3); same 5{7}; none 0();
        flat List<vector> 2((1 2 3)(4 5 6)); table ((0 (1 0 0)) (2 (3 0 0))); tight uniform(0 0 1);
        div((nuEff*dev2(T(grad(U))))) Gauss linear; laplacian((1|A(U)),p) x;
        boundary (lid { type wall; n $a; }); code #{ a; } #};)x");
    EXPECT_EQ(d.get<int>("a"), 1);
    EXPECT_EQ(d.get<double>("b"), -2.5e-3);
    EXPECT_EQ(d.get<label>("c"), 4);
    EXPECT_TRUE(d.get<bool>("on"));
    EXPECT_EQ(d.get<std::string>("word"), "1st");
    EXPECT_EQ(d.get<std::string>("text"), "say \"x\"; // no comment");
    EXPECT_TRUE(d.get<vector>("v") == vector(1, 2, 3));
    EXPECT_EQ(d.get<tensor>("t")(0, 1), 2);
    EXPECT_EQ(d.get<Words>("names"), Words{"wall"});
    EXPECT_EQ(d.get<std::vector<int>>("counted"), (std::vector{1, 2, 3}));
    EXPECT_EQ(d.get<std::vector<int>>("same"), std::vector(5, 7));
    EXPECT_TRUE(d.get<Words>("none").empty());
    EXPECT_EQ(d.get<std::vector<vector>>("flat").at(1).z(), 6);
    EXPECT_EQ((d.get<std::vector<std::pair<scalar, vector>>>("table").at(1).second.x()), 3);
    EXPECT_EQ(d.getField<vector>("tight", 2).at(1).z(), 1);
    EXPECT_TRUE(d.stream("div((nuEff*dev2(T(grad(U)))))").accept("Gauss"));
    EXPECT_TRUE(d.found("laplacian((1|A(U)),p)"));
    EXPECT_EQ(d.stream("boundary").peek(2).dictionary->get<int>("n"), 1);
    EXPECT_EQ(Dictionary::parse(d.toString()).toString(), d.toString());
}

TEST(Dictionary, LaterEntriesOverrideAndExactKeysBeatPatterns)
{
    const auto d = Dictionary::parse(R"x(a 1; a 2; s { x 1; y 1; } s { y 2; }
        U 1; "(U|k).*" 2; "k.*" 3; "(?i)INLET\d" 4;)x");
    EXPECT_EQ(d.get<int>("a"), 2);
    EXPECT_EQ(d.subDict("s").toString(), Dictionary::parse("x 1; y 2;").toString());
    EXPECT_EQ(d.get<int>("U"), 1);
    EXPECT_EQ(d.get<int>("UFinal"), 2);
    EXPECT_EQ(d.get<int>("k"), 3);
    EXPECT_EQ(d.get<int>("inlet7"), 4);
    EXPECT_FALSE(d.found("k", Match::exact));
    EXPECT_FALSE(d.found("xU"));
}

TEST(Dictionary, MacrosAndDirectivesGiveThePlainText)
{
    setenv("HALOCLINE_TEST_VALUE", "(1 2)", 1);
    const std::string prelude = "a 3; name foo; b { c 2; d { e 5; } } \"p.*\" { tol 1; }\n";
    const std::pair<std::string, std::string> cases[] = {
        {"x $a;", "x 3;"},
        {"x -$a;", "x -3;"},
        {"x ($/b/c $:b.d.e ${b/d/e} $b.c $!b/c);", "x (2 5 5 2 2);"},
        {"x { y 1; z { v ($../y $..y $../../a $/x/y); } }", "x { y 1; z { v (1 1 3 1); } }"},
        {"x { $b; c 4; }", "x { c 4; d { e 5; } }"},
        {"pFinal { $pFinal; n 0; }", "pFinal { tol 1; n 0; }"},
        {"which b; x { ${/$which} }", "which b; x { c 2; d { e 5; } }"},
        {"x { $absent; y 1; }", "x { y 1; }"},
        {"x $b;", "x { c 2; d { e 5; } }"},
        {"$name 7; ${name}bar 8; x ${name}_x;", "foo 7; foobar 8; x foo_x;"},
        {"#word{ a_$name } 1;", "a_foo 1;"},
        {"x { \".*\" { t 1; } in { value $a; } }", "x { \".*\" { t 1; } in { value 3; } }"},
        {"x $HALOCLINE_TEST_VALUE; y ${UNSET_NAME:-${a}}; z ${a:+on};", "x (1 2); y 3; z on;"},
        {"x #eval{ 1/2 + $a*pow(2, 3) - 7 % 4 }; y #eval \"round(2.5)\"; z ${{ -$a }};",
         "x 21.5; y 3; z -3;"},
        {"n -1; x #eval #{ 2 - $n // note\n #}; y #eval{ $a > 2 && !false ? cos(pi()) : 0 };",
         "n -1; x 3; y -1;"},
        {"x #eval{ vector(degToRad(0), log(exp(2)), $/b/c) };", "x (0 2 2);"},
        {"#if 0\n x 1; #if 1\n x 2; #endif\n #elif $a\n x 3; #else\n x 4; #endif", "x 3;"},
        {"#ifeq $name \"foo\"\n x 1; #else x 2; #endif #ifeq $UNSET_NAME plus y 1; #endif", "x 1;"},
        {"#if #eval \"${FOAM_API:-0} >= 1910\"\n x 1; #endif", "x 1;"},
        {"x 1; y1 2; y2 3; z 4; #remove (x \"y.*\")", "z 4;"},
        {"x { y 1; z 2; } #remove x/y", "x { z 2; }"},
        {"x 1; #default x 2; y { z 1; } #overwrite y { w 1; }", "x 1; y { w 1; }"},
        {"#inputMode protect\n x 1; x 2;", "x 1;"},
        {"x nonuniform List<scalar> 2($a 1); y nonuniform ((1 2 3));",
         "x nonuniform List<scalar> 2(3 1); y nonuniform List<vector> 1((1 2 3));"}};
    for (const auto& [given, plain] : cases)
    {
        EXPECT_EQ(Dictionary::parse(prelude + given).toString(),
                  Dictionary::parse(prelude + plain).toString())
            << given;
    }
}

TEST(Dictionary, IncludesFilesOfTheCaseAndOfEtc)
{
    const Scratch folder;
    folder.write("0/include/first", "FoamFile { class dictionary; } speed 2;\n#include \"second\"");
    folder.write("0/include/second", "twice #eval{ 2*$speed };");
    folder.write("constant/values", "(1 2 3)");
    folder.write("system/mine", "type probes; fields (T);");
    const auto d = Dictionary::read(folder.write("0/U", R"x(
        #include "include/first"
        #includeIfPresent "absent"
        v #include "<constant>/values"; w #include "$FOAM_CASE/constant/values";
        internalField uniform 5;
        boundaryField { #includeEtc "caseDicts/setConstraintTypes" }
        functions
        {
            #includeFunc mine
            #includeFunc solverInfo(k, omega)
            #includeFunc probes(name=taps, probeLocations=((0 0 0) (1 1 1)), p)
            #includeFunc mag(U)
            lines { #includeEtc "caseDicts/postProcessing/visualization/streamlines.cfg" n $itsDefault; }
        })x"));
    EXPECT_EQ(d.get<int>("twice"), 4);
    EXPECT_TRUE(d.get<vector>("v") == vector(1, 2, 3) && d.get<vector>("w") == vector(1, 2, 3));
    EXPECT_EQ(d.subDict("boundaryField").subDict("processor").getField<scalar>("value", 1).at(0), 5);
    const Dictionary& functions = d.subDict("functions");
    EXPECT_EQ(functions.keys(), (Words{"mine", "solverInfo(k,omega)", "taps", "mag(U)", "lines"}));
    EXPECT_EQ(functions.subDict("solverInfo(k,omega)").get<Words>("fields"), (Words{"k", "omega"}));
    EXPECT_EQ(functions.subDict("taps").get<std::vector<vector>>("probeLocations").size(), 2U);
    EXPECT_EQ(functions.subDict("mag(U)").get<std::string>("type"), "mag");
    EXPECT_EQ(functions.subDict("lines").get<std::string>("type"), "streamlines");

    folder.write("0/include/second", "\n#include \"first\"");
    EXPECT_TRUE(refuses([&] { Dictionary::read(folder / "0/U"); }, {"second:2", "loop"}));
}

TEST(Dictionary, ViscosityHasThreeSpellings)
{
    const auto d = Dictionary::parse("a 0.5; b [0 2 -1 0 0 0 0] 0.5; c nu [0 2 -1 0 0] 0.5; d [m^2/s] 0.5;\n"
                                     "e [0 1 -1 0 0 0 0] 0.5; f [mm^2/s] 0.5;");
    for (const char* key : {"a", "b", "c", "d"})
    {
        EXPECT_EQ(d.getDimensioned(key, {0, 2, -1}), 0.5) << key;
    }
    EXPECT_TRUE(refuses([&] { d.getDimensioned("e", {0, 2, -1}); },
                        {"text:2", "[0 1 -1 0 0 0 0]", "[0 2 -1 0 0 0 0]"}));
    EXPECT_TRUE(refuses([&] { d.getDimensioned("f", {0, 2, -1}); }, {"mm^2/s"}));
}

TEST(Dictionary, SavingHabitsChangeNothing)
{
    const std::string clean =
        Dictionary::parse("a 1;\nb { c \"x y\"; }\nl List<scalar> 2(1 2);\n").toString();
    EXPECT_EQ(Dictionary::parse(
                  "\xEF\xBB\xBF// d\xC3\xA9"
                  "bit \xE9\r\nFoamFile\r\n{\r\n format ascii;\r\n}\r\n"
                  "a\t1;;\r\nb { c \"x y\"; };\r\nl List<scalar>\r\n2\r\n(\r\n1 // one\r\n2\r\n); // end")
                  .toString(),
              clean);
    EXPECT_EQ(
        Dictionary::parse("// old Mac\ra 1;\rb { c \"x y\"; }\rl List<scalar> 2(1 // one\r2);\r").toString(),
        clean);
}

TEST(Dictionary, FaultsGiveFileLineAndCause)
{
    std::string doubling = "a0 (1 1);";
    for (int i = 1; i < 40; ++i)
    {
        doubling += fmt::format("a{} ($a{} $a{});", i, i - 1, i - 1);
    }
    std::string braces;
    for (int i = 0; i < 10000; ++i)
    {
        braces += "a { ";
    }
    const std::pair<std::string, Words> cases[] = {
        {"a {\n b 1\n}", {"f:2", "';' is missing"}},
        {"a 1\nb { c 2; }\n", {"f:1", "';' is missing"}},
        {"x 1;\na {\n b 1;\n", {"f:2", "'}'", "'a'"}},
        {"a 1;\n}", {"f:2", "closes nothing"}},
        {"a\n(1 2;\n", {"f:2", "'(' is not closed"}},
        {"\na \"open;\n", {"f:2", "never closed"}},
        {"\n/* open", {"f:2", "never closed"}},
        {"\na $nothing;", {"f:2", "$nothing"}},
        {"\na nonuniform List<scalar> 3(1 2);", {"f:2", "announces 3 entries but has 2"}},
        {"a nonuniform List<vector> 1((1 2 3)(1 2 3));", {"f:1", "announces 1 entries but has 2"}},
        {"a nonuniform List<scalar> 2(1\n2,5);", {"f:2", "'2,5'"}},
        {"a nonuniform List<scalar> 1000000000000(1 2);",
         {"1000000000000", sizeof(label) == 4 ? "limit" : "has 2"}},
        {"a nonuniform List<tensor> 2000000000((1 2", {"cut short"}},
        {"a 1;\n\u00A0\u00A0nCorrectors 2;", {"f:2", "no-break"}},
        {"a 1;\n\uFEFFmaxCo 2;", {"f:2", "special space"}},
        {"a 1e999;", {"too large"}},
        {braces, {"limit of 100"}},
        {doubling, {"limit of 1000000"}},
        {"\na #codeStream { code #{ #}; };", {"f:2", "#codeStream"}},
        {"a #calc \"1/2\";", {"#calc", "#eval"}},
        {"#inclde \"x\"", {"#inclde", "#includeIfPresent"}},
        {"#include \"/no/such/file\"", {"f:1", "/no/such/file"}},
        {"v (1 2 3); a #eval{ 2*$[(vector) v] };", {"vectors"}},
        {"a #eval{ 1/0 };", {"not finite"}},
        {"a #eval{ mag(vector(1, 2, 3)) };", {"vectors"}},
        {"\n#if true\n a 1;", {"f:2", "#endif"}},
        {"\"(a\" 1;", {"f:1", "regular expression"}},
        {std::string("\xFF\xFE"
                     "a\0 \0",
                     6),
         {"UTF-16"}}};
    for (const auto& fault : cases)
    {
        EXPECT_TRUE(refuses([&] { Dictionary::parse(fault.first, "f"); }, fault.second))
            << fault.first.substr(0, 60);
    }
}

TEST(Dictionary, LookupsNameWhatIsWrong)
{
    const auto d =
        Dictionary::parse("first 1\nsecond 2;\ns { slover PCG;\n kind GAMC; n 1.5; big 3000000000; }\n"
                          "value nonuniform List<scalar> 2(1 2);",
                          "f");
    const Dictionary& s = d.subDict("s");
    EXPECT_TRUE(refuses([&] { d.get<int>("first"); }, {"f:1", "';'"}));
    EXPECT_TRUE(refuses([&] { d.getOr("second", 0); }, {"f:1", "';' is missing before 'second'"}));
    EXPECT_TRUE(refuses([&] { s.get<std::string>("solver"); }, {"f:3", "s/solver", "slover"}));
    EXPECT_TRUE(refuses([&] { s.refuseMisspelt({"solver", "kind"}); }, {"f:3", "slover", "solver, kind"}));
    EXPECT_TRUE(refuses([&] { s.choose("kind", {"GAMG", "PCG"}); }, {"f:4", "GAMC", "GAMG, PCG"}));
    EXPECT_TRUE(refuses([&] { s.get<int>("n"); }, {"f:4", "integer"}));
    EXPECT_TRUE(refuses([&] { s.get<int>("big"); }, {"2147483647"}));
    EXPECT_TRUE(refuses([&] { d.getField<scalar>("value", 3); }, {"f:5", "2 values", "3"}));
    EXPECT_TRUE(refuses([&] { d.getField<vector>("value", 2); }, {"f:5", "List<vector>"}));
}

TEST(Dictionary, EditsKeepOrderAndTextStaysText)
{
    auto d = Dictionary::parse("a 1; \"b.*\" 2; c 3; \"d.*\" 4;");
    const Dictionary before = d;
    EXPECT_TRUE(d.remove("a"));
    d.set("c", "uniform", vector(1, 2, 3));
    const Words awkward{"two words", "a;b", "$a", "#include", "\"quoted\"", "1", "//", ""};
    d.set("names", awkward);
    d.setField<scalar>("zeros", std::vector<scalar>{0.0, -0.0});
    d.setField<scalar>("ones", std::vector<scalar>{1, 1});
    const auto back = Dictionary::parse(d.toString());
    EXPECT_EQ(back.keys(), (Words{"b.*", "c", "d.*", "names", "zeros", "ones"}));
    EXPECT_EQ(d.get<int>("dx"), 4);
    EXPECT_EQ(back.get<Words>("names"), awkward);
    EXPECT_TRUE(std::signbit(back.findList("zeros")->scalars()[1]));
    EXPECT_TRUE(back.stream("ones").accept("uniform"));
    EXPECT_EQ(before.get<int>("c"), 3);
}

} // namespace halocline::test
