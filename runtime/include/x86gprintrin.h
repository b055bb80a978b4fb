/* The intrinsics that need no vector register: on bits, on caches, and on the state of the processor.

   Those that are `asm` stay where they are written, so any function may use them, whatever its `target` is. */
#ifndef _X86GPRINTRIN_H_INCLUDED
#define _X86GPRINTRIN_H_INCLUDED

#include <bmiintrin.h>

#define __bsfd(a) __builtin_ctz(a)
#define __bsrd(a) (31 - __builtin_clz(a))
#define __bsfq(a) __builtin_ctzll(a)
#define __bsrq(a) (63 - __builtin_clzll(a))
#define __bswapd(a) ((int)__builtin_bswap32(a))
#define __bswapq(a) ((long long)__builtin_bswap64(a))
#define __popcntd(a) __builtin_popcount(a)
#define __popcntq(a) ((long long)__builtin_popcountll(a))
#define __crc32b(sum, a) __builtin_ia32_crc32qi(sum, a)
#define __crc32w(sum, a) __builtin_ia32_crc32hi(sum, a)
#define __crc32d(sum, a) __builtin_ia32_crc32si(sum, a)
#define __crc32q(sum, a) __builtin_ia32_crc32di(sum, a)
#define __rdtsc() __builtin_ia32_rdtsc()
#define __pause() __builtin_ia32_pause()

#define __TC_ROTATIONS(type, size, last) \
    __TC_INTRINSIC type __rol##size(type __a, int __count) { return __a << (__count & last) | __a >> (-__count & last); } \
    __TC_INTRINSIC type __ror##size(type __a, int __count) { return __a >> (__count & last) | __a << (-__count & last); }
__TC_ROTATIONS(unsigned char, b, 7)
__TC_ROTATIONS(unsigned short, w, 15)
__TC_ROTATIONS(unsigned, d, 31)
__TC_ROTATIONS(unsigned long long, q, 63)

/* Intel's names. */
#define _bit_scan_forward(a) __bsfd(a)
#define _bit_scan_reverse(a) __bsrd(a)
#define _bswap(a) __bswapd(a)
#define _bswap64(a) __bswapq(a)
#define _popcnt32(a) __popcntd(a)
#define _popcnt64(a) __popcntq(a)
#define _rdpmc(counter) __rdpmc(counter)
#define _rdtsc() __rdtsc()
#define _rdtscp(processor) __rdtscp(processor)
#define _rotwl(a, count) __rolw(a, count)
#define _rotwr(a, count) __rorw(a, count)
#define _rotl(a, count) __rold(a, count)
#define _rotr(a, count) __rord(a, count)
#ifdef __LP64__
#define _lrotl(a, count) __rolq(a, count)
#define _lrotr(a, count) __rorq(a, count)
#else
#define _lrotl(a, count) __rold(a, count)
#define _lrotr(a, count) __rord(a, count)
#endif

/* Definitions by an instruction and its inputs. What it gives is operand 0. */
#define __TC_ACTION(declarator, text, ...) \
    __TC_INTRINSIC void declarator { __asm__ __volatile__(text : : __VA_ARGS__ : "memory"); }
#define __TC_QUERY(type, declarator, text, constraint, ...) \
    __TC_INTRINSIC type declarator { \
        type __result; \
        __asm__ __volatile__(text : constraint(__result) : __VA_ARGS__ : "memory"); \
        return __result; \
    }
#define __TC_PLAIN(name, text) __TC_ACTION(name(void), text, )
#define __TC_AT_ADDRESS(name, text) __TC_ACTION(name(const void *__p), text " %a0", "p"(__p))

/* Many take or give 64 bits in edx and eax. */
#define __TC_HALVES_OF(a) "a"((unsigned)(a)), "d"((unsigned)((a) >> 32))
#define __TC_READ_HALVES(name, text) \
    __TC_INTRINSIC unsigned long long name(unsigned __register) { \
        unsigned __low, __high; \
        __asm__ __volatile__(text : "=a"(__low), "=d"(__high) : "c"(__register)); \
        return (unsigned long long)__high << 32 | __low; \
    }

