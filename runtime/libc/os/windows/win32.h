/* The types and constants of the Windows API that the library needs, under Microsoft's names. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WINAPI __attribute__((ms_abi))

typedef int BOOL;
typedef unsigned DWORD;
typedef unsigned short WORD, WCHAR;
typedef void *HANDLE, *SRWLOCK;

#define INVALID_HANDLE_VALUE ((HANDLE)-1)
#define CURRENT_PROCESS ((HANDLE)-1)
#define CURRENT_THREAD ((HANDLE)-2)
#define INFINITE 0xffffffff
#define INVALID_FILE_ATTRIBUTES 0xffffffff
#define GENERIC_READ 0x80000000

enum {
    CP_UTF8 = 65001,
    MB_ERR_INVALID_CHARS = 8,
    HANDLE_FLAG_INHERIT = 1,
    DUPLICATE_SAME_ACCESS = 2,
    GENERIC_WRITE = 0x40000000,
    DELETE = 0x10000,
    SYNCHRONIZE = 0x100000,
    FILE_READ_DATA = 1,
    FILE_APPEND_DATA = 4,
    FILE_READ_ATTRIBUTES = 0x80,
    FILE_WRITE_ATTRIBUTES = 0x100,
    FILE_SHARE_ALL = 7,
    CREATE_NEW = 1,
    OPEN_EXISTING = 3,
    OPEN_ALWAYS = 4,
    FILE_ATTRIBUTE_READONLY = 1,
    FILE_ATTRIBUTE_DIRECTORY = 0x10,
    FILE_ATTRIBUTE_NORMAL = 0x80,
    FILE_ATTRIBUTE_REPARSE_POINT = 0x400,
    FILE_FLAG_OPEN_REPARSE_POINT = 0x200000,
    FILE_FLAG_BACKUP_SEMANTICS = 0x2000000,
    FILE_FLAG_DELETE_ON_CLOSE = 0x4000000,
    FileBasicInfo = 0,
    FileDispositionInfo = 4,
    FileEndOfFileInfo = 6,
    FileIdBothDirectoryInfo = 10,
    FileIdBothDirectoryRestartInfo = 11,
    FileDispositionInfoEx = 21,
    MEM_COMMIT = 0x1000,
    MEM_RESERVE = 0x2000,
    MEM_DECOMMIT = 0x4000,
    MEM_RELEASE = 0x8000,
    MEM_FREE = 0x10000,
    MEM_PRIVATE = 0x20000,
    MEM_MAPPED = 0x40000,
    MEM_IMAGE = 0x1000000,
    PAGE_NOACCESS = 1,
    PAGE_READONLY = 2,
    PAGE_READWRITE = 4,
    PAGE_WRITECOPY = 8,
};

enum {
    ERROR_ACCESS_DENIED = 5, ERROR_NO_MORE_FILES = 18, ERROR_HANDLE_EOF = 38, ERROR_BROKEN_PIPE = 109,
    ERROR_MORE_DATA = 234, ERROR_OPERATION_ABORTED = 995,
};

/* The events of WSAPoll. */
enum {
    WSA_ERROR = 1, WSA_HANG_UP = 2, WSA_WRITABLE = 0x10, WSA_READABLE = 0x100, WSA_URGENT = 0x200,
};

typedef struct {
    uint64_t Internal;
    uint64_t InternalHigh;
    uint64_t Offset;
    HANDLE hEvent;
} OVERLAPPED;

/* Times count steps of 100 ns since 1601. */
typedef struct __attribute__((packed, aligned(4))) {
    DWORD dwFileAttributes;
    int64_t ftCreationTime;
    int64_t ftLastAccessTime;
    int64_t ftLastWriteTime;
    DWORD dwVolumeSerialNumber;
    DWORD nFileSizeHigh;
    DWORD nFileSizeLow;
    DWORD nNumberOfLinks;
    DWORD nFileIndexHigh;
    DWORD nFileIndexLow;
} BY_HANDLE_FILE_INFORMATION;

typedef struct {
    int64_t CreationTime;
    int64_t LastAccessTime;
    int64_t LastWriteTime;
    int64_t ChangeTime;
    DWORD FileAttributes;
} FILE_BASIC_INFO;

