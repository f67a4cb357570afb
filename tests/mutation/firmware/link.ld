/* The linker is given __flash and __ram. Nothing has a first value, and RAM begins as zeros. */
SECTIONS
{
    .text __flash : { KEEP(*(.isr_vector)) *(.text.padding) *(.text .text.* .rodata* .srodata*) }
    .bss __ram (NOLOAD) : { *(.sbss* .bss* COMMON) }
    __stack = __ram + 64K;
    /DISCARD/ : { *(.ARM.exidx* .eh_frame) }
}
