/* Calls each intrinsic that touches caches or the state of the processor. It is only compiled. */
#include <x86intrin.h>

void calls(void *p, void *q, unsigned a, unsigned b, unsigned long long n, volatile unsigned long long *result) {
    *result = __rdpmc(a);
    *result = _rdpid_u32();
    _fxsave(p), _fxrstor(p);
    _xsave(p, n), _xsavec(p, n), _xsaveopt(p, n), _xsaves(p, n), _xrstor(p, n), _xrstors(p, n);
    *result = _xgetbv(a);
    _xsetbv(a, n);
    _mm_clflushopt(p), _mm_clwb(p), _cldemote(p), _mm_clzero(p), _m_prefetchw(p);
    _wbinvd(), _wbnoinvd(), _serialize();
    _directstoreu_u32(p, a), _movdir64b(p, q);
    *result = (unsigned)_enqcmd(p, q);
    *result = (unsigned)_enqcmds(p, q);
    _umonitor(p);
    *result = _umwait(a, n);
    *result = _tpause(a, n);
    _mm_monitorx(p, a, b), _mm_mwaitx(a, b, a);
    *result = _xbegin();
    *result = (unsigned)_xtest();
    _xsusldtrk(), _xresldtrk(), _xabort(200), _xend();
    *result = _rdpkru_u32();
    _wrpkru(a), _ptwrite32(a);
    *result = _get_ssp();
    _inc_ssp(a), _saveprevssp(), _rstorssp(p), _wrssd(a, p), _wrussd(a, p), _setssbsy(), _clrssbsy(p);
    __writeeflags(__readeflags());
#ifdef __x86_64__
    _fxsave64(p), _fxrstor64(p);
    _xsave64(p, n), _xsavec64(p, n), _xsaveopt64(p, n), _xsaves64(p, n), _xrstor64(p, n), _xrstors64(p, n);
    _writefsbase_u32(_readgsbase_u32()), _writegsbase_u64(_readfsbase_u64());
    _directstoreu_u64(p, n), _ptwrite64(n), _wrssq(n, p), _wrussq(n, p);
    _clui(), _stui(), _senduipi(n);
    *result = _testui();
#endif
}
