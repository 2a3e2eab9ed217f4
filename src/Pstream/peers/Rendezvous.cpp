#include <Pstream/peers/Rendezvous.hpp>

#include <core/Error.hpp>

#include <algorithm>
#include <fstream>
#include <random>
#include <thread>
#include <utility>

namespace halocline::detail
{
namespace
{

/// The file's lines: this, the session, the replicas, then the name server and a ticket and a port for each
/// client once they are invited, and the closing line.
constexpr std::string_view peersFormat = "halocline peers 1";
constexpr std::string_view peersClosing = "end";
constexpr std::size_t firstInvitationLine = 4;

/// The lines before the closing one; none unless the file is whole.
std::vector<std::string> readPeersFile(const std::filesystem::path& path)
{
    std::vector<std::string> lines;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line) && (!lines.empty() || line == peersFormat);)
    {
        if (line == peersClosing && lines.size() >= 3)
        {
            return lines;
        }
        lines.push_back(line);
    }
    return {};
}

void writePeersFile(const std::filesystem::path& path, const std::string& text)
{
    if (!(std::ofstream(path) << text << std::flush))
    {
        throw Error("setupPeers: cannot write {}: {}", path.string(), std::generic_category().message(errno));
    }
}

} // namespace

Rendezvous::Rendezvous(const std::filesystem::path& path, int replicas, std::chrono::duration<double> limit)
    : path_(std::filesystem::absolute(path)), replicas_(replicas), limit_(limit)
{
    std::random_device random;
    id_ = fmt::format("{:08x}{:08x}", random(), random());
}

Rendezvous::~Rendezvous()
{
    std::error_code ignored;
    std::filesystem::remove(ownFile_, ignored);
}

bool Rendezvous::pause() const
{
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return std::chrono::steady_clock::now() - start_ < limit_;
}

void Rendezvous::publish(const std::vector<std::string>& lines)
{
    std::string text = fmt::format("{}\n{}\n{}\n", peersFormat, id_, replicas_);
    for (const std::string& line : lines)
    {
        text += line + '\n';
    }
    const std::filesystem::path draft = fmt::format("{}.{}", path_.string(), id_);
    writePeersFile(draft, fmt::format("{}{}\n", text, peersClosing));
    std::filesystem::rename(draft, path_);
    ownFile_ = path_;
}

void Rendezvous::awaitClients()
{
    publish({});
    const std::string prefix = fmt::format("{}.{}.", path_.filename().string(), id_);
    do
    {
        clients_.clear();
        for (const auto& entry : std::filesystem::directory_iterator(path_.parent_path()))
        {
            if (const std::string name = entry.path().filename().string(); name.starts_with(prefix))
            {
                clients_.push_back(name.substr(prefix.size()));
            }
        }
        if (std::ssize(clients_) >= replicas_ - 1)
        {
            clients_.resize(replicas_ - 1);
            return;
        }
    } while (pause());
    throw Error("setupPeers: only {} of {} clients appeared at {} within {} s", clients_.size(),
                replicas_ - 1, path_.string(), limit_.count());
}

void Rendezvous::invite(const std::string& nameServer, const std::vector<std::string>& ports)
{
    std::vector<std::string> lines{nameServer};
    for (std::size_t i = 0; i < clients_.size(); ++i)
    {
        lines.push_back(clients_[i]);
        lines.push_back(ports[i]);
    }
    publish(lines);
}

Rendezvous::Invitation Rendezvous::awaitInvitation()
{
    std::string state;
    do
    {
        const std::vector<std::string> lines = readPeersFile(path_);
        if (lines.empty())
        {
            state = state.empty() ? "no server has published itself there" : state;
            continue;
        }
        for (std::size_t i = firstInvitationLine; i + 1 < lines.size(); i += 2)
        {
            if (lines[i] == id_)
            {
                return {static_cast<int>(i - firstInvitationLine) / 2 + 1, lines[firstInvitationLine - 1],
                        lines[i + 1]};
            }
        }
        if (lines[2] != std::to_string(replicas_))
        {
            state = fmt::format("the file is stale, or its server expects {} replicas", lines[2]);
            continue;
        }
        state = "the file is stale, or its server lacks other clients or has all that it needs";
        if (const std::filesystem::path ticket = fmt::format("{}.{}.{}", path_.string(), lines[1], id_);
            ticket != ownFile_)
        {
            std::error_code ignored;
            std::filesystem::remove(std::exchange(ownFile_, ticket), ignored);
            writePeersFile(ticket, "");
        }
    } while (pause());
    throw Error("setupPeers: no world of {} replicas formed at {} within {} s: {}", replicas_, path_.string(),
                limit_.count(), state);
}

} // namespace halocline::detail
