#pragma once

// Typed messages. Numbers, enums, strings, Eigen types, plain structs, pairs, tuples, optionals and
// the standard containers stream in any nesting. Any other type needs one function beside it:
//
//     template<class Archive>
//     void serialise(Archive& archive, Probe& probe) { archive(probe.name, probe.samples); }

#include <Pstream/UPstream.hpp>
#include <Pstream/detail/Codec.hpp>

namespace halocline
{

/// Collects what UOPstreams write for each rank, and exchanges it all at once.
class PstreamBuffers
{
public:
    /// Empty buffers. Not collective.
    explicit PstreamBuffers(int tag = UPstream::msgType(), Communicator comm = UPstream::worldComm,
                            Location where = Location::current());

    /// The same, with the default tag. Not collective.
    explicit PstreamBuffers(Communicator comm, Location where = Location::current())
        : PstreamBuffers(UPstream::msgType(), comm, where)
    {
    }

    /// The type has no effect: the exchange never depends on MPI's buffering.
    explicit PstreamBuffers(UPstream::commsTypes /*type*/, int tag = UPstream::msgType(),
                            Communicator comm = UPstream::worldComm, Location where = Location::current())
        : PstreamBuffers(tag, comm, where)
    {
    }

    PstreamBuffers(const PstreamBuffers&) = delete;
    PstreamBuffers& operator=(const PstreamBuffers&) = delete;

    /// Warns of data that was never sent or never read.
    ~PstreamBuffers();

    /// Exchanges the data. Collective.
    void finishedSends(Location where = Location::current());

    /// Collective. The same, and sets `sizes[i]` to the bytes that came from rank i.
    template<std::integral Size>
    void finishedSends(std::vector<Size>& sizes, Location where = Location::current())
    {
        finishedSends(where);
        sizes.clear();
        for (const std::size_t bytes : recvDataCounts(where))
        {
            if (!std::in_range<Size>(bytes))
            {
                detail::refuse({"finishedSends", comm_, where},
                               "the bytes from a rank are too many for the type of the sizes");
            }
            sizes.push_back(static_cast<Size>(bytes));
        }
    }

    /// Collective. Another name for finishedSends, where all send to the master.
    void finishedGathers(Location where = Location::current()) { finishedSends(where); }

    /// Collective. Another name for finishedSends, where only the master sends.
    void finishedScatters(Location where = Location::current()) { finishedSends(where); }

    /// Exchanges the data with these ranks alone. Collective over them: each must name this one too.
    void finishedNeighbourSends(const std::vector<int>& ranks, Location where = Location::current());

    /// The bytes from a rank that are still unread.
    [[nodiscard]] std::size_t recvDataCount(int from, Location where = Location::current()) const;

    /// The same for every rank. Not collective.
    [[nodiscard]] std::vector<std::size_t> recvDataCounts(Location where = Location::current()) const;

    /// The ranks from which data is still unread, in rising order. Not collective.
    [[nodiscard]] std::vector<int> senders(Location where = Location::current()) const;

    /// The communicator that it was made on. Not collective.
    [[nodiscard]] Communicator comm() const { return comm_; }

    /// The size of that communicator. Not collective.
    [[nodiscard]] int nProcs() const { return UPstream::nProcs(comm_); }

    /// The ranks of that communicator. Not collective.
    [[nodiscard]] std::vector<int> allProcs() const { return UPstream::allProcs(comm_); }

    /// Makes ready for another round, keeping the memory. Unread data is an error, thrown after clearing.
    void clear(Location where = Location::current());

private:
    friend class UOPstream;
    friend class UIPstream;

    struct Incoming
    {
        detail::ByteBuffer buffer;
        std::size_t position = 0;
    };

    void requireFinished(const detail::Call& call, bool finished) const;
    [[nodiscard]] std::string unread() const;

    int tag_;
    Communicator comm_;
    Location where_;
    int exceptions_;
    bool finished_ = false;
    std::map<int, detail::ByteBuffer> outgoing_;
    std::map<int, Incoming> incoming_;
};

/// Writes values for one rank into a PstreamBuffers.
class UOPstream : public UPstream
{
public:
    /// Appends to what `buffers` holds for rank `to`.
    UOPstream(int to, PstreamBuffers& buffers, Location where = Location::current());
    UOPstream(const UOPstream&) = delete;
    UOPstream& operator=(const UOPstream&) = delete;

