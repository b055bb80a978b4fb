/* Mapping memory. Windows gives out addresses in steps of 64 KiB, and takes them back only as it gave them. */

#include "windows.h"
#include <sys/mman.h>

enum { GRANULE = 64 << 10 };

static DWORD protection_for(int access, bool copies) {
    DWORD plain = access ? PAGE_READONLY : PAGE_NOACCESS;
    if (access & PROT_WRITE)
        plain = copies ? PAGE_WRITECOPY : PAGE_READWRITE;
    /* Each protection's executable twin is four bits higher. */
    return access & PROT_EXEC ? plain << 4 : plain;
}

/* The end of the mapping that holds `address`, or of the gap. */
static char *end_of_mapping(char *address) {
    MEMORY_BASIC_INFORMATION first = region_at(address);
    MEMORY_BASIC_INFORMATION next = first;
    do {
        address += next.RegionSize;
        next = region_at(address);
    } while (first.State != MEM_FREE && next.State != MEM_FREE && next.AllocationBase == first.AllocationBase);
    return address;
}

/* Pages that may not be touched cost nothing. */
static long map_zeros(char *address, size_t size, int access, int flags) {
    DWORD type = access ? MEM_COMMIT : 0;
    DWORD protection = protection_for(access, false);
    char *start = (uintptr_t)address % GRANULE ? NULL : VirtualAlloc(address, size, MEM_RESERVE | type, protection);
    if (!start && address && !(flags & MAP_FIXED))
        start = VirtualAlloc(NULL, size, MEM_RESERVE | type, protection);
    if (!start && flags & MAP_FIXED && region_at(address).Type == MEM_PRIVATE
        && VirtualFree(address, size, MEM_DECOMMIT))
        start = access ? VirtualAlloc(address, size, MEM_COMMIT, protection) : address;
    return start ? (long)start : -ENOMEM;
}

/* The views through which the program can write to a file. Windows does not tell a view's file, which msync needs. */
static struct view {
    char *start;
    HANDLE file;
} *views;
static size_t view_count;
static size_t view_room;
static SRWLOCK views_lock;

static int flush_mappings(HANDLE file) {
    BY_HANDLE_FILE_INFORMATION wanted;
    BY_HANDLE_FILE_INFORMATION mapped;
    TRY(checked(GetFileInformationByHandle(file, &wanted)));
    HOLD(&views_lock);
    for (struct view *view = views; view < views + view_count; view++)
        if (GetFileInformationByHandle(view->file, &mapped) && is_same_file(&mapped, &wanted))
            TRY(checked(FlushViewOfFile(view->start, 0)));
    return 0;
}

static bool remember_view(char *start, HANDLE file) {
    HOLD(&views_lock);
    if (view_count == view_room) {
        size_t room = MAX(2 * view_room, PAGE / sizeof *views);
        struct view *larger = allocate(room * sizeof *views);
        if (!larger)
            return false;
        if (views) {
            memcpy(larger, views, view_count * sizeof *views);
            VirtualFree(views, 0, MEM_RELEASE);
        }
        views = larger;
        view_room = room;
    }
    if (!DuplicateHandle(CURRENT_PROCESS, file, CURRENT_PROCESS, &file, 0, false, DUPLICATE_SAME_ACCESS))
        return false;
    views[view_count++] = (struct view){start, file};
    __flush_mappings = flush_mappings;
    return true;
}

/* The caller holds the lock. */
static struct view *find_view(const char *start) {
    for (struct view *view = views; view < views + view_count; view++)
        if (view->start == start)
            return view;
    return NULL;
}

static void unmap_view(char *start) {
    HOLD(&views_lock);
    UnmapViewOfFile(start);
    struct view *view = find_view(start);
    if (view) {
        CloseHandle(view->file);
        *view = views[--view_count];
    }
}

static long map_file(char *address, size_t size, int access, int flags, struct file *file, off_t offset) {
    enum { FILE_MAP_COPY = 1, FILE_MAP_WRITE = 2, FILE_MAP_READ = 4 };
    bool is_shared = flags & MAP_SHARED, is_writable = (file->flags & O_ACCMODE) == O_RDWR;
    int64_t file_size;
    if (file->kind != DISK || !GetFileSizeEx(file->handle, &file_size))
        return -ENODEV;
    if ((file->flags & O_ACCMODE) == O_WRONLY || (is_shared && access & PROT_WRITE && !is_writable))
        return -EACCES;
    if (offset >= file_size)
        return -ENXIO;
    /* Files are not opened for execution. The view allows all else that mprotect might ask for later. */
    if (access & PROT_EXEC)
        return -EPERM;
    DWORD most = is_writable ? PAGE_READWRITE : PAGE_READONLY;
    if (!is_shared)
        most = PAGE_WRITECOPY;
    DWORD old;
    DWORD view_access = is_writable ? FILE_MAP_WRITE : FILE_MAP_READ;
    if (!is_shared)
        view_access = FILE_MAP_COPY;
    HANDLE section = CreateFileMappingW(file->handle, NULL, most, 0, 0, NULL);
    TRY(checked(section != NULL));
    size_t lead = offset % GRANULE;
    size_t length = lead + MIN(size, file_size - offset);
    char *view = MapViewOfFileEx(section, view_access, offset >> 32, offset - lead, length,
                                 flags & MAP_FIXED ? address - lead : NULL);
    CloseHandle(section);
    if (!view)
        return -ENOMEM;
    if (is_shared && is_writable && !remember_view(view, file->handle)) {
        UnmapViewOfFile(view);
        return -ENOMEM;
    }
    VirtualProtect(view, length, protection_for(access, !is_shared), &old);
    if (lead > 0)
        VirtualProtect(view, lead, PAGE_NOACCESS, &old);
    return (long)(view + lead);
}

