"""Pictures, sounds, videos and archives."""

import subprocess
import wave
import zipfile

import imageio_ffmpeg
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gui_gym.rewards.metrics import Quirk
from tests.rewards.metrics.corpus import Case, File

RATE = 44_100


def slide(words):
    image = Image.new("RGB", (640, 360), "white")
    ImageDraw.Draw(image).text((60, 60), words, "black", ImageFont.load_default(36))
    return image


def tune(path, seed, seconds=6):
    generator = np.random.default_rng(seed)
    time = np.arange(RATE // 4) / RATE
    notes = [
        sum(np.sin(2 * np.pi * pitch * n * time) / n for n in range(1, 9)) * np.exp(-3 * time)
        for pitch in 110 * 2 ** (generator.integers(0, 30, 4 * seconds) / 12)
    ]
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, RATE, 0, "NONE", ""))
        noise = np.random.default_rng(0).normal(0, 30, len(notes) * len(time))
        sound.writeframes((np.concatenate(notes) * 8000 + noise).astype("<i2").tobytes())


def archive(path, method=zipfile.ZIP_DEFLATED, **members):
    with zipfile.ZipFile(path, "w", method) as made:
        for name, content in members.items():
            made.writestr(name, content)


def build(folder):
    def ffmpeg(arguments):
        command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-y", *arguments.split()]
        subprocess.run(command, cwd=folder, check=True, timeout=60)

    slide("Sales rose in March").save(folder / "slide.png")
    slide("Sales rose in March").resize((960, 540), Image.LANCZOS).save(folder / "slide.jpg")
    slide("Thank you all").save(folder / "other.png")
    for name, settings in {"tune": (1,), "other": (2,), "start": (1, 3)}.items():
        tune(folder / f"{name}.wav", *settings)
    ffmpeg("-i tune.wav -af adelay=100,volume=0.7 -b:a 96k tune.mp3")
    ffmpeg(
        "-f lavfi -i testsrc=d=1:s=160x120 clip.mp4 -crf 32 recoded.mp4 "
        "-vf vflip flipped.mp4 -t 0.5 cut.mp4"
    )
    (folder / "list.txt").write_text(f"ffconcat version 1.0\nfile '{folder / 'tune.wav'}'\n")
    archive(folder / "two.zip", a="1", b="2")
    archive(folder / "stored.zip", zipfile.ZIP_STORED, b="2", a="1")
    archive(folder / "changed.zip", a="1", b="3")
    archive(folder / "one.zip", a="1")


def case(metric, result, golden, score, quirk=None):
    return Case(f"compare_{metric}", File(result), File(golden), score, {}, quirk)


CASES = [
    case("images", "slide.jpg", "slide.png", 1, Quirk.RAW_SIMILARITY),
    case("images", "other.png", "slide.png", 0, Quirk.RAW_SIMILARITY),
    case("images", "two.zip", "slide.png", 0),
    case("audios", "tune.mp3", "tune.wav", 1, Quirk.RAW_SIMILARITY),
    *(
        case("audios", name, "tune.wav", 0)
        for name in ("other.wav", "start.wav", "clip.mp4", "list.txt")
    ),
    case("videos", "recoded.mp4", "clip.mp4", 1),
    *(case("videos", name, "clip.mp4", 0) for name in ("flipped.mp4", "cut.mp4", "tune.mp3")),
    case("zip_files", "stored.zip", "two.zip", 1),
    *(case("zip_files", name, "two.zip", 0) for name in ("changed.zip", "one.zip", "slide.png")),
]
