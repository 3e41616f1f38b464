"""A private X display with a window manager, for real windows, real clicks and real captures."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import mss
import numpy as np

from kibitz.core.duel import painter, rules
from kibitz.core.geometry import Rect

AVAILABLE = all(map(shutil.which, ("Xvfb", "openbox", "xcompmgr", "xdotool")))


def eventually(condition, seconds=60):
    give_up_s = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up_s, "timed out"
        time.sleep(0.05)
    return result


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


class Desk(ExitStack):
    def __init__(self, *, compositor, size=(1280, 800), scale=1):
        super().__init__()
        self.environment = {**os.environ, "QT_QPA_PLATFORM": "xcb", "XDG_SESSION_TYPE": "x11"}
        self.environment.pop("WAYLAND_DISPLAY", None)
        server = self.start(
            "Xvfb",
            "-displayfd",
            1,
            "-nolisten",
            "tcp",
            "-noreset",
            "-screen",
            0,
            "{}x{}x24".format(*size),
        )
        self.environment["DISPLAY"] = f":{server.stdout.readline().strip()}"
        self.start("openbox")
        eventually(lambda: self.xdo("get_num_desktops"))
        if compositor:
            self.start("xcompmgr", "-n")
        self._scale = {"QT_SCALE_FACTOR": str(scale)}

    def start(self, *command, **variables):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        process = subprocess.Popen(
            list(map(str, command)), env=self.environment | variables, **pipes
        )
        self.enter_context(process)
        self.callback(process.terminate)
        return process

    def kibitz(self, *arguments):
        return self.start(sys.executable, "-m", "kibitz.app", *arguments, **self._scale)

    def live(self, *arguments):
        """Returns the process once it is watching, and what it said of how it does so."""
        process = self.kibitz("live", *arguments)
        how = next(
            (line for line in process.stderr if line.startswith(("Overlay", "Side", "kibitz"))), ""
        )
        eventually(
            lambda: (
                process.poll() is not None
                or self.xdo("search", "--onlyvisible", "--name", "^Kibitz live$")
            )
        )
        return process, how

    def play(self, video, size, *still_s):
        process = self.start(
            sys.executable, Path(__file__).with_name("player.py"), video, *size, *still_s
        )
        return process, self.place("Game")

    def duel(self, *arguments):
        process = self.start(sys.executable, "-m", "kibitz.app", "duel", "--jsonl", *arguments)
        return process, self.place("Duel")

    def place(self, title, x=60, y=50):
        """Moves a window, and gives the place of its contents."""
        window = eventually(lambda: self.xdo("search", "--onlyvisible", "--name", f"^{title}$"))
        self.xdo("windowmove", window, x, y, "windowactivate", window, "sleep", 0.4)
        self.xdo("mousemove", "--window", window, 0, 0)
        found = self.xdo("getwindowgeometry", "--shell", window, "getmouselocation", "--shell")
        values = dict(line.split("=") for line in found.splitlines())
        return Rect(*(int(values[name]) for name in ("X", "Y", "WIDTH", "HEIGHT")))

    def xdo(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.run(
            command, env=self.environment, capture_output=True, text=True, timeout=20
        ).stdout.strip()

    def drag(self, start, end):
        middle = (np.add(start, end) // 2).tolist()
        self.xdo(
            "mousemove",
            *start,
            "mousedown",
            1,
            "sleep",
            0.1,
            "mousemove",
            *middle,
            "sleep",
            0.1,
            "mousemove",
            *end,
            "sleep",
            0.15,
            "mouseup",
            1,
        )

    def screenshot(self, rect):
        with mss.MSS(display=self.environment["DISPLAY"]) as screen:
            return np.asarray(screen.grab((rect.x, rect.y, rect.right, rect.bottom)))[..., 2::-1]


def stop(process):
    """With Ctrl-C. Gives its output."""
    process.send_signal(signal.SIGINT)
    out, err = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in err) == (0, False), err
    return out


def play_duel(desk, game, seed, plays, cancelled, speed=1):
    """By drags and by pairs of clicks, mixed with attempts of three kinds that come to nothing."""
    duel, rng = rules.Duel.deal(seed), np.random.default_rng(seed)

    def on_screen(point_px):
        return round(game.x + point_px[0]), round(game.y + point_px[1])

    def resource():
        gauge = desk.screenshot(painter.GAUGE.moved(game.x, game.y))
        return (gauge[6, :, 0] > 128).mean() * rules.MAX_RESOURCE

    def threatened_lane():
        """It defends, so that the match lasts."""
        board = desk.screenshot(painter.BOARD.moved(game.x, game.y)).astype(int)
        _, columns = np.nonzero(np.abs(board - painter.TEAMS[1]).max(axis=2) < 20)
        return rules.LANE_X[rules.lane_at(columns[-1] / painter.BOARD.width)]

    def tap(*points):
        for point in points:
            desk.xdo("mousemove", *point, "click", 1, "sleep", 0.1)

    def is_over():
        return desk.screenshot(painter.BOARD.moved(game.x, game.y))[..., 1].mean() < 60

    for number in range(plays):
        cheapest = min(card.cost for card in duel.hand(0))
        if (number + 1) * cancelled // plays > number * cancelled // plays and not is_over():
            hand = duel.hand(0)
            dear = max(hand, key=lambda card: card.cost)
            troop = next(each for each in hand if each.name != "meteor")
            start = on_screen(painter.slot_centre(hand.index(troop)))
            if dear.cost > resource() + speed and number % 6 == 1:
                tap(on_screen(painter.slot_centre(hand.index(dear))), on_screen((100, 400)))
            else:  # off the board, or on the opponent's half
                desk.drag(start, on_screen((4, 300) if number % 4 == 1 else (180, 130)))
            time.sleep(0.3)
        eventually(lambda cost=cheapest: resource() > cost + 0.1 or is_over())
        if is_over():
            tap(on_screen((180, 300)))
            duel = rules.Duel.deal(seed := seed + 1)
            time.sleep(1)
        card = min(hand := duel.hand(0), key=lambda card: card.cost)
        slot = on_screen(painter.slot_centre(hand.index(card)))
        place = on_screen(painter.BOARD.to_pixels((threatened_lane(), rng.uniform(0.76, 0.84))))
        tap(slot, place) if number % 3 == 0 else desk.drag(slot, place)
        duel.resource[0] = rules.MAX_RESOURCE
        duel.play(rules.Move(0, card, 0.5, 0.8))
        time.sleep(0.5)
