#include "support.hpp"

namespace halocline::tests
{
namespace
{

constexpr int owned = 400;

/// A random graph that every rank builds whole, so that each can work out what it should get.
class Model
{
public:
    struct Copy
    {
        int from;
        localIndex owner;
        int to;
        localIndex ghost;
        bool flipped;
    };

    Model(const Group& g, int seed, unsigned longest = 300) : rank_(g.rank)
    {
        std::mt19937 random(seed);
        std::vector<localIndex> sizes(g.size, owned);
        // Pairs repeat, ranks pair with themselves, and lists may be empty, ranges or scattered.
        for (int edge = 0; edge < 3 * g.size; ++edge)
        {
            const auto from = static_cast<int>(random() % g.size);
            const auto to = static_cast<int>(random() % g.size);
            const int count = random() % 4 == 0 ? 0 : static_cast<int>(random() % longest);
            const bool scattered = random() % 2 == 0;
            ExchangePlan::Neighbour sender{to};
            ExchangePlan::Neighbour receiver{from};
            for (int i = 0; i < count; ++i)
            {
                sender.send.push_back(scattered ? static_cast<int>(random() % owned) : i % owned);
                receiver.receive.push_back(sizes[to] + (edge % 3 == 0 ? count - 1 - i : i));
                copies.push_back({from, sender.send.back(), to, receiver.receive.back(), random() % 3 == 0});
                if (copies.back().flipped)
                {
                    receiver.flip.push_back(i);
                }
            }
            sizes[to] += count;
            if (from == rank_)
            {
                neighbours.push_back(sender);
            }
            if (to == rank_)
            {
                neighbours.push_back(receiver);
            }
        }
        size_ = sizes[rank_];
    }

    static int valueAt(int rank, localIndex index, int salt) { return 10000 * rank + index + salt; }

    [[nodiscard]] std::vector<int> before(int salt) const { return countUp(size_, valueAt(rank_, 0, salt)); }

    [[nodiscard]] std::vector<int> after(int salt, bool reverse = false, bool flux = false) const
    {
        std::vector<int> values = before(salt);
        for (const Copy& copy : copies)
        {
            const int sign = flux && copy.flipped ? -1 : 1;
            if (!reverse && copy.to == rank_)
            {
                values[copy.ghost] = sign * valueAt(copy.from, copy.owner, salt);
            }
            if (reverse && copy.from == rank_)
            {
                values[copy.owner] += sign * valueAt(copy.to, copy.ghost, salt);
            }
        }
        return values;
    }

    std::vector<Copy> copies;
    std::vector<ExchangePlan::Neighbour> neighbours;

private:
    int rank_;
    int size_ = 0;
};

/// Seven bytes, which no kernel is specialised for and which leave what follows unaligned.
struct Odd
{
    std::array<char, 7> letters;

