#pragma once

namespace halocline
{

/// While one lives, Info's lines leave in batches, within 25 ms. Each write to a launcher wakes it, and on a
/// full host it then takes a rank's core. Pout, Perr, warnings and failures keep their order with Info;
/// std::cout and printf do not. Not collective, but all ranks should make one, so that a rank that fails
/// gives the master time to write.
class BatchedInfo
{
public:
    BatchedInfo();
    BatchedInfo(const BatchedInfo&) = delete;
    BatchedInfo& operator=(const BatchedInfo&) = delete;
    ~BatchedInfo();
};

} // namespace halocline
