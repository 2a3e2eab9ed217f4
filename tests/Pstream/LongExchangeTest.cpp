// Exchanges that are long enough for the copies that fetch ahead, overlap or bypass the cache.

#include "support.hpp"

#include <Pstream/shared/StoreChoice.hpp>

#include <cstring>
#include <fstream>

namespace halocline::tests
{
namespace
{

enum class Pattern : std::uint8_t
{
    run,
    runs,
    strided,
    scattered
};

/// `count` different places below three times as many.
std::vector<localIndex> placesOf(Pattern pattern, int count)
{
    constexpr std::int64_t prime = 1000003;
    std::vector<localIndex> places(count);
    for (int i = 0; i < count; ++i)
    {
        places[i] = pattern == Pattern::scattered ? static_cast<localIndex>(i * prime % count) * 3
                    : pattern == Pattern::strided ? 1 + 2 * i
                                                  : 1 + i + (pattern == Pattern::runs ? i / 5000 : 0);
    }
    return places;
}

/// Ranks pair off, and an odd one out has itself.
int partner()
{
    return std::min(UPstream::myProcNo() ^ 1, UPstream::nProcs() - 1);
}

/// Random bytes, which are the same on all ranks.
const std::vector<std::uint64_t>& noise()
{
    static const std::vector<std::uint64_t> words = []
    {
        std::vector<std::uint64_t> made(120000);
        std::ranges::generate(made, std::mt19937_64(1));
        return made;
    }();
    return words;
}

template<class Item>
std::vector<Item> itemsOf(int count, int salt)
{
    std::vector<Item> items(count);
    std::memcpy(items.data(), &noise().at(salt), count * sizeof(Item));
    return items;
}

/// Even ranks send `count` items and odd ones `countBack`, alone and behind a field that leaves them
/// unaligned.
template<std::size_t Width>
void expectCopies(Pattern from, Pattern to, int count, int countBack)
{
    using Item = std::array<char, Width>;
    const int me = UPstream::myProcNo();
    const auto countOf = [=](int rank) { return rank % 2 == 0 ? count : countBack; };
    const std::vector<localIndex> theirs = placesOf(from, countOf(partner()));
    const std::vector<localIndex> ghosts = placesOf(to, countOf(partner()));
    const ExchangePlan plan({{partner(), placesOf(from, countOf(me)), ghosts}});
    const int size = 3 * count;
    const std::array sources{itemsOf<Item>(size, 2 * me), itemsOf<Item>(size, 2 * me + 1)};
    std::array expected{std::vector<Item>(size), std::vector<Item>(size)};
    for (const int which : {0, 1})
    {
        const std::vector<Item> theirSource = itemsOf<Item>(size, 2 * partner() + which);
        for (std::size_t i = 0; i < ghosts.size(); ++i)
        {
            expected[which][ghosts[i]] = theirSource[theirs[i]];
        }
    }
    std::vector<double> leading(size);
    std::vector<Item> arrived(size);

    // A channel's first nine long messages one way include some of each kind of store. No round repeats what
    // its block last held.
    for (int round = 0; round < 9; ++round)
    {
        const int which = round / 2 % 2;
        const ExchangeField field = ExchangeField::between(sources[which], arrived);
        if (round % 3 == 0)
        {
            plan.exchange({leading, field});
        }
        else
        {
            plan.exchange(field);
        }
        EXPECT_EQ(std::memcmp(arrived.data(), expected[which].data(), size * Width), 0)
            << count << " items of " << Width << " bytes in round " << round;
    }
}

std::size_t sharedBytesInUse()
{
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != "RssShmem:")
    {
    }
    std::size_t kibibytes = 0;
    status >> kibibytes;
    return kibibytes << 10;
}

struct PretendClock
{
    static inline std::chrono::nanoseconds time{0};

    static std::chrono::nanoseconds now() { return time; }
};

} // namespace

