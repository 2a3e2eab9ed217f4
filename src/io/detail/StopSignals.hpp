#pragma once

#include <csignal>

namespace halocline::detail
{

/// Catches SIGTERM and SIGUSR1 for as long as it lives.
class StopSignals
{
public:
    StopSignals();
    StopSignals(const StopSignals&) = delete;
    StopSignals& operator=(const StopSignals&) = delete;
    ~StopSignals();

    bool received() const;

private:
    struct sigaction formerTerm_{};
    struct sigaction formerUser_{};
    int countAtStart_;
};

} // namespace halocline::detail
