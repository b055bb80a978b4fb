/* For assembly that suits RV32 and RV64: the instructions that move a whole register. */
#pragma once

#if __riscv_xlen == 64
#define WORD_SIZE 8
#define LOAD_WORD ld
#define STORE_WORD sd
#else
#define WORD_SIZE 4
#define LOAD_WORD lw
#define STORE_WORD sw
#endif

#if __riscv_flen >= 64
#define LOAD_FLOAT fld
#define STORE_FLOAT fsd
#else
#define LOAD_FLOAT flw
#define STORE_FLOAT fsw
#endif
