#pragma once

#include <Pstream/ExchangePlan.hpp>
#include <Pstream/RemoteIndex.hpp>

namespace halocline::linear
{

/// Fetches listed items of a distributed array. Exchanges are collective over the ranks concerned,
/// and cost nothing on a rank that neither gives nor takes.
class Halo
{
public:
    Halo() = default;

    /// The wanted items will be stored in order from the index `first` on. Collective.
    Halo(Communicator comm, const std::vector<RemoteIndex>& wanted, localIndex first);

    template<class T>
    void exchange(T* values) const
    {
        exchange<T>(values, values);
    }

    template<class T>
    void exchange(const T* source, T* destination) const
    {
        if (active_)
        {
            plan_.exchange(field(source, destination));
        }
    }

    /// Exchanges one to three arrays in one message, and does the work meanwhile.
    template<class T, class Work>
    void exchangeDuring(std::span<T* const> arrays, Work work) const
    {
        if (!active_)
        {
            work();
            return;
        }
        const auto at = [&](int i) { return field<T>(arrays[i], arrays[i]); };
        PendingExchange pending = arrays.size() == 1   ? plan_.begin(at(0))
                                  : arrays.size() == 2 ? plan_.begin({at(0), at(1)})
                                                       : plan_.begin({at(0), at(1), at(2)});
        work();
        pending.end();
    }

private:
    template<class T>
    ExchangeField field(const T* source, T* destination) const
    {
        return ExchangeField::between(std::span(source, sourceSize_),
                                      std::span(destination, destinationSize_));
    }

    ExchangePlan plan_;
    std::size_t sourceSize_ = 0;
    std::size_t destinationSize_ = 0;
    bool active_ = false;
};

} // namespace halocline::linear
