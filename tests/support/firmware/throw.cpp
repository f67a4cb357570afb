#include <cstdio>
#include <vector>

int main()
{
    try {
        throw std::vector<int>{21, 5};
    } catch (const std::vector<int> &numbers) {
        std::printf("%d %d\n", numbers[0], numbers[1]);
    }
}
