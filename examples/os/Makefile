# Builds a small operating system with tc alone. `make boot` starts it in QEMU.

TC ?= tc
OUT ?= build
QEMU ?= qemu-system-i386

KERNEL = entry.asm main.c cpu.c serial.c disk.c shell.c fs.c
# The boot sector, then the files in the order that the loaders count on.
CONTENTS = $(OUT)/boot.bin $(OUT)/stage2.bin $(OUT)/kernel.bin $(wildcard files/*)

$(OUT)/disk.img: $(OUT)/mkfs $(CONTENTS)
	$(OUT)/mkfs $@ $(CONTENTS)

$(OUT)/%.bin: %.asm load.inc | $(OUT)
	$(TC) nasm -f bin $< -o $@

$(OUT)/kernel.bin: $(KERNEL) kernel.h fs.h | $(OUT)
	$(TC) cc --target=kernel --format bin --flat-base 0x10000 $(KERNEL) -o $@

$(OUT)/mkfs: mkfs.c fs.c fs.h | $(OUT)
	$(TC) cc --target=host mkfs.c fs.c -o $@

$(OUT):
	mkdir -p $@

boot: $(OUT)/disk.img
	$(QEMU) -drive file=$<,format=raw -display none -serial stdio -nic none -no-reboot

.PHONY: boot
