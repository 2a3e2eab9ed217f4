#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace halocline::detail
{

enum class Stores : std::uint8_t
{
    cached,

    /// Straight to memory, without first taking each line from the reader's cache.
    bypassing
};

/// Finds by trial how one rank should write long messages for another that sends little back. Bypassing is
/// twice as fast where their cores share no cache, and slower where they do. A virtual machine hides which
/// holds, and changes it.
class StoreChoice
{
public:
    /// Calls `pack(stores)`, which writes `bytes`.
    template<class Clock = std::chrono::steady_clock, class Pack>
    void write(std::size_t bytes, const Pack& pack)
    {
        if (bytes < leastBytes)
        {
            return pack(Stores::cached);
        }
        turn_ = (turn_ + 1) % turnsARound;
        const bool onTrial = turn_ > lastUsualTurn && turn_ <= lastTrialTurn;
        const Stores stores = bypassingPays() != onTrial ? Stores::bypassing : Stores::cached;
        if (turn_ != lastUsualTurn && turn_ != lastTrialTurn)
        {
            return pack(stores);
        }
        const auto start = Clock::now();
        pack(stores);
        const std::chrono::duration<double> time = Clock::now() - start;
        (stores == Stores::bypassing ? bypassingCost_ : cachedCost_) =
            time.count() / static_cast<double>(bytes);
        if (onTrial && bypassingCost_ > 0)
        {
            // Either message may have been interrupted, so no one trial counts for much.
            gain_ = std::sqrt(gain_ * std::clamp(cachedCost_ / bypassingCost_, 0.5, 3.0));
        }
    }

private:
    /// The margin stands for the reader's longer way.
    [[nodiscard]] bool bypassingPays() const { return gain_ > 1.3; }

    static constexpr std::size_t leastBytes = 4096;

    /// A prime, so that trials do not keep falling on one kind of message.
    static constexpr int turnsARound = 61;

    // Only the third message of a trial is timed, since a channel's two buffers bear the marks of earlier
    // stores.
    static constexpr int lastUsualTurn = 5;
    static constexpr int lastTrialTurn = lastUsualTurn + 3;

    int turn_ = 0;
    double gain_ = 1;

    // The seconds of a byte.
    double cachedCost_ = 0;
    double bypassingCost_ = 0;
};

} // namespace halocline::detail
