// A few kilobytes of ELF with a little of everything, for the fuzzer to start from.
struct Task {
    int priority;
    char pcTaskName[8];
};

Task *volatile pxCurrentTCB;

namespace kernel
{

inline int priority(const Task *task)
{
    return task ? task->priority : 0;
}

template <typename T> inline T busiest(T limit)
{
    while (priority(pxCurrentTCB) > limit)
        limit++;
    return limit;
}

__attribute__((section(".ramfunc"), noinline)) int schedule(int limit)
{
    return busiest(limit);
}

int discarded()
{
    return busiest(1) + busiest(2);
}

} // namespace kernel

extern "C" void Reset_Handler()
{
    kernel::schedule(kernel::priority(pxCurrentTCB));
}

__attribute__((section(".isr_vector"), used)) void (*const vectors[])() = {
    reinterpret_cast<void (*)()>(0x20001000), Reset_Handler};