    /// Writes any streamable value.
    template<class T>
    UOPstream& operator<<(const T& value)
    {
        if (*closed_)
        {
            refuseClosed();
        }
        detail::Encoder(*buffer_).item(value);
        return *this;
    }

    /// Sends raw bytes. With nonBlocking, they must stay as they are until the request has finished.
    static void write(commsTypes type, int to, const void* data, std::size_t bytes, int tag = msgType(),
                      Communicator comm = worldComm, Location where = Location::current());

protected:
    /// For a stream with a buffer of its own.
    UOPstream(const detail::Call& call, detail::ByteBuffer* buffer, const bool* closed)
        : call_(call), buffer_(buffer), closed_(closed)
    {
    }

    /// Throws, since the data has been sent.
    [[noreturn]] void refuseClosed() const;

    detail::Call call_; ///< Where the stream was made, for reports

private:
    detail::ByteBuffer* buffer_ = nullptr;
    const bool* closed_;
};

/// Reads one rank's values from a PstreamBuffers. Reading another type than was written throws.
class UIPstream : public UPstream
{
public:
    /// Goes on where the last stream from rank `from` stopped.
    UIPstream(int from, PstreamBuffers& buffers, Location where = Location::current());
    UIPstream(const UIPstream&) = delete;
    UIPstream& operator=(const UIPstream&) = delete;

    /// Reads the next value.
    template<class T>
    UIPstream& operator>>(T&& value)
    {
        const detail::ByteBuffer& buffer = incoming_->buffer;
        detail::Decoder decoder({buffer.data() + incoming_->position, remaining()}, call_, from_);
        decoder.item(value);
        incoming_->position = buffer.size() - decoder.remaining();
        return *this;
    }

    /// Returns the next value.
    template<class T>
    [[nodiscard]] T get()
    {
        T value{};
        *this >> value;
        return value;
    }

    /// The bytes that are left.
    [[nodiscard]] std::size_t remaining() const { return incoming_->buffer.size() - incoming_->position; }

    /// Whether all has been read.
    [[nodiscard]] bool eof() const { return remaining() == 0; }

    /// The sender.
    [[nodiscard]] int fromProcNo() const { return from_; }

    /// Receives at most `bytes` raw bytes and returns their number; with nonBlocking, returns `bytes`.
    static std::size_t read(commsTypes type, int from, void* data, std::size_t bytes, int tag = msgType(),
                            Communicator comm = worldComm, Location where = Location::current());

protected:
    /// A message, and how far it has been read.
    using Incoming = PstreamBuffers::Incoming;

    /// For a stream with a message of its own.
    UIPstream(const detail::Call& call, int from, Incoming* incoming)
        : call_(call), from_(from), incoming_(incoming)
    {
    }

    detail::Call call_; ///< Where the stream was made, for reports
    int from_;          ///< The sender

private:
    Incoming* incoming_ = nullptr;
};

/// One message, sent by send() or at the end of its scope, unless an exception is passing.
class OPstream : public UOPstream
{
public:
    /// `bufSize` only reserves memory.
    OPstream(commsTypes type, int to, std::size_t bufSize = 0, int tag = msgType(),
             Communicator comm = worldComm, Location where = Location::current());
    ~OPstream() noexcept(false);

    /// Sends it now.
    void send();

private:
    detail::ByteBuffer message_;
    commsTypes type_;
    int to_;
    int tag_;
    int exceptions_;
    bool sent_ = false;
};

/// One message of any size, received when the stream is made. `from` may be anySource.
class IPstream : public UIPstream
{
public:
    /// Waits for the message. `bufSize` has no effect.
    IPstream(commsTypes type, int from, std::size_t bufSize = 0, int tag = msgType(),
             Communicator comm = worldComm, Location where = Location::current());
    ~IPstream();

private:
    Incoming message_;
};

} // namespace halocline
