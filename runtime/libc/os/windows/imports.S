/* The table of imports ("PE Format", Microsoft), of which a program gets only the entries that it uses. The linker
 * sorts the slots by name, which puts each library's together, behind a zero that ends those of the one before. */

#include "layout.h"

    .macro library key, file
    .section .idata.library.\key, "aw"
    .balign 4
.Llibrary_\key:
    .long 0, 0, 0, .Lfile_\key - IMAGE_BASE, .Lslots_\key - IMAGE_BASE
    .section .rodata.library.\key, "a"
.Lfile_\key:
    .asciz "\file"
    .section .idata.slot.\key\().0, "aw"
    .balign 8
    .quad 0
.Lslots_\key:
    .endm

/* The word after the name serves only to draw in the library's entry. */
    .macro import key, name
    .section .idata.slot.\key\().\name, "aw"
    .balign 8
    .globl __imp_\name
__imp_\name:
    .quad .Lname_\name - IMAGE_BASE
    .section .rodata.import.\name, "a"
    .balign 2
.Lname_\name:
    .short 0
    .asciz "\name"
    .long .Llibrary_\key
    .endm

    library advapi32, advapi32.dll
    library kernel32, kernel32.dll
    library ntdll, ntdll.dll
    library synch, "api-ms-win-core-synch-l1-2-0.dll"
    library ws2_32, ws2_32.dll

#define IMPORT(key, Result, name, parameters) import key, name
#define IMPORT_AS(key, Result, own_name, name, parameters) import key, name
#include "imports.h"
