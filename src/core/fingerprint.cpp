#include <core/fingerprint.hpp>

#include <array>
#include <cstring>

namespace halocline
{
namespace
{

/// Both halves of a 128-bit product, in which every bit depends on every bit of the factors.
std::uint64_t foldedProduct(std::uint64_t a, std::uint64_t b)
{
    // The fractions of the golden ratio and of the root of 3 keep ordinary values from making a factor 0.
    const auto product = static_cast<__uint128_t>(a ^ 0x9e3779b97f4a7c15) * (b ^ 0xbb67ae8584caa73b);
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

std::uint64_t wordAt(const std::byte* from, std::size_t index)
{
    std::uint64_t word = 0;
    std::memcpy(&word, from + index * sizeof(word), sizeof(word));
    return word;
}

} // namespace

// std::hash is one chain of multiplications, and takes four times as long as these four.
std::uint64_t fingerprint(std::span<const std::byte> bytes)
{
    std::array<std::uint64_t, 4> chains{1, 2, 3, 4};
    constexpr std::size_t stripe = 2 * sizeof(chains);
    const auto absorb = [&](const std::byte* from)
    {
        for (std::size_t i = 0; i < chains.size(); ++i)
        {
            chains[i] = foldedProduct(wordAt(from, 2 * i), wordAt(from, 2 * i + 1) ^ chains[i]);
        }
    };
    std::size_t done = 0;
    for (; done + stripe <= bytes.size(); done += stripe)
    {
        absorb(bytes.data() + done);
    }
    if (done < bytes.size())
    {
        std::array<std::byte, stripe> rest{};
        std::memcpy(rest.data(), bytes.data() + done, bytes.size() - done);
        absorb(rest.data());
    }
    std::uint64_t result = bytes.size();
    for (const std::uint64_t chain : chains)
    {
        result = foldedProduct(result, chain);
    }
    return result == 0 ? 1 : result;
}

} // namespace halocline
