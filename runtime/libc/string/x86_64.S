/* The busiest string functions, sixteen bytes at a time. words.c has them for other processors.
 *
 * A search reads whole aligned blocks, which never reach into a page that the string does not touch. */

#include "assembly.h"

/* From this size on, the processor's own string instructions are the quickest. */
#define LONG_RUN 2048
#define PAGE_SIZE 4096

/* A short copy reads all, as two pieces that may overlap, before it writes any. */
    .macro copy_ends move, width, first, last
    \move (%rsi), \first
    \move -\width(%rsi,%rdx), \last
    \move \first, (%rdi)
    \move \last, -\width(%rdi,%rdx)
    ret
    .endm

/* Moves 32 bytes at the offset in %rcx. */
    .macro copy_block
    movups (%rsi,%rcx), %xmm4
    movups 16(%rsi,%rcx), %xmm5
    movups %xmm4, (%rdi,%rcx)
    movups %xmm5, 16(%rdi,%rcx)
    .endm

FUNCTION(memmove)
NAME(memcpy)
    mov %rdi, %rax
    cmp $16, %rdx
    jb .Lunder_16
    cmp $32, %rdx
    ja .Lover_32
    copy_ends movups, 16, %xmm0, %xmm1
.Lunder_16:
    cmp $8, %edx
    jb 1f
    copy_ends mov, 8, %rcx, %rsi
1:  cmp $4, %edx
    jb 2f
    copy_ends mov, 4, %ecx, %esi
2:  cmp $1, %edx
    jb 4f
    je 3f
    copy_ends mov, 2, %cx, %si
3:  movzbl (%rsi), %ecx
    mov %cl, (%rdi)
4:  ret

/* Both ends wait in registers until the middle has moved. */
.Lover_32:
    movups (%rsi), %xmm0
    movups 16(%rsi), %xmm1
    movups -32(%rsi,%rdx), %xmm2
    movups -16(%rsi,%rdx), %xmm3
    cmp $64, %rdx
    jbe .Lstore_ends
    mov %rdi, %rcx
    sub %rsi, %rcx
    cmp %rdx, %rcx
    jb .Ldownward
    cmp $LONG_RUN, %rdx
    jb .Lupward
    /* The string instruction is slow if the two are close. */
    cmp $-64, %rcx
    ja .Lupward
    mov %rdx, %rcx
    rep movsb
    ret
.Lupward:
    mov %edi, %r8d
    and $15, %r8d
    mov $32, %ecx
    sub %r8, %rcx
    lea -32(%rdx), %r8
1:  copy_block
    add $32, %rcx
    cmp %r8, %rcx
    jb 1b
.Lstore_ends:
    movups %xmm0, (%rdi)
    movups %xmm1, 16(%rdi)
    movups %xmm2, -32(%rdi,%rdx)
    movups %xmm3, -16(%rdi,%rdx)
    ret
.Ldownward:
    lea -64(%rdx), %rcx
1:  copy_block
    sub $32, %rcx
    jg 1b
    jmp .Lstore_ends
END(memmove)

/* Fills %xmm0 with the low byte of %esi. */
    .macro broadcast
    movzbl %sil, %esi
    imul $0x01010101, %esi
    movd %esi, %xmm0
    pshufd $0, %xmm0, %xmm0
    .endm

FUNCTION(memset)
    mov %rdi, %rax
    broadcast
    cmp $16, %rdx
    jb 3f
    cmp $LONG_RUN, %rdx
    jae 2f
    movups %xmm0, (%rdi)
    movups %xmm0, -16(%rdi,%rdx)
    sub $32, %rdx
    jbe 5f
1:  movups %xmm0, (%rdi,%rdx)
    sub $16, %rdx
    ja 1b
    ret
2:  mov %rdx, %rcx
    mov %rdi, %rdx
    mov %esi, %eax
    rep stosb
    mov %rdx, %rax
    ret
3:  cmp $8, %edx
    jb 4f
    movq %xmm0, (%rdi)
    movq %xmm0, -8(%rdi,%rdx)
    ret
4:  cmp $4, %edx
    jb 6f
    mov %esi, (%rdi)
    mov %esi, -4(%rdi,%rdx)
5:  ret
6:  test %edx, %edx
    jz 5b
    mov %sil, (%rdi)
    mov %sil, -1(%rdi,%rdx)
    shr %edx
    mov %sil, (%rdi,%rdx)
    ret
END(memset)

/* Returns the difference of the bytes at the offset in %rcx. */
    .macro return_difference
    movzbl (%rdi,%rcx), %eax
    movzbl (%rsi,%rcx), %ecx
    sub %ecx, %eax
    ret
    .endm

