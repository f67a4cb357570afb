/* With -msave-restore, prologues call a helper and epilogues jump to one. */
static volatile int sink;

__attribute__((noinline)) void leaf(void)
{
    sink++;
}

__attribute__((noinline)) void inner(void)
{
    leaf();
    sink++;
}

__attribute__((noinline)) void outer(int times)
{
    while (times--)
        inner();
    leaf();
    sink++;
}

int main(void)
{
    outer(sink + 3);
    return 0;
}
