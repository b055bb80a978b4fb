"""The files that the workloads read. Each kind comes in two versions that share no content: one to time, one to train on."""

import math
import random
import struct
import wave
from array import array
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Callable

from corpus import cached, configured, source


class Use(Enum):
    TIMING = "timing"
    TRAINING = "training"


def generated(name: str, use: Use, write: Callable[[Path], object]) -> Path:
    key = Path(__file__).read_bytes()
    return cached(f"inputs/{use.value}-{Path(name).stem}", (name, key), lambda folder: write(folder / name)) / name


def amalgamation() -> Path:
    return configured("sqlite3", 'sh "$tree/configure" --disable-tcl\nmake sqlite3.c') / "sqlite3.c"


def text(use: Use) -> Path:
    """SQLite's C source, or 2 MB of the Tcl scripts that test it."""
    if use == Use.TIMING:
        return amalgamation()
    scripts = sorted(source("sqlite3").glob("test/*.test"))
    return generated("scripts.txt", use, lambda path: path.write_bytes(b"".join(s.read_bytes() for s in scripts)[:2_000_000]))


SAMPLE_RATE = 48000


def chord(rng: random.Random) -> bytes:
    """Half a second of three fading notes with overtones, each at its own place in the stereo image, and some noise."""
    length = SAMPLE_RATE // 2
    samples = [rng.uniform(-40, 40) for _ in range(2 * length)]
    for _ in range(3):
        period = round(SAMPLE_RATE / (110 * 2 ** (rng.randrange(36) / 12)))
        overtones = [(k, rng.uniform(0, 2500 / k)) for k in range(1, 9)]
        cycle = [sum(height * math.sin(math.tau * k * i / period) for k, height in overtones) for i in range(period)]
        left = rng.random()
        for i in range(length):
            value = cycle[i % period] * (1 - i / length)
            samples[2 * i] += value * left
            samples[2 * i + 1] += value * (1 - left)
    return array("h", map(round, samples)).tobytes()


def music(use: Use, seconds: int) -> Path:
    """A WAV file of 16-bit stereo."""

    def write(path: Path) -> None:
        rng = random.Random(use.value)
        chords = [chord(rng) for _ in range(32)]
        with wave.open(str(path), "wb") as out:
            out.setnchannels(2)
            out.setsampwidth(2)
            out.setframerate(SAMPLE_RATE)
            out.writeframes(b"".join(rng.choices(chords, k=2 * seconds)))

    return generated(f"music{seconds}.wav", use, write)


@dataclass
class Plane:
    """One colour of a photograph."""

    rows: list[bytes]

    def at(self, x: int, y: int) -> int:
        """The photograph is mirrored at its edges, without end."""
        row = self.rows[mirror(y, len(self.rows))]
        return row[mirror(x, len(row))]


def mirror(position: int, size: int) -> int:
    position %= 2 * size
    return min(position, 2 * size - 1 - position)


def photograph(use: Use) -> list[Plane]:
    """The red, green and blue of one of libjpeg-turbo's test images."""
    folder = source("libjpeg-turbo") / "testimages"
    if use == Use.TIMING:
        _, size, _, pixels = (folder / "testorig.ppm").read_bytes().split(b"\n", 3)
        width = int(size.split()[0])
        order = [0, 1, 2]
    else:
        bitmap = (folder / "nightshot_iso_100.bmp").read_bytes()
        offset, _, width = struct.unpack_from("<3I", bitmap, 10)
        pixels = bitmap[offset:]
        order = [2, 1, 0]
    rows = [pixels[start : start + 3 * width] for start in range(0, len(pixels), 3 * width)]
    return [Plane([row[colour::3] for row in rows]) for colour in order]


def with_grain(value: float, rng: random.Random) -> int:
    return min(255, int(value + 4 * rng.random()))


def picture(use: Use) -> Path:
    """A PPM file of the photograph, repeated."""
    width, height = 1024, 768

    def write(path: Path) -> None:
        rng = random.Random(use.value)
        planes = photograph(use)
        pixels = bytes(with_grain(plane.at(x, y), rng) for y in range(height) for x in range(width) for plane in planes)
        path.write_bytes(f"P6\n{width} {height}\n255\n".encode() + pixels)

    return generated("picture.ppm", use, write)


def video(use: Use, frames: int) -> Path:
    """A Y4M file in which the camera pans over the photograph while a disc crosses it the other way."""
    width, height = 352, 288

    def sample(plane: Plane, x: int, y: int, frame: int) -> float:
        if math.hypot(x - 80 - 5 * frame, y - 120 - frame) < 60:
            return plane.at(x - 5 * frame, y - frame)
        # The pan is by one and a half pixels a frame.
        return (plane.at(x + 3 * frame // 2, y + frame) + plane.at(x + (3 * frame + 1) // 2, y + frame)) / 2

    def write(path: Path) -> None:
        rng = random.Random(use.value)
        red, green, blue = photograph(use)
        data = bytearray(f"YUV4MPEG2 W{width} H{height} F25:1 Ip A1:1 C420\n".encode())
        for frame in range(frames):
            data += b"FRAME\n"
            data.extend(with_grain(sample(green, x, y, frame), rng) for y in range(height) for x in range(width))
            for plane in (blue, red):
                data.extend(96 + int(sample(plane, x, y, frame)) // 4 for y in range(0, height, 2) for x in range(0, width, 2))
        path.write_bytes(data)

    return generated(f"video{frames}.y4m", use, write)
