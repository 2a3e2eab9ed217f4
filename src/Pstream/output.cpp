#include <Pstream/output.hpp>
#include <Pstream/scopes.hpp>
#include <Pstream/transport/Session.hpp>
#include <Pstream/transport/log.hpp>

#include <algorithm>

namespace halocline
{
namespace
{

/// Whose lines these are.
struct LogVoice
{
    const LogScope* scope;
    std::string prefix;
    int rank;
    int nRanks;
};

struct LogVoices
{
    std::mutex mutex;
    std::vector<LogVoice> list;
};

/// Never destroyed, since exit handlers print.
LogVoices& logVoices()
{
    static LogVoices& voices = *new LogVoices;
    return voices;
}

LogVoice presentVoice()
{
    const std::lock_guard lock(logVoices().mutex);
    return logVoices().list.empty() ? LogVoice{nullptr, "", UPstream::myProcNo(), UPstream::nProcs()}
                                    : logVoices().list.back();
}

class LineStream : std::streambuf, public detail::TextStream
{
public:
    explicit LineStream(OutputStream::Kind kind) : TextStream(this), kind_(kind) {}
    LineStream(const LineStream&) = delete;
    LineStream& operator=(const LineStream&) = delete;

    ~LineStream() override { finishLine(); }

    void finishLine()
    {
        if (kind_ != OutputStream::Kind::master && !pending_.empty())
        {
            pending_ += '\n';
        }
        emit(pending_.size());
    }

private:
    using Traits = std::char_traits<char>;

    std::streamsize xsputn(const char* text, std::streamsize size) override
    {
        const std::string_view added(text, size);
        pending_ += added;
        if (added.find('\n') != std::string_view::npos)
        {
            emit(pending_.rfind('\n') + 1);
        }
        return size;
    }

    Traits::int_type overflow(Traits::int_type character) override
    {
        const char text = Traits::to_char_type(character);
        xsputn(&text, character == Traits::eof() ? 0 : 1);
        return Traits::not_eof(character);
    }

    /// Only the master may flush part of a line: nobody else's can land in the middle of it.
    int sync() override
    {
        emit(kind_ == OutputStream::Kind::master ? pending_.size() : 0);
        return 0;
    }

    void emit(std::size_t size)
    {
        const LogVoice voice = presentVoice();
        const bool numbered = kind_ != OutputStream::Kind::master && voice.nRanks > 1;
        const std::string prefix = voice.prefix + (numbered ? fmt::format("[{}] ", voice.rank) : "");
        std::string lines;
        for (std::size_t begin = 0; begin < size;)
        {
            const std::size_t end = std::min(pending_.find('\n', begin), size - 1) + 1;
            lines.append(inLine_ ? "" : prefix).append(pending_, begin, end - begin);
            inLine_ = lines.back() != '\n';
            begin = end;
        }
        pending_.erase(0, size);
        if (!lines.empty() && (kind_ != OutputStream::Kind::master || voice.rank == 0))
        {
            detail::writeLines(kind_, lines);
        }
    }

    OutputStream::Kind kind_;
    std::string pending_;
    bool inLine_ = false;
};

using LineStreams = std::array<LineStream, 3>;

// A plain pointer, since static destructors and exit handlers print after thread-local ones have run.
constinit thread_local LineStreams* threadStreams = nullptr;

struct LineStreamsOwner
{
    ~LineStreamsOwner() { delete std::exchange(threadStreams, nullptr); }
};

} // namespace

std::ostream& OutputStream::stream() const
{
    if (threadStreams == nullptr)
    {
        threadStreams =
            new LineStreams{LineStream(Kind::master), LineStream(Kind::everyRank), LineStream(Kind::errors)};
        thread_local const LineStreamsOwner owner;
    }
    return threadStreams->at(static_cast<std::size_t>(kind_));
}

LogScope::LogScope(Communicator comm, const std::string& name)
{
    LogVoice voice{this, name.empty() ? "" : "[" + name + "] ", UPstream::myProcNo(comm),
                   UPstream::nProcs(comm)};
    const std::lock_guard lock(logVoices().mutex);
    logVoices().list.push_back(std::move(voice));
}

LogScope::~LogScope()
{
    const std::lock_guard lock(logVoices().mutex);
    std::erase_if(logVoices().list, [&](const LogVoice& voice) { return voice.scope == this; });
}

void detail::finishLines()
{
    if (threadStreams != nullptr)
    {
        std::ranges::for_each(*threadStreams, &LineStream::finishLine);
    }
}

} // namespace halocline