long __windows_mmap(char *address, size_t size, int access, int flags, int fd, off_t offset) {
    if (size == 0 || offset < 0 || offset % PAGE || (flags & MAP_FIXED && (uintptr_t)address % PAGE))
        return -EINVAL;
    if (flags & MAP_ANONYMOUS)
        return map_zeros(address, size, access, flags);
    return map_file(address, size, access, flags, FILE_OF(fd), offset);
}

long __windows_allocate(size_t size) { return (long)allocate(size) ?: -ENOMEM; }

/* Whether a view holds nothing before `address`, which for an offset within a granule it never has. */
static bool is_unused(const char *start, const char *address) {
    MEMORY_BASIC_INFORMATION first = region_at(start);
    return address == start
           || (address - start < GRANULE && first.Protect == PAGE_NOACCESS && start + first.RegionSize >= address);
}

/* A part of a mapping loses its pages, and keeps its addresses. */
long __windows_munmap(char *address, size_t size) {
    if ((uintptr_t)address % PAGE || size == 0)
        return -EINVAL;
    char *end = address + round_up(size, PAGE);
    for (char *stop; address < end; address = stop) {
        MEMORY_BASIC_INFORMATION region = region_at(address);
        char *start = region.AllocationBase;
        stop = end_of_mapping(address);
        bool reaches_end = stop <= end;
        DWORD old;
        if (region.State == MEM_FREE)
            continue;
        if (region.Type == MEM_PRIVATE && address == start && reaches_end)
            VirtualFree(start, 0, MEM_RELEASE);
        else if (region.Type == MEM_PRIVATE)
            VirtualFree(address, MIN(stop, end) - address, MEM_DECOMMIT);
        else if (reaches_end && is_unused(start, address))
            unmap_view(start);
        else
            VirtualProtect(address, MIN(stop, end) - address, PAGE_NOACCESS, &old);
    }
    return 0;
}

long __windows_mprotect(char *address, size_t size, int access) {
    if ((uintptr_t)address % PAGE)
        return -EINVAL;
    for (char *end = address + round_up(size, PAGE); address < end; address += size) {
        MEMORY_BASIC_INFORMATION region = region_at(address);
        bool copies = region.Type != MEM_PRIVATE && region.AllocationProtect & (PAGE_WRITECOPY | PAGE_WRITECOPY << 4);
        DWORD protection = protection_for(access, copies);
        DWORD old;
        size = MIN(region.RegionSize, end - address);
        if (region.State == MEM_COMMIT && !VirtualProtect(address, size, protection, &old))
            return -EACCES;
        if (region.State == MEM_FREE
            || (region.State == MEM_RESERVE && access && !VirtualAlloc(address, size, MEM_COMMIT, protection)))
            return -ENOMEM;
    }
    return 0;
}

/* FlushViewOfFile only starts to write the pages. It is FlushFileBuffers that waits for the disk. */
long __windows_msync(char *address, size_t size, int flags) {
    if ((uintptr_t)address % PAGE)
        return -EINVAL;
    /* A mapping ends where its file did, so a later part of the range may be free without being wrong. */
    if (region_at(address).State == MEM_FREE)
        return -ENOMEM;
    HOLD(&views_lock);
    char *end = address + round_up(size, PAGE);
    for (char *stop; address < end; address = stop) {
        MEMORY_BASIC_INFORMATION region = region_at(address);
        stop = end_of_mapping(address);
        stop = MIN(stop, end);
        struct view *view = find_view(region.AllocationBase);
        if (!view)
            continue;
        TRY(checked(FlushViewOfFile(address, stop - address)));
        if (flags & MS_SYNC)
            TRY(checked(FlushFileBuffers(view->file)));
    }
    return 0;
}

/* Only one advice has a meaning: that the pages become zeros again. */
long __windows_madvise(char *address, size_t size, int advice) {
    for (char *end = address + round_up(size, PAGE); advice == MADV_DONTNEED && address < end; address += size) {
        MEMORY_BASIC_INFORMATION region = region_at(address);
        size = MIN(region.RegionSize, end - address);
        if (region.Type == MEM_PRIVATE && region.State == MEM_COMMIT)
            TRY(checked(VirtualFree(address, size, MEM_DECOMMIT)
                        && VirtualAlloc(address, size, MEM_COMMIT, region.Protect)));
    }
    return 0;
}

long __windows_memory_size(long *total, long *available) {
    MEMORYSTATUSEX status = {sizeof status};
    GlobalMemoryStatusEx(&status);
    *total = status.ullTotalPhys / PAGE;
    *available = status.ullAvailPhys / PAGE;
    return 0;
}
