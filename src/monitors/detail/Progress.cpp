#include <monitors/detail/Progress.hpp>

#include <Pstream/UPstream.hpp>

#include <fcntl.h>
#include <unistd.h>

namespace halocline::detail
{

Progress::Progress()
    : terminal_(isatty(STDERR_FILENO) != 0 ? dup(STDERR_FILENO) : open("/dev/tty", O_WRONLY | O_CLOEXEC)),
      job_(UPstream::parRun() ? getppid() : getpid())
{
    std::error_code unknown;
    ownsLine_ = std::filesystem::is_regular_file(fmt::format("/proc/{}/fd/1", job_), unknown);
}

Progress::~Progress()
{
    if (terminal_ >= 0)
    {
        print("");
        close(terminal_);
    }
}

void Progress::show(const Time& time)
{
    const double done = (time.value() - time.startTime()) / (time.endTime() - time.startTime());
    if (terminal_ < 0 || !(done > 0 && done < 1))
    {
        return;
    }
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started_;
    const auto left = static_cast<std::int64_t>(std::min(elapsed.count() * (1 - done) / done, 1e12));
    print(fmt::format("{:.0f} %  time {} of {:g}  {}:{:02}:{:02} left", 100 * done, time.name(),
                      time.endTime(), left / 3600, left / 60 % 60, left % 60));
}

void Progress::print(const std::string& text) const
{
    const pid_t foreground = tcgetpgrp(terminal_);
    if (foreground <= 0 || foreground == getpgid(job_))
    {
        dprintf(terminal_, ownsLine_ ? "\r%s\033[K" : "\033]2;%s\a", text.c_str());
    }
}

} // namespace halocline::detail
