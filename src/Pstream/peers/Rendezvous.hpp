#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

namespace halocline::detail
{

/// How peers meet before any of them enters a call of MPI that has no time limit.
///
/// The server's file names a session. A client answers with a ticket file for that session, and trusts only a
/// file that lists its own ticket. So files of dead processes, whole or not, lead nobody astray.
class Rendezvous
{
public:
    /// What a client needs to connect.
    struct Invitation
    {
        int rank = 0;
        std::string nameServer;
        std::string port;
    };

    Rendezvous(const std::filesystem::path& path, int replicas, std::chrono::duration<double> limit);
    Rendezvous(const Rendezvous&) = delete;
    Rendezvous& operator=(const Rendezvous&) = delete;

    /// Removes this process's file.
    ~Rendezvous();

    /// For the server.
    void awaitClients();
    void invite(const std::string& nameServer, const std::vector<std::string>& ports);

    /// For a client.
    Invitation awaitInvitation();

private:
    void publish(const std::vector<std::string>& lines);

    /// Sleeps a little, and says whether there is time left.
    bool pause() const;

    std::filesystem::path path_;
    int replicas_;
    std::chrono::duration<double> limit_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::string id_;
    std::vector<std::string> clients_;
    std::filesystem::path ownFile_;
};

} // namespace halocline::detail
