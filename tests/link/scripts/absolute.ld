/* Which values are offsets in a section, which are addresses, and which are plain numbers. */
SECTIONS {
    .text 0x1100 : { *(.text .text.*) }
    outside = .;
    .tail 0x3300 : {
        LONG(1)
        bytes = ALIGN(ABSOLUTE(.), 4096);
        sectors = ABSOLUTE(bytes / 512);
        as_offset = bytes;
        from_outside = outside + 4;
        loaded = LOADADDR(.text);
        halved = ABSOLUTE(loaded / 2);
        negated = !ADDR(.text);
        chosen = ADDR(.text) ? 4 : 8;
    }
    larger = MAX(work, SIZEOF(.text));
}
