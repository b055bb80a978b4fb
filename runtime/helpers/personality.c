/* The personality routine of C, which has cleanups and catches nothing. */
#include "frame.h"

/* The landing pad for the call that a frame is in, from the function's table of call sites, or 0. */
static word find_landing_pad(Frame *frame) {
    const u8 *at = _Unwind_GetLanguageSpecificData(frame);
    if (!at)
        return 0;
    word function = _Unwind_GetRegionStart(frame);
    int is_interrupted;
    word offset = _Unwind_GetIPInfo(frame, &is_interrupted) - function;
    offset -= !is_interrupted;

    int encoding = *at++;
    word base = encoding == ENCODING_OMITTED ? function : __tc_read_encoded(&at, encoding);
    /* C has no use for the table of types. */
    if (*at++ != ENCODING_OMITTED)
        __tc_read_leb(&at, 0);
    encoding = *at++;
    word size = __tc_read_leb(&at, 0);
    for (const u8 *end = at + size; at < end; __tc_read_leb(&at, 0)) {
        word start = __tc_read_encoded(&at, encoding);
        word length = __tc_read_encoded(&at, encoding);
        word pad = __tc_read_encoded(&at, encoding);
        if (offset - start < length)
            return pad ? base + pad : 0;
    }
    return 0;
}

HELPER _Unwind_Reason_Code __gcc_personality_v0(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                                struct _Unwind_Exception *exception, Frame *frame) {
    word pad = actions & _UA_CLEANUP_PHASE ? find_landing_pad(frame) : 0;
    if (!pad)
        return _URC_CONTINUE_UNWIND;
    _Unwind_SetGR(frame, EXCEPTION, (word)exception);
    _Unwind_SetIP(frame, pad);
    return _URC_INSTALL_CONTEXT;
}
