base = DEFINED(base) ? base : 0x3000;
SECTIONS {
    . = base;
    .text : { *(.text*) inside = 0x10; fixed = ABSOLUTE(0x10); here = ABSOLUTE(.); rounded = ALIGN(., 64); }
    ahead = ADDR(.data) + SIZEOF(.data);
    .data ALIGN(0x100) + 8 : AT(LOADADDR(.text) + 0x800) { *(.data) }
    hooks : { *(hooks) }
    .init_array : { *(.init_array*) }
    a = MAX(3, 9) * MIN(4, 5) - 010 + 1K % 7;
    b = (1 << 12 | 0xf) & ~3;
    c = LOG2CEIL(1000) + ALIGNOF(.text);
    d = a > b || !c ? 1 : -a / 2 + 100;
    e = work - _start;
    f = NEXT(0x40);
    g = 10h + 101b + 17o;
    a += 2; b >>= 1; c *= 3;
    alias = work;
    unit = DEFINED(unit) ? unit : 0x400;
    limit = DEFINED(limit) ? limit : 0x70000;
    rest = limit % unit;
    PROVIDE(unused = 1);
    PROVIDE(setting = 2);
    HIDDEN(quiet = .);
}
