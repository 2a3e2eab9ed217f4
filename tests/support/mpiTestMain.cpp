// Runs every test on every rank. Only failures are printed, and a failure on any rank fails the run.

#include <Pstream/output.hpp>
#include <Pstream/reduce.hpp>

#include <gtest/gtest.h>

#include <algorithm>

namespace
{

using namespace halocline;

class FailurePrinter : public testing::EmptyTestEventListener
{
    void OnTestStart(const testing::TestInfo& test) override
    {
        name_ = std::string(test.test_suite_name()) + "." + test.name();
        printed_ = 0;
    }

    void OnTestPartResult(const testing::TestPartResult& result) override
    {
        constexpr int mostPrintedOfOneTest = 5;
        if (result.failed() && printed_++ < mostPrintedOfOneTest)
        {
            Perr << "FAILED " << name_ << " at " << (result.file_name() == nullptr ? "?" : result.file_name())
                 << ':' << result.line_number() << '\n'
                 << result.message() << '\n';
        }
    }

    void OnTestEnd(const testing::TestInfo& test) override
    {
        // This rank has left the test early, so the others may be waiting for it in vain.
        if (test.result()->HasFatalFailure() && UPstream::nProcs() > 1)
        {
            UPstream::fail(name_ + " stopped early on this rank");
        }
    }

    std::string name_;
    int printed_ = 0;
};

} // namespace

int main(int argc, char** argv)
{
    testing::InitGoogleTest(&argc, argv);
    if (std::find(argv, argv + argc, std::string_view("--serial")) == argv + argc)
    {
        UPstream::init(argc, argv);
    }
    testing::UnitTest& tests = *testing::UnitTest::GetInstance();
    delete tests.listeners().Release(tests.listeners().default_result_printer());
    tests.listeners().Append(new FailurePrinter);

    const int failedRanks = returnReduce(RUN_ALL_TESTS() == 0 ? 0 : 1, sumOp<int>());
    Info << tests.test_to_run_count() << " tests on " << UPstream::nProcs()
         << " ranks: " << (failedRanks == 0 ? "passed" : "FAILED on " + std::to_string(failedRanks)) << '\n';
    UPstream::shutdown();
    return failedRanks == 0 ? 0 : 1;
}
