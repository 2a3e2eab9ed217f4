#include <linear/detail/matrix/Kernels.hpp>

#include <linear/detail/matrix/MatrixRows.hpp>

namespace halocline::linear
{
namespace
{

template<int N>
void multiplyRows(const Matrix& matrix, Components components, Vectors x, Vectors y)
{
    forMatrixRows(matrix, components, x,
                  [rows = rowsOf(matrix), rowSums = rowSumsOf<N>(components), x = fixedCount<N>(x),
                   y = fixedCount<N>(y)]<class L>(L lanes, localIndex row)
                  {
                      const auto products = rows.times(lanes, row, rowSums, x);
                      forComponents<N>([&](int c) { L::store(y[c] + row, products.sum[c]); });
                  });
}

} // namespace

void multiply(const Matrix& matrix, Components components, Vectors x, Vectors y)
{
    withCount(x.size(), [&](auto n) { multiplyRows<n>(matrix, components, x, y); });
}

void multiplyAndDot(const Matrix& matrix, const float* rowSum, float* x, const float* r, const float* q,
                    float* y, Tally& tally)
{
    forMatrixRows<4>(
        matrix, {}, {&x, 1},
        [=, rows = rowsOf(matrix)]<class L>(L lanes, localIndex row, auto* terms)
        {
            const auto product = rows.times(lanes, row, rowSum, x);
            terms[0] = product.own[0] * product.sum[0];
            terms[1] = product.own[0] * L::load(r + row);
            terms[2] = product.magnitude[0];
            terms[3] = product.own[0] * L::load(q + row);
            L::store(y + row, product.sum[0]);
        },
        &tally);
}

void multiplyPairAndDot(const Matrix& matrix, float* rowSum, Vectors x, const float* r, Vectors y,
                        Tally& tally)
{
    forMatrixRows<7>(
        matrix, {}, x,
        [=, rows = rowsOf(matrix), x = fixedCount<2>(x),
         y = fixedCount<2>(y)]<class L>(L lanes, localIndex row, auto* terms)
        {
            const auto products = rows.times(lanes, row, std::array{rowSum, rowSum}, x);
            terms[0] = products.own[0] * products.sum[0];
            terms[1] = products.own[0] * products.sum[1];
            terms[2] = products.own[1] * products.sum[1];
            forComponents<2>(
                [&](int k)
                {
                    terms[3 + k] = products.own[k] * L::load(r + row);
                    terms[5 + k] = products.magnitude[k];
                    L::store(y[k] + row, products.sum[k]);
                });
        },
        &tally);
}

void updateDirection(localIndex n, const float* z, float beta, float omega, const float* v, float* p)
{
    forRows<float>(
        n, [=]<class L>(L, localIndex row)
        { L::store(p + row, L::load(z + row) + beta * (L::load(p + row) - omega * L::load(v + row))); });
}

void turnAndAdvance(localIndex n, const Turn& turn, float alpha, double unit, double* x, float* r,
                    Tally& tally)
{
    forRows<double, 1>(
        n,
        [=, step = alpha * unit]<class L>(L, localIndex row, auto* terms)
        {
            const auto turned = [&](const float* fresh, auto* kept)
            {
                auto value = L::load(fresh + row);
                if (turn.beta != 0)
                {
                    value += turn.beta * L::load(kept + row);
                }
                L::store(kept + row, value);
                return value;
            };
            L::store(x + row, L::load(x + row) + step * turned(turn.z, turn.p));
            const auto rest = L::load(r + row) - static_cast<double>(alpha) * turned(turn.w, turn.q);
            terms[0] = L::abs(rest);
            L::store(r + row, rest);
        },
        &tally);
}

void addCorrection(localIndex n, double step, const float* p, double* x)
{
    forRows<double>(n, [=]<class L>(L, localIndex row)
                    { L::store(x + row, L::load(x + row) + step * L::load(p + row)); });
}

void advance(localIndex n, double step, const float* p, double* x, float alpha, const float* q, float* r,
             Tally& tally)
{
    forRows<double, 1>(
        n,
        [=]<class L>(L, localIndex row, auto* terms)
        {
            L::store(x + row, L::load(x + row) + step * L::load(p + row));
            const auto rest = L::load(r + row) - static_cast<double>(alpha) * L::load(q + row);
            terms[0] = L::abs(rest);
            L::store(r + row, rest);
        },
        &tally);
}

void dot(localIndex n, const float* a, const float* b, Tally& tally)
{
    forRows<float, 1>(
        n, [=]<class L>(L, localIndex row, auto* terms) { terms[0] = L::load(a + row) * L::load(b + row); },
        &tally);
}

} // namespace halocline::linear
