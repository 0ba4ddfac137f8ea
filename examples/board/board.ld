INCLUDE memory.ld
ENTRY(reset)

SECTIONS {
  .vectors : { KEEP(*(.vectors)) } > FLASH
  .text : { *(.text .text.*) *(.rodata .rodata.* .srodata .srodata.*) } > FLASH

  /* Each file adds its own commands to this table. */
  .commands : ALIGN(4) {
    commands_start = .;
    KEEP(*(SORT(.command.*)))
    commands_end = .;
  } > FLASH

  /* The code that writes the flash cannot run from it. */
  .data : ALIGN(4) {
    data_start = .;
    *(.ramfunc) *(.data .data.* .sdata .sdata.*)
    . = ALIGN(4);
    data_end = .;
  } > RAM AT > FLASH
  data_load = LOADADDR(.data);

  .bss (NOLOAD) : ALIGN(4) {
    bss_start = .;
    *(.bss .bss.* .sbss .sbss.*)
    bss_end = .;
  } > RAM
  stack_top = ORIGIN(RAM) + LENGTH(RAM);

  /DISCARD/ : { *(.ARM.exidx*) *(.eh_frame) }
}
