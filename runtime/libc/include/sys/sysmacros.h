/* The parts of a device number (BSD), as Linux packs them. */
#pragma once

#define major(device) __major(device)
#define minor(device) __minor(device)
#define makedev(major, minor) __makedev(major, minor)

static __inline__ unsigned __major(__UINT64_TYPE__ __device) {
    return (__device >> 8 & 0xfff) | (__device >> 32 & 0xfffff000);
}
static __inline__ unsigned __minor(__UINT64_TYPE__ __device) {
    return (__device & 0xff) | (__device >> 12 & 0xffffff00);
}
static __inline__ __UINT64_TYPE__ __makedev(__UINT64_TYPE__ __high, __UINT64_TYPE__ __low) {
    return (__high & 0xfffff000) << 32 | (__high & 0xfff) << 8 | (__low & 0xffffff00) << 12 | (__low & 0xff);
}
