/* What the library's assembly files share. */
#pragma once

/* Each function has a section of its own, so that it is linked only if it is used. */
#define FUNCTION(name) .section .text.name, "ax", @progbits; .balign 16; NAME(name)

/* Another way into the current function. */
#define NAME(name) .globl name; .type name, @function; name:

#define LABEL(name) .globl name; .hidden name; name:
#define END(name) .size name, . - name