typedef struct {
    DWORD NextEntryOffset;
    DWORD FileIndex;
    int64_t TimesAndSizes[6];
    DWORD FileAttributes;
    DWORD FileNameLength;
    DWORD EaSize;
    unsigned char ShortNameLength;
    WCHAR ShortName[12];
    uint64_t FileId;
    WCHAR FileName[];
} FILE_ID_BOTH_DIR_INFO;

typedef struct {
    char *BaseAddress;
    char *AllocationBase;
    DWORD AllocationProtect;
    size_t RegionSize;
    DWORD State;
    DWORD Protect;
    DWORD Type;
} MEMORY_BASIC_INFORMATION;

typedef struct {
    DWORD dwLength;
    DWORD dwMemoryLoad;
    uint64_t ullTotalPhys;
    uint64_t ullAvailPhys;
    uint64_t Others[5];
} MEMORYSTATUSEX;

typedef struct {
    DWORD cb;
    WCHAR *Names[3];
    DWORD Window[7];
    DWORD dwFlags;
    WORD wShowWindow;
    WORD cbReserved2;
    unsigned char *lpReserved2;
    HANDLE hStd[3];
} STARTUPINFOW;

typedef struct {
    HANDLE hProcess;
    HANDLE hThread;
    DWORD dwProcessId;
    DWORD dwThreadId;
} PROCESS_INFORMATION;

typedef struct __attribute__((aligned(16))) {
    uint64_t Homes[6];
    DWORD ContextFlags;
    DWORD MxCsr;
    WORD Segments[6];
    DWORD EFlags;
    uint64_t Debug[6];
    uint64_t Rax;
    uint64_t Rcx;
    uint64_t Rdx;
    uint64_t Rbx;
    uint64_t Rsp;
    uint64_t Rbp;
    uint64_t Rsi;
    uint64_t Rdi;
    uint64_t R8To15[8];
    uint64_t Rip;
    char Rest[976];
} CONTEXT;

typedef struct {
    struct {
        DWORD ExceptionCode;
        DWORD ExceptionFlags;
        void *ExceptionRecord;
        void *ExceptionAddress;
        DWORD NumberParameters;
        void *ExceptionInformation[2];
    } *ExceptionRecord;
    CONTEXT *ContextRecord;
} EXCEPTION_POINTERS;

typedef struct {
    WORD wYear;
    WORD wMonth;
    WORD wDayOfWeek;
    WORD wDay;
    WORD wHour;
    WORD wMinute;
    WORD wSecond;
    WORD wMilliseconds;
} SYSTEMTIME;

typedef struct {
    int Bias;
    struct {
        WCHAR Name[32];
        SYSTEMTIME Date;
        int Bias;
    } Standard, Daylight;
} TIME_ZONE_INFORMATION;

typedef struct {
    short Size[2];
    short CursorPosition[2];
    short Attributes;
    short Left;
    short Top;
    short Right;
    short Bottom;
    short MaximumWindowSize[2];
} CONSOLE_SCREEN_BUFFER_INFO;

typedef struct {
    WORD EventType;
    BOOL bKeyDown;
    WORD wRepeatCount;
    WORD wVirtualKeyCode;
    WORD wVirtualScanCode;
    WORD UnicodeChar;
    DWORD dwControlKeyState;
} INPUT_RECORD;

typedef struct {
    HANDLE fd;
    short events;
    short revents;
} WSAPOLLFD;

/* Winsock reads only as many sockets of an fd_set as it counts. */
typedef struct {
    DWORD fd_count;
    HANDLE fd_array[1];
} FD_SET_OF_ONE;

typedef struct {
    int tv_sec;
    int tv_usec;
} TIMEVAL;

typedef struct {
    DWORD len;
    void *buf;
} WSABUF;

typedef struct ADDRINFOA {
    int ai_flags;
    int ai_family;
    int ai_socktype;
    int ai_protocol;
    size_t ai_addrlen;
    char *ai_canonname;
    void *ai_addr;
    struct ADDRINFOA *ai_next;
} ADDRINFOA;

#define IMPORT_AS(library, Result, own_name, name, parameters) \
    extern Result WINAPI (*own_name) parameters __asm__("__imp_" #name);
#define IMPORT(library, Result, name, parameters) IMPORT_AS(library, Result, name, name, parameters)
#include "imports.h"
