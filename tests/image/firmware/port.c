/* Comes first in the link, and knows the pointers but not their struct or number. */
extern struct task *volatile pxCurrentTCBs[];
extern struct task *volatile pxCurrentTCB;

int has_task(void)
{
    return pxCurrentTCB != pxCurrentTCBs[0];
}
