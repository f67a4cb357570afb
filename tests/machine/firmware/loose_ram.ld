/* As IAR's and Arm's linkers do, this gives RAM a section and no segment. The map is a Kinetis's. */
ENTRY(Reset_Handler)

PHDRS { flash PT_LOAD; }

SECTIONS
{
    .text 0 : { KEEP(*(.isr_vector)) *(.text) } :flash
    .bss 0x1fff0000 (NOLOAD) : { *(.bss) } :NONE
}