/* Counters */
__TC_READ_HALVES(__rdpmc, "rdpmc")
__TC_INTRINSIC unsigned long long __rdtscp(unsigned *__processor) {
    unsigned __low, __high;
    __asm__ __volatile__("rdtscp" : "=a"(__low), "=d"(__high), "=c"(*__processor));
    return (unsigned long long)__high << 32 | __low;
}
__TC_QUERY(__UINTPTR_TYPE__, __tc_processor_number(void), "rdpid %0", "=r", )
#define _rdpid_u32() ((unsigned)__tc_processor_number())

/* Saving and restoring registers */
#define __TC_XSAVE(instruction) \
    __TC_ACTION(_##instruction(void *__p, long long __mask), #instruction " (%0)", "r"(__p), __TC_HALVES_OF(__mask))
#define __TC_SAVING(size) \
    __TC_AT_ADDRESS(_fxsave##size, "fxsave" #size) \
    __TC_AT_ADDRESS(_fxrstor##size, "fxrstor" #size) \
    __TC_XSAVE(xsave##size) \
    __TC_XSAVE(xsavec##size) \
    __TC_XSAVE(xsaveopt##size) \
    __TC_XSAVE(xsaves##size) \
    __TC_XSAVE(xrstor##size) \
    __TC_XSAVE(xrstors##size)
__TC_SAVING()
__TC_READ_HALVES(_xgetbv, "xgetbv")
__TC_ACTION(_xsetbv(unsigned __register, long long __a), "xsetbv", "c"(__register), __TC_HALVES_OF(__a))

/* Caches, and stores that pass them by */
__TC_AT_ADDRESS(_mm_clflushopt, "clflushopt")
__TC_AT_ADDRESS(_mm_clwb, "clwb")
__TC_AT_ADDRESS(_cldemote, "cldemote")
__TC_AT_ADDRESS(_m_prefetch, "prefetch")
__TC_AT_ADDRESS(_m_prefetchw, "prefetchw")
__TC_ACTION(_mm_clzero(void *__p), "clzero", "a"(__p))
__TC_PLAIN(_wbinvd, "wbinvd")
__TC_PLAIN(_wbnoinvd, "wbnoinvd")
__TC_PLAIN(_serialize, "serialize")
__TC_ACTION(_directstoreu_u32(void *__p, unsigned __a), "movdiri %1, (%0)", "r"(__p), "r"(__a))
__TC_ACTION(_movdir64b(void *__to, const void *__from), "movdir64b (%1), %0", "r"(__to), "r"(__from))
__TC_QUERY(int, _enqcmd(void *__to, const void *__from), "enqcmd (%2), %1", "=@ccz", "r"(__to), "r"(__from))
__TC_QUERY(int, _enqcmds(void *__to, const void *__from), "enqcmds (%2), %1", "=@ccz", "r"(__to), "r"(__from))

/* Waiting */
#define __TC_WAIT(instruction) \
    __TC_QUERY(unsigned char, _##instruction(unsigned __state, unsigned long long __until), \
        #instruction " %1", "=@ccc", "r"(__state), __TC_HALVES_OF(__until))
__TC_WAIT(umwait)
__TC_WAIT(tpause)
__TC_ACTION(_umonitor(void *__p), "umonitor %0", "r"(__p))
__TC_ACTION(_mm_monitorx(const void *__p, unsigned __extensions, unsigned __hints),
    "monitorx", "a"(__p), "c"(__extensions), "d"(__hints))
__TC_ACTION(_mm_mwaitx(unsigned __extensions, unsigned __hints, unsigned __cycles),
    "mwaitx", "c"(__extensions), "a"(__hints), "b"(__cycles))

/* Transactions. One that fails goes on after its `xbegin`, with the registers as they were and the reason in eax. */
#define _XBEGIN_STARTED (~0U)
#define _XABORT_EXPLICIT 1
#define _XABORT_RETRY 2
#define _XABORT_CONFLICT 4
#define _XABORT_CAPACITY 8
#define _XABORT_DEBUG 16
#define _XABORT_NESTED 32
#define _XABORT_CODE(status) ((status) >> 24 & 0xff)
__TC_QUERY(unsigned, _xbegin(void), "xbegin 1f; 1:", "=a", "0"(_XBEGIN_STARTED))
__TC_QUERY(int, _xtest(void), "xtest", "=@ccnz", )
__TC_PLAIN(_xend, "xend")
__TC_PLAIN(_xsusldtrk, "xsusldtrk")
__TC_PLAIN(_xresldtrk, "xresldtrk")
#define _xabort(code) __extension__({ __asm__ __volatile__("xabort %0" : : "N"(code) : "memory"); })

/* Protection keys and tracing */
__TC_INTRINSIC unsigned _rdpkru_u32(void) {
    unsigned __rights;
    __asm__ __volatile__("rdpkru" : "=a"(__rights) : "c"(0) : "edx");
    return __rights;
}
__TC_ACTION(_wrpkru(unsigned __rights), "wrpkru", "a"(__rights), "c"(0), "d"(0))
__TC_ACTION(_ptwrite32(unsigned __a), "ptwrite %0", "r"(__a))

/* Shadow stacks. Where there is none, `rdssp` leaves its register alone. */
#define __TC_SHADOW_POINTER(type, size) \
    __TC_QUERY(type, _get_ssp(void), "rdssp" size " %0", "=r", "0"((type)0)) \
    __TC_ACTION(_inc_ssp(unsigned __count), "incssp" size " %0", "r"((type)__count))
#define __TC_SHADOW_STORES(type, size) \
    __TC_ACTION(_wrss##size(type __a, void *__p), "wrss" #size " %0, (%1)", "r"(__a), "r"(__p)) \
    __TC_ACTION(_wruss##size(type __a, void *__p), "wruss" #size " %0, (%1)", "r"(__a), "r"(__p))
__TC_SHADOW_STORES(unsigned, d)
__TC_PLAIN(_saveprevssp, "saveprevssp")
__TC_PLAIN(_setssbsy, "setssbsy")
__TC_AT_ADDRESS(_rstorssp, "rstorssp")
__TC_AT_ADDRESS(_clrssbsy, "clrssbsy")

#ifdef __x86_64__

#define __TC_SEGMENT_BASE(segment, type, bits) \
    __TC_QUERY(type, _read##segment##base_u##bits(void), "rd" #segment "base %0", "=r", ) \
    __TC_ACTION(_write##segment##base_u##bits(type __a), "wr" #segment "base %0", "r"(__a))
__TC_SEGMENT_BASE(fs, unsigned, 32)
__TC_SEGMENT_BASE(gs, unsigned, 32)
__TC_SEGMENT_BASE(fs, unsigned long long, 64)
__TC_SEGMENT_BASE(gs, unsigned long long, 64)
__TC_SAVING(64)
__TC_SHADOW_POINTER(unsigned long long, "q")
__TC_SHADOW_STORES(unsigned long long, q)
__TC_ACTION(_directstoreu_u64(void *__p, unsigned long long __a), "movdiri %1, (%0)", "r"(__p), "r"(__a))
__TC_ACTION(_ptwrite64(unsigned long long __a), "ptwrite %0", "r"(__a))

/* Interrupts for user programs */
__TC_PLAIN(_clui, "clui")
__TC_PLAIN(_stui, "stui")
__TC_QUERY(unsigned char, _testui(void), "testui", "=@ccc", )
__TC_ACTION(_senduipi(unsigned long long __index), "senduipi %0", "r"(__index))

/* The caller may have variables in the 128 bytes below the stack pointer. */
#define __TC_BELOW_RED_ZONE(text) "lea -128(%%rsp), %%rsp; " text "; lea 128(%%rsp), %%rsp"
__TC_QUERY(unsigned long long, __readeflags(void), __TC_BELOW_RED_ZONE("pushf; pop %0"), "=r", )
__TC_ACTION(__writeeflags(unsigned long long __flags), __TC_BELOW_RED_ZONE("push %0; popf"), "r"(__flags))

#else

__TC_SHADOW_POINTER(unsigned, "d")
__TC_QUERY(unsigned, __readeflags(void), "pushf; pop %0", "=r", )
__TC_ACTION(__writeeflags(unsigned __flags), "push %0; popf", "r"(__flags))

#endif

#endif