/* Goes on if the 16 bytes at the offset in %rcx are equal. */
    .macro compare_block
    movups (%rdi,%rcx), %xmm0
    movups (%rsi,%rcx), %xmm1
    pcmpeqb %xmm1, %xmm0
    pmovmskb %xmm0, %eax
    sub $0xffff, %eax
    jnz .Lblock_differs
    .endm

/* Compares the first and the last word of a short run. */
    .macro compare_ends width, register
    mov (%rdi), \register
    xor (%rsi), \register
    jnz .Lword_differs
    lea -\width(%rdx), %ecx
    mov (%rdi,%rcx), \register
    xor (%rsi,%rcx), \register
    jnz .Lword_differs
    ret
    .endm

FUNCTION(memcmp)
    xor %ecx, %ecx
    cmp $16, %rdx
    jb 2f
    sub $16, %rdx
1:  compare_block
    add $16, %rcx
    cmp %rdx, %rcx
    jb 1b
    mov %rdx, %rcx
    compare_block
    ret
2:  cmp $8, %edx
    jb 3f
    compare_ends 8, %rax
3:  cmp $4, %edx
    jb 4f
    compare_ends 4, %eax
4:  xor %eax, %eax
    cmp %edx, %ecx
    je 5f
    movzbl (%rdi,%rcx), %eax
    movzbl (%rsi,%rcx), %r8d
    inc %ecx
    sub %r8d, %eax
    jz 4b
5:  ret
.Lword_differs:
    bsf %rax, %rax
    shr $3, %eax
    add %rax, %rcx
    return_difference
.Lblock_differs:
    bsf %eax, %eax
    add %rax, %rcx
    return_difference
END(memcmp)

/* The two strings are aligned differently, so it goes by bytes where either is near the end of a page. */
FUNCTION(strcmp)
    xor %ecx, %ecx
    pxor %xmm2, %xmm2
1:  lea 16(%rdi,%rcx), %eax
    lea 16(%rsi,%rcx), %edx
    test $PAGE_SIZE - 16, %eax
    jz 4f
    test $PAGE_SIZE - 16, %edx
    jz 4f
    movups (%rdi,%rcx), %xmm0
    movups (%rsi,%rcx), %xmm1
    pcmpeqb %xmm0, %xmm1
    pminub %xmm0, %xmm1
    pcmpeqb %xmm2, %xmm1
    pmovmskb %xmm1, %eax
    test %eax, %eax
    jnz 2f
    add $16, %rcx
    jmp 1b
2:  bsf %eax, %eax
    add %rax, %rcx
3:  return_difference
4:  movzbl (%rdi,%rcx), %eax
    cmp (%rsi,%rcx), %al
    jne 3b
    inc %rcx
    test %eax, %eax
    jnz 1b
    ret
END(strcmp)

/* Each of these sets a bit of %r8d for each wanted byte in the block at %rax. */
    .macro find_byte
    movaps (%rax), %xmm1
    pcmpeqb %xmm0, %xmm1
    pmovmskb %xmm1, %r8d
    .endm

    .macro find_byte_or_end
    movaps (%rax), %xmm1
    pxor %xmm0, %xmm1
    pminub (%rax), %xmm1
    pcmpeqb %xmm2, %xmm1
    pmovmskb %xmm1, %r8d
    .endm

/* Tries the block that holds the byte at %rdi, without the bytes before that. */
    .macro first_block find
    mov %rdi, %rax
    mov %edi, %ecx
    and $-16, %rax
    and $15, %ecx
    \find
    shr %cl, %r8d
    shl %cl, %r8d
    .endm

/* Leaves the address of the first wanted byte in %rax. */
    .macro search find
    first_block \find
    test %r8d, %r8d
    jnz 2f
1:  add $16, %rax
    \find
    test %r8d, %r8d
    jz 1b
2:  bsf %r8d, %r8d
    add %r8, %rax
    .endm

FUNCTION(strlen)
    pxor %xmm0, %xmm0
    search find_byte
    sub %rdi, %rax
    ret
END(strlen)

FUNCTION(strchrnul)
    broadcast
    pxor %xmm2, %xmm2
    search find_byte_or_end
    ret
END(strchrnul)

/* %rdx counts the bytes from %rax to the end, which may lie beyond all memory. */
FUNCTION(memchr)
    test %rdx, %rdx
    jz 3f
    broadcast
    first_block find_byte
    add %rcx, %rdx
    sbb %rcx, %rcx
    or %rcx, %rdx
1:  test %r8d, %r8d
    jnz 2f
    sub $16, %rdx
    jbe 3f
    add $16, %rax
    find_byte
    jmp 1b
2:  bsf %r8d, %r8d
    add %r8, %rax
    cmp %rdx, %r8
    jae 3f
    ret
3:  xor %eax, %eax
    ret
END(memchr)
