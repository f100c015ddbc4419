import copy
import io

import gymnasium
import numpy as np
import pygame
import pytest
from gymnasium.wrappers import RecordVideo
from moviepy import VideoFileClip
from pettingzoo.test import render_test
from PIL import Image
from PIL.ImageSequence import Iterator
from stable_baselines3.common.vec_env import VecVideoRecorder

import gridwar_env as gw
from gridwar_env.render import picture, style, words
from gridwar_env.sb3 import GridWarVecEnv
from tests.boards import drawn, mid_game
from tests.paths import FORMATS

SHAPE = (picture.HEIGHT, picture.WIDTH, 3)

# Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
COLOUR_BLINDNESS = {
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


@pytest.fixture(autouse=True)
def _no_display(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)


def lab(linear):
    xyz = linear @ np.array([[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]]).T
    x, y, z = np.cbrt(xyz.clip(0.009)).T
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=1)


@pytest.mark.parametrize("kind", COLOUR_BLINDNESS)
def test_every_shade_of_one_side_differs_from_every_shade_of_the_other(kind):
    linear = (style.COLOURS[:2].reshape(2, -1, 3) / 255) ** 2.2
    left, right = (lab(side @ np.transpose(COLOUR_BLINDNESS[kind])) for side in linear)
    assert np.linalg.norm(left[:, None] - right, axis=2).min() > 25  # about 2 can just be seen


@pytest.mark.parametrize("size", [2, 7, 30, 100])
def test_each_cell_has_its_owners_colour(size):
    game = mid_game(size=size, moves=size * size * 2)
    pixels, side = picture.pixels(game), picture.BOARD // size
    spare = (picture.BOARD - side * size) // 2
    board = pixels[picture.HEADER + spare :, picture.MARGIN + spare :][: side * size, : side * size]
    red, _, blue = board.reshape(size, side, size, side, 3).mean(axis=(1, 3)).transpose(2, 0, 1)
    assert (pixels.shape, pixels.dtype) == (SHAPE, np.uint8)
    assert ((red > blue) == game.owner).all()


def test_only_supplied_land_has_dots_and_an_outline():
    pixels = picture.pixels(drawn("[x1] o. o. o.\no. o. x. o.\no. o. o. o.\nx. o. o. o."))
    cut_off, supplied = (
        pixels[picture.HEADER + 128 * row :, picture.MARGIN + 128 * col :][1:128, 1:128]
        for row, col in ((1, 2), (3, 0))
    )
    assert (cut_off == style.COLOURS[0, 0, 0]).all()
    assert supplied[0, 60].min() > 150
    assert supplied[27, 27].min() > 150


def test_a_notebook_gets_a_picture_of_a_game():
    game = gw.Game(seed=0)
    assert (np.array(Image.open(io.BytesIO(game._repr_png_()))) == picture.pixels(game)).all()


@pytest.mark.parametrize(
    "names",
    [
        [f"experiments/december/bots/my_bot.py:{name}" for name in ("Old", "New")],
        [f"runs/sweep_{group}/learning_rate_0.001/seed1/policy.safetensors" for group in "ab"],
        ["W" * 40 + middle + "W" * 40 for middle in "01"],
        ["a/b" * 20, "a/b" * 21],
        ["x\n" * 2500, "y" * 5000],
    ],
    ids=["class", "folder", "one word", "prefix", "longest"],
)
def test_two_long_names_get_short_labels_that_differ_and_fit(names):
    labels, font = picture._fitted(tuple(names), 200)
    assert labels[0] != labels[1]
    assert max(map(len, labels)) <= 26
    assert max(map(font.getlength, labels)) <= 200


def test_a_forfeits_gif_ends_with_its_result(tmp_path):
    replay = gw.Replay.load(FORMATS / "replay-v1-forfeit.json")
    replay.save_gif(tmp_path / "game.gif", frames=2)
    with Image.open(tmp_path / "game.gif") as gif:
        results = [np.ptp(np.array(each.convert("L"))[38:56, 220:324]) for each in Iterator(gif)]
    assert (results[0], results[1] > 100) == (0, True)


def test_a_total_is_rounded_once():
    for units, shown in ((12.46, "12"), (12.5, "13"), (13.5, "14")):
        totals = words.totals_of(drawn(f"[x{units}] o1\nx. o."))
        assert words.whole(totals.units[0]) == shown


def test_pettingzoos_render_test():
    render_test(lambda render_mode: gw.env(size=3, render_mode=render_mode))


def test_the_batched_envs_give_a_picture_of_each_game():
    envs = (
        gw.BatchEnv(2, render_mode="rgb_array"),
        gymnasium.make_vec("GridWar-v0", 2, render_mode="rgb_array"),
    )
    for env in envs:
        env.reset(seed=0)
        first, second = env.render()
        assert (first.shape, (first != second).any()) == (SHAPE, True)


def test_gymnasiums_record_video(tmp_path):
    env = gymnasium.make("GridWar-v0", size=2, max_rounds=2, render_mode="rgb_array")
    with RecordVideo(env, tmp_path / "videos") as recording:
        recording.reset(seed=0)
        while not recording.step(0)[2]:
            pass
    with VideoFileClip(next(tmp_path.glob("videos/*.mp4"))) as video:
        assert video.get_frame(0).shape == SHAPE


def test_stable_baselines_video_recorder(tmp_path):
    env = GridWarVecEnv(2, size=3, render_mode="rgb_array")
    recording = VecVideoRecorder(env, str(tmp_path), lambda step: step == 0, video_length=2)
    recording.reset()
    recording.step(np.zeros(2, int))
    recording.close()
    assert len(list(tmp_path.glob("*.mp4"))) == 1


@pytest.mark.parametrize(
    ("make", "action"),
    [
        (gw.env, 0),
        (lambda **options: gymnasium.make("GridWar-v0", **options), 0),
        (lambda **options: gymnasium.make_vec("GridWar-v0", 3, **options), [0] * 3),
        (lambda **options: gw.BatchEnv(3, **options), [0] * 3),
        (lambda **options: GridWarVecEnv(3, **options), np.zeros(3, int)),
    ],
)
def test_the_window_follows_each_step_until_it_is_closed(make, action):
    env = make(render_mode="human")
    env.reset()
    before = pygame.surfarray.array3d(pygame.display.get_surface())
    copy.deepcopy(env).step(action)
    assert (pygame.surfarray.array3d(pygame.display.get_surface()) != before).any()
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    for _ in range(2):
        env.step(action)
    assert pygame.display.get_surface() is None


def test_render_without_a_mode_says_so():
    env = gw.env()
    env.reset()
    with pytest.warns(UserWarning, match="no render_mode"):
        assert env.render() is None
