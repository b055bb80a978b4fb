/* Locks on files. POSIX's belong to a process, and split and change type freely. Those of Windows belong to a handle
 * and are given up exactly as they were taken, so a table remembers them. */

#include "windows.h"
#include <sys/file.h>

/* A file and this process, or with a volume of -1, one `struct file`. */
struct owner {
    int64_t volume;
    int64_t index;
};

struct range {
    struct owner owner;
    HANDLE handle;
    uint64_t start;
    uint64_t end;
    int type;
};

/* `flock` takes the byte at this offset, so it hinders neither transfers nor other locks. */
#define FARTHEST (INT64_MAX - 1ULL)

static SRWLOCK table_lock;
static struct range table[1024];
static size_t count;

static struct owner owner_for(struct file *file, bool is_process) {
    BY_HANDLE_FILE_INFORMATION facts;
    if (!is_process || !GetFileInformationByHandle(file->handle, &facts))
        return (struct owner){-1, (intptr_t)file};
    return (struct owner){facts.dwVolumeSerialNumber, (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow};
}

static bool is_same(struct owner a, struct owner b) { return a.volume == b.volume && a.index == b.index; }

static bool overlap(const struct range *a, const struct range *b) {
    return is_same(a->owner, b->owner) && a->start < b->end && b->start < a->end;
}

static bool try_range(struct range range) {
    enum { FAIL_IMMEDIATELY = 1, EXCLUSIVE_LOCK = 2 };
    uint64_t size = range.end - range.start;
    DWORD flags = FAIL_IMMEDIATELY | (range.type == F_WRLCK ? EXCLUSIVE_LOCK : 0);
    return LockFileEx(range.handle, flags, 0, size, size >> 32, &(OVERLAPPED){.Offset = range.start});
}

static void free_range(struct range range) {
    uint64_t size = range.end - range.start;
    UnlockFileEx(range.handle, 0, size, size >> 32, &(OVERLAPPED){.Offset = range.start});
}

static bool take(struct range range) {
    bool is_taken = range.start < range.end && try_range(range);
    if (is_taken)
        table[count++] = range;
    return is_taken;
}

/* Gives up what `wanted` covers of the first `known` entries. Returns the number of ranges in `removed`. */
static size_t clear(const struct range *wanted, size_t known, struct range *removed) {
    size_t cleared = 0;
    for (size_t i = known; i-- > 0;) {
        struct range old = table[i];
        if (!overlap(&old, wanted))
            continue;
        free_range(old);
        memmove(table + i, table + i + 1, (--count - i) * sizeof *table);
        take((struct range){old.owner, old.handle, old.start, wanted->start, old.type});
        take((struct range){old.owner, old.handle, wanted->end, old.end, old.type});
        old.start = MAX(old.start, wanted->start);
        old.end = MIN(old.end, wanted->end);
        removed[cleared++] = old;
    }
    return cleared;
}

static int change(struct range wanted) {
    static struct range removed[LENGTH(table)];
    HOLD(&table_lock);
    if (count + 3 > LENGTH(table) && !(wanted.type == F_UNLCK && wanted.start == 0))
        return -ENOLCK;
    for (size_t i = 0; i < count; i++) {
        if (!is_same(table[i].owner, wanted.owner))
            continue;
        if (table[i].type == wanted.type && table[i].start <= wanted.start && table[i].end >= wanted.end)
            return 0;
        wanted.handle = table[i].handle;
    }
    /* A shared lock may lie over its handle's other locks, so none lapses in between. An exclusive one may not. */
    size_t known = count;
    if (wanted.type == F_RDLCK && !take(wanted))
        return -EAGAIN;
    size_t cleared = clear(&wanted, known, removed);
    if (wanted.type != F_WRLCK || take(wanted))
        return 0;
    while (cleared > 0)
        take(removed[--cleared]);
    return -EAGAIN;
}

/* Closing any descriptor ends the process's locks on its file. */
static void release_locks(struct file *file) {
    if (count == 0 || file->kind != DISK)
        return;
    if (!__this_thread.process->end)
        change((struct range){owner_for(file, true), NULL, 0, UINT64_MAX, F_UNLCK});
    if (file->references == 0)
        change((struct range){owner_for(file, false), NULL, 0, UINT64_MAX, F_UNLCK});
}

/* Tries the parts that the owner does not hold itself. */
static bool is_available(struct range wanted) {
    if (wanted.start == wanted.end)
        return true;
    for (const struct range *own = table; own < table + count; own++) {
        struct range before = wanted;
        struct range after = wanted;
        before.end = MAX(own->start, wanted.start);
        after.start = MIN(own->end, wanted.end);
        if (overlap(own, &wanted))
            return is_available(before) && is_available(after);
    }
    bool is_taken = try_range(wanted);
    if (is_taken)
        free_range(wanted);
    return is_taken;
}

/* Windows tells neither who holds a lock nor how far it reaches. */
static int test(struct range wanted, struct flock *answer) {
    HOLD(&table_lock);
    if (is_available(wanted)) {
        answer->l_type = F_UNLCK;
        return 0;
    }
    wanted.type = F_RDLCK;
    answer->l_type = is_available(wanted) ? F_RDLCK : F_WRLCK;
    answer->l_pid = -1;
    return 0;
}

static int acquire(struct range wanted, bool waits) {
    enum { PAUSE = 10 * MILLISECOND };
    __release_locks = release_locks;
    int result;
    while ((result = change(wanted)) == -EAGAIN && waits)
        if (__sleep_on(NULL, 0, __now() + PAUSE) == -EINTR)
            return -ERESTART;
    return result;
}

long __control_lock(struct file *file, int command, struct flock *asked) {
    int64_t start = 0;
    int64_t length = asked->l_len;
    if (file->kind != DISK || (unsigned)asked->l_type > F_UNLCK || (unsigned)asked->l_whence > SEEK_END)
        return -EINVAL;
    if (asked->l_whence == SEEK_CUR)
        SetFilePointerEx(file->handle, 0, &start, SEEK_CUR);
    else if (asked->l_whence == SEEK_END)
        GetFileSizeEx(file->handle, &start);
    start += asked->l_start + MIN(length, 0);
    if (start < 0)
        return -EINVAL;
    uint64_t end = length == 0 ? FARTHEST : MIN(start + (uint64_t)labs(length), FARTHEST);
    struct range wanted = {owner_for(file, command < F_OFD_GETLK), file->handle, start, end, asked->l_type};
    if (command == F_GETLK || command == F_OFD_GETLK)
        return test(wanted, asked);
    if (wanted.type != F_UNLCK && (file->flags & O_ACCMODE) == (wanted.type == F_WRLCK ? O_RDONLY : O_WRONLY))
        return -EBADF;
    return acquire(wanted, command == F_SETLKW || command == F_OFD_SETLKW);
}

long __windows_flock(int fd, int operation) {
    struct file *file = FILE_OF(fd);
    int way = operation & ~LOCK_NB;
    int type = F_UNLCK;
    if (way == LOCK_SH)
        type = F_RDLCK;
    else if (way == LOCK_EX)
        type = F_WRLCK;
    if (file->kind != DISK || (type == F_UNLCK && way != LOCK_UN))
        return -EINVAL;
    return acquire((struct range){owner_for(file, false), file->handle, FARTHEST, FARTHEST + 1, type},
                   !(operation & LOCK_NB));
}
