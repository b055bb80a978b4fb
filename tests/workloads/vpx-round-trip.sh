#!/usr/bin/env bash
# Usage: vpx-round-trip.sh ROOT
# Encodes a moving pattern with the libvpx that is installed under ROOT. The decoder must see what the encoder meant it
# to, and must give the same pictures with its vector code as without.
set -euo pipefail

export PATH=$1/usr/bin:$PATH LD_LIBRARY_PATH=$1/usr/lib/x86_64-linux-gnu
python3 -c '
import sys
for frame in range(20):
    rows = (bytes(((x + 3 * frame) * (y + frame) // 64 ^ x // 16) % 256 for x in range(352)) for y in range(432))
    sys.stdout.buffer.write(b"".join(rows))' >pattern.yuv

for codec in vp8 'vp9 --cpu-used=1' 'vp9 --rt --cpu-used=7' 'vp9 --profile=2 --bit-depth=10 --cpu-used=3' 'vp9 --lossless=1'; do
  # shellcheck disable=SC2086
  vpxenc --quiet --codec=$codec --width=352 --height=288 --test-decode=fatal --output=pattern.webm pattern.yuv
  [[ $(vpxdec --md5 --i420 pattern.webm) == "$(VPX_SIMD_CAPS=0 vpxdec --md5 --i420 pattern.webm)" ]]
done
vpxdec --i420 --output=- pattern.webm | cmp - pattern.yuv