TEST(LongExchanges, CopyEveryPatternAndWidthOneWayAndBoth)
{
    // Whole lines, with no items left over.
    expectCopies<8>(Pattern::strided, Pattern::run, 1024, 0);

    std::mt19937 random(3);
    const std::array patterns{Pattern::run, Pattern::runs, Pattern::strided, Pattern::scattered};
    for (std::size_t i = 0; i < 2 * patterns.size(); ++i)
    {
        const auto check = [&]<std::size_t Width>(int leastBytes)
        {
            const auto count = static_cast<int>((leastBytes + random() % 5000) / Width);
            expectCopies<Width>(patterns[i / 2], patterns[random() % patterns.size()], count,
                                i % 2 == 0 ? 0 : count - 3);
        };
        check.operator()<8>(40000);
        check.operator()<24>(270000);
        check.operator()<72>(40000);
        check.operator()<48>(270000);
        check.operator()<4>(10000);
        check.operator()<7>(10000);
    }
}

// Sums of these differ in their last bits from one order to another.
TEST(LongExchanges, FoldRepeatedPlacesInTheOrderListed)
{
    constexpr int count = 50001;
    std::vector<localIndex> owners = placesOf(Pattern::scattered, count);
    std::ranges::for_each(owners, [](localIndex& place) { place %= 100; });
    const ExchangePlan plan({{partner(), owners, countUp(count), {7, count - 1}}});
    std::vector<double> values(count);
    std::ranges::generate(values, [i = 0]() mutable { return 1.0 / ++i; });
    const std::vector<double> ghosts = values;
    std::vector<double> expected = values;
    for (int i = 0; i < count; ++i)
    {
        expected[owners[i]] += i == 7 || i == count - 1 ? -ghosts[i] : ghosts[i];
    }
    plan.exchange(ExchangeField::reverseFlux(values, plusEqOp<double>()));
    EXPECT_TRUE(values == expected);
}

// Each message outgrows the block that the one before left with this rank: 32 MB a rank, if none went back.
TEST(LongExchanges, GiveBackTheBlocksThatTheyOutgrow)
{
    constexpr int count = 200;
    const ExchangePlan plan({{partner(), countUp(count), countUp(count, count)}});
    std::vector<std::vector<double>> values(200, std::vector<double>(2 * count));
    std::vector<ExchangeField> fields;
    const std::size_t before = sharedBytesInUse();
    for (std::vector<double>& added : values)
    {
        fields.emplace_back(added);
        added.front() = static_cast<double>(fields.size()) + UPstream::myProcNo();
        plan.begin(fields).end();
        EXPECT_EQ(added[count], static_cast<double>(fields.size()) + partner());
    }
    EXPECT_LT(sharedBytesInUse(), before + (12 << 20));
}

// While an even rank keeps an exchange open, its partner's later messages go by MPI, and so carry no blocks.
TEST(LongExchanges, GiveBackTheBlocksThatTheyCannotUse)
{
    constexpr int count = 10000;
    const ExchangePlan plan({{partner(), countUp(count), countUp(count, count)}});
    std::vector<double> first(2 * count);
    std::vector<double> later(2 * count);
    const std::size_t before = sharedBytesInUse();
    PendingExchange open = plan.begin(first);
    if (UPstream::myProcNo() % 2 == 1)
    {
        open.end();
    }
    for (int round = 0; round < 400; ++round)
    {
        later.front() = round + UPstream::myProcNo();
        plan.exchange(later);
        EXPECT_EQ(later[count], round + partner());
    }
    EXPECT_LT(sharedBytesInUse(), before + (12 << 20));
}

TEST(LongExchanges, FollowTheCheaperKindOfStore)
{
    detail::StoreChoice choice;
    const auto shareBypassing = [&](std::size_t bytes, int cachedCost)
    {
        constexpr int messages = 2000;
        int count = 0;
        for (int i = 0; i < messages; ++i)
        {
            choice.write<PretendClock>(bytes,
                                       [&](detail::Stores stores)
                                       {
                                           const bool bypassing = stores == detail::Stores::bypassing;
                                           count += bypassing ? 1 : 0;
                                           PretendClock::time +=
                                               std::chrono::nanoseconds(bypassing ? 100 : cachedCost);
                                       });
        }
        return static_cast<double>(count) / messages;
    };
    EXPECT_GT(shareBypassing(80000, 200), 0.9);
    EXPECT_EQ(shareBypassing(800, 200), 0);
    EXPECT_LT(shareBypassing(80000, 70), 0.15);
    EXPECT_LT(shareBypassing(80000, 110), 0.1);
    EXPECT_GT(shareBypassing(80000, 200), 0.85);
}

} // namespace halocline::tests
