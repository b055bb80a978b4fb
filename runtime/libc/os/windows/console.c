/* The console, which speaks UTF-16, as a terminal that speaks UTF-8. */

#include "windows.h"
#include <sys/ioctl.h>
#include <termios.h>

enum { PROCESSED_INPUT = 1, LINE_INPUT = 2, ECHO_INPUT = 4, VIRTUAL_TERMINAL_INPUT = 0x200, KEY_EVENT = 1 };
enum { CHUNK = 1024, CONTROL_D = 4, CONTROL_Z = 26 };

/* What has been read from the console, and not yet by the program. */
static struct {
    SRWLOCK lock;
    char bytes[3 * (CHUNK + 1)];
    int next;
    int end;
} input;

static bool is_first_surrogate(WCHAR unit) { return unit >> 10 == 0xd800 >> 10; }

/* Leaves the input empty at the end of the file, which is a line that starts with Ctrl-Z or Ctrl-D. */
static int refill(HANDLE handle) {
    WCHAR units[CHUNK + 1];
    DWORD count;
    DWORD more;
    DWORD mode;
    DWORD kept = 0;
    TRY(checked(GetConsoleMode(handle, &mode)));
    /* The console may go on editing a line after its read was cancelled, so none starts before the first key. */
    while (!due_signals(&__this_thread) && !__console_has_input(handle))
        WaitForSingleObject(handle, LONGEST_WAIT);
    if (due_signals(&__this_thread) || !ReadConsoleW(handle, units, CHUNK, &count, NULL))
        return due_signals(&__this_thread) ? -ERESTART : __last_error();
    if (count == 0)
        return GetLastError() == ERROR_OPERATION_ABORTED ? -ERESTART : 0;
    if (is_first_surrogate(units[count - 1]) && ReadConsoleW(handle, units + count, 1, &more, NULL))
        count += more;
    if (mode & LINE_INPUT && (*units == CONTROL_Z || *units == CONTROL_D))
        return 0;
    for (DWORD i = 0; i < count; i++)
        if (units[i] != '\r' || !(mode & LINE_INPUT))
            units[kept++] = units[i];
    input.next = 0;
    input.end = WideCharToMultiByte(CP_UTF8, 0, units, kept, input.bytes, sizeof input.bytes, NULL, NULL);
    return kept > 0 ? 0 : -ERESTART;
}

long __read_console(struct file *file, char *to, size_t size) {
    HOLD(&input.lock);
    if (input.next == input.end)
        TRY(refill(file->handle));
    size = MIN(size, input.end - input.next);
    memcpy(to, input.bytes + input.next, size);
    input.next += size;
    return size;
}

bool __console_has_input(HANDLE handle) {
    INPUT_RECORD event;
    for (DWORD count; input.next == input.end; ReadConsoleInputW(handle, &event, 1, &count)) {
        if (!PeekConsoleInputW(handle, &event, 1, &count))
            break;
        if (count == 0)
            return false;
        if (event.EventType == KEY_EVENT && event.bKeyDown)
            break;
    }
    return true;
}

/* The length of the character that is cut short at the end, or 0. */
static size_t unfinished_length(const unsigned char *end, size_t size) {
    for (size_t length = 1; length <= MIN(size, 3); length++) {
        int byte = end[-length];
        bool is_continuation = byte >> 6 == 2;
        if (is_continuation)
            continue;
        size_t whole_length = 1 + (byte >= 0xc0) + (byte >= 0xe0) + (byte >= 0xf0);
        return length < whole_length ? length : 0;
    }
    return 0;
}

long __write_console(struct file *file, const char *from, size_t size) {
    static SRWLOCK lock;
    static unsigned char bytes[CHUNK];
    static size_t length;
    HOLD(&lock);
    for (size_t done = 0; done < size;) {
        while (length < CHUNK && done < size)
            bytes[length++] = from[done++];
        WCHAR units[CHUNK];
        size_t rest = unfinished_length(bytes + length, length);
        size_t whole = length - rest;
        DWORD count = MultiByteToWideChar(CP_UTF8, 0, (char *)bytes, whole, units, CHUNK);
        for (length = 0; length < rest; length++)
            bytes[length] = bytes[whole + length];
        if (count > 0)
            TRY(checked(WriteConsoleW(file->handle, units, count, &count, NULL)));
    }
    return size;
}

/* The console has one handle for each direction, and a descriptor only one of them. */
static int control(HANDLE keyboard, HANDLE screen, unsigned request, void *argument) {
    static const cc_t USUAL_KEYS[NCCS] = {[VINTR] = 3, [VERASE] = 0x7f, [VEOF] = CONTROL_D, [VMIN] = 1};
    struct termios *settings = argument;
    CONSOLE_SCREEN_BUFFER_INFO view;
    DWORD mode;
    TRY(checked(GetConsoleMode(keyboard, &mode)));
    switch (request) {
    case TCGETS:
        *settings = (struct termios){ICRNL, OPOST | ONLCR, CS8 | CREAD | B38400};
        settings->c_lflag =
            (mode & PROCESSED_INPUT ? ISIG : 0) | (mode & LINE_INPUT ? ICANON : 0) | (mode & ECHO_INPUT ? ECHO : 0);
        memcpy(settings->c_cc, USUAL_KEYS, NCCS);
        return 0;
    case TCSETS + TCSAFLUSH:
        FlushConsoleInputBuffer(keyboard);
    case TCSETS + TCSADRAIN:
    case TCSETS:
        mode &= ~(PROCESSED_INPUT | LINE_INPUT | ECHO_INPUT | VIRTUAL_TERMINAL_INPUT);
        if (settings->c_lflag & ISIG)
            mode |= PROCESSED_INPUT;
        /* Only whole lines can be echoed. */
        if (settings->c_lflag & ICANON)
            mode |= LINE_INPUT | (settings->c_lflag & ECHO ? ECHO_INPUT : 0);
        else
            mode |= VIRTUAL_TERMINAL_INPUT;
        return checked(SetConsoleMode(keyboard, mode));
    case TCFLSH:
        return (long)argument == TCOFLUSH ? 0 : checked(FlushConsoleInputBuffer(keyboard));
    case TCSBRK:
        return 0;
    case TIOCGWINSZ:
        TRY(checked(GetConsoleScreenBufferInfo(screen, &view)));
        *(struct winsize *)argument = (struct winsize){view.Bottom - view.Top + 1, view.Right - view.Left + 1};
        return 0;
    default:
        return -EINVAL;
    }
}

int __control_console(unsigned request, void *argument) {
    HANDLE keyboard =
        CreateFileW(u"CONIN$", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    HANDLE screen = CreateFileW(u"CONOUT$", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    int result = control(keyboard, screen, request, argument);
    CloseHandle(keyboard);
    CloseHandle(screen);
    return result;
}
