#pragma once

#include <sys/types.h>

#include <chrono>
#include <string>

namespace halocline::detail
{

/// Runs `ompi-server`, through which Open MPI's separately started processes exchange their addresses.
/// It ends with this object, or with the thread that made it if the process is killed.
class NameServer
{
public:
    explicit NameServer(std::chrono::duration<double> limit);
    NameServer(const NameServer&) = delete;
    NameServer& operator=(const NameServer&) = delete;
    ~NameServer() { stop(); }

    const std::string& uri() const { return uri_; }

private:
    void stop() const;

    pid_t process_ = -1;
    std::string uri_;
};

} // namespace halocline::detail
