// Methods, overloads, templates and a lambda, whose debug entries lie inside types.
#include <algorithm>

#include "firmware.h"

namespace geometry
{

struct Square {
    int side;

    NOINLINE int area() const
    {
        return side * side;
    }
};

NOINLINE int scale(int value)
{
    return value * 3;
}

NOINLINE int scale(int value, int by)
{
    return value * by;
}

template <typename T> NOINLINE T twice(T value)
{
    return value + value;
}

} // namespace geometry

volatile int seed = 7;

int main()
{
    int values[24];
    for (int &value : values)
        value = seed = (seed * 37 + 11) % 101;
    std::sort(values, values + 24, [](int a, int b) { return a > b; });
    auto measure = [](int side) NOINLINE { return geometry::Square{side}.area(); }; // LAMBDA
    seed = measure(values[0]) + geometry::scale(values[1]) + geometry::scale(values[2], seed) +
           geometry::twice(values[3]);
    return 0;
}