    bool operator==(const Odd&) const = default;
};

std::vector<tensor> asTensors(const std::vector<int>& numbers)
{
    std::vector<tensor> tensors(numbers.size());
    for (std::size_t i = 0; i < numbers.size(); ++i)
    {
        std::fill_n(tensors[i].data(), 9, static_cast<scalar>(numbers[i]));
    }
    return tensors;
}

std::vector<Odd> asOdd(const std::vector<int>& numbers)
{
    std::vector<Odd> odd(numbers.size());
    for (std::size_t i = 0; i < numbers.size(); ++i)
    {
        odd[i].letters.fill(static_cast<char>(numbers[i]));
    }
    return odd;
}

ExchangePlan ringPlan(const Group& g, int count)
{
    return ExchangePlan({{g.next(), countUp(count), {}}, {g.previous(), {}, countUp(count, count)}}, g.comm);
}

} // namespace

TEST(ExchangePlans, MatchASerialModelOnRandomGraphs)
{
    onEachCommunicator(
        [](Group g)
        {
            for (int seed = 0; seed < 6; ++seed)
            {
                const Model model(g, seed);
                const ExchangePlan plan(model.neighbours, g.comm);
                EXPECT_EQ(plan.neighbours().size(), model.neighbours.size());

                std::vector<int> values = model.before(1);
                plan.begin(std::span(values)).end();
                EXPECT_EQ(values, model.after(1));

                std::vector<int> source = model.before(2);
                values = source;
                source.resize(owned);
                PendingExchange pending = plan.begin(source, values);
                source.assign(owned, -1);
                pending.end();
                EXPECT_EQ(values, model.after(2));

                plan.reverse(values = model.before(3), plusEqOp<int>());
                EXPECT_EQ(values, model.after(3, true));
                plan.exchange(ExchangeField::flux(values = model.before(4)));
                EXPECT_EQ(values, model.after(4, false, true));

                std::vector<Odd> odd = asOdd(model.before(5));
                std::vector<tensor> tensors = asTensors(model.before(6));
                plan.exchange({odd, ExchangeField::flux(tensors),
                               ExchangeField::reverseFlux(values = model.before(7), sumOp<int>())});
                EXPECT_TRUE(odd == asOdd(model.after(5)));
                EXPECT_TRUE(tensors == asTensors(model.after(6, false, true)));
                EXPECT_EQ(values, model.after(7, true, true));
            }
        });
}

TEST(ExchangePlans, LongMessagesMatchTheModel)
{
    const Group g{UPstream::worldComm, UPstream::myProcNo(), UPstream::nProcs()};
    const Model model(g, 5, 3000);
    const ExchangePlan scattered(model.neighbours);
    constexpr int count = 70001;
    const ExchangePlan ring = ringPlan(g, count);
    for (int round = 0; round < 10; ++round)
    {
        std::vector<int> sums = model.before(round);
        std::vector<tensor> tensors = asTensors(sums);
        std::vector<Odd> odd = asOdd(sums);
        scattered.exchange(
            {ExchangeField::flux(tensors), ExchangeField::reverseFlux(sums, sumOp<int>()), odd});
        EXPECT_TRUE(tensors == asTensors(model.after(round, false, true)));
        EXPECT_EQ(sums, model.after(round, true, true));
        EXPECT_TRUE(odd == asOdd(model.after(round)));

        std::vector<int> values = countUp(2 * count, g.rank + round);
        ring.exchange(values);
        EXPECT_TRUE(
            std::ranges::equal(std::span(values).subspan(count), countUp(count, g.previous() + round)));
    }
}

// The second list is as even as the first but for its last place.
TEST(ExchangePlans, EvenlySpacedPlacesAreTakenAsListed)
{
    const Group g{UPstream::worldComm, UPstream::myProcNo(), UPstream::nProcs()};
    for (const auto& [count, lastShift] : {std::pair(2, 0), {1500, 0}, {1500, 1}, {70001, 0}})
    {
        std::vector<localIndex> owners(count);
        std::vector<localIndex> ghosts(count);
        for (int i = 0; i < count; ++i)
        {
            const int shift = i + 1 == count ? lastShift : 0;
            owners[i] = 1 + 3 * i + shift;
            ghosts[i] = 3 * count + 2 * i + shift;
        }
        const ExchangePlan plan({{g.next(), owners, {}}, {g.previous(), {}, ghosts}});
        for (int round = 0; round < 5; ++round)
        {
            std::vector<int> values = countUp(5 * count, g.rank + round);
            std::vector<int> expected = values;
            for (int i = 0; i < count; ++i)
            {
                expected[ghosts[i]] = owners[i] + g.previous() + round;
                expected[owners[i]] *= 2;
            }
            plan.exchange(values);
            plan.reverse(values, plusEqOp<int>());
            EXPECT_TRUE(values == expected) << count << " places in round " << round;
        }
    }
}

// More than a channel has room for, so that some go by MPI.
TEST(ExchangePlans, ManyInFlightEndInAnyOrder)
{
    onEachCommunicator(
        [](Group g)
        {
            const Model model(g, 11);
            const ExchangePlan plan(model.neighbours, g.comm);
            std::mt19937 random(g.rank);
            for (const int count : {3, 40, 5})
            {
                std::vector<std::vector<int>> fields(count);
                std::vector<PendingExchange> pending(count);
                for (int i = 0; i < count; ++i)
                {
                    pending[i] = plan.begin(fields[i] = model.before(i));
                }
                std::vector<int> order = countUp(count);
                std::ranges::shuffle(order, random);
                for (const int i : order)
                {
                    pending[i].end();
                    EXPECT_EQ(fields[i], model.after(i));
                }
            }
        });
}

TEST(ExchangePlans, BeginInAnyOrderAndDieOnTheirOwn)
{
    onEachCommunicator(
        [](Group g)
        {
            for (int round = 0; round < 10; ++round)
            {
                const int count = 1 + 700 * round;
                std::array plans{ringPlan(g, count), ringPlan(g, count)};
                std::array fields{countUp(2 * count, g.rank), countUp(2 * count, -g.rank)};
                {
                    const int first = g.rank % 2;
                    const PendingExchange a = plans[first].begin(fields[first]);
                    const PendingExchange b = plans[1 - first].begin(fields[1 - first]);
                    plans[first] = {};
                }
                EXPECT_EQ(fields[0].back(), g.previous() + count - 1);
                EXPECT_EQ(fields[1].back(), -g.previous() + count - 1);
            }
        });
}

TEST(ExchangePlans, AllocateNothingInSteadyState)
{
    const Group g{UPstream::worldComm, UPstream::myProcNo(), UPstream::nProcs()};
    const ExchangePlan plan = ringPlan(g, 50);
    std::vector<double> doubles(100, g.rank);
    std::vector<float> floats(100);
    std::size_t warm = 0;
    for (int round = 0; round < 50; ++round)
    {
        warm = round == 10 ? allocationCount() : warm;
        const PendingExchange first = plan.begin(doubles);
        plan.exchange({floats});
    }
    const std::size_t allocations = allocationCount() - warm;
    EXPECT_EQ(doubles.back(), g.previous());
    // The checker keeps books, and a message that finds no room in the window is stored.
    EXPECT_TRUE(allocations == 0 || std::getenv("HALOCLINE_CHECK") || std::getenv("HALOCLINE_SHARED_BYTES"))
        << allocations;
}

TEST(ExchangePlans, RefuseBadListsAndArrays)
{
    using Neighbour = ExchangePlan::Neighbour;
    const auto make = [](const Neighbour& only)
    { return [=] { const ExchangePlan plan({only}, UPstream::selfComm); }; };
    EXPECT_TRUE(refuses(make({1, {0}, {1}}), "rank 1 is out of range"));
    EXPECT_TRUE(refuses(make({0, {-2}, {1}}), "negative index -2"));
    EXPECT_TRUE(refuses(make({0, {0, 1}, {2}}), "sends 2 values to rank 0, which expects 1"));
    EXPECT_TRUE(refuses(make({0, {0}, {2}, {1}}), "a flip is at position 1"));

    UPstream::communicator comm(UPstream::selfComm, {0});
    const ExchangePlan plan({{0, {0}, {3}}}, comm);
    std::vector<int> values(3);
    EXPECT_TRUE(refuses([&] { plan.exchange(values); }, "has 3 elements, but the plan uses index 3"));
    comm.reset();
    EXPECT_TRUE(refuses([&] { plan.exchange(values); }, "communicator has been freed"));
}

} // namespace halocline::tests
