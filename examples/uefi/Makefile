# Builds a UEFI program with tc alone. `make boot` starts it in QEMU, and `make boot ARCH=aarch64` does so for AArch64.

TC ?= tc
OUT ?= build
ARCH ?= x86_64
QEMU ?= qemu-system-$(ARCH)

# The firmware starts the file with this name from any FAT disk.
NAME_x86_64 = BOOTX64.EFI
NAME_aarch64 = BOOTAA64.EFI
MACHINE_x86_64 = -bios /usr/share/ovmf/OVMF.fd
MACHINE_aarch64 = -machine virt -cpu cortex-a53 -bios /usr/share/qemu-efi-aarch64/QEMU_EFI.fd

PROGRAM = $(OUT)/EFI/BOOT/$(NAME_$(ARCH))

$(PROGRAM): main.c uefi.h
	mkdir -p $(@D)
	$(TC) cc --target=$(ARCH)-uefi -O2 main.c -o $@

boot: $(PROGRAM)
	$(QEMU) $(MACHINE_$(ARCH)) -drive if=virtio,format=raw,readonly=on,file=fat:$(OUT) -display none -serial stdio -nic none

.PHONY: boot
