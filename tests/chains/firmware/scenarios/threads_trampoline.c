/*
 * A thread is named after the function that a kernel's trampoline calls or jumps to. One that only
 * dispatches through a pointer keeps its own name, and a host's name wins.
 *
 * at named: name radio
 * with only mark
 * [sensor]
 *   calls_entry
 *     sensor
 *       mark
 * [motor]
 *   jumps_to_entry
 *     motor
 *       mark
 * [dispatcher]
 *   dispatcher
 *     mark x3
 * [radio]
 *   calls_entry
 *     named
 *       mark
 */
#include "kernel.h"

NOINLINE void calls_entry(void (*entry)(void))
{
    entry();
    abort();
}

NOINLINE void jumps_to_entry(void (*entry)(void))
{
    entry();
}

NOINLINE void sensor(void)
{
    mark();
    switch_to(1);
    STAY();
}

NOINLINE void motor(void)
{
    mark();
    switch_to(2);
    STAY();
}

NOINLINE void dispatcher(void (*handle)(void))
{
    for (int i = 0; i < 3; i++)
        handle();
    switch_to(3);
    STAY();
}

NOINLINE void named(void)
{
    mark();
    _Exit(0);
}

int main(void)
{
    create(0, calls_entry, sensor);
    create(1, jumps_to_entry, motor);
    create(2, dispatcher, mark);
    create(3, calls_entry, named);
    start(0);
}
