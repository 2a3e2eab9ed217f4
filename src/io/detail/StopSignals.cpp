#include <io/detail/StopSignals.hpp>

#include <atomic>

namespace halocline::detail
{
namespace
{

// A handler has no other way to reach the program.
std::atomic<int> stopSignalCount{0};

} // namespace

StopSignals::StopSignals() : countAtStart_(stopSignalCount)
{
    struct sigaction action{};
    action.sa_handler = [](int) { ++stopSignalCount; };
    action.sa_flags = SA_RESTART;
    sigaction(SIGTERM, &action, &formerTerm_);
    sigaction(SIGUSR1, &action, &formerUser_);
}

StopSignals::~StopSignals()
{
    // A scheduler and a launcher may both send one; the second must not spoil a clean exit.
    if (!received())
    {
        sigaction(SIGTERM, &formerTerm_, nullptr);
        sigaction(SIGUSR1, &formerUser_, nullptr);
    }
}

bool StopSignals::received() const
{
    return stopSignalCount != countAtStart_;
}

} // namespace halocline::detail
