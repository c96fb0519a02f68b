import re
import subprocess

import pytest

from tests.support.browsers import chromium_path


@pytest.mark.parametrize("suffix", [".mp4", ".webm", ".gif"])
def test_frames_of_odd_and_changing_sizes_make_a_film_of_their_length(suffix, tmp_path):
    chromium_path()
    from imageio_ffmpeg import get_ffmpeg_exe

    from sixtries.hosts.browser.video import Video

    def ffmpeg(options):
        command = [get_ffmpeg_exe(), *options.split()]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)

    for number, size in enumerate(["960x607", "960x720"]):
        ffmpeg(f"-f lavfi -i testsrc=size={size} -frames:v 1 -pix_fmt yuvj420p {number}.jpg")
    Video(tmp_path / f"game{suffix}")._encode(tmp_path, [0, 0.5, 1.5])
    read = ffmpeg(f"-i game{suffix} -f null -").stderr
    assert 1.4 <= float(re.search(r"Duration: 00:00:([\d.]+)", read)[1]) < 3
