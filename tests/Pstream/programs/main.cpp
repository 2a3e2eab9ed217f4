// PstreamPrograms wrong|right MISTAKE, or PstreamPrograms SCENARIO [ARGUMENT...]

#include "programs.hpp"

int main(int argc, char** argv)
{
    using namespace halocline;
    const std::string command = argc > 1 ? argv[1] : "";
    if (argc == 3 && (command == "wrong" || command == "right"))
    {
        const ParallelRun run(argc, argv);
        programs::mistakes().at(argv[2])(command == "wrong");
    }
    else
    {
        programs::scenarios().at(command)(argc, argv);
    }
}
