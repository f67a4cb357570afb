/* Comes first in the link, and knows the pointer but not its struct. */
extern struct task *volatile pxCurrentTCB;

int has_task(void)
{
    return pxCurrentTCB != 0;
}
