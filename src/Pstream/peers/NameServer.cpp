#include <Pstream/peers/NameServer.hpp>

#include <core/Error.hpp>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace halocline::detail
{

NameServer::NameServer(std::chrono::duration<double> limit)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0 || (process_ = fork()) < 0) // NOLINT(bugprone-assignment-in-if-condition)
    {
        throw Error("setupPeers: cannot start ompi-server: {}", std::generic_category().message(errno));
    }
    if (process_ == 0)
    {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        dup2(ends[1], STDOUT_FILENO);
        // Named as a file, which it closes; with "-" the address would stay in its buffer.
        execlp("ompi-server", "ompi-server", "--no-daemonize", "--report-uri", "/dev/stdout", nullptr);
        _exit(127);
    }
    close(ends[1]);
    pollfd output{ends[0], POLLIN, 0};
    const auto milliseconds = static_cast<int>(std::min(limit.count(), 1e6) * 1000);
    char next = '\0';
    while (poll(&output, 1, milliseconds) > 0 && read(ends[0], &next, 1) == 1 && next != '\n')
    {
        uri_ += next;
    }
    close(ends[0]);
    if (next != '\n')
    {
        stop();
        throw Error("setupPeers: ompi-server did not start; it comes with Open MPI and must be on PATH");
    }
}

void NameServer::stop() const
{
    kill(process_, SIGTERM);
    waitpid(process_, nullptr, 0);
}

} // namespace halocline::detail
