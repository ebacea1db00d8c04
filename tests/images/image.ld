/* The three addresses are given on the command line. */
SECTIONS {
    . = kernel_base;
    .kernel : { _stext = .; *kernel.o(.rodata* .data* .bss*) }
    . = module_base;
    .module : { module_data = .; *(.data) *(.rodata*) . = ALIGN(256); module_bss = .; *(.bss) }
    . = heap_base;
    .heap : { *(.heap) }
    /DISCARD/ : { *(.comment .note.* .eh_frame .text) }
}
