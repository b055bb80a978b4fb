/* For assembly under -fcf-protection: marks the object, and names the instruction that an indirect call must reach. */
#if defined __ASSEMBLER__ && !defined _CET_ENDBR

#if !defined __CET__ || !(__CET__ & 1)
#define _CET_ENDBR
#elif defined __x86_64__
#define _CET_ENDBR endbr64
#else
#define _CET_ENDBR endbr32
#endif

#ifdef __CET__
.pushsection .note.gnu.property, "a"
.balign __SIZEOF_POINTER__
.long 4, 8 + __SIZEOF_POINTER__, 5
.asciz "GNU"
.long 0xc0000002, 4, __CET__
.balign __SIZEOF_POINTER__
.popsection
#endif

#endif
