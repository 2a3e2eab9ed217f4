#pragma once

#include <Pstream/UPstream.hpp>

namespace halocline
{

/// Numbers the items of all ranks in one run, rank after rank. Indices out of range throw.
class globalIndex
{
public:
    globalIndex() = default;

    /// Collective. A non-member sees every rank as empty.
    explicit globalIndex(globalLabel localSize, Communicator comm = UPstream::worldComm,
                         Location where = Location::current());

    /// Where each rank's numbers start, and then the total.
    [[nodiscard]] const std::vector<globalLabel>& offsets() const { return offsets_; }
    [[nodiscard]] int nProcs() const { return static_cast<int>(offsets_.size()) - 1; }
    [[nodiscard]] globalLabel totalSize() const { return offsets_.back(); }

    [[nodiscard]] globalLabel localStart() const { return start_; }
    [[nodiscard]] globalLabel localSize() const { return size_; }
    [[nodiscard]] globalLabel localStart(int rank, Location where = Location::current()) const;
    [[nodiscard]] globalLabel localSize(int rank, Location where = Location::current()) const;

    [[nodiscard]] bool isLocal(globalLabel global) const
    {
        return global >= start_ && global < start_ + size_;
    }

    [[nodiscard]] globalLabel toGlobal(globalLabel local, Location where = Location::current()) const
    {
        return local >= 0 && local < size_ ? start_ + local : toGlobal(rank_, local, where);
    }

    [[nodiscard]] globalLabel toLocal(globalLabel global, Location where = Location::current()) const
    {
        return isLocal(global) ? global - start_ : toLocal(rank_, global, where);
    }

    [[nodiscard]] globalLabel toGlobal(int rank, globalLabel local,
                                       Location where = Location::current()) const;
    [[nodiscard]] globalLabel toLocal(int rank, globalLabel global,
                                      Location where = Location::current()) const;

    /// The rank that holds a number.
    [[nodiscard]] int whichProcID(globalLabel global, Location where = Location::current()) const;

private:
    std::vector<globalLabel> offsets_{0};
    globalLabel start_ = 0;
    globalLabel size_ = 0;
    int rank_ = -1;
};

} // namespace halocline
